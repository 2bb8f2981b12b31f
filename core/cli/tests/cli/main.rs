//! Runs the `passlens` binary as a user would.

mod bisect;
mod build;
mod dataflow;
mod explore;
mod opt;
mod real_code;
mod run;
mod script;
mod threads;

use std::io::Write;
use std::process::{Command, Stdio};

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub fn passlens(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    passlens_with(&[], arguments, input)
}

pub fn passlens_with(environment: &[(&str, &str)], arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut child = Command::new(env!("CARGO_BIN_EXE_passlens"))
        .envs(environment.iter().copied())
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A command that fails on its arguments never reads its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code().unwrap(), out, err }
}
