//! What a check has found.

use passlens_interp::Input;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// No counterexample among `defined` runs that could be compared, of `tried`.
    NoneFound {
        defined: u64,
        tried: u64,
    },
    Counterexample(Box<Counterexample>),
    Inconclusive(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Counterexample {
    pub input: Input,
    /// What the second function does wrong.
    pub difference: String,
    /// Where it does, if that is one instruction.
    pub site: Option<String>,
    /// What external functions and other threads do on this run.
    pub circumstances: Vec<String>,
}
