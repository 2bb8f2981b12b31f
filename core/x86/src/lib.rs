//! The x86-64 backend: position-independent GNU assembly for the System V ABI.
//!
//! `compile.rs` lists the steps. What the backend cannot compile is an [`Error`], never wrong code.

mod allocate;
mod attributes;
mod compile;
mod dead_code;
mod edges;
mod emit;
mod error;
mod fold;
mod frame;
mod inline_only;
mod isolate;
mod layout;
mod linear;
pub mod listing;
mod machine;
mod peephole;
mod runtime;
mod select;

use compile::{Compiler, for_target};
use emit::Emitter;
pub use emit::Syntax;
pub use error::Error;
use error::refuse;
use passlens_ir::{Linkage, Module};

/// The target whose data layout a module gets if it names none.
pub const TRIPLE: &str = "x86_64-unknown-linux-gnu";

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub syntax: Syntax,
    /// Has `regalloc2`'s checker prove each register allocation right, which is slow.
    pub check_allocation: bool,
}

/// The assembly for a module that the verifier accepts.
pub fn compile(module: &Module, options: Options) -> Result<String, Error> {
    let mut text = String::new();
    compile_in_pieces(module, options, |piece| text += piece).map(|()| text)
}

/// Hands over the text as it is made. After an error that text is of no use.
pub fn compile_in_pieces(module: &Module, options: Options, mut take: impl FnMut(&str)) -> Result<(), Error> {
    let has_assembly = !module.preamble.assembly.is_empty();
    let checked = if has_assembly { refuse("inline assembly (`module asm`)") } else { for_target(module) };
    let mut module = checked.map_err(|unsupported| unsupported.within(None))?;
    inline_only::call_copies(&mut module);
    let module = &*module;
    let (mut compiler, mut emitter) = (Compiler::default(), Emitter::new(module, options.syntax));
    let mut errors = Vec::new();
    let mut blame = |global, outcome: error::Result<()>| {
        errors.extend(outcome.err().map(|unsupported| unsupported.within(Some(&module.name_of(global)))));
    };
    emitter.open_file();
    for func in module.functions().filter(|func| module[func.id()].linkage != Linkage::AvailableExternally) {
        let mut steps = || {
            compiler.select(module, func)?;
            compiler.allocator.solve(&mut compiler.code, options.check_allocation, false)?;
            compiler.finish()?;
            emitter.function(compiler.body(func), |_, _, _| {})
        };
        blame(func.id(), steps());
        take(&emitter.text);
        emitter.text.clear();
    }
    for (id, _) in module.globals() {
        blame(id, emitter.global(id));
    }
    emitter.close_file();
    take(&emitter.text);
    if errors.is_empty() { Ok(()) } else { Err(errors.into_iter().collect()) }
}
