//! What a user's script is to the rest of passlens. The interpreter is large, so it is a crate of its own.

use std::fmt;
use std::rc::Rc;

use passlens_analysis::Facts;
use passlens_analysis::dataflow::{Dataflow, Direction, Unsolved};
use passlens_ir::BlockId;

use crate::{Editor, Pass, PipelineError, Registry};

/// What a pipeline calls the script.
pub const NAME: &str = "script";

/// Reads the text of a script.
pub type Load = fn(&str) -> Result<Rc<dyn Script>, Fault>;

pub trait Script {
    fn is_pass(&self) -> bool;

    fn is_analysis(&self) -> bool;

    /// After a fault the function may be invalid.
    fn run(&self, editor: &mut Editor) -> Transcript;

    fn analysis<'a>(&self, facts: Facts<'a>) -> Result<Box<dyn Analysis + 'a>, Fault>;
}

pub trait Analysis {
    fn direction(&self) -> Direction;

    /// Calls the part of the script that has this name.
    fn call(&self, part: &str, blocks: &[BlockId], values: &[&Held]) -> Result<Held, Unsolved>;

    /// Of all that the solver has asked so far.
    fn transcript(&self) -> Transcript;
}

impl Dataflow for Box<dyn Analysis + '_> {
    type Value = Held;

    fn direction(&self) -> Direction {
        (**self).direction()
    }

    fn initial(&self) -> Result<Held, Unsolved> {
        self.call("initial", &[], &[])
    }

    fn boundary(&self) -> Result<Held, Unsolved> {
        self.call("boundary", &[], &[])
    }

    fn merge(&self, one: Held, other: &Held) -> Result<Held, Unsolved> {
        self.call("merge", &[], &[&one, other])
    }

    fn transfer(&self, block: BlockId, input: &Held) -> Result<Held, Unsolved> {
        self.call("transfer", &[block], &[input])
    }

    fn along(&self, from: BlockId, to: BlockId, value: &Held) -> Result<Held, Unsolved> {
        self.call("along", &[from, to], &[value])
    }

    fn widen(&self, old: &Held, new: Held) -> Result<Held, Unsolved> {
        self.call("widen", &[], &[old, &new])
    }
}

/// A value of a script's analysis.
#[derive(Clone, Debug, PartialEq)]
pub struct Held {
    /// The script keeps the value under this number. Equal values have the same one.
    pub number: i64,
    /// The members of a set or the entries of a dictionary, in words.
    pub members: Rc<[Rc<str>]>,
}

#[derive(Clone, Debug, Default)]
pub struct Transcript {
    pub printed: String,
    pub fault: Option<Fault>,
}

/// A mistake in a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub line: Option<u32>,
    pub message: String,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Fault { line: None, message: message.into() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.line.map_or(Ok(()), |line| write!(out, "line {line}: "))?;
        out.write_str(&self.message)
    }
}

/// The script as a pass. `hear` gets the transcript of each function.
pub fn as_pass(script: Rc<dyn Script>, hear: impl Fn(&Transcript) + 'static) -> Pass {
    let run = move |editor: &mut Editor| {
        let transcript = script.run(editor);
        hear(&transcript);
        transcript.fault.into_iter().for_each(|fault| editor.fail(fault.to_string()));
    };
    Pass::function(NAME, run).giving(&[&["Edited", "Refused"]])
}

/// Reads a pipeline that may name `script`, which [`as_pass`] has made.
pub fn parse_pipeline_with(script: Option<&Pass>, text: &str) -> Result<Vec<Pass>, PipelineError> {
    let mut registry = Registry::default();
    if let Some(script) = script {
        registry.add(script.clone()).expect("no pass of the table has the script's name");
    }
    registry.parse(text).map_err(|error| match text.get(error.span.clone()) {
        Some(NAME) if script.is_none() => {
            let message = format!("`{NAME}` needs a Python script that defines `run(function)`");
            PipelineError { message, ..error }
        }
        _ => error,
    })
}
