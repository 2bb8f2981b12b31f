//! Has z3 judge the answers of our solver.

use std::io::Write;
use std::process::{Command, Stdio};

/// z3's own measure of work, for each query.
const RESOURCES: u64 = 2_000_000;

/// Each query is a script, with whether we found it satisfiable. z3 must decide most, and contradict none.
pub fn assert_z3_agrees(queries: &[(String, bool)]) {
    let mut z3 = Command::new("z3")
        .args(["-in", &format!("rlimit={RESOURCES}")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("z3 is needed: apt-get install z3");
    let mut input = z3.stdin.take().unwrap();
    let output = std::thread::scope(|threads| {
        threads.spawn(move || queries.iter().try_for_each(|query| writeln!(input, "{}(reset)", query.0)));
        String::from_utf8(z3.wait_with_output().unwrap().stdout).unwrap()
    });
    let mut decided = 0;
    for ((script, satisfiable), answer) in queries.iter().zip(output.lines()).filter(|row| row.1 != "unknown")
    {
        assert_eq!(answer, if *satisfiable { "sat" } else { "unsat" }, "z3 disagrees on\n{script}");
        decided += 1;
    }
    println!("z3 agrees on {decided} of {} queries, and leaves the rest open", queries.len());
    assert!(decided > 0 && decided * 10 >= queries.len() * 8);
}
