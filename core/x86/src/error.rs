//! What the backend refuses, and where.

use std::fmt;

/// A construct that the backend does not compile, in words that fit after "cannot compile".
#[derive(Clone, Debug)]
pub struct Unsupported(pub Box<str>);

pub type Result<T> = std::result::Result<T, Unsupported>;

pub fn refuse<T>(construct: impl Into<Box<str>>) -> Result<T> {
    Err(Unsupported(construct.into()))
}

/// One line for each function or variable that is refused, or one for the whole module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Vec<String>);

impl Unsupported {
    /// `global` is the function or variable, without its `@`.
    pub fn within(self, global: Option<&str>) -> Error {
        let place = global.map(|name| format!("in @{}: ", name.escape_debug())).unwrap_or_default();
        Error(vec![format!("{place}the x86-64 backend cannot compile {}", self.0)])
    }
}

impl FromIterator<Error> for Error {
    fn from_iter<I: IntoIterator<Item = Error>>(errors: I) -> Self {
        Self(errors.into_iter().flat_map(|error| error.0).collect())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.join("\n"))
    }
}

impl std::error::Error for Error {}
