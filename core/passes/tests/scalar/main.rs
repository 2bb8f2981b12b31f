//! Runs the passes in random orders on generated programs, with the verifier and the interpreter as judges.

use passlens_check::{Checker, Verdict, with_constant_arguments};
use passlens_generator::variables;
use passlens_ir::Module;
use passlens_ir::parse::parse_module;
use passlens_ir::print::module_to_string;
use passlens_passes::{Kind, Options, Pass, Runner, all_passes};

const PASSES_PER_RUN: usize = 10;

/// `SEEDS=5000 cargo test` searches further.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(usual, |count| count.parse().expect("SEEDS is a number"))
}

fn random_order(seed: u64) -> Vec<Pass> {
    let mut random = fastrand::Rng::with_seed(seed);
    let passes: Vec<_> = all_passes().filter(|pass| !matches!(pass.kind, Kind::Print(_))).collect();
    let mut order: Vec<_> =
        (0..PASSES_PER_RUN).map(|_| passes[random.usize(..passes.len())].clone()).collect();
    // Most passes find little to do until the variables are in SSA form.
    order[random.usize(..4)] = passlens_passes::find_pass("sroa").unwrap();
    order
}

fn check_run(seed: u64, options: Options) {
    let mut module = parse_module(variables(seed).as_bytes()).expect("the generator writes valid IR");
    let (mut runner, mut names) = (Runner::new(options), Vec::new());
    for pass in random_order(seed) {
        let before = module.clone();
        names.push(pass.name.to_string());
        let outcome = runner.run(&pass, &mut module).map_err(|error| error.to_string());
        if let Err(fault) = outcome.and_then(|_| judge(&before, &module)) {
            panic!(
                "seed {seed}, {}: {fault}\nbefore the last pass:\n{}",
                names.join(","),
                module_to_string(&before)
            );
        }
    }
}

/// Judges each function with all that it calls, and `main` with the whole module.
fn judge(before: &Module, after: &Module) -> Result<(), String> {
    for function in after.functions().map(|func| func.id()) {
        let before = &with_constant_arguments(before, after, function);
        let (name, options) = (before.name_of(function), passlens_check::Options::default());
        let options =
            passlens_check::Options { runs: if name == "main" { 1 } else { 3 }, budget: 0, ..options };
        match Checker::new((before, function), (after, function), options)?.check() {
            Verdict::NoneFound { defined: 1.., .. } => {}
            // Only `main` is sure to give the others inputs for which they are defined.
            Verdict::NoneFound { .. } | Verdict::Inconclusive(_) if name != "main" => {}
            verdict => return Err(format!("@{name}: {verdict:?}")),
        }
    }
    Ok(())
}

#[test]
fn any_order_of_passes_keeps_behaviour() {
    seeds(150).for_each(|seed| check_run(seed, Options { verify_memory_ssa: true, ..Options::default() }));
}

#[test]
fn a_run_may_stop_after_any_edit() {
    for seed in seeds(100) {
        let bisect_limit = Some(fastrand::Rng::with_seed(seed).u64(..250));
        check_run(seed, Options { bisect_limit, ..Options::default() });
    }
}

#[test]
fn passes_run_together_give_what_they_give_in_turn() {
    for seed in seeds(100) {
        let read = || parse_module(variables(seed).as_bytes()).unwrap();
        let (mut together, mut in_turn, passes) = (read(), read(), random_order(seed));
        Runner::default().run_all(&passes, &mut together).unwrap();
        passes.iter().for_each(|pass| _ = Runner::default().run(pass, &mut in_turn).unwrap());
        assert_eq!(module_to_string(&together), module_to_string(&in_turn), "seed {seed}");
    }
}
