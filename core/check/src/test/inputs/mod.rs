//! Makes up inputs, and makes a counterexample small.

mod dice;
mod generate;
mod hints;
mod shrink;

pub(crate) use dice::Dice;
pub(crate) use generate::generate;
pub(crate) use hints::Hints;
pub(crate) use shrink::shrink;
