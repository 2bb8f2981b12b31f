//! Makes up inputs, varies them, and makes a counterexample small.

mod dice;
mod generate;
mod hints;
mod mutate;
mod shrink;

pub(super) use dice::Dice;
pub(super) use generate::generate;
pub(super) use hints::Hints;
pub(super) use mutate::{lengthen, mutate, trim};
pub(super) use shrink::shrink;
