//! The time of single passes, each with the analyses and loop forms that it asks for, and nothing else.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use passlens_ir::parse::parse_module;
use passlens_passes::{Runner, parse_pipeline};

use crate::programs::{self, run};
use crate::{RUNS, median};

/// Brings the programs to where these passes stand in a pipeline.
const PREPARATION: &str = "-passes=function(sroa,early-cse,simplifycfg,loop-mssa(loop-rotate,licm))";

/// `-time-passes` rounds to so many seconds.
const LEAST_REPORTED: f64 = 0.0001;

const PASSES: [&str; 14] = [
    "instcombine<no-verify-fixpoint>",
    "reassociate",
    "jump-threading",
    "correlated-propagation",
    "tailcallelim",
    "ipsccp",
    "globaldce",
    "indvars",
    "loop-deletion",
    "loop-reduce",
    "simple-loop-unswitch",
    "simple-loop-unswitch<nontrivial>",
    "loop-unroll<O2;partial;runtime>",
    "loop-unroll-full",
];

pub fn print_table(scratch: &Path) {
    let prepared = programs::ALL.map(|program| {
        let file = scratch.join(program.name).with_extension("ll");
        run(Command::new("opt-22").args([PREPARATION, "-S", "-o"]).arg(&file).arg(program.module()));
        let module = parse_module(&std::fs::read(&file).unwrap()).expect("opt writes valid IR");
        (file, module)
    });
    println!("| Time / opt-22 | {} |", programs::ALL.map(|program| program.name).join(" | "));
    println!("|---|---|---|---|");
    for name in PASSES {
        let passes = parse_pipeline(name).unwrap_or_else(|error| panic!("{error}"));
        let ratios = prepared.each_ref().map(|(file, module)| {
            let ratio = |_| {
                // Bodies of its own, so that the pass need not copy the ones that it edits.
                let mut copy = module.clone();
                module.functions().for_each(|func| copy.set_body(func.with_id(func.id()).into()));
                let start = Instant::now();
                Runner::default().run_all(&passes, &mut copy).unwrap();
                start.elapsed().as_secs_f64() / seconds_of_opt(name, file, scratch)
            };
            format!("{:.2}", median((0..RUNS).map(ratio).collect()))
        });
        println!("| `{name}` | {} |", ratios.join(" | "));
    }
}

/// The sum of the totals that `-time-passes` gives for passes and for analyses.
fn seconds_of_opt(pass: &str, file: &Path, scratch: &Path) -> f64 {
    let report = scratch.join("report.txt");
    std::fs::write(&report, "").unwrap();
    run(Command::new("opt-22")
        .args(["-disable-output", "-disable-verify", "-time-passes", "-passes", pass, "-info-output-file"])
        .args([&report, file]));
    let report = std::fs::read_to_string(report).unwrap();
    let wall_clock = |section: &str| -> f64 {
        let total = section.split_once("seconds (").and_then(|(_, rest)| rest.split_once(' '));
        total.expect("a report starts with its total").0.parse().unwrap()
    };
    report.split("execution timing report").skip(1).map(wall_clock).sum::<f64>().max(LEAST_REPORTED)
}
