//! An interpreter for LLVM IR, and a checker that tests with it whether one function refines another.
//!
//! It follows the Language Reference and uses none of the optimizer's analyses or folding, so it is
//! an independent judge of the passes. It reads no clock: all budgets are counted in steps.

mod check;
mod ending;
mod input;
mod libc;
mod machine;
mod memory;
mod ops;
mod outside;
mod value;

pub use check::{Checker, Counterexample, Options, Verdict, changed_functions, check_change};
pub use ending::{Budget, Ending};
pub use input::{Input, Refusal};
pub use libc::Stream;
pub(crate) use machine::Reading;
pub use machine::{Limits, Machine, ObjectState, Site, Totals};
pub use value::Val;
