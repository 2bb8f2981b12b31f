//! The flags that choose passes, and running those passes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use passlens_ir::{GlobalId, Module, Threads};
use passlens_passes::script::{self, Script, as_pass, parse_pipeline_with};
use passlens_passes::{Kind, Options, Pass, PassError, PassReport, Runner};

use crate::failure::{Failure, note};
use crate::input::{InputArgs, Source, read_text};

pub const ALL_NOINLINE: &str =
    "note: every function is marked noinline, as by clang -O0; -ignore-noinline inlines them anyway";

#[derive(clap::Args)]
pub struct PipelineArgs {
    /// The passes to run, such as `mem2reg,licm` or `default`; see `passlens passes`
    #[arg(long, short, value_name = "LIST", value_parser = list_in)]
    passes: Option<String>,
    /// The same as -passes='default<OLEVEL>': passlens's own pipeline, or no pass at level 0
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "z"], conflicts_with = "passes")]
    level: Option<String>,
    /// Optimize functions that are marked `optnone` too
    #[arg(long)]
    pub ignore_optnone: bool,
    /// Inline functions that are marked `noinline` too
    #[arg(long)]
    pub ignore_noinline: bool,
    /// A pass or an analysis in Python. A pass runs where -passes says `script`, or else last
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
}

/// The script of `--script`.
#[derive(Clone)]
pub struct Loaded {
    pub text: Rc<str>,
    pub script: Rc<dyn Script>,
}

/// A module that the passes have yet to run on.
pub struct Job {
    pub module: Module,
    pub passes: Vec<Pass>,
    pub runner: Runner,
}

impl PipelineArgs {
    /// The pipeline for LLVM, which alone can tell whether it is valid.
    pub fn as_given(&self) -> Option<String> {
        self.passes.clone().or(self.level.as_ref().map(|level| format!("default<O{level}>")))
    }

    /// Reads the input, with `-passes` as its pipeline if that is given.
    pub fn read(&self, input: &InputArgs) -> Result<Source, Failure> {
        // A misspelt pass is reported without waiting for standard input.
        let passes = self.as_given();
        let script = self.script()?;
        parse(passes.as_deref(), &script)?;
        if passes.as_ref().is_some_and(|list| list.replace("default<O0>", "").contains("default<O")) {
            note(
                "note: at every level but 0 this runs passlens's own pipeline, not LLVM's; `passlens passes` lists it",
            );
        }
        let source = input.read()?;
        let mut passes = passes.or(source.passes);
        if script.as_ref().is_some_and(|it| it.script.is_pass())
            && parse(passes.as_deref(), &script)?.iter().all(|pass| *pass.name != *script::NAME)
        {
            passes = Some(passlens_views::script::after(&passes.unwrap_or_default()));
        }
        Ok(Source { passes, script, ..source })
    }

    fn script(&self) -> Result<Option<Loaded>, Failure> {
        let Some(path) = &self.script else { return Ok(None) };
        let failure = |cause: String| Failure::new(format!("{}: {cause}", path.display()));
        let text: Rc<str> = read_text(path).map_err(failure)?.into();
        let script =
            passlens_explorer::script::load(&text).map_err(|problem| failure(problem.to_string()))?;
        Ok(Some(Loaded { text, script }))
    }

    /// A module that names no target gets the data layout of `triple`.
    /// `shows_pieces` is for a caller that prints single instructions, whose metadata threads would renumber.
    pub fn load(&self, input: &InputArgs, triple: &'static str, shows_pieces: bool) -> Result<Job, Failure> {
        let source = self.read(input)?;
        if source.script.as_ref().is_some_and(|it| !it.script.is_pass()) {
            return Err(Failure::new("the script is an analysis, which `passlens dataflow` runs"));
        }
        let passes = parse(source.passes.as_deref(), &source.script)?;
        let prints = source.script.is_some() || passes.iter().any(|pass| matches!(pass.kind, Kind::Print(_)));
        let threads =
            if shows_pieces || prints { Threads::One } else { Threads::for_text_of(source.bytes.len()) };
        let module = source.parse_for(triple, threads)?;
        let PipelineArgs { ignore_optnone, ignore_noinline, .. } = *self;
        if !ignore_noinline && passlens_explorer::marks::noinline_bars(&passes, &module) {
            note(ALL_NOINLINE);
        }
        let runner = Runner::new(Options { ignore_optnone, ignore_noinline, threads, ..Options::default() });
        Ok(Job { module, passes, runner })
    }
}

/// What a script prints goes to standard error, where it does not mix with the result.
pub fn note_printed(transcript: &script::Transcript) {
    transcript.printed.lines().for_each(note);
}

fn parse(list: Option<&str>, script: &Option<Loaded>) -> Result<Vec<Pass>, Failure> {
    let pass =
        script.as_ref().filter(|it| it.script.is_pass()).map(|it| as_pass(it.script.clone(), note_printed));
    parse_pipeline_with(pass.as_ref(), list.unwrap_or_default())
        .map_err(|error| Failure::new(format!("in -passes: {error}")))
}

/// What the passes print, and the notice about `optnone`, go to standard error.
pub fn run(passes: &[Pass], runner: &mut Runner, module: &mut Module) -> Result<(), Failure> {
    let skipped = tell(runner.run_all(passes, module))?;
    note_skipped(skipped.into_iter().collect(), module);
    Ok(())
}

/// As [`run`], with a look at the whole module after each pass.
pub fn run_one_by_one(
    passes: &[Pass],
    runner: &mut Runner,
    module: &mut Module,
    mut after_each: impl FnMut(&Pass, &Module) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut skipped = BTreeSet::new();
    for pass in passes {
        skipped.extend(tell(runner.run(pass, module))?);
        after_each(pass, module)?;
    }
    note_skipped(skipped, module);
    Ok(())
}

/// Gives the functions that were skipped.
fn tell(outcome: Result<PassReport, PassError>) -> Result<Vec<GlobalId>, Failure> {
    let blame = |error: PassError| {
        if error.pass == script::NAME { Failure::new(error) } else { Failure::internal(error) }
    };
    let PassReport { printed, skipped, .. } = outcome.map_err(blame)?;
    printed.strip_suffix('\n').inspect(|text| note(text));
    Ok(skipped)
}

pub fn note_skipped(skipped: BTreeSet<GlobalId>, module: &Module) {
    let Some(&first) = skipped.first() else { return };
    let others = if skipped.len() > 1 { format!(" and {} more", skipped.len() - 1) } else { String::new() };
    note(format!(
        "note: skipped {}{others}, marked optnone; -ignore-optnone optimizes them anyway",
        passlens_explorer::names::spoken(&module.name_of(first))
    ));
}

/// The list itself, or the one in an `opt` command.
fn list_in(text: &str) -> Result<String, std::convert::Infallible> {
    let Some(command) = passlens_views::opt_command::OptCommand::read(text) else { return Ok(text.into()) };
    if !command.flags.is_empty() {
        note(format!("note: only the passes of that command are taken, and not {}", command.flags.join(" ")));
    }
    Ok(command.passes)
}
