//! Opens an input as the page does, for the commands that print what the page shows.

use std::rc::Rc;

use passlens_explorer::{Session, Timeline, first_function, skipped_functions};
use passlens_ir::print::module_to_string;
use passlens_views::protocol::Origin;
use passlens_views::{Input, Problem};

use crate::failure::Failure;
use crate::input::{InputArgs, Source};
use crate::pipeline::{PipelineArgs, note_skipped};

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        if problem.origin == Origin::Passlens { Failure::internal(problem) } else { Failure::new(problem) }
    }
}

/// Also gives `function` without its `@`. It must exist.
pub fn open(
    input: &InputArgs,
    pipeline: &PipelineArgs,
    default_passes: &str,
    function: Option<&str>,
) -> Result<(Session, Option<String>), Failure> {
    let mut source = pipeline.read(input)?;
    // The explorer holds text. Printing escapes the bytes that are not UTF-8, where a string constant has any.
    let ir: Rc<str> = match str::from_utf8(&source.bytes) {
        Ok(text) => text.into(),
        Err(_) => module_to_string(&source.parse()?).into(),
    };
    source.bytes = Vec::new();
    let passes = source.passes.take().unwrap_or_else(|| default_passes.into());
    let input = Input { ir: ir.clone(), passes, ignore_optnone: pipeline.ignore_optnone, forced: Vec::new() };
    let name = source.name.clone();
    // The explorer's errors are made for an editor. Reading again gives one that quotes the line.
    let quoted = |problem: Problem| {
        Source { bytes: ir.as_bytes().into(), ..source }.parse().err().unwrap_or(problem.into())
    };
    let session = Session::new(input.into()).map_err(quoted)?;

    let function = function.map(|name| name.strip_prefix('@').unwrap_or(name).to_owned());
    if let Some(function) = function.as_ref().filter(|function| session.function(function).is_err()) {
        return Err(Failure::new(format!("{name} defines no function @{function}")));
    }
    note_skipped(skipped_functions(&session).into_iter().collect(), session.module());
    Ok((session, function))
}

/// A timeline that reaches the end of the pipeline.
pub fn timeline(session: &Session, function: &str) -> Result<Rc<Timeline>, Problem> {
    let timeline = session.timeline(function)?;
    timeline.halt.clone().map_or(Ok(timeline), |halt| Err(halt.into()))
}

/// `function`, or else the first that the passes change.
pub fn function_or_first(session: &Session, function: Option<String>) -> Option<String> {
    function.or_else(|| first_function(session))
}
