//! Passes and analyses written in Python. docs/python.md is the interface that they see.
//!
//! `dialect` makes a script mean to the interpreter what it means to CPython, or refuses it. The classes
//! in `python/` are a mirror of one function, and `host` answers their questions and makes their edits.
//! Each function gets a fresh interpreter, so nothing carries over from one to the next.

mod analysis;
mod dialect;
mod host;
mod interpreter;

use std::rc::Rc;

use passlens_analysis::Facts;
use passlens_passes::Editor;
use passlens_passes::script::{Analysis, Fault, Script, Transcript};

use analysis::ScriptAnalysis;
use dialect::Program;
use host::Workshop;
use interpreter::{Interpreter, Stop};
pub use interpreter::{MAX_MEMORY_BYTES, MAX_STEPS};

pub const MAX_SCRIPT_BYTES: usize = 64 << 10;

/// A [`passlens_passes::script::Load`].
pub fn load(text: &str) -> Result<Rc<dyn Script>, Fault> {
    if text.len() > MAX_SCRIPT_BYTES {
        return Err(Fault::new(format!("a script may have at most {} KiB", MAX_SCRIPT_BYTES >> 10)));
    }
    let program = Program::read(text)?;
    interpreter::check_syntax(&program)?;
    if !program.is_pass() && !program.is_analysis() {
        return Err(Fault::new(
            "a pass defines `run(function)`, and an analysis `direction`, `initial`, `merge` and `transfer`",
        ));
    }
    Ok(Rc::new(program))
}

impl Script for Program {
    fn is_pass(&self) -> bool {
        self.defines("run")
    }

    fn is_analysis(&self) -> bool {
        self.defines("direction") || self.defines("transfer") && !self.is_pass()
    }

    fn run(&self, editor: &mut Editor) -> Transcript {
        let mut workshop = Workshop::new(editor);
        let mut python = Interpreter::default();
        let outcome =
            python.start(self, &mut workshop).and_then(|()| python.ask("run", Vec::new(), &mut workshop));
        let fault = match outcome {
            Ok(_) | Err(Stop::NoMoreEdits) => workshop.verify().err().map(Fault::new),
            Err(Stop::Fault(fault)) => Some(fault),
        };
        Transcript { printed: python.printed().into(), fault }
    }

    fn analysis<'a>(&self, facts: Facts<'a>) -> Result<Box<dyn Analysis + 'a>, Fault> {
        Ok(Box::new(ScriptAnalysis::start(self, facts)?))
    }
}
