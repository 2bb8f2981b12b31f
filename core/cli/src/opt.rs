//! `passlens opt`.

use std::path::PathBuf;
use std::process::ExitCode;

use passlens_ir::{Module, print, verify};
use passlens_passes::{Pass, Runner};

use crate::failure::{Failure, Outcome, note};
use crate::input::InputArgs;
use crate::pipeline::{self, Job, PipelineArgs};
use crate::{check, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    pipeline: PipelineArgs,
    /// Write the result to OUT, not to standard output
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write IR as text, the only form that passlens writes
    #[arg(short = 'S')]
    text: bool,
    /// Write no IR
    #[arg(long)]
    disable_output: bool,
    /// Make only the first N edits; -1 for no limit
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    opt_bisect_limit: Option<i64>,
    /// Print the IR after each pass, to standard error
    #[arg(long)]
    print_after_all: bool,
    /// Print how often each pass did what, to standard error
    #[arg(long)]
    stats: bool,
    /// Verify the IR after each pass
    #[arg(long)]
    verify_each: bool,
    /// Compare the maintained MemorySSA with a rebuilt one after each edit
    #[arg(long)]
    verify_memoryssa: bool,
    #[command(flatten)]
    check: check::EachPass,
}

impl Args {
    pub fn run(self) -> Outcome {
        let Job { mut module, passes, mut runner } =
            self.pipeline.load(&self.input, "", self.check.is_on())?;
        runner.options.bisect_limit = self.opt_bisect_limit.and_then(|limit| limit.try_into().ok());
        runner.options.verify_memory_ssa = self.verify_memoryssa;
        runner.options.count_stats = self.stats;

        if self.print_after_all || self.verify_each || self.check.is_on() {
            self.watch_each_pass(&passes, &mut runner, &mut module)?;
        } else {
            pipeline::run(&passes, &mut runner, &mut module)?;
        }

        print_stats(&runner);
        if !self.disable_output {
            output::write(self.output.as_deref(), |out| {
                print::write_module(&module, runner.options.threads, out)
            })?;
        }
        // The process is about to end, which frees a large module faster than its destructor would.
        std::mem::forget(module);
        Ok(ExitCode::SUCCESS)
    }

    fn watch_each_pass(
        &self,
        passes: &[Pass],
        runner: &mut Runner,
        module: &mut Module,
    ) -> Result<(), Failure> {
        let mut before = self.check.is_on().then(|| module.clone());
        pipeline::run_one_by_one(passes, runner, module, |pass, after| {
            if self.print_after_all {
                note(format!("; *** IR Dump After {} ***\n{}", pass.name, print::module_to_string(after)));
            }
            if self.verify_each {
                verify::verify_module(after)
                    .map_err(|error| Failure::internal(format!("after {}: {error}", pass.name)))?;
            }
            let before = before.as_mut().map(|before| std::mem::replace(before, after.clone()));
            before.map_or(Ok(()), |before| self.check.check(&pass.name, &before, after))
        })
    }
}

fn print_stats(runner: &Runner) {
    for ((pass, counter), count) in &runner.stats {
        note(format!("{count:>8} {pass:<20} - {counter}"));
    }
}
