//! The `dataflow` command: the table of the page's Dataflow tab.

use std::io::Write;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use passlens_explorer::dataflow::{ANALYSES, BlockSets, ORDERS, Plan, Worked};
use passlens_explorer::{Notation, Session, script};
use passlens_views::{Place, Side};
use serde_json::json;

use crate::failure::{Failure, Outcome};
use crate::session::SessionArgs;
use crate::{output, pipeline, session};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArgs,
    /// What to work out [default: the analysis of --script]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(ANALYSES.iter().map(|it| it.name)))]
    #[arg(required_unless_present = "script")]
    analysis: Option<String>,
    /// Only this function [default: all]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The order of the worklist [default: the best for the direction]
    #[arg(long, value_parser = PossibleValuesParser::new(ORDERS.map(|it| it.0)))]
    order: Option<String>,
    /// Print the sets as they are after so many visits [default: at the fixed point]
    #[arg(long, value_name = "N")]
    step: Option<usize>,
    /// Spell names as a textbook does: `x` and `t3` for `%x` and `%3`
    #[arg(long)]
    textbook: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Outcome {
        let (session, function) = session::open(&self.session, "", self.function.as_deref())?;
        let mut reports = Vec::new();
        for function in function.map_or_else(|| session.functions(), |function| vec![function]) {
            reports.push(self.report(&session, &function)?);
        }
        output::write(None, |out| match self.json {
            true => writeln!(out, "{{\"functions\":[{}]}}", reports.join(",")),
            false => write!(out, "{}", reports.join("\n")),
        })?;
        Ok(ExitCode::SUCCESS)
    }

    /// About the function at the end of the pipeline.
    fn report(&self, session: &Session, function: &str) -> Result<String, Failure> {
        let step = session.step(&Place::new(function, session::timeline(session, function)?.last_step()))?;
        let names = Notation::new(step[Side::After].facts(), self.textbook);
        let order = ORDERS.iter().find(|it| Some(it.0) == self.order.as_deref()).map(|it| it.1);
        let plan = Plan { order, stop: self.step };
        let worked = match ANALYSES.iter().find(|it| Some(it.name) == self.analysis.as_deref()) {
            Some(analysis) => (analysis.work)(&names, plan),
            None => {
                let own =
                    script::load(session.input().script.as_deref().expect("clap asks for one of the two"))?;
                let (worked, transcript) = script::solve(&*own, names.facts, plan);
                pipeline::note_printed(&transcript);
                worked
            }
        };
        let worked = worked
            .and_then(|mut worked| worked.failure.take().map_or(Ok(worked), Err))
            .map_err(|unsolved| Failure::new(format!("@{function}: {unsolved}")))?;
        Ok(if self.json { as_json(function, &worked, &names) } else { as_table(function, &worked, &names) })
    }
}

fn as_json(function: &str, worked: &Worked, names: &Notation) -> String {
    let block = |own: &BlockSets| {
        let [start, end] = own.ends().map(|set| set.iter().map(|fact| &**fact).collect::<Vec<_>>());
        json!({ "block": names.block(own.block), "in": start, "out": end }).to_string()
    };
    let blocks: Vec<_> = worked.blocks.iter().map(block).collect();
    // A tree of all blocks at once would take several times the memory of its text.
    format!(
        "{{\"function\":{},\"visits\":{},\"blocks\":[{}]}}",
        json!(function),
        worked.step,
        blocks.join(",")
    )
}

/// Sets can be long, so each has a line of its own.
fn as_table(function: &str, worked: &Worked, names: &Notation) -> String {
    let order = ORDERS.iter().find(|it| it.1 == worked.order).map_or("", |it| it.0);
    let mut text = format!(
        "{}: visit {} of {}, order {order}\n",
        passlens_explorer::names::spoken(function),
        worked.step,
        worked.visits.len()
    );
    for (inst, label) in &worked.labels {
        text += &format!("  {label}: {}\n", names.printer.inst(*inst));
    }
    for own in &worked.blocks {
        text += &format!("{}\n", names.block(own.block));
        for (name, set) in worked.columns.iter().zip(&own.sets) {
            text += &format!("  {name:<4} {{{}}}\n", set.join(", "));
        }
    }
    text
}
