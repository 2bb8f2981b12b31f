//! The writer of textual IR, in the syntax of LLVM 22.
//!
//! A whole module is printed as LLVM prints it. A piece on its own needs no table at the end of a
//! file: its attributes are spelled out, and its metadata keeps the numbers that it had in the source.

mod attributes;
mod constants;
mod floats;
mod function;
mod globals;
mod instructions;
pub(crate) mod keywords;
mod metadata;
mod module;
mod names;
mod numbering;
mod writer;

use std::io;
use std::rc::Rc;

pub(crate) use floats::widen_to_double;
pub use function::Annotated;
use names::LocalNames;
pub(crate) use names::block_names;
use writer::Writer;
pub(crate) use writer::push_quoted;

use crate::{AttrSet, BlockId, ConstId, Function, GlobalId, InstId, MdId, Module, Threads, TypeId, Value};

pub fn module_to_string(module: &Module) -> String {
    let text = module::whole_module(module, Threads::One, &mut |_| Ok(()));
    as_string(text.expect("nothing is written, so nothing fails"))
}

/// Writes the module in large pieces, so `out` needs no buffer.
pub fn write_module(module: &Module, threads: Threads, out: &mut impl io::Write) -> io::Result<()> {
    let rest = module::whole_module(module, threads, &mut |text| {
        if text.len() >= 1 << 16 {
            out.write_all(text)?;
            text.clear();
        }
        Ok(())
    })?;
    out.write_all(&rest)
}

fn piece<'m>(module: &'m Module, write: impl FnOnce(&mut Writer<'m>)) -> String {
    let mut writer = Writer { out: Vec::with_capacity(24), ..Writer::new(module) };
    write(&mut writer);
    as_string(writer.out)
}

fn as_string(text: Vec<u8>) -> String {
    String::from_utf8(text).expect("the writer escapes every byte outside ASCII")
}

pub fn type_to_string(module: &Module, ty: TypeId) -> String {
    piece(module, |writer| writer.ty(ty))
}

/// Without its type.
pub fn constant_to_string(module: &Module, constant: ConstId) -> String {
    piece(module, |writer| writer.constant(constant))
}

/// With its `@`, and in quotes if it needs them.
pub fn global_name(module: &Module, global: GlobalId) -> String {
    piece(module, |writer| writer.global_name(global))
}

/// The attributes, separated by spaces.
pub fn attrs_to_string(module: &Module, attrs: &AttrSet) -> String {
    piece(module, |writer| writer.attrs(attrs)).trim_start().to_owned()
}

/// The definition of a node, such as `!3 = !{!"int", !4}`.
pub fn node_to_string(module: &Module, node: MdId) -> String {
    piece(module, |writer| writer.node_definition(node))
}

/// The line of a variable, an alias or a function's header, as [`FunctionPrinter::brief`] would have it.
pub fn global_to_string(module: &Module, global: GlobalId) -> String {
    piece(module, |writer| {
        writer.brief = true;
        writer.locals = module.body(global).map(|func| (&**func, Rc::new(LocalNames::lasting(module, func))));
        writer.global(global);
    })
}

/// Prints the pieces of one function. Making one takes time in proportion to that function alone.
///
/// In a module from a [`Reading`](crate::parse::Reading), unnamed values keep their numbers from pass to pass.
/// Otherwise they are numbered as LLVM would, and one that is erased is called `%erased.N`.
#[derive(Clone)]
pub struct FunctionPrinter<'m> {
    module: &'m Module,
    func: &'m Function,
    names: Rc<LocalNames>,
    brief: bool,
}

impl<'m> FunctionPrinter<'m> {
    pub fn new(module: &'m Module, func: &'m Function) -> Self {
        Self { module, func, names: Rc::new(LocalNames::lasting(module, func)), brief: false }
    }

    /// Numbers unnamed values as LLVM would, whatever numbers they had before.
    pub fn numbering_afresh(module: &'m Module, func: &'m Function) -> Self {
        Self { module, func, names: Rc::new(LocalNames::new(module, func)), brief: false }
    }

    /// Whether to leave out debug records, `"string"` attributes, and debug, TBAA and loop attachments.
    pub fn brief(self, brief: bool) -> Self {
        Self { brief, ..self }
    }

    fn piece(&self, write: impl FnOnce(&mut Writer<'m>)) -> String {
        piece(self.module, |writer| {
            (writer.locals, writer.brief) = (Some((self.func, self.names.clone())), self.brief);
            write(writer);
        })
    }

    /// `%x`, `@g` or `7`.
    pub fn value(&self, value: impl Into<Value>) -> String {
        self.piece(|writer| writer.value(value.into()))
    }

    /// `i32 %x`
    pub fn typed_value(&self, value: impl Into<Value>) -> String {
        self.piece(|writer| writer.typed_value(value.into()))
    }

    /// `%loop`
    pub fn block(&self, block: BlockId) -> String {
        self.piece(|writer| writer.block(block))
    }

    /// `loop`, without a `%` or a colon.
    pub fn label(&self, block: BlockId) -> String {
        self.piece(|writer| writer.label(block))
    }

    /// Without indentation. As in LLVM, a `switch`, an `invoke` or a `landingpad` takes several lines.
    pub fn inst(&self, inst: InstId) -> String {
        self.piece(|writer| writer.inst(inst))
    }

    /// The debug records that stand before `inst`.
    pub fn records(&self, inst: InstId) -> Vec<String> {
        let records = if self.brief { &[] } else { self.func.records_before(inst) };
        records.iter().map(|record| self.piece(|writer| writer.record(record))).collect()
    }

    /// The `define` line, without its brace.
    pub fn header(&self) -> String {
        self.piece(|writer| writer.global(self.func.id()))
    }

    /// The whole function.
    pub fn function(&self) -> String {
        self.annotated(|_| None)
    }

    /// The whole function, with a comment line after a label or before an instruction wherever
    /// `comment` gives one.
    pub fn annotated(&self, mut comment: impl FnMut(Annotated) -> Option<String>) -> String {
        self.piece(|writer| writer.definition(self.func, &mut comment))
    }
}
