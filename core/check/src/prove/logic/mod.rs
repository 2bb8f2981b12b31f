//! Formulas over bit-vectors, and a solver for them. Nothing here knows LLVM's instructions.
//!
//! A formula is decided in three layers, and most never reach the last:
//!
//! 1. `rewrite` simplifies each [`Term`] as it is made, so that equal values are mostly one term.
//! 2. `solve` leaves the expensive operations free, and says more of them only where a model is wrong.
//! 3. `blast` turns the rest into gates, and those into clauses for a SAT solver.
//!
//! `model` says what each operation means. The tests hold every other part equal to it.

mod arena;
mod blast;
mod derived;
mod effort;
mod float;
mod model;
mod parts;
mod rewrite;
mod smtlib;
mod solve;
mod term;
#[cfg(test)]
mod tests;
mod walk;

pub use arena::{Symbol, Term, scope, size};
pub use effort::Effort;
pub use float::FloatTerm;
pub use model::Model;
pub use parts::{Marks, arguments_of};
pub use smtlib::{record_queries, smtlib};
pub use solve::{Answer, solve};
pub use walk::{Substitution, variables};
