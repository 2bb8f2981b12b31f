//! How a command ends.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

pub type Outcome = Result<ExitCode, Failure>;

/// Bad input or usage.
const BAD_INPUT: u8 = 2;
/// A fault of passlens itself, as `sysexits.h` numbers it.
const INTERNAL: u8 = 70;

pub struct Failure {
    /// All that goes to standard error.
    pub text: String,
    pub status: u8,
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self::rendered(format!("error: {message}"))
    }

    /// Bad input, with a diagnostic that is laid out already.
    pub fn rendered(text: String) -> Self {
        Self { text, status: BAD_INPUT }
    }

    pub fn internal(message: impl Display) -> Self {
        Self { text: format!("error: {message}\nThis is a bug in passlens."), status: INTERNAL }
    }

    pub fn report(self) -> ExitCode {
        note(self.text);
        self.status.into()
    }
}

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
pub fn note(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
