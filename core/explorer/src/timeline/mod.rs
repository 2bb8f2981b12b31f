//! The history of one function, as a list of steps.
//!
//! A source makes steps: our passes (`passes`), the user's own after side or another pipeline
//! (`sources`). Every view, the checker, links and exports read a [`Step`], whichever source made it.

mod changes;
mod lines;
mod matcher;
mod passes;
mod sources;
mod step;

use std::rc::Rc;

pub use changes::Changes;
pub(crate) use changes::longest_rising;
pub(crate) use lines::told_apart;
pub(crate) use matcher::counterparts;
pub(crate) use passes::{Pipeline, Reporter, Run};
use passlens_ir::GlobalId;
use passlens_views::protocol::Halt;
pub(crate) use step::{Recipe, Record};
pub use step::{Snapshot, Step};

pub struct Timeline {
    pub function: GlobalId,
    /// The input, which is the same on both sides, then one step for each pass.
    pub steps: Vec<Rc<Step>>,
    /// Why there are fewer steps than passes.
    pub halt: Option<Halt>,
}
