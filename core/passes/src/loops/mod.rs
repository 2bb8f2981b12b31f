//! Loops: the canonical forms that code motion starts from.

pub(crate) mod lcssa;
pub(crate) mod rotate;
pub(crate) mod simplify;
