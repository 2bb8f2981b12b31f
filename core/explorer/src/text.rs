//! IR as text: reading the user's, and printing pieces of a function for people.

use std::cell::OnceCell;

use passlens_ir::parse::ParseError;
use passlens_ir::print::{FunctionPrinter, global_to_string};
use passlens_ir::{BlockId, Function, GlobalId, InstId, Module, Value};
use passlens_passes::{Namer, Span};
use passlens_views::protocol::{Origin, Position};
use passlens_views::{Item, MAX_SOURCE_BYTES, Problem, Prose};

use crate::names::demangled_in;

pub(crate) fn check_length(text: &str) -> Result<(), Problem> {
    if text.len() > MAX_SOURCE_BYTES {
        let message = format!(
            "the text is longer than {} MiB; use `passlens opt` for such a module, and `passlens bisect` for such a log",
            MAX_SOURCE_BYTES >> 20
        );
        return Err(Problem { message, origin: Origin::Ir(None) });
    }
    Ok(())
}

pub(crate) fn problem(ParseError { message, line, column, .. }: ParseError) -> Problem {
    Problem { message, origin: Origin::Ir(Some(Position { line: line as u32, column: column as u32 })) }
}

/// Prints pieces of one function. Its first use numbers the function's values, so make one for a whole view.
pub struct Printer<'a> {
    module: &'a Module,
    func: &'a Function,
    metadata: bool,
    pieces: OnceCell<FunctionPrinter<'a>>,
    /// Prose names whatever this function has as this function does.
    earlier: &'a Function,
    namer: OnceCell<Namer<'a>>,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(module: &'a Module, func: &'a Function, metadata: bool) -> Self {
        Printer { module, func, metadata, pieces: OnceCell::new(), earlier: func, namer: OnceCell::new() }
    }

    fn pieces(&self) -> &FunctionPrinter<'a> {
        self.pieces.get_or_init(|| FunctionPrinter::new(self.module, self.func).brief(!self.metadata))
    }

    /// Numbers unnamed values as LLVM would, and not as they are on show.
    pub(crate) fn numbering_afresh(self) -> Self {
        Printer {
            pieces: FunctionPrinter::numbering_afresh(self.module, self.func).brief(!self.metadata).into(),
            ..self
        }
    }

    /// For the reasons of a pass, which speak of things by the names that they had before it.
    pub(crate) fn naming_as(self, earlier: &'a Function) -> Self {
        Printer { earlier, ..self }
    }

    /// A `switch`, an `invoke` or a `landingpad` takes several lines.
    pub fn inst(&self, inst: InstId) -> String {
        self.pieces().inst(inst)
    }

    /// As the earlier function has it, unless it is newer.
    pub(crate) fn inst_as_it_was(&self, inst: InstId) -> String {
        if inst.as_u32() as usize >= self.earlier.inst_capacity() {
            return self.inst(inst);
        }
        self.namer().earlier_printer().clone().brief(!self.metadata).inst(inst)
    }

    fn namer(&self) -> &Namer<'a> {
        self.namer.get_or_init(|| Namer::new(self.module, self.earlier, self.func))
    }

    /// The debug records before an instruction, if metadata is shown.
    pub(crate) fn records(&self, inst: InstId) -> Vec<String> {
        self.pieces().records(inst)
    }

    /// A value as an operand: `%x`, `@g` or `7`.
    pub fn value(&self, value: impl Into<Value>) -> String {
        self.pieces().value(value)
    }

    /// As [`Self::value`], with a mangled name spelled as its author did.
    pub(crate) fn readable(&self, value: Value) -> String {
        demangled_in(&self.value(value))
    }

    /// A block as an operand: `%loop`.
    pub fn block(&self, block: BlockId) -> String {
        self.pieces().block(block)
    }

    /// The `define` or `declare` line of a function.
    pub fn header(&self, function: GlobalId) -> String {
        if function == self.func.id() {
            self.pieces().header()
        } else {
            global_to_string(self.module, function)
        }
    }

    /// Prose with its ids turned into names that the page can point out.
    pub fn prose(&self, prose: &passlens_passes::Prose) -> Prose {
        let namer = self.namer();
        let span = |span: &Span| match (span, item_of_span(self.module, span)) {
            (Span::Text(text), _) => passlens_views::Span::Text(text.to_string()),
            (_, Some(item)) => passlens_views::Span::Mention(demangled_in(&namer.span(span)), item),
            (_, None) => passlens_views::Span::Code(namer.span(span)),
        };
        Prose(prose.0.iter().map(span).collect())
    }
}

/// The item that a value is, unless it is a constant other than a global's address.
pub fn item_of_value(module: &Module, value: Value) -> Option<Item> {
    match value {
        Value::Inst(inst) => Some(Item::Inst(inst.as_u32())),
        Value::Arg(arg) => Some(Item::Arg(arg.as_u32())),
        Value::Const(constant) => match module.constants[constant].kind {
            passlens_ir::ConstKind::Global(global) => Some(Item::Global(global.as_u32())),
            _ => None,
        },
    }
}

pub(crate) fn item_of_span(module: &Module, span: &Span) -> Option<Item> {
    match *span {
        Span::Value(value) => item_of_value(module, value),
        Span::Inst(inst) => Some(Item::Inst(inst.as_u32())),
        Span::Block(block) => Some(Item::Block(block.as_u32())),
        Span::Global(global) => Some(Item::Global(global.as_u32())),
        Span::Text(_) | Span::Code(_) | Span::Type(_) => None,
    }
}
