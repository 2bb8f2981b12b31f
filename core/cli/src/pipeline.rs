//! The flags that choose passes, and running those passes.

use std::collections::BTreeSet;

use passlens_ir::{GlobalId, Module};
use passlens_passes::{Options, Pass, PassError, PassReport, Runner, parse_pipeline};

use crate::failure::{Failure, note};
use crate::input::{InputArgs, Source};

#[derive(clap::Args)]
pub struct PipelineArgs {
    /// The passes to run, such as `mem2reg,licm` or `default`; see `passlens passes`
    #[arg(long, short, value_name = "LIST")]
    passes: Option<String>,
    /// The same as -passes='default<OLEVEL>': passlens's own pipeline, or no pass at level 0
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "z"], conflicts_with = "passes")]
    level: Option<String>,
    /// Optimize functions that are marked `optnone` too
    #[arg(long)]
    pub ignore_optnone: bool,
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
        parse(passes.as_deref())?;
        if passes.as_ref().is_some_and(|list| list.replace("default<O0>", "").contains("default<O")) {
            note(
                "note: at every level but 0 this runs passlens's own pipeline, not LLVM's; `passlens passes` lists it",
            );
        }
        let source = input.read()?;
        Ok(Source { passes: passes.or(source.passes), ..source })
    }

    pub fn load(&self, input: &InputArgs) -> Result<(Module, Vec<Pass>), Failure> {
        self.load_for(input, "")
    }

    /// A module that names no target gets the data layout of `triple`.
    pub fn load_for(&self, input: &InputArgs, triple: &'static str) -> Result<(Module, Vec<Pass>), Failure> {
        let source = self.read(input)?;
        Ok((source.parse_for(triple)?, parse(source.passes.as_deref())?))
    }

    pub fn runner(&self) -> Runner {
        Runner::new(Options { ignore_optnone: self.ignore_optnone, ..Options::default() })
    }
}

fn parse(list: Option<&str>) -> Result<Vec<Pass>, Failure> {
    parse_pipeline(list.unwrap_or_default()).map_err(|error| Failure::new(format!("in -passes: {error}")))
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
    let PassReport { printed, skipped, .. } = outcome.map_err(Failure::internal)?;
    printed.strip_suffix('\n').inspect(|text| note(text));
    Ok(skipped)
}

pub fn note_skipped(skipped: BTreeSet<GlobalId>, module: &Module) {
    let Some(&first) = skipped.first() else { return };
    let others = if skipped.len() > 1 { format!(" and {} more", skipped.len() - 1) } else { String::new() };
    note(format!(
        "note: skipped @{}{others}, marked optnone; -ignore-optnone optimizes them anyway",
        module.name_of(first)
    ));
}
