//! The history of one function, as a list of steps.
//!
//! A source makes steps: our passes (`passes`), LLVM (`log`), `@src` and `@tgt` (`pair`), the user's own
//! after side or another pipeline (`sources`). Every view, the checker, links and exports read a [`Step`], whichever source made it.

mod changes;
mod lines;
mod log;
mod matcher;
mod pair;
mod passes;
mod scaffolding;
mod sources;
mod step;

use std::rc::Rc;

pub use changes::Changes;
pub(crate) use changes::{Origin, longest_rising};
pub(crate) use lines::told_apart;
pub(crate) use log::{Log, Logged};
pub(crate) use matcher::counterparts;
pub use pair::has_pair;
pub(crate) use pair::target_of;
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
    /// Why the function's history ends early.
    pub end: Option<String>,
}

/// The name of a pass, with `#2` for its second run.
fn label(name: &str, run: usize) -> String {
    if run == 1 { name.into() } else { format!("{name}#{run}") }
}

impl Timeline {
    pub fn last_step(&self) -> usize {
        self.steps.len() - 1
    }

    pub fn find(&self, label: &str) -> Option<usize> {
        self.steps.iter().position(|step| step.label == label.strip_suffix("#1").unwrap_or(label))
    }
}
