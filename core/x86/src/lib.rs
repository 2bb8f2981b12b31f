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

use std::convert::Infallible;
use std::sync::Mutex;

use compile::{Compiler, for_target, select_function};
pub use emit::Syntax;
use emit::{Body, Emitter};
pub use error::Error;
use error::refuse;
use linear::Linear;
use passlens_ir::{Linkage, Module, Threads};
use select::Shapes;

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
    compile_in_pieces(module, options, Threads::One, |piece| text += piece).map(|()| text)
}

/// Hands over the text as it is made. It is the same on any number of threads, and of no use after an error.
pub fn compile_in_pieces(
    module: &Module,
    options: Options,
    threads: Threads,
    mut take: impl FnMut(&str),
) -> Result<(), Error> {
    let has_assembly = !module.preamble.assembly.is_empty();
    let checked = if has_assembly { refuse("inline assembly (`module asm`)") } else { for_target(module) };
    let mut module = checked.map_err(|unsupported| unsupported.within(None))?;
    inline_only::call_copies(&mut module);
    let module = &*module;
    let (mut linear, mut emitter) = (Linear::default(), Emitter::new(module, options.syntax));
    let mut errors = Vec::new();
    let mut blame = |global, outcome: error::Result<()>| {
        errors.extend(outcome.err().map(|unsupported| unsupported.within(Some(&module.name_of(global)))));
    };
    emitter.open_file();
    let functions =
        module.functions().filter(|func| module[func.id()].linkage != Linkage::AvailableExternally);
    // Code that has been printed, for its buffers.
    let spare = Mutex::new(Vec::new());
    let spare = || spare.lock().expect("nothing panics with it");
    let Ok(()) = threads.in_order(
        functions,
        <(Shapes, Compiler)>::default,
        |(shapes, compiler), func| {
            let old = spare().pop().unwrap_or_default();
            let selected = select_function(module, func, shapes, old);
            (func, selected.and_then(|code| compiler.complete(code, options.check_allocation)))
        },
        |(func, outcome)| {
            let print = |(code, frame)| {
                emitter
                    .function(Body::new(func, &code, Some(&frame), &mut linear), |_, _, _| {})
                    .map(|()| spare().push(code))
            };
            blame(func.id(), outcome.and_then(print));
            take(&emitter.text);
            emitter.text.clear();
            Ok::<_, Infallible>(())
        },
    );
    for (id, _) in module.globals() {
        blame(id, emitter.global(id));
    }
    emitter.close_file();
    take(&emitter.text);
    if errors.is_empty() { Ok(()) } else { Err(errors.into_iter().collect()) }
}
