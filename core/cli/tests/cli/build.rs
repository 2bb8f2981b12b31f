use std::process::Command;

use crate::passlens;

const MAIN: &str = "define internal i32 @seven() { ret i32 7 }
define i32 @main() { %r = call i32 @seven() ret i32 %r }
";

#[test]
fn a_program_runs_and_lacks_what_is_inlined_everywhere() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let run = passlens(&["build", "-passes=default", "-", "-o", program.to_str().unwrap()], MAIN);
    assert_eq!((run.status, &*run.err), (0, ""));
    assert_eq!(Command::new(&program).status().unwrap().code(), Some(7));
    assert!(!std::fs::read(&program).unwrap().windows(5).any(|bytes| bytes == b"seven"));
}

#[test]
fn a_refused_function_leaves_the_old_program_alone() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    std::fs::write(&program, "old").unwrap();
    let ir = format!("{MAIN}define bfloat @odd(bfloat %x) {{ ret bfloat %x }}");
    let run = passlens(&["build", "-", "-o", program.to_str().unwrap()], ir);
    assert!(run.status != 0 && run.err.lines().count() == 1 && run.err.contains("@odd"), "{}", run.err);
    assert_eq!(std::fs::read(&program).unwrap(), b"old");
}

#[test]
fn the_linker_says_what_is_missing() {
    let folder = tempfile::tempdir().unwrap();
    let ir = "declare i32 @absent()\ndefine i32 @main() { %r = call i32 @absent() ret i32 %r }";
    let run = passlens(&["build", "-", "-o", folder.path().join("program").to_str().unwrap()], ir);
    assert!(
        run.status != 0 && run.err.contains("absent") && run.err.contains("could not link"),
        "{}",
        run.err
    );
}
