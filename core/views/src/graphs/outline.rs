//! The places of a large function to which one can go.

use serde::{Deserialize, Serialize};

use crate::{Item, Place};

/// Asks for the loops or, with `words`, for the loops, cases, blocks and instructions that have them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutlineQuery {
    pub place: Place,
    pub words: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub landmarks: Vec<Landmark>,
    /// How many more there are.
    pub unlisted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landmark {
    pub item: Item,
    pub text: String,
    pub detail: String,
    /// For a loop, how many loops hold its header. Else 0.
    pub depth: u32,
}
