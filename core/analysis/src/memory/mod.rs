//! Analyses of memory: which objects pointers lead to, who else knows them, which accesses may
//! touch the same bytes, and which write a read may see.

mod alias;
mod capture;
mod cycles;
mod library;
mod location;
mod mod_ref;
mod objects;
mod offsets;
mod rare_calls;
mod scopes;
mod sets;
mod ssa;
mod tbaa;

use std::cell::RefCell;

pub use alias::{Alias, AliasKind, AliasRule};
pub use capture::{Capture, CaptureKind, Moment};
pub use cycles::Iteration;
pub use library::{Allocation, Initial, LibraryFunction, NotLibrary};
pub use location::{Location, Size, Tags};
pub use mod_ref::{Effect, EffectRule};
pub use objects::ObjectKind;
pub use offsets::{Decomposed, Offset, Term};
pub use sets::{AliasSet, AliasSets, Member, Relation};
pub use ssa::{AccessKind, Clobber, LoopClobber, MemoryAccess, MemorySsa, StepOutcome, Update, WalkStep};

use crate::Slot;

/// The cached results of the memory analyses.
#[derive(Default)]
pub struct Slots {
    captures: Slot<capture::Cache>,
    cycles: Slot<cycles::Cycles>,
    rare_calls: RefCell<rare_calls::RareCalls>,
    scopes: scopes::Cache,
    types: tbaa::Cache,
    ssa: ssa::Live,
}
