//! How time and memory grow when an input of each shape gets 10 and 100 times as large.
//!
//! Linear growth makes each step cost 10 times as much. Arguments pick shapes and stages by name.

mod backend;
mod loops_and_values;
mod shapes;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;

use support::{Cost, PASSLENS, measure};

const SCALES: [usize; 3] = [1, 10, 100];
/// What passes do only on request.
const WITH_OPTIONS: [&str; 2] = ["simple-loop-unswitch<nontrivial>", "loop-unroll<partial;runtime>"];

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let pick = |names: Vec<&'static str>| {
        let picked: Vec<_> =
            names.iter().copied().filter(|name| wanted.iter().any(|wanted| wanted == name)).collect();
        if picked.is_empty() { names } else { picked }
    };
    let passes = Vec::from_iter(passlens_passes::all_passes()).leak();
    let transforms = passes.iter().filter(|pass| !pass.reasons.is_empty()).map(|pass| &*pass.name);
    let stages =
        pick(["parse"].into_iter().chain(transforms).chain(WITH_OPTIONS).chain(["default", "asm"]).collect());
    let shapes = || shapes::ALL.iter().chain(&loops_and_values::ALL).chain(&backend::ALL);
    let chosen = pick(shapes().map(|shape| shape.name).collect());

    let scratch = tempfile::tempdir().unwrap();
    println!("| Shape | Stage | Seconds at 100x | Time 10x/1x | Time 100x/10x | Memory 100x/10x |");
    println!("|---|---|---|---|---|---|");
    for shape in shapes().filter(|shape| chosen.contains(&shape.name)) {
        let files = SCALES.map(|scale| {
            let file = scratch.path().join(format!("{scale}.ll"));
            std::fs::write(&file, (shape.write)(shape.usual_size * scale)).unwrap();
            file
        });
        for stage in &stages {
            let [usual, large, huge] = files.each_ref().map(|file| run(stage, file));
            let (first, second) = (large.seconds / usual.seconds, huge.seconds / large.seconds);
            let memory = huge.peak_kilobytes / large.peak_kilobytes;
            println!(
                "| {} | {stage} | {:.3} | {first:.1} | {second:.1} | {memory:.1} |",
                shape.name, huge.seconds
            );
        }
    }
}

fn run(stage: &str, file: &Path) -> Cost {
    match stage {
        "parse" => measure(&[&PASSLENS, &"opt", &file]),
        "asm" => measure(&[&PASSLENS, &"asm", &file, &"-o", &"/dev/null"]),
        pass => measure(&[&PASSLENS, &"opt", &"-passes", &pass, &file]),
    }
}
