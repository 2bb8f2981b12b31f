//! Points-to analysis of one function, by Andersen's inclusions and by Steensgaard's unification.
//!
//! Both ignore the order of the instructions, and take an object as a whole. They are here to be shown:
//! the passes ask alias analysis instead.

mod constraints;
mod solvers;
#[cfg(test)]
mod tests;

pub use constraints::{Constraint, Constraints, Node, Term};
pub use solvers::{Steensgaard, andersen};
