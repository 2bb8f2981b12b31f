//! Who checks the prover: the interpreter, the tester and z3.

mod encoding;
mod mutants;
mod mutate;
mod pairs;
mod z3;

use passlens_check::prove::logic::record_queries;
use passlens_check::{Checker, Finding, Options, Proof};
use passlens_ir::Module;

fn parse(ir: &str) -> Module {
    passlens_ir::parse::parse_module(ir.as_bytes())
        .unwrap_or_else(|error| panic!("{}", error.render("test", ir.as_bytes())))
}

/// A number from the environment, by which a test searches further than usual.
fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |text| text.parse().unwrap_or_else(|_| panic!("{name} is a number")))
}

fn checker(before: &Module, after: &Module, function: &str, budget: u64) -> Option<Checker> {
    let side = |module| (module, Module::find_global(module, function).unwrap());
    Checker::new(
        side(before),
        side(after),
        Options { runs: 300, steps: 300_000, budget, ..Options::default() },
    )
    .ok()
}

/// By the prover alone, for all inputs.
fn is_proved(before: &Module, after: &Module, function: &str) -> bool {
    checker(before, after, function, setting("BUDGET", 300_000))
        .is_some_and(|checker| checker.prove() == Finding::Proved(Proof::Complete))
}

#[test]
fn z3_agrees_on_the_queries_of_real_proofs() {
    let pairs: Vec<_> = pairs::sources(16).iter().flat_map(pairs::pairs).collect();
    let mut queries = Vec::new();
    for pair in pairs.iter().step_by(pairs.len().div_ceil(setting("SAMPLE", 100) as usize)) {
        let [before, after] = pair.texts.each_ref().map(|text| parse(text));
        // Backwards most are wrong, and so have queries that are satisfiable.
        for (before, after) in [(&before, &after), (&after, &before)] {
            let asked = record_queries(|| is_proved(before, after, &pair.function)).1;
            queries.extend(asked.into_iter().rev().filter(|query| query.0.contains("(let")).take(3));
        }
    }
    z3::assert_z3_agrees(&queries);
}
