//! The passes, the editor through which they change a function, and their reasons.
//!
//! A pass decides with `fn can_x(..) -> Result<Plan, Blocker>`. It hands a plan to
//! [`Editor::commit`], the only place where edits are allowed, and a blocker to
//! [`Editor::refuse`]. Both are [`Reason`]s, which become prose only when somebody asks.

mod editor;
pub mod evidence;
mod licm;
mod loops;
mod mem2reg;
pub mod memory;
mod pipeline;
mod printers;
mod reason;
mod runner;
mod scalar;
mod sink_invariant_load;
mod ssa_builder;
mod table;

pub use editor::{Decision, Edit, Editor, Event, Subject};
pub use pipeline::{PipelineError, parse_pipeline};
pub use reason::{Check, Explanation, Namer, Prose, Reason, Remedy, Span, Status, Verdict};
pub use runner::{FunctionReport, ModuleEditor, Options, PassError, PassReport, Runner};
pub use ssa_builder::SsaBuilder;
pub use table::{DEFAULT_PIPELINE, Kind, Pass, all_passes, find_pass};
