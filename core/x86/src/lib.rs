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
mod queue;
mod runtime;
mod select;

use std::collections::VecDeque;

use compile::{for_target, select_function};
pub use emit::Syntax;
use emit::{Body, Emitter};
pub use error::Error;
use error::refuse;
use linear::Linear;
use passlens_ir::{Linkage, Module};
pub use queue::Spawn;
use select::Shapes;

/// The target whose data layout a module gets if it names none.
pub const TRIPLE: &str = "x86_64-unknown-linux-gnu";

/// How many functions may be selected ahead of the one that is printed.
const MOST_WAITING: usize = 256;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub syntax: Syntax,
    /// Has `regalloc2`'s checker prove each register allocation right, which is slow.
    pub check_allocation: bool,
}

/// The assembly for a module that the verifier accepts.
pub fn compile(module: &Module, options: Options) -> Result<String, Error> {
    let mut text = String::new();
    compile_in_pieces(module, options, |job| job(), |piece| text += piece).map(|()| text)
}

/// Hands over the text as it is made. It is the same however `spawn` runs its jobs, and of no use after an error.
pub fn compile_in_pieces(
    module: &Module,
    options: Options,
    spawn: Spawn,
    mut take: impl FnMut(&str),
) -> Result<(), Error> {
    let has_assembly = !module.preamble.assembly.is_empty();
    let checked = if has_assembly { refuse("inline assembly (`module asm`)") } else { for_target(module) };
    let mut module = checked.map_err(|unsupported| unsupported.within(None))?;
    inline_only::call_copies(&mut module);
    let module = &*module;
    let (shapes, mut linear, mut emitter) =
        (Shapes::default(), Linear::default(), Emitter::new(module, options.syntax));
    let mut errors = Vec::new();
    let mut blame = |global, outcome: error::Result<()>| {
        errors.extend(outcome.err().map(|unsupported| unsupported.within(Some(&module.name_of(global)))));
    };
    emitter.open_file();
    let mut functions = module
        .functions()
        .filter(|func| module[func.id()].linkage != Linkage::AvailableExternally)
        .peekable();
    let (mut waiting, mut spare) = (VecDeque::new(), Vec::new());
    while let Some(func) = functions.next() {
        let selected = select_function(module, func, &shapes, spare.pop().unwrap_or_default());
        waiting.push_back((func, queue::start(selected, options.check_allocation, spawn)));
        while let Some(&(func, ref job)) = waiting.front() {
            let must_wait = waiting.len() > MOST_WAITING || functions.peek().is_none();
            let outcome = if must_wait {
                Some(job.recv().expect("a job sends its result"))
            } else {
                job.try_recv().ok()
            };
            let Some(outcome) = outcome else { break };
            let print = |(code, frame)| {
                emitter
                    .function(Body::new(func, &code, Some(&frame), &mut linear), |_, _, _| {})
                    .map(|()| spare.push(code))
            };
            blame(func.id(), outcome.and_then(print));
            take(&emitter.text);
            emitter.text.clear();
            waiting.pop_front();
        }
    }
    for (id, _) in module.globals() {
        blame(id, emitter.global(id));
    }
    emitter.close_file();
    take(&emitter.text);
    if errors.is_empty() { Ok(()) } else { Err(errors.into_iter().collect()) }
}
