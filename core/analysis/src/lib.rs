//! Analyses of one function. They never change it, and each answer comes with its witness.
//!
//! All are reached through [`Facts`], to which each module adds its own methods.

mod effects;
mod facts;
mod frequency;
mod loops;
pub mod memory;
pub mod simplify;

pub use effects::Interruption;
pub use facts::{Analyses, Facts, Slot};
pub use frequency::{Frequencies, Heuristic};
pub use loops::{LoopId, Loops};
