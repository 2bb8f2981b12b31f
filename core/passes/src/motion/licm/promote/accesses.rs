//! The first two conditions: one register can stand for the accesses, and they alone write the location.

use passlens_analysis::memory::{Effect, EffectRule, Iteration, Location};
use passlens_ir::{InstId, ModRef, Ordering};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Blocker, Candidate};
use crate::motion::licm::movable;

/// The loads and stores that the register stands for.
#[derive(Clone)]
pub(in crate::motion::licm) struct Accesses(pub SmallVec<[InstId; 4]>);

impl Candidate<'_> {
    pub(super) fn has_plain_accesses(&self) -> Result<Accesses, Blocker> {
        for &access in self.accesses {
            movable::check(self.facts, self.nest, access)
                .map_err(|pin| Blocker::AccessPinned { access, pin })?;
        }
        self.have_one_form()?;
        Ok(Accesses(self.accesses.into()))
    }

    pub(super) fn have_one_form(&self) -> Result<(), Blocker> {
        let form = |inst: InstId| {
            (
                self.type_of(inst),
                self.access_of(inst).ordering != Ordering::NotAtomic,
                self.access_of(inst).scope,
            )
        };
        let first_store = self.stores().next().map(form);
        let other = self.accesses.iter().find(|&&other| Some(form(other)) != first_store);
        other.map_or(Ok(()), |&other| Err(Blocker::MixedAccesses { other }))
    }

    /// Gives something else that may read the location, which the same search finds.
    pub(super) fn has_no_other_writer(&self) -> Result<Option<(InstId, Effect)>, Blocker> {
        self.other_accesses(self.effects, |location| location)
    }

    /// Fails if something else may write the location, and gives something else that may read it.
    pub(super) fn other_accesses(
        &self,
        others: &[InstId],
        view: impl Fn(Location) -> Location,
    ) -> Result<Option<(InstId, Effect)>, Blocker> {
        let members: FxHashSet<InstId> = self.accesses.iter().copied().collect();
        let mut locations: Vec<Location> = Vec::new();
        for location in self.accesses.iter().filter_map(|&inst| self.facts.location(inst)).map(view) {
            if !locations.iter().any(|known| known.tags == location.tags) {
                locations.push(location);
            }
        }
        let mut reader = None;
        for &other in others.iter().filter(|other| !members.contains(other)) {
            self.budget
                .set(self.budget.get().checked_sub(locations.len()).ok_or(Blocker::PromotionOutOfBudget)?);
            for &location in &locations {
                let effect = self.effect_on(other, location);
                if effect.access.writes() {
                    return Err(Blocker::OtherWriter { by: other, effect });
                }
                reader = reader.or(effect.access.reads().then_some((other, effect)));
            }
        }
        Ok(reader)
    }

    /// A monotonic access orders nothing but its own address, so plain accesses may cross it.
    fn effect_on(&self, other: InstId, location: Location) -> Effect {
        let (facts, iteration) = (self.facts, Iteration::Across(self.nest.header));
        if let Some(own) = facts.location(other).filter(|_| !facts.may_synchronize(other))
            && let alias = facts.alias(own, location, iteration)
            && alias.is_no()
        {
            return Effect { access: ModRef::empty(), rule: EffectRule::Address(alias) };
        }
        facts.mod_ref(other, location, iteration)
    }
}
