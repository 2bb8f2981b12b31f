//! Runs a pipeline as the page does, for the commands that print what the page shows.

use passlens_explorer::Session;
use passlens_ir::print::module_to_string;
use passlens_views::Input;
use passlens_views::overview::{Overview, OverviewQuery};

use crate::failure::Failure;
use crate::input::InputArgs;
use crate::pipeline::{PipelineArgs, note_skipped};

/// The overview is of `function`, which must then exist.
pub fn open(
    input: &InputArgs,
    pipeline: &PipelineArgs,
    default_passes: &str,
    function: Option<&str>,
) -> Result<(Session, Overview), Failure> {
    let source = pipeline.read(input)?;
    // The explorer holds text. Printing escapes the bytes that are not UTF-8, where a string constant has any.
    let ir = match str::from_utf8(&source.bytes) {
        Ok(text) => text.into(),
        Err(_) => module_to_string(&source.parse()?).into(),
    };
    let passes = source.passes.clone().unwrap_or_else(|| default_passes.into());
    let input = Input { ir, passes, ignore_optnone: pipeline.ignore_optnone, forced: Vec::new() };
    // The explorer's errors are made for an editor. Reading again gives one that quotes the line.
    let quoted = |problem| source.parse().err().unwrap_or_else(|| Failure::new(problem));
    let session = Session::new(input.into()).map_err(quoted)?;

    let function = function.map(|name| name.strip_prefix('@').unwrap_or(name).to_owned());
    let overview = session.ask(OverviewQuery { function: function.clone() }).map_err(Failure::new)?;
    if let Some(name) = function.filter(|name| overview.function.as_ref() != Some(name)) {
        return Err(Failure::new(format!("{} defines no function @{name}", source.name)));
    }
    if let Some(halt) = &overview.halt {
        return Err(Failure::internal(format!("{} {}", halt.pass, halt.cause)));
    }
    note_skipped(session.skipped().collect(), &session.modules()[0]);
    Ok((session, overview))
}
