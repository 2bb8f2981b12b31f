//! The interpreter judges the passes on random programs.

use passlens_check::{Checker, Options, Verdict};
use passlens_ir::print::module_to_string;
use passlens_passes::{Runner, parse_pipeline};

use crate::parse;

/// Calls `@f` with pointers that are equal, overlap or lie apart, and gives all that it left.
const DRIVER: &str = "
    define { i32, [12 x i32] } @driver(i32 noundef %choices, i3 noundef %distance) {
      %memory = alloca [12 x i32]
      store [12 x i32] [i32 10, i32 11, i32 12, i32 13, i32 14, i32 15,
                        i32 16, i32 17, i32 18, i32 19, i32 20, i32 21], ptr %memory
      %mixed = mul i32 %choices, -1640531535
      %index = zext i3 %distance to i32
      %second = getelementptr i32, ptr %memory, i32 %index
      %sum = call i32 @f(i32 %mixed, ptr %memory, ptr %second)
      %contents = load [12 x i32], ptr %memory
      %half = insertvalue { i32, [12 x i32] } poison, i32 %sum, 0
      %whole = insertvalue { i32, [12 x i32] } %half, [12 x i32] %contents, 1
      ret { i32, [12 x i32] } %whole
    }";

#[test]
fn random_programs_give_the_same_results() {
    const PIPELINES: [&str; 4] = [
        "mem2reg,gvn,dse",
        "mem2reg,gvn-hoist,dse,gvn",
        "gvn-hoist,gvn,dse",
        "mem2reg,early-cse,gvn-hoist,licm,gvn,dse",
    ];
    for seed in 0..600 {
        let text = passlens_generator::tangle(seed, "f") + DRIVER;
        let (before, pipeline) = (parse(&text), PIPELINES[seed as usize % PIPELINES.len()]);
        let mut after = before.clone();
        for pass in parse_pipeline(pipeline).unwrap() {
            Runner::default().run(&pass, &mut after).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        }
        let driver = before.find_global("driver").unwrap();
        let options = Options { seed, runs: 40, budget: 0, ..Options::default() };
        let verdict = Checker::new((&before, driver), (&after, driver), options).unwrap().check();
        assert!(
            matches!(verdict, Verdict::NoneFound { defined, tried, .. } if defined == tried),
            "seed {seed}, {pipeline}: {verdict:?}\n{}\n{}",
            module_to_string(&before),
            module_to_string(&after)
        );
    }
}
