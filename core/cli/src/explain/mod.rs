//! The `explain` command: the reasons that the page shows, as text or JSON.

mod report;

use std::process::ExitCode;

use passlens_explorer::why;

use crate::failure::{Outcome, note};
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
            let functions = match function {
                Some(name) => vec![session.function(&name)?],
                None => session.module().functions().map(|func| func.id()).collect(),
            };
            for function in functions {
                let mut add = |place, decisions: Vec<_>, what_ifs: Vec<_>| {
                    report.add(function, &place, &decisions, &what_ifs);
                };
                let unfinished = why::for_one_function(&session, function, args.all, args.what_if, &mut add)?;
                if unfinished > 0 {
                    let name = session.module().name_of(function);
                    note(format!(
                        "note: @{name} is too large to try every what-if of {unfinished} of its refusals; \
                         the page tries them all for the refusal that you open"
                    ));
                }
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
