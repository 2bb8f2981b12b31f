//! The `explain` command: the reasons that the page shows, as text or JSON.

mod report;

use std::process::ExitCode;

use passlens_explorer::{Session, why};
use passlens_views::why::{DecisionsQuery, WhatIfQuery};
use passlens_views::{Place, Problem};

use crate::failure::Outcome;
use crate::input::InputArgs;
use crate::pipeline::PipelineArgs;
use crate::{output, session};
use report::Report;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say why each pass made each change, and why it left others unmade
    Explain(Args),
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    pipeline: PipelineArgs,
    /// Explain only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Include the instructions that were never candidates
    #[arg(long)]
    all: bool,
    /// For each refusal, try changes to the input and list those that lift it
    #[arg(long)]
    what_if: bool,
    /// Print a JSON array with one object for each decision
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self) -> Outcome {
        let Command::Explain(args) = self;
        let (session, function) =
            session::open(&args.input, &args.pipeline, "default", args.function.as_deref())?;
        let passes = (0..=session.last_step()).map(|step| session.step_name(step).into()).collect();
        let mut report = Report::new(passes, args.json);
        if function.is_some() || args.what_if {
            let module = session.module();
            let all = || module.functions().map(|func| module.name_of(func.id()).into()).collect();
            for function in function.map_or_else(all, |function| vec![function]) {
                args.explain(&session, &function, &mut report)?;
            }
        } else {
            why::for_every_function(session, args.all, &mut |function, place, decisions| {
                report.add(function, &place, &decisions, &[]);
            })?;
        }
        output::write(None, |out| report.write(out))?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Args {
    fn explain(&self, session: &Session, function: &str, report: &mut Report) -> Result<(), Problem> {
        let timeline = session::timeline(session, function)?;
        for step in 1..timeline.steps.len() {
            let place = Place::new(function, step);
            let what_ifs =
                if self.what_if { session.ask(WhatIfQuery { place: place.clone() })? } else { Vec::new() };
            let mut decisions = session.ask(DecisionsQuery { place: place.clone() })?;
            decisions.retain(|decision| self.all || !decision.routine);
            report.add(timeline.function, &place, &decisions, &what_ifs);
        }
        Ok(())
    }
}
