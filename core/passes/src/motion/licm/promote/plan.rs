//! What is to be done with a location, or what stands in the way.

use passlens_analysis::memory::{Capture, Effect, Tags};
use passlens_analysis::{Interruption, NotGuaranteed, UnsafeToSpeculate};
use passlens_ir::{Access, Align, BlockId, InstId, Ordering, TypeId, Value};
use strum::{AsRefStr, VariantNames};

use super::{Candidate, FirstLoad, Load, StoreProof};
use crate::motion::licm::movable::Pin;

#[derive(AsRefStr, VariantNames)]
pub(in crate::motion::licm) enum Plan {
    Promoted(Promotion),
    PromotedLoadsOnly(Promotion),
    PromotedByForce(Promotion, Blocker),
}

pub(in crate::motion::licm) struct Promotion {
    pub accesses: Vec<InstId>,
    pub pointer: Value,
    pub ty: TypeId,
    pub access: Access,
    pub tags: Tags,
    /// `None` if no path needs the value that the location has before the loop.
    pub first_load: Option<FirstLoad>,
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(in crate::motion::licm) enum Blocker {
    AccessPinned {
        access: InstId,
        pin: Pin,
    },
    MixedAccesses {
        other: InstId,
    },
    OtherWriter {
        by: InstId,
        effect: Effect,
    },
    LoadMayTrap {
        why_not: NotGuaranteed,
        hazard: UnsafeToSpeculate,
    },
    LoadSpeculationOff(NotGuaranteed),
    OtherReader {
        by: InstId,
        effect: Effect,
    },
    SeenByCaller {
        after: InstId,
        how: Interruption,
    },
    /// The store would come after a synchronization that another thread may rely on.
    PublishedAfterSync {
        sync: InstId,
        capture: Option<Capture>,
    },
    /// The store would come after a write that may have reused the memory at another type.
    ReusedAfterStore {
        by: InstId,
        effect: Effect,
    },
    NoPlaceForStore {
        exit: Option<BlockId>,
    },
    /// Some runs do not store, and other threads may be able to reach the object.
    MayBeShared {
        why_not: NotGuaranteed,
        object: Value,
        capture: Option<Capture>,
    },
    MayBeReadOnly {
        why_not: NotGuaranteed,
        object: Value,
    },
    SlotMayBeDead {
        why_not: NotGuaranteed,
        marker: InstId,
    },
    MayNotComeBackAsItWas {
        why_not: NotGuaranteed,
        object: Value,
    },
    PromotionOutOfBudget,
}

/// A store whose operands are all invariant is forced by hoisting it instead.
pub(in crate::motion::licm) struct Refusal {
    pub blocker: Blocker,
    pub can_force: bool,
}

impl AsRef<str> for Refusal {
    fn as_ref(&self) -> &str {
        self.blocker.as_ref()
    }
}

impl Candidate<'_> {
    /// With no proof for a `store`, only the loads are promoted.
    pub(super) fn promotion(&self, load: Load, store: Option<StoreProof>) -> Promotion {
        let (may_add_store, first_load) = match store {
            Some(StoreProof::ThreadLocal { first_load, .. }) => (true, first_load),
            _ => (false, FirstLoad::Whole),
        };
        let unstored = self.before_any_store();
        // Tags speak only of accesses that run, so the new ones get them only if an old one is sure to.
        let is_tagged = load.proof.shows_an_access() || store.is_some() && !may_add_store;
        Promotion {
            tags: if is_tagged { self.common_tags() } else { Tags::default() },
            first_load: (unstored.reaches_load || may_add_store && unstored.reaches_exit)
                .then_some(first_load),
            ..self.untagged(load.pointer, load.align)
        }
    }

    /// Whether a promotion would give valid IR, whatever it then means.
    pub(super) fn can_be_rewritten(&self) -> bool {
        self.have_one_form().is_ok() && self.has_place_for_stores().is_ok()
    }

    pub(super) fn unproven_promotion(&self) -> Promotion {
        let unstored = self.before_any_store();
        let first_load = (unstored.reaches_load || unstored.reaches_exit).then_some(FirstLoad::Whole);
        Promotion { first_load, ..self.untagged(self.pointer(), self.least_align()) }
    }

    fn untagged(&self, pointer: Value, align: Align) -> Promotion {
        let (first, old) = (self.accesses[0], self.access_of(self.accesses[0]));
        Promotion {
            accesses: self.accesses.to_vec(),
            pointer,
            ty: self.type_of(first),
            access: Access { align, volatile: false, ordering: old.ordering.min(Ordering::Unordered), ..old },
            tags: Tags::default(),
            first_load: None,
        }
    }

    fn common_tags(&self) -> Tags {
        let facts = self.facts;
        let tags = self.accesses.iter().map(|&inst| facts.tags(inst)).reduce(|a, b| facts.merge_tags(a, b));
        facts.tags_valid_at(tags.unwrap_or_default(), self.nest.entry(facts.func()))
    }
}
