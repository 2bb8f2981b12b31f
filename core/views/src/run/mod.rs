//! Runs of a function, the checker's verdicts and forced moves, as data to draw.

use serde::{Deserialize, Serialize};

queries! {
    in Run;
}

/// The choices made in the Run tab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {}

/// A move that a pass refused and is told to make anyway.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ForcedMove {
    pub function: String,
    pub step: usize,
    pub inst: u32,
}
