//! What a check has found.

use passlens_interp::Input;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// No counterexample among `defined` runs that could be compared, of `tried`.
    NoneFound {
        /// Or why there is none. With a complete one, there may be no defined run.
        proof: Result<Proof, String>,
        defined: u64,
        tried: u64,
        /// For the first function and the second.
        unreached: [Vec<Unreached>; 2],
    },
    Counterexample(Box<Counterexample>),
    Inconclusive(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Proof {
    /// For all inputs.
    Complete,
    /// For the runs in which no loop goes round more than so many times.
    Bounded { iterations: u32 },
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

/// A block that none of the compared runs has entered.
#[derive(Clone, Debug, PartialEq)]
pub struct Unreached {
    /// The function that is checked, or an internal one that is checked through it.
    pub function: String,
    pub block: String,
    /// The lines of the source, if the IR names them.
    pub lines: Vec<u32>,
}
