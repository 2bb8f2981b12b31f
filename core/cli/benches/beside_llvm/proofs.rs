//! `passlens check` on Alive2's pairs, beside a process of opt-22 that only reads and verifies each.

use std::path::{Path, PathBuf};

use crate::median;
use crate::support::{PASSLENS, measure_ending_in};

/// The most that the median check may take, in processes of opt-22.
const TARGET: f64 = 1.5;

/// `PAIRS` names the folder of files with `@src` and `@tgt`.
pub fn print_table() {
    let usual = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/cases/alive2");
    let files = files_in(&std::env::var_os("PAIRS").map_or_else(usual, PathBuf::from));
    if files.is_empty() {
        return println!("\nProofs are not measured: set PAIRS to a folder of files with @src and @tgt.");
    }
    // A counterexample is an answer too, and some pairs are in a syntax that only Alive2 reads.
    let any_status = [0, 1, 2, 3];
    let seconds = |file: &PathBuf| {
        let ours = measure_ending_in(&any_status, &[&PASSLENS, &"check", file]);
        let theirs =
            measure_ending_in(&any_status, &[&"opt-22", &"-passes=verify", &"-disable-output", file]);
        (ours.seconds, theirs.seconds)
    };
    let (ours, theirs): (Vec<f64>, Vec<f64>) = files.iter().map(seconds).unzip();
    let slowest = ours.iter().copied().fold(0.0, f64::max);
    println!("\n| Pairs | Median check / opt-22 -passes=verify | Target | Slowest check, seconds |");
    println!("|---|---|---|---|");
    println!("| {} | {:.2} | {TARGET} | {slowest:.1} |", files.len(), median(ours) / median(theirs));
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "ll")).collect()
}
