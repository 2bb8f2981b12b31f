//! The `explain` command: the reasons that the page shows, as text or JSON.

mod report;

use std::process::ExitCode;
use std::sync::Mutex;

use passlens_explorer::names::spoken;
use passlens_explorer::why;
use passlens_views::overview::Maker;

use crate::failure::{Outcome, note};
use crate::session::SessionArgs;
use crate::{output, session};
use report::{Report, words};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say why each pass made each change, and why it left others unmade
    Explain(Args),
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArgs,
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
        let (session, function) = session::open(&args.session, "default", args.function.as_deref())?;
        let mut report = Report::new(args.json);
        if function.is_some() || args.what_if || session.maker() != Maker::Passlens {
            let names = function.map_or_else(|| session.functions(), |name| vec![name]);
            for (rank, name) in names.iter().enumerate() {
                let mut add = |pass: &str, place, decisions: Vec<_>, what_ifs: Vec<_>| {
                    report.add(rank, words(args.json, pass, &place, &decisions, &what_ifs));
                };
                let unfinished = why::for_one_function(&session, name, args.all, args.what_if, &mut add)?;
                if unfinished > 0 {
                    note(format!(
                        "note: {} is too large to try every what-if of {unfinished} of its refusals; \
                         the page tries them all for the refusal that you open",
                        spoken(name)
                    ));
                }
            }
        } else {
            let report = Mutex::new(&mut report);
            why::for_every_function(session, args.all, |function, pass, place, decisions| {
                let text = words(args.json, pass, &place, &decisions, &[]);
                report.lock().expect("adding does not panic").add(function.as_u32() as usize, text);
            })?;
        }
        output::write(None, |out| report.write(out))?;
        Ok(ExitCode::SUCCESS)
    }
}
