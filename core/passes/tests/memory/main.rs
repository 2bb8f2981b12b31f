//! Tests of the memory analyses, and of the passes built on them.

mod alias;
mod capture;
mod offsets;
mod rows;
mod same_results;
mod ssa_updates;

use passlens_analysis::{Analyses, Facts};
use passlens_ir::parse::parse_module;
use passlens_ir::{InstId, Module};

fn parse(text: &str) -> Module {
    parse_module(text.as_bytes()).unwrap_or_else(|error| panic!("{}", error.render("test", text.as_bytes())))
}

/// Asks about the last function of `text`.
fn ask<T>(text: &str, question: impl FnOnce(Facts) -> T) -> T {
    let module = parse(text);
    question(Facts::new(&module, module.functions().last().unwrap(), &Analyses::default()))
}

fn named(facts: Facts, name: &str) -> InstId {
    let symbol = facts.module().symbols.find(name.as_bytes());
    facts.func().all_insts().find(|&inst| symbol.is_some() && facts.func()[inst].name == symbol).expect(name)
}

/// The name of an enum's variant.
fn variant(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphanumeric).collect()
}
