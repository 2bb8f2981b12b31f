//! What the checker has found. `passlens check --json` prints this as it is serialized.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::grouped;
use crate::Side;

/// How many unreached blocks of a function, and how many functions, are put into words.
const MOST_NAMED: usize = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Verdict {
    /// There may be no defined run if the proof is complete.
    NoneFound {
        #[serde(flatten)]
        proof: Proof,
        defined_runs: u64,
        tried_runs: u64,
        unreached: Vec<Unreached>,
    },
    Counterexample(Counterexample),
    Inconclusive {
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "proof", rename_all = "kebab-case")]
pub enum Proof {
    /// For all inputs.
    Complete,
    /// For the runs in which no loop goes round more than so many times.
    Bounded { iterations: u32 },
    /// It was only tested.
    #[serde(untagged)]
    None { unproved: String },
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

/// A block that none of the compared runs has entered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unreached {
    pub side: Side,
    pub function: String,
    pub block: String,
    /// The lines of the source, if the IR names them.
    pub lines: Vec<u32>,
}

impl fmt::Display for Unreached {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lines[..] {
            [] => write!(out, "{}", self.block),
            [line] => write!(out, "{} (line {line})", self.block),
            [first, .., last] => write!(out, "{} (lines {first} to {last})", self.block),
        }
    }
}

impl Verdict {
    /// What no run has reached, in a phrase for each function of each side.
    pub fn gaps(&self) -> Vec<String> {
        let Self::NoneFound { unreached, proof: Proof::Bounded { .. } | Proof::None { .. }, .. } = self
        else {
            return Vec::new();
        };
        let phrase = |blocks: &[Unreached]| {
            let mut names: Vec<String> = blocks.iter().take(MOST_NAMED).map(Unreached::to_string).collect();
            names.extend(
                (blocks.len() > MOST_NAMED).then(|| format!("and {} more", blocks.len() - MOST_NAMED)),
            );
            let side = if blocks[0].side == Side::Before { "original" } else { "optimized" };
            format!("in the {side} @{}, no run reached {}", blocks[0].function, names.join(", "))
        };
        let mut functions = unreached.chunk_by(|a, b| (a.side, &a.function) == (b.side, &b.function));
        let mut gaps: Vec<String> = functions.by_ref().take(MOST_NAMED).map(phrase).collect();
        gaps.extend(functions.next().map(|_| "no run reached parts of more functions".into()));
        gaps
    }

    /// A warning for a proof that may say nothing.
    pub fn emptiness(&self) -> Option<&'static str> {
        matches!(self, Self::NoneFound { proof: Proof::Complete, defined_runs: 0, tried_runs: 1.., .. })
            .then_some(
                "No run could be compared: if the original is always undefined, any function refines it",
            )
    }

    /// Only such a verdict may look like a tick.
    pub fn is_proved(&self) -> bool {
        matches!(self, Self::NoneFound { proof: Proof::Complete, .. })
    }

    /// Why a function that was only tested has no proof.
    pub fn unproved(&self) -> Option<&str> {
        if let Self::NoneFound { proof: Proof::None { unproved }, .. } = self { Some(unproved) } else { None }
    }

    pub fn counterexample(&self) -> Option<&Counterexample> {
        if let Self::Counterexample(example) = self { Some(example) } else { None }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NoneFound { proof: Proof::Complete, .. } => out.write_str("proved for all inputs"),
            Self::NoneFound { defined_runs, tried_runs, ref proof, .. } => {
                if let Proof::Bounded { iterations } = proof {
                    write!(out, "proved up to {iterations} iterations of each loop, and ")?;
                }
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
