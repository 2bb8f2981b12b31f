//! The fourth condition: while the register is ahead of the location, nobody looks at the location.

use passlens_analysis::memory::{Capture, Effect, Moment, ObjectKind};
use passlens_ir::attributes::Captured;
use passlens_ir::{InstId, Value};

use super::{Blocker, Candidate, Load};

impl Candidate<'_> {
    /// It could be a `reader` in the loop, a caller, or another thread.
    pub(super) fn has_no_stale_read(
        &self,
        reader: Option<(InstId, Effect)>,
        load: Load,
    ) -> Result<(), Blocker> {
        if let Some((by, effect)) = reader {
            return Err(Blocker::OtherReader { by, effect });
        }
        let object = self.facts.underlying_object(load.pointer);
        self.is_unseen_by_caller(object)?;
        self.is_unseen_after_sync(
            object,
            self.effects.iter().copied().find(|&inst| self.facts.may_synchronize(inst)),
        )
    }

    /// An exception or a `longjmp` leaves the loop with no exit block to store in.
    fn is_unseen_by_caller(&self, object: Value) -> Result<(), Blocker> {
        let facts = self.facts;
        let leaves = |&inst: &InstId| Some((inst, facts.abrupt_exit(inst)?));
        let Some((after, how)) = self.effects.iter().find_map(leaves) else { return Ok(()) };
        let is_fresh = matches!(facts.object_kind(object), ObjectKind::Allocation | ObjectKind::NoaliasCall);
        let is_unseen = facts.is_gone_on_unwind(object) || is_fresh && self.capture_so_far(object).is_none();
        if is_unseen { Ok(()) } else { Err(Blocker::SeenByCaller { after, how }) }
    }

    /// A thread that gets the pointer later, even by a relaxed store, may count on `sync` to have
    /// ordered all earlier writes. A store that comes after `sync` instead would race with it.
    pub(super) fn is_unseen_after_sync(&self, object: Value, sync: Option<InstId>) -> Result<(), Blocker> {
        let Some(sync) = sync else { return Ok(()) };
        let kind = self.facts.object_kind(object);
        if !kind.is_local() || kind == ObjectKind::NoaliasArgument {
            return Err(Blocker::PublishedAfterSync { sync, capture: None });
        }
        let capture = self.facts.capture(object, Captured::PROVENANCE, Moment::Ever);
        capture.map_or(Ok(()), |_| Err(Blocker::PublishedAfterSync { sync, capture }))
    }

    pub(super) fn capture_so_far(&self, object: Value) -> Option<Capture> {
        self.facts.capture(object, Captured::PROVENANCE, Moment::BeforeOrIn(self.nest.header))
    }
}
