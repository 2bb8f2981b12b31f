//! The time of `passlens grade` on a class of 300, for each assignment that ships.

mod support;

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use passlens_views::lesson::read_toml;
use serde_json::Value;
use support::{PASSLENS, measure};

const STUDENTS: usize = 300;
/// So many of them hand in a script that never ends.
const ENDLESS: usize = 6;

fn main() {
    let (scratch, folder) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assignments"));
    println!("| Assignment | Submissions | Seconds | Memory, MB |\n|---|---|---|---|");
    for name in ["1-dead-code", "2-value-numbering", "3-liveness", "4-licm"] {
        let assignment = folder.join(format!("{name}.toml"));
        let fields: Value = read_toml(&fs::read_to_string(&assignment).unwrap()).unwrap();
        let right = fields["reference"]["script"].as_str().unwrap();
        let wrong = fs::read_to_string(folder.join(format!("{name}.wrong.py"))).unwrap();
        let save = |student: usize| {
            let path = scratch.path().join(format!("{student}.py"));
            let text = if student.is_multiple_of(3) { &wrong } else { right };
            fs::write(&path, format!("{text}{}", if student < ENDLESS { "while True: pass\n" } else { "" }))
                .unwrap();
            path
        };
        let submissions: Vec<_> = (0..STUDENTS).map(save).collect();
        let mut command: Vec<&dyn AsRef<OsStr>> = vec![&PASSLENS, &"grade", &assignment, &"--csv"];
        command.extend(submissions.iter().map(|path| path as &dyn AsRef<OsStr>));
        let cost = measure(&command);
        println!("| {name} | {STUDENTS} | {:.1} | {:.1} |", cost.seconds, cost.peak_kilobytes / 1e3);
    }
}
