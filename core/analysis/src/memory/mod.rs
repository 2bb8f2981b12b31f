//! Analyses of memory: which objects pointers lead to, who else knows them, which accesses may
//! touch the same bytes, and which write a read may see.

mod alias;
mod capture;
mod cycles;
mod dereference;
mod freeing;
mod library;
mod location;
mod mod_ref;
mod objects;
mod offsets;
mod places;
pub mod points_to;
mod rare_calls;
mod scopes;
mod sets;
mod ssa;
mod tbaa;

pub use alias::{Alias, AliasKind, AliasRule};
pub use capture::{Capture, CaptureKind, Moment};
pub use cycles::Iteration;
pub use dereference::{DereferenceableBy, Undereferenceable};
pub use freeing::Freeing;
pub use library::{Allocation, Initial, LibraryFunction, NotLibrary};
pub use location::{Location, Size, Tags};
pub use mod_ref::{Effect, EffectRule};
pub use objects::ObjectKind;
pub use offsets::{Decomposed, Offset, Term};
pub use places::WrittenPlaces;
pub use sets::{AliasSet, AliasSets, Member, Relation};
pub(crate) use ssa::Live;
pub use ssa::{AccessKind, Clobber, LoopClobber, MemoryAccess, MemorySsa, StepOutcome, Update, WalkStep};
