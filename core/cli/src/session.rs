//! Opens an input as the page does, for the commands that print what the page shows.

use std::path::PathBuf;
use std::rc::Rc;

use passlens_explorer::marks::{is_all_noinline, skipped_functions};
use passlens_explorer::repair::is_pair;
use passlens_explorer::{Session, Timeline, first_function};
use passlens_ir::print::module_to_string;
use passlens_views::overview::Maker;
use passlens_views::protocol::Origin;
use passlens_views::{Input, Problem, pair_text};

use crate::failure::{Failure, note};
use crate::input::{InputArgs, Source};
use crate::pipeline::{ALL_NOINLINE, PipelineArgs, note_skipped};

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        if problem.origin == Origin::Passlens { Failure::internal(problem) } else { Failure::new(problem) }
    }
}

#[derive(clap::Args)]
pub struct SessionArgs {
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub pipeline: PipelineArgs,
    /// A second module: the two are the sides of one step, and no pass runs
    #[arg(long, value_name = "FILE", conflicts_with_all = ["passes", "level"])]
    after: Option<PathBuf>,
}

/// The explorer holds text. Printing escapes the bytes that are not UTF-8, where a string constant has any.
pub fn text_of(source: &Source) -> Result<Rc<str>, Failure> {
    Ok(match str::from_utf8(&source.bytes) {
        Ok(text) => text.into(),
        Err(_) => module_to_string(&source.parse()?).into(),
    })
}

/// The input is a module, a log of LLVM's, or a pair. Also gives the symbol that `function` means.
pub fn open(
    SessionArgs { input, pipeline, after }: &SessionArgs,
    default_passes: &str,
    function: Option<&str>,
) -> Result<(Session, Option<String>), Failure> {
    let mut source = pipeline.read(input)?;
    let mut ir = text_of(&source)?;
    if let Some(path) = after {
        let after = Source::read(Some(path))?;
        source.parse().and(after.parse())?;
        ir = pair_text("change", "[module]", &ir, &text_of(&after)?).into();
    }
    source.bytes = Vec::new();
    let given = source.passes.take();
    let passes = given.clone().unwrap_or_else(|| if is_pair(&ir) { "" } else { default_passes }.into());
    let script = source.script.take().map(|it| it.text);
    let PipelineArgs { ignore_optnone, ignore_noinline, .. } = *pipeline;
    let input = Input { ir: ir.clone(), passes, script, ignore_optnone, ignore_noinline, ..Input::default() };
    let name = source.name.clone();
    // The explorer's errors are made for an editor. Reading again gives one that quotes the line.
    let quoted = |problem: Problem| {
        Source { bytes: ir.as_bytes().into(), ..source }.parse().err().unwrap_or(problem.into())
    };
    let session = Session::new(input.into()).map_err(quoted)?;
    if given.is_some() && session.maker() == Maker::Log {
        return Err(Failure::new(format!(
            "{name} is a log, which has its own passes; leave out -passes, or take one dump with --repair"
        )));
    }

    let function = function.map(|it| crate::function::among(&session.functions(), it, &name)).transpose()?;
    note_skipped(skipped_functions(&session).into_iter().collect(), session.module());
    if is_all_noinline(&session) {
        note(ALL_NOINLINE);
    }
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
