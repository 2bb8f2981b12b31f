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
    let has_assembly = !module.preamble.assembly.is_empty();
    let checked = if has_assembly { refuse("inline assembly (`module asm`)") } else { for_target(module) };
    let module = &*checked.map_err(|unsupported| unsupported.within(None))?;
    let (mut compiler, mut emitter) = (Compiler::default(), Emitter::new(module, options.syntax));
    let blame = |global| {
        move |unsupported: error::Unsupported| unsupported.within(Some(module.name_of(global).into()))
    };
    emitter.open_file();
    for func in module.functions().filter(|func| module[func.id()].linkage != Linkage::AvailableExternally) {
        let mut steps = || {
            compiler.select(module, func)?;
            compiler.allocator.solve(&mut compiler.code, options.check_allocation, false)?;
            compiler.finish()?;
            emitter.function(compiler.body(func), |_, _, _| {})
        };
        steps().map_err(blame(func.id()))?;
    }
    for (id, _) in module.globals() {
        emitter.global(id).map_err(blame(id))?;
    }
    emitter.close_file();
    Ok(emitter.text)
}
