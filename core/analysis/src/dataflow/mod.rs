//! Dataflow analysis: one solver, and the classic analyses as instances of it.
//!
//! An analysis is a direction, an initial value, a merge and a transfer function. Most are a [`GenKill`],
//! whose values are sets. Constants and intervals are an [`Environment`], which maps names to what they hold.

mod constants;
mod dominators;
mod environment;
mod expressions;
mod gen_kill;
mod intervals;
mod lazy;
mod liveness;
mod reaching;
mod solver;
#[cfg(test)]
pub(crate) mod tests;
mod variables;

use std::fmt;

pub use constants::Constants;
pub use dominators::dominators;
pub use environment::{Domain, Environment, State};
pub use expressions::{available_expressions, very_busy_expressions};
pub use gen_kill::{Fact, GenKill, Paths, Set};
pub use intervals::{Bounds, Intervals};
pub use lazy::{Barrier, LazyCodeMotion};
pub use liveness::{live_values, live_variables};
use passlens_ir::BlockId;
pub(crate) use reaching::fixed_place;
pub use reaching::reaching_definitions;
pub use solver::{Order, Solution, Solver, Visit, solve};
pub use variables::Variables;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// Any part can fail, since an analysis may be somebody's script.
pub trait Dataflow {
    type Value: Clone + PartialEq;

    fn direction(&self) -> Direction;

    /// What every block holds until the solver knows better.
    fn initial(&self) -> Result<Self::Value, Unsolved>;

    /// What flows into the entry or, backward, into each block that has no successor.
    fn boundary(&self) -> Result<Self::Value, Unsolved> {
        self.initial()
    }

    fn merge(&self, one: Self::Value, other: &Self::Value) -> Result<Self::Value, Unsolved>;

    /// From what flows into `block` to what flows out of it.
    fn transfer(&self, block: BlockId, input: &Self::Value) -> Result<Self::Value, Unsolved>;

    /// What becomes of a value as it flows from one block to the next.
    fn along(&self, _from: BlockId, _to: BlockId, value: &Self::Value) -> Result<Self::Value, Unsolved> {
        Ok(value.clone())
    }

    /// Where the flow closes a cycle: a value that covers both, and that can change only so many times more.
    fn widen(&self, _old: &Self::Value, new: Self::Value) -> Result<Self::Value, Unsolved> {
        Ok(new)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unsolved {
    /// The values of all blocks together would take too much memory.
    TooLarge,
    /// It was still changing after so many visits.
    Unsettled(usize),
    /// A part of the analysis failed, with this message.
    Failed(String),
}

impl fmt::Display for Unsolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Unsolved::TooLarge => f.write_str("the function has too many blocks and facts for this analysis"),
            Unsolved::Unsettled(visits) => {
                write!(f, "the values were still changing after {visits} visits, which is the limit")
            }
            Unsolved::Failed(message) => f.write_str(message),
        }
    }
}
