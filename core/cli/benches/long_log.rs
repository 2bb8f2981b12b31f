//! The time and the memory of `passlens bisect` on logs of 10 MB to 1 GB. The memory should stay the same.

mod support;

use std::fs::File;
use std::io::Write;

use support::{PASSLENS, measure};

const FUNCTIONS: usize = 200;

/// Each version has new names and new metadata, as it would after a real pass.
fn function(index: usize, version: usize) -> String {
    let sums: String =
        (1..20).map(|at| format!("  %v{version}.{at} = add i32 %v{version}.{}, 1\n", at - 1)).collect();
    format!(
        "define i32 @f{index}(i32 %v{version}.0) {{\n{sums}  ret i32 %v{version}.19, !note !{index}\n}}\n\
         !{index} = distinct !{{i64 {version}}}\n"
    )
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("long.log");
    let mut log = File::create(&path).unwrap();
    let mut functions: Vec<_> = (0..FUNCTIONS).map(|index| function(index, 0)).collect();
    let (mut title, mut steps) = ("At Start".to_owned(), 0);
    println!("| Log, MB | Steps | Seconds | Memory, MB |\n|---|---|---|---|");
    for megabytes in [10, 100, 1_000] {
        while log.metadata().unwrap().len() < megabytes * 1_000_000 {
            write!(log, "*** IR Dump {title} ***\n; ModuleID = 'long'\n{}", functions.concat()).unwrap();
            steps += 1;
            functions[steps % FUNCTIONS] = function(steps % FUNCTIONS, steps);
            title = format!("After GVNPass on f{}", steps % FUNCTIONS);
        }
        let cost = measure(&[&PASSLENS, &"bisect", &path, &"--runs=20"]);
        println!("| {megabytes} | {} | {:.1} | {:.1} |", steps - 1, cost.seconds, cost.peak_kilobytes / 1e3);
    }
}
