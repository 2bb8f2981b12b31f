//! The passes, the editor through which they change a function, and their reasons.
//!
//! A pass decides with `fn can_x(.., checks: &mut Checklist) -> Result<Plan, Blocker>`. It hands a plan to
//! [`Editor::commit`], the only place where edits are allowed, and a blocker to
//! [`Editor::refuse`]. Both are [`Reason`]s, which become prose only when somebody asks.

mod calls;
mod control_flow;
mod dead_code;
mod editor;
mod loops;
mod motion;
mod pipeline;
mod print;
mod reason;
pub mod references;
mod runner;
pub mod script;
mod ssa;
mod table;
mod values;

pub use editor::{Adapter, Cloner, Decision, Edit, Editor, Event, Subject};
pub use loops::expander::Expander;
pub use motion::gvn_hoist::hoist_to_fixed_point;
pub use pipeline::{Kind, Pass, PipelineError, Registry, parse_pipeline};
pub use reason::{
    Check, Checklist, Explanation, Namer, Prose, Reason, Remedy, Ruling, Span, Status, Witness, evidence,
};
use reason::{Checked, require};
pub use runner::{Edited, FunctionReport, ModuleEditor, Options, PassError, PassReport, Runner};
pub use ssa::builder::SsaBuilder;
pub use table::{DEFAULT_PIPELINE, all_passes, find_pass};
pub use values::instcombine::rows;
