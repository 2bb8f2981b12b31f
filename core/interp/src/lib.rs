//! An interpreter for LLVM IR.
//!
//! It follows the Language Reference and uses none of the optimizer's analyses, so it is
//! an independent judge of the passes. It reads no clock: all budgets are counted in steps.

mod ending;
pub mod input;
mod libc;
mod machine;
pub mod memory;
mod ops;
pub mod outside;
pub mod value;

pub use ending::{Budget, Ending, Run};
pub use input::{Input, Refusal};
pub use libc::{Stream, Terminal, is_standard, reads_standard_input, stream_named};
pub use machine::{
    Choices, Expectation, Layout, Limits, Machine, ObjectState, Reading, Site, Totals, allowed_access,
    constructors, is_main, listed_callees, reachable,
};
pub use value::Val;
