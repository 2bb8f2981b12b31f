//! The textbook's way from SSA form to registers: copies in place of phis, an interference graph, and its
//! colouring. It is here to be shown. The backend has an allocator of its own.

mod colouring;
mod copies;
mod interference;
#[cfg(test)]
mod tests;

pub use colouring::{Colouring, Move, Standing};
pub use copies::{Assignment, EdgeCopies, Hazard, Method, Name, Placement, out_of_ssa};
pub use interference::Interference;
