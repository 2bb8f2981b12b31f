//! Time and memory as ratios to opt-22, llc-22 and clang-22, on real programs and on pairs to be proved.
//!
//! The arguments `processes`, `builds`, `proofs` and `passes` pick tables.

mod passes;
mod programs;
mod proofs;
#[path = "../support/mod.rs"]
mod support;

use std::ffi::OsStr;
use std::path::Path;

use support::{PASSLENS, measure};

const RUNS: usize = 5;
const PIPELINE: &str = "-passes=function(mem2reg,loop-simplify,lcssa,loop-mssa(licm),gvn-hoist)";

type Table = (&'static str, fn(&Path));
const TABLES: [Table; 4] = [
    ("processes", print_whole_processes),
    ("builds", print_builds),
    ("proofs", |_| proofs::print_table()),
    ("passes", passes::print_table),
];

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, print) in TABLES {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            print(scratch.path());
            println!();
        }
    }
}

fn print_whole_processes(scratch: &Path) {
    let [optimized, ours_s, theirs_s, ours, theirs] =
        ["optimized.ll", "ours.s", "theirs.s", "ours", "theirs"].map(|name| scratch.join(name));
    println!(
        "| Program | Time / opt-22 | Memory / opt-22 | Compile time / llc-22 -O0 | Run time / llc-22 -O2 |"
    );
    println!("|---|---|---|---|---|");
    for program in programs::ALL {
        let module = program.module();
        let [time, memory] =
            ratios(&[&PASSLENS, &"opt", &PIPELINE, &"-S", &module], &[&"opt-22", &PIPELINE, &"-S", &module]);

        measure(&[&PASSLENS, &"opt", &"-passes=default", &module, &"-o", &optimized]);
        let llc = |level: &'static &str| -> [&dyn AsRef<OsStr>; 6] {
            [&"llc-22", &"-relocation-model=pic", level, &optimized, &"-o", &theirs_s]
        };
        let [compiling, _] = ratios(&[&PASSLENS, &"asm", &optimized, &"-o", &ours_s], &llc(&"-O0"));
        measure(&llc(&"-O2"));
        measure(&[&"cc", &ours_s, &"-lm", &"-o", &ours]);
        measure(&[&"cc", &theirs_s, &"-lm", &"-o", &theirs]);
        let [running, _] = ratios(&[&ours], &[&theirs]);
        println!("| {} | {time:.2} | {memory:.2} | {compiling:.2} | {running:.2} |", program.name);
    }
}

fn print_builds(scratch: &Path) {
    let [ours, theirs] = ["ours", "theirs"].map(|name| scratch.join(name));
    println!("| Program | Build time / clang-22 -O2 | Run time / clang-22 -O2 |");
    println!("|---|---|---|");
    for program in programs::ALL.iter().chain(&programs::OTHERS) {
        let module = program.module();
        let [building, _] = ratios(
            &[&PASSLENS, &"build", &"-passes=default", &module, &"-o", &ours],
            &[&"clang-22", &"-w", &"-O2", &module, &"-lm", &"-o", &theirs],
        );
        let [running, _] = ratios(&[&ours], &[&theirs]);
        println!("| {} | {building:.2} | {running:.2} |", program.name);
    }
}

/// The median ratios of time and of memory, from runs that alternate so that noise hits both alike.
fn ratios(ours: &[&dyn AsRef<OsStr>], theirs: &[&dyn AsRef<OsStr>]) -> [f64; 2] {
    let pairs: Vec<_> = (0..RUNS).map(|_| (measure(ours), measure(theirs))).collect();
    let time = pairs.iter().map(|(ours, theirs)| ours.seconds / theirs.seconds).collect();
    let memory = pairs.iter().map(|(ours, theirs)| ours.peak_kilobytes / theirs.peak_kilobytes).collect();
    [time, memory].map(median)
}

fn median(mut ratios: Vec<f64>) -> f64 {
    ratios.sort_by(f64::total_cmp);
    ratios[ratios.len() / 2]
}
