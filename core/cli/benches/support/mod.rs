//! Runs a command, and measures the whole process.

use std::ffi::OsStr;
use std::process::{Command, Stdio};
use std::time::Instant;

pub const PASSLENS: &str = env!("CARGO_BIN_EXE_passlens");

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub peak_kilobytes: f64,
}

pub fn measure(command: &[&dyn AsRef<OsStr>]) -> Cost {
    measure_ending_in(&[0], command)
}

pub fn measure_ending_in(statuses: &[i32], command: &[&dyn AsRef<OsStr>]) -> Cost {
    let start = Instant::now();
    let timed = Command::new("time").arg("--format=%M").args(command).stdout(Stdio::null()).output();
    let seconds = start.elapsed().as_secs_f64();
    let output = timed.expect("GNU time is needed: apt-get install time");
    let report = String::from_utf8_lossy(&output.stderr);
    let is_expected = output.status.code().is_some_and(|status| statuses.contains(&status));
    assert!(is_expected, "{:?} failed:\n{report}", command[0].as_ref());
    let peak_kilobytes =
        report.lines().last().and_then(|line| line.parse().ok()).expect("time prints a number");
    Cost { seconds, peak_kilobytes }
}
