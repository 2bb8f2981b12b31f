//! Analyses of one function. They never change it, and each answer comes with its witness.
//!
//! All are reached through [`Facts`], to which each module adds its own methods.

mod dereference;
mod effects;
mod facts;
mod freeing;
mod frequency;
mod loops;
pub mod memory;
mod must_execute;
mod paths;
mod prover;
pub mod simplify;
mod speculation;

pub use dereference::{Undereferenceable, Voucher};
pub use effects::Interruption;
pub use facts::{Analyses, Facts, Slot};
pub use freeing::Freeing;
pub use frequency::{Frequencies, Heuristic};
pub use loops::{LoopId, Loops};
pub use must_execute::{Doubt, MustExecute, RuledOut};
pub use paths::Obstacle;
pub use prover::{Prover, Range};
pub use speculation::{Harmless, Hazard};
