//! The `explain` command: the reasons that the page shows, as text or JSON.

use std::io::{self, Write};
use std::process::ExitCode;

use passlens_explorer::Session;
use passlens_views::why::{Check, Decision, DecisionsQuery, Outcome as Held, WhatIf, WhatIfQuery};
use passlens_views::{Place, Problem};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::input::InputArgs;
use crate::pipeline::PipelineArgs;
use crate::{output, session};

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

struct Entry {
    place: Place,
    pass: String,
    decision: Decision,
    what_ifs: Vec<WhatIf>,
}

impl Command {
    pub fn run(self) -> Outcome {
        let Command::Explain(args) = self;
        let (session, overview) =
            session::open(&args.input, &args.pipeline, "default", args.function.as_deref())?;
        let names = overview.functions.iter().map(|function| &function.name);
        let mut entries = Vec::new();
        for function in
            names.filter(|&name| args.function.is_none() || overview.function.as_ref() == Some(name))
        {
            for step in 1..overview.steps.len() {
                let place = Place { function: function.clone(), step, decision: None };
                entries.extend(args.entries(&session, place).map_err(Failure::new)?);
            }
        }
        output::write(None, |out| {
            if args.json {
                writeln!(out, "{:#}", entries.iter().map(Entry::to_json).collect::<Value>())
            } else {
                write_text(out, &entries)
            }
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Args {
    fn entries(&self, session: &Session, place: Place) -> Result<Vec<Entry>, Problem> {
        let decisions = session.ask(DecisionsQuery { place: place.clone() })?;
        let entry = |decision: Decision| {
            let what_ifs = if self.what_if && decision.has_remedies {
                session
                    .ask(WhatIfQuery { place: Place { decision: Some(decision.index), ..place.clone() } })?
            } else {
                Vec::new()
            };
            Ok(Entry { place: place.clone(), pass: session.step_name(place.step).into(), decision, what_ifs })
        };
        decisions.into_iter().filter(|decision| self.all || !decision.routine).map(entry).collect()
    }
}

impl Entry {
    fn to_json(&self) -> Value {
        let check = |Check { outcome, claim, evidence }: &Check| json!({ "outcome": outcome, "claim": claim.to_string(), "evidence": evidence.to_string() });
        let what_if =
            |it: &WhatIf| json!({ "premise": it.premise.to_string(), "result": it.result.to_string() });
        json!({
            "function": self.place.function,
            "step": self.place.step,
            "pass": self.pass,
            "verdict": self.decision.verdict,
            "headline": self.decision.headline.to_string(),
            "line": self.decision.line,
            "subject": self.decision.subject,
            "blockers": self.decision.blockers,
            "checks": self.decision.checks.iter().map(check).collect::<Value>(),
            "what_if": self.what_ifs.iter().map(what_if).collect::<Value>(),
        })
    }
}

fn write_text(out: &mut impl Write, entries: &[Entry]) -> io::Result<()> {
    if entries.is_empty() {
        return writeln!(out, "The passes found nothing to decide.");
    }
    for (index, group) in entries.chunk_by(|one, other| one.place == other.place).enumerate() {
        let Entry { place, pass, .. } = &group[0];
        writeln!(
            out,
            "{}@{}, step {}: {pass}",
            if index > 0 { "\n" } else { "" },
            place.function,
            place.step
        )?;
        group.iter().try_for_each(|entry| write_entry(out, entry))?;
    }
    Ok(())
}

fn write_entry(out: &mut impl Write, Entry { decision, what_ifs, .. }: &Entry) -> io::Result<()> {
    let line = decision.line.map(|line| format!(" (source line {line})")).unwrap_or_default();
    writeln!(out, "  {}: {}{line}", decision.verdict.label(), decision.headline)?;
    for Check { outcome, claim, evidence } in &decision.checks {
        let answer = match outcome {
            Held::Held => "yes",
            Held::Failed => "NO ",
            Held::NotChecked => "-  ",
        };
        writeln!(out, "    {answer} {claim}{}{evidence}", if evidence.0.is_empty() { "" } else { ": " })?;
    }
    what_ifs
        .iter()
        .try_for_each(|what_if| writeln!(out, "    what if {}? Then {}", what_if.premise, what_if.result))
}
