//! Analyses of one function. They never change it, and each answer comes with its witness.
//!
//! All are reached through [`Facts`]: a result that is worth keeping by [`Facts::get`], and a single
//! question by a method that its module adds.

mod control;
pub mod dataflow;
mod dependence;
mod effects;
mod expression;
mod facts;
mod memo;
pub mod memory;
pub mod registers;
pub mod simplify;
mod speculation;
pub mod values;

pub use control::{Frequencies, Heuristic, LoopId, Loops, MustExecute, NotGuaranteed, Obstacle, RuledOut};
pub use dependence::{Dependence, Dependences, Way};
pub use effects::Interruption;
pub use expression::Expression;
pub use facts::{Analyses, Analysis, Facts, Validity};
pub use memory::{DereferenceableBy, Freeing, Undereferenceable};
pub use speculation::{SafeToSpeculate, UnsafeToSpeculate};
