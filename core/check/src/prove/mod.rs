//! Decides refinement by solving.

pub mod logic;
