//! Decides refinement by running both functions.
//!
//! The first is run in the widest reading and the second concretely, so a difference between them
//! is never owed to a choice that the first was free to make otherwise.

pub(crate) mod inputs;
pub(crate) mod judge;
mod outside;
