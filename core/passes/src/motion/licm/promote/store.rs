//! The fifth condition: the loop's stores can give way to one store at each exit.
//!
//! A run that stored nothing must not gain a store, unless the memory is writable and no other thread
//! can reach it: writing back the same value is still a data race.

use passlens_analysis::memory::{Iteration, Location, ObjectKind};
use passlens_analysis::{NotGuaranteed, Obstacle};
use passlens_ir::attributes::TypedAttr;
use passlens_ir::{Flag, InstId, Intrinsic, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Blocker, Candidate, FirstLoad, Load};

#[derive(Clone, Copy)]
pub(in crate::motion::licm) enum StoreProof {
    /// The first iteration is sure to run this store.
    SureToStore(InstId),
    EveryPathStores,
    ThreadLocal {
        object: Value,
        kind: ObjectKind,
        first_load: FirstLoad,
    },
}

impl Candidate<'_> {
    pub(super) fn can_store_after_loop(&self, load: Load) -> Result<StoreProof, Blocker> {
        let (facts, object) = (self.facts, self.facts.underlying_object(load.pointer));
        self.has_place_for_stores()?;
        self.is_last_write()?;

        let (stores, must_execute) = (self.stores().collect::<Vec<_>>(), self.nest.must_execute(facts));
        if let Some(&store) = stores.iter().find(|&&store| must_execute.reaches(facts, store).is_ok()) {
            return Ok(StoreProof::SureToStore(store));
        }
        let why_not = match must_execute.reaches_one_of(facts, &stores) {
            Err(why_not) if self.before_any_store().reaches_exit => {
                self.why_store_may_not_run().unwrap_or(why_not)
            }
            _ => return Ok(StoreProof::EveryPathStores),
        };
        self.is_thread_local(object, why_not)?;
        self.is_writable(object, load.pointer, why_not)?;
        // In a run that makes none of the accesses their tags promise nothing, and the store at
        // the exit would undo a write that the tags had ruled out.
        if !load.proof.shows_an_access() {
            self.other_accesses(self.effects, Location::without_tags)?;
            self.other_accesses(&self.nest.sunk_stores, Location::without_tags)?;
        }
        let first_load = self.can_write_back(object, why_not)?;
        Ok(StoreProof::ThreadLocal { object, kind: facts.object_kind(object), first_load })
    }

    pub(super) fn has_place_for_stores(&self) -> Result<(), Blocker> {
        let (func, nest) = (self.facts.func(), self.nest);
        let unfit = |&exit: &_| {
            !nest.loops.is_dedicated_exit(func, nest.id, exit) || func.insertion_point(exit).is_none()
        };
        // When a coroutine leaves the loop by suspending, its frame may be gone already.
        let exit = self.exits.iter().copied().find(|exit| unfit(exit) || nest.suspend.is_some());
        if exit.is_some() || self.exits.is_empty() { Err(Blocker::NoPlaceForStore { exit }) } else { Ok(()) }
    }

    /// A write of another type may share the memory, unless one of the accesses follows it in the loop.
    fn is_last_write(&self) -> Result<(), Blocker> {
        let (facts, func) = (self.facts, self.facts.func());
        let mut tagged: Vec<InstId> =
            self.stores().filter(|&store| facts.tags(store).tbaa.is_some()).collect();
        tagged.dedup_by_key(|store| facts.tags(*store));
        if tagged.is_empty() {
            return Ok(());
        }
        let last_access: FxHashMap<_, _> =
            self.accesses.iter().map(|&inst| (func.block_of(inst), inst)).collect();
        // The blocks from whose end an exit can be reached with no further access.
        let (mut leaving, mut work) = (FxHashSet::default(), self.exits.to_vec());
        while let Some(block) = work.pop() {
            for &from in func.predecessors(block) {
                if self.nest.contains(from) && leaving.insert(from) && !last_access.contains_key(&from) {
                    work.push(from);
                }
            }
        }
        let may_be_last = |&write: &InstId| {
            let block = func.block_of(write);
            facts.memory_access(write).writes()
                && leaving.contains(&block)
                && last_access.get(&block).is_none_or(|&access| func.comes_before(access, write))
        };
        for by in self.effects.iter().copied().filter(may_be_last) {
            let overlap =
                |&store: &InstId| facts.overlap_if_retyped(by, store, Iteration::Across(self.nest.header));
            if let Some(effect) = tagged.iter().find_map(overlap) {
                return Err(Blocker::ReusedAfterStore { by, effect });
            }
        }
        Ok(())
    }

    fn is_thread_local(&self, object: Value, why_not: NotGuaranteed) -> Result<(), Blocker> {
        let facts = self.facts;
        if !facts.object_kind(object).is_local() {
            return Err(Blocker::MayBeShared { why_not, object, capture: None });
        }
        if let capture @ Some(_) = self.capture_so_far(object) {
            return Err(Blocker::MayBeShared { why_not, object, capture });
        }
        let Value::Inst(birth) = object else { return Ok(()) };
        if self.is_unseen_after_sync(object, Some(birth)).is_ok() {
            return Ok(());
        }
        let sync = facts.search_between(Some(birth), self.nest.entry(facts.func()), |inst| {
            facts.may_synchronize(inst).then_some(())
        });
        match sync {
            Ok(()) => Ok(()),
            Err(Obstacle::Found(sync, ())) => self.is_unseen_after_sync(object, Some(sync)),
            Err(Obstacle::OutOfBudget) => Err(Blocker::PromotionOutOfBudget),
        }
    }

    fn is_writable(&self, object: Value, pointer: Value, why_not: NotGuaranteed) -> Result<(), Blocker> {
        if self.facts.is_writable(object) {
            return self.is_alive(object, why_not);
        }
        let is_covered = || {
            let attrs = self.facts.attrs().param(object.as_arg()?.as_u32() as usize);
            let layout = &self.facts.module().layout;
            let stated = attrs.typed(TypedAttr::SRet).and_then(|ty| layout.store_size(ty)).unwrap_or(0);
            let (base, offset) = self.facts.constant_offset(pointer);
            let end = u64::try_from(offset)
                .ok()?
                .checked_add(layout.store_size(self.type_of(self.accesses[0]))?)?;
            Some(attrs.has(Flag::Writable) && base == object && end <= attrs.dereferenceable().max(stated))
        };
        if is_covered() == Some(true) { Ok(()) } else { Err(Blocker::MayBeReadOnly { why_not, object }) }
    }

    /// A slot may be read outside its lifetime, but not written.
    fn is_alive(&self, object: Value, why_not: NotGuaranteed) -> Result<(), Blocker> {
        let (facts, entry) = (self.facts, self.nest.entry(self.facts.func()));
        let markers =
            |kind| facts.func().users(object).filter(move |&user| facts.intrinsic(user) == Some(kind));
        let start = markers(Intrinsic::LifetimeStart)
            .find(|&start| facts.dominators().precedes(facts.func(), start, entry));
        if let (None, Some(marker)) = (start, markers(Intrinsic::LifetimeStart).next()) {
            return Err(Blocker::SlotMayBeDead { why_not, marker });
        }
        let ends: Vec<InstId> = markers(Intrinsic::LifetimeEnd).collect();
        if ends.is_empty() {
            return Ok(());
        }
        facts
            .search_between(start.or(object.as_inst()), entry, |inst| ends.contains(&inst).then_some(()))
            .map_err(|obstacle| match obstacle {
                Obstacle::Found(marker, ()) => Blocker::SlotMayBeDead { why_not, marker },
                Obstacle::OutOfBudget => Blocker::PromotionOutOfBudget,
            })
    }
}
