//! `passlens bisect`: the first pass in a log of LLVM's that has a counterexample.

mod log;
mod summary;

use std::io::{BufReader, Write};
use std::path::PathBuf;

use passlens_check::Options;
use passlens_explorer::bisect::{Findings, Judge};
use passlens_explorer::report;
use passlens_ir::parse::Reading;
use passlens_log::Replay;

use crate::failure::{Failure, Outcome};
use crate::input::{Source, decoded};
use crate::link::LOCAL_SITE;
use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find the first pass that miscompiles, in a log of LLVM's
    #[command(
        after_help = "Make the log with `opt -print-changed -print-module-scope 2>LOG`, or let --opt do so.\n\n\
                      The exit status is 1 if a pass has a counterexample, 0 if every step was judged and none \
                      has, and 3 otherwise."
    )]
    Bisect(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// The log or, with --opt, the module; `-` is standard input
    file: PathBuf,
    #[command(flatten)]
    opt: log::Opt,
    /// The module that the log started from, if the log does not have it
    #[arg(long, value_name = "FILE", conflicts_with = "opt")]
    base: Option<PathBuf>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Write a report on the bad pass for a bug tracker, as Markdown
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Where the site is served, for the link in the report
    #[arg(long, value_name = "URL", default_value = LOCAL_SITE, requires = "report")]
    site: String,
    /// Chooses the inputs; the same seed gives the same findings
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// The most inputs to try for each function and pass [default: 2000, falling to 400 in a long log]
    #[arg(long, value_name = "N")]
    runs: Option<u64>,
    /// The most instructions to run for each function and pass [default: 5000 for each input]
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    #[command(flatten)]
    budget: crate::check::Budget,
}

impl Command {
    pub fn run(self) -> Outcome {
        let Self::Bisect(args) = self;
        let base = args.base.as_deref().map(read_base).transpose()?;
        let mut log = args.opt.open(&args.file)?;
        let bar = log.progress_bar();
        let mut replay =
            Replay::new(BufReader::with_capacity(1 << 16, decoded(bar.wrap_read(&mut log.text))), base);
        let (mut judge, mut findings) = (
            Judge::new(
                Options { seed: args.seed, budget: args.budget.work(), ..Options::default() },
                args.runs,
                args.max_steps,
            ),
            Findings::default(),
        );
        while findings.culprit.is_none()
            && let Some(run) = replay.next()
        {
            bar.set_message(format!("{} on {}", run.name, run.unit).escape_debug().to_string());
            findings.add(run, &mut judge);
        }
        if findings.culprit.is_none() {
            findings.end(replay.ending(), replay.unseen());
        }
        drop(replay);
        bar.finish_and_clear();
        log.close(&findings)?;
        output::write(None, |out| match args.json {
            true => writeln!(out, "{:#}", summary::json(&findings)),
            false => writeln!(out, "{}", summary::text(&findings)),
        })?;
        if let (Some(path), Some(culprit)) = (&args.report, &findings.culprit) {
            let (run, example) =
                (&culprit.run, culprit.verdict.counterexample().expect("it is the culprit's"));
            let flags: Vec<_> = args.opt.flags.iter().map(|flag| flag.to_string_lossy()).collect();
            let flags: Vec<&str> = flags.iter().map(|flag| &**flag).collect();
            let text = report::of_pair(
                &run.before,
                &run.after,
                culprit.function,
                &run.name,
                &flags,
                example,
                &args.site,
            );
            output::write(Some(path), |out| out.write_all(text.as_bytes()))?;
        }
        Ok(summary::status(&findings).into())
    }
}

fn read_base(path: &std::path::Path) -> Result<Reading, Failure> {
    let source = Source::read(Some(path))?;
    Reading::new(&source.bytes).map_err(|error| Failure::rendered(error.render(&source.name, &source.bytes)))
}
