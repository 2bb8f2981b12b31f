//! Decides whether a function *refines* another: wherever the first is defined, the second does
//! one of the things that the first may do.
//!
//! It uses none of the optimizer's analyses, so it is an independent judge of the passes. It reads
//! no clock: all budgets are counted in steps.

mod budget;
mod callers;
mod changes;
mod checker;
pub mod prove;
mod tbaa;
mod test;
mod verdict;

pub use budget::SharedBudget;
pub use callers::with_constant_arguments;
pub use changes::{changed_functions, check_change};
pub use checker::{Checker, Options};
pub use prove::Finding;
pub use verdict::{Counterexample, Proof, Unreached, Verdict};
