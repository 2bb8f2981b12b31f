//! What the checker has found. `passlens check --json` prints this as it is serialized.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::grouped;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Verdict {
    NoneFound { defined_runs: u64, tried_runs: u64 },
    Counterexample(Counterexample),
    Inconclusive { reason: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counterexample {
    /// What the optimized function does wrong.
    pub difference: String,
    /// The function and the instruction where it does.
    pub site: Option<String>,
    /// What external functions and other threads do on this run.
    pub circumstances: Vec<String>,
    pub input: String,
}

impl Verdict {
    pub fn counterexample(&self) -> Option<&Counterexample> {
        if let Self::Counterexample(example) = self { Some(example) } else { None }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NoneFound { defined_runs, tried_runs } => {
                let noun = if defined_runs == 1 { "run" } else { "runs" };
                write!(
                    out,
                    "no counterexample in {} defined {noun} of {} tried",
                    grouped(defined_runs),
                    grouped(tried_runs)
                )
            }
            Self::Counterexample(ref example) => write!(out, "counterexample: {}", example.difference),
            Self::Inconclusive { ref reason } => write!(out, "inconclusive: {reason}"),
        }
    }
}
