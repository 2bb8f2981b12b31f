//! What the backend refuses, and where.

use std::fmt;

/// A construct that the backend does not compile, in words that fit after "cannot compile".
#[derive(Clone, Debug)]
pub struct Unsupported(pub Box<str>);

pub type Result<T> = std::result::Result<T, Unsupported>;

pub fn refuse<T>(construct: impl Into<Box<str>>) -> Result<T> {
    Err(Unsupported(construct.into()))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The function or variable, without its `@`. `None` when the whole module is refused.
    pub global: Option<String>,
    pub construct: String,
}

impl Unsupported {
    pub fn within(self, global: Option<String>) -> Error {
        Error { global, construct: self.0.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(global) = &self.global {
            write!(out, "in @{}: ", global.escape_debug())?;
        }
        write!(out, "the x86-64 backend cannot compile {}", self.construct)
    }
}

impl std::error::Error for Error {}
