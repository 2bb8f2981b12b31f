//! Analyses of control flow: what runs before what, in which loops, and how often.

mod frequency;
mod loops;
mod must_execute;
mod paths;
mod post_dominators;

pub use frequency::{Frequencies, Heuristic};
pub use loops::{LoopId, Loops};
pub use must_execute::{MustExecute, NotGuaranteed, RuledOut};
pub use paths::Obstacle;
