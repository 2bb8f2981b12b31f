//! Promotion: a location that the loop keeps loading and storing lives in a register meanwhile.
//!
//! ```text
//! for (...) { if (c) *p += 1; }    =>    t = *p;  for (...) { if (c) t += 1; }  *p = t;
//! ```
//!
//! Nothing else in the loop may write the location. Then two separate proofs are needed: that the
//! load before the loop is safe (`load`), and that the store after it is (`store`). With the first
//! alone, the loads still go, and the stores stay where they are.

mod load;
mod rewrite;
mod store;

use std::cell::Cell;

use passlens_analysis::memory::{Capture, Effect, EffectRule, Iteration, Location, Tags};
use passlens_analysis::{Doubt, Facts, Hazard, Interruption};
use passlens_ir::{Access, Align, BlockId, Function, InstId, ModRef, Op, Ordering, TypeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use strum::{AsRefStr, VariantNames};

pub(super) use self::load::LoadProof;
pub(super) use self::store::StoreProof;
use super::movable::{self, Tie};
use super::{Forced, Loop};
use crate::Editor;

/// Alias questions allowed in one loop: a base, and so many for each access in it.
const BASE_BUDGET: usize = 20_000;
const BUDGET_PER_ACCESS: usize = 50;

#[derive(AsRefStr, VariantNames)]
pub(super) enum Plan {
    Promoted(Promotion, LoadProof, StoreProof),
    /// The blocker is why the stores stay.
    PromotedLoadsOnly(Promotion, LoadProof, Blocker),
    PromotedByForce(Promotion, Blocker),
}

pub(super) struct Promotion {
    pub accesses: Vec<InstId>,
    pub pointer: Value,
    ty: TypeId,
    access: Access,
    tags: Tags,
    needs_first_load: bool,
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(super) enum Blocker {
    AccessTied {
        access: InstId,
        tie: Tie,
    },
    MixedAccesses {
        other: InstId,
    },
    OtherWriter {
        by: InstId,
        effect: Effect,
    },
    LoadMayTrap {
        doubt: Doubt,
        hazard: Hazard,
    },
    LoadSpeculationOff(Doubt),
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
        doubt: Doubt,
        object: Value,
        capture: Option<Capture>,
    },
    MayBeReadOnly {
        doubt: Doubt,
        object: Value,
    },
    SlotMayBeDead {
        doubt: Doubt,
        marker: InstId,
    },
    PromotionOutOfBudget,
}

impl Blocker {
    pub(super) fn is_forcible(self) -> bool {
        !matches!(self, Blocker::MixedAccesses { .. } | Blocker::NoPlaceForStore { .. })
    }
}

/// The loads and stores of one loop-invariant address, with what the proofs ask about them.
struct Candidate<'a> {
    facts: Facts<'a>,
    nest: &'a Loop,
    /// In the loop's order.
    accesses: &'a [InstId],
    /// Everything in the loop that touches memory or may not go on.
    effects: &'a [InstId],
    exits: &'a [BlockId],
    budget: &'a Cell<usize>,
}

/// Gives whether anything was promoted.
pub(super) fn run(editor: &mut Editor, nest: &mut Loop, forced: &mut Forced) -> bool {
    let facts = editor.facts();
    let has_effect =
        |&inst: &InstId| !facts.memory_access(inst).is_empty() || facts.interruption(inst).is_some();
    let mut effects: Vec<InstId> = nest.insts(facts.func).filter(has_effect).collect();
    let groups = group_by_address(facts, nest, &effects);
    if groups.is_empty() {
        return false;
    }
    let exits = nest.loops.exit_blocks(facts.func, nest.id);
    let budget = Cell::new(nest.promotion_budget.unwrap_or(BASE_BUDGET + BUDGET_PER_ACCESS * effects.len()));
    let mut changed = false;
    for (store, accesses) in groups {
        let candidate = Candidate {
            facts: editor.facts(),
            nest,
            accesses: &accesses,
            effects: &effects,
            exits: &exits,
            budget: &budget,
        };
        let plan = match candidate.can_promote() {
            Ok(Plan::PromotedLoadsOnly(_, _, blocker)) | Err(blocker)
                if blocker.is_forcible()
                    && candidate.can_be_rewritten().is_ok()
                    && forced.claim(editor, store) =>
            {
                Plan::PromotedByForce(
                    candidate.promotion(candidate.pointer(), candidate.least_align(), false),
                    blocker,
                )
            }
            Ok(plan) => plan,
            Err(blocker) => {
                let can_force = candidate.can_be_rewritten().is_ok()
                    && nest.varying_operand(editor.func(), store).is_some();
                editor.refuse(store, nest.about(store, Refusal { blocker, can_force }));
                continue;
            }
        };
        let apply = |editor: &mut Editor, plan: &super::InLoop<Plan>| {
            rewrite::apply(editor, nest, &exits, &plan.reason)
        };
        if let Some(exit_stores) = editor.commit(store, nest.about(store, plan), apply) {
            nest.sunk_stores.extend(exit_stores);
            effects.retain(|&inst| editor.func().has_inst(inst));
            changed = true;
        }
    }
    nest.promotion_budget = Some(budget.get());
    changed
}

/// A store whose operands are all invariant is forced by hoisting it instead.
pub(super) struct Refusal {
    pub blocker: Blocker,
    pub can_force: bool,
}

impl AsRef<str> for Refusal {
    fn as_ref(&self) -> &str {
        self.blocker.as_ref()
    }
}

fn is_store(func: &Function, inst: InstId) -> bool {
    matches!(func[inst].op, Op::Store(_))
}

/// The accesses of each invariant address that is stored to, with the first store among them.
fn group_by_address(facts: Facts, nest: &Loop, effects: &[InstId]) -> Vec<(InstId, Vec<InstId>)> {
    let func = facts.func;
    let mut groups: Vec<Vec<InstId>> = Vec::new();
    let mut numbers = FxHashMap::default();
    for &inst in effects.iter().filter(|&&inst| matches!(func[inst].op, Op::Load(_) | Op::Store(_))) {
        if let Some(pointer) = func.pointer_operand(inst).filter(|&pointer| nest.is_invariant(func, pointer))
        {
            let number = *numbers.entry(facts.constant_offset(pointer)).or_insert(groups.len());
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups[number].push(inst);
        }
    }
    groups
        .into_iter()
        .filter_map(|group| Some((*group.iter().find(|&&inst| is_store(func, inst))?, group)))
        .collect()
}

impl Candidate<'_> {
    fn can_promote(&self) -> Result<Plan, Blocker> {
        for &access in self.accesses {
            movable::check(self.facts, self.nest, access)
                .map_err(|tie| Blocker::AccessTied { access, tie })?;
        }
        self.have_one_form()?;
        let reader = self.other_accesses(self.effects, |location| location)?;
        let (load, pointer, align) = self.can_speculate_load()?;
        match self.can_introduce_store(reader, load, pointer) {
            Ok(store) => {
                let tagged = load.shows_an_access() || !matches!(store, StoreProof::ThreadLocal { .. });
                let mut promotion = self.promotion(pointer, align, tagged);
                if !matches!(store, StoreProof::ThreadLocal { .. }) {
                    promotion.needs_first_load = self.before_any_store().reaches_load;
                }
                Ok(Plan::Promoted(promotion, load, store))
            }
            Err(blocker) if self.stores().count() == self.accesses.len() => Err(blocker),
            Err(blocker) => {
                let promotion = self.promotion(pointer, align, load.shows_an_access());
                let needs_first_load = self.before_any_store().reaches_load;
                Ok(Plan::PromotedLoadsOnly(Promotion { needs_first_load, ..promotion }, load, blocker))
            }
        }
    }

    fn can_be_rewritten(&self) -> Result<(), Blocker> {
        self.have_one_form().and_then(|()| self.has_place_for_stores())
    }

    fn have_one_form(&self) -> Result<(), Blocker> {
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

    /// Fails if something else may write the location, and gives something else that may read it.
    fn other_accesses(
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

    /// What can be reached from the header, in any number of iterations, without passing a store.
    fn before_any_store(&self) -> Unstored {
        let func = self.facts.func;
        let mut found = Unstored { reaches_load: false, reaches_exit: false };
        let mut first_access = FxHashMap::default();
        for &inst in self.accesses.iter().rev() {
            first_access.insert(func.block_of(inst), inst);
        }
        let storing: FxHashSet<BlockId> = self.stores().map(|store| func.block_of(store)).collect();
        let (mut seen, mut work) = (FxHashSet::default(), vec![self.nest.header]);
        while let Some(block) = work.pop() {
            if !self.nest.contains(block) {
                found.reaches_exit = true;
            } else if seen.insert(block) {
                found.reaches_load |= first_access.get(&block).is_some_and(|&first| !is_store(func, first));
                work.extend(func.successors(block).iter().filter(|_| !storing.contains(&block)));
            }
        }
        found
    }

    /// Tags speak only of accesses that run, so the new ones are `tagged` only if an old one is sure to.
    fn promotion(&self, pointer: Value, align: Align, tagged: bool) -> Promotion {
        let first = self.accesses[0];
        let tags =
            self.accesses.iter().filter_map(|&inst| self.facts.location(inst)).map(|location| location.tags);
        let tags = tags.reduce(|a, b| self.facts.merge_tags(a, b)).filter(|_| tagged).unwrap_or_default();
        let Unstored { reaches_load, reaches_exit } = self.before_any_store();
        Promotion {
            accesses: self.accesses.to_vec(),
            pointer,
            ty: self.type_of(first),
            access: Access {
                align,
                volatile: false,
                ordering: self.access_of(first).ordering.min(Ordering::Unordered),
                ..self.access_of(first)
            },
            tags: self.facts.tags_valid_at(tags, self.nest.entry(self.facts.func)),
            needs_first_load: reaches_load || reaches_exit,
        }
    }

    /// The branch around the first store says more than the exit at which a path without it ends.
    fn doubt_about_store(&self) -> Option<Doubt> {
        self.nest.must_execute(self.facts).reaches(self.facts, self.stores().next()?).err()
    }

    fn stores(&self) -> impl Iterator<Item = InstId> {
        self.accesses.iter().copied().filter(|&inst| is_store(self.facts.func, inst))
    }

    fn pointer_of(&self, access: InstId) -> Value {
        self.facts.func.pointer_operand(access).expect("a load or a store")
    }

    fn pointer(&self) -> Value {
        self.pointer_of(self.accesses[0])
    }

    fn access_of(&self, access: InstId) -> Access {
        self.facts.func[access].op.access().expect("a load or a store")
    }

    fn type_of(&self, access: InstId) -> TypeId {
        let func = self.facts.func;
        if is_store(func, access) { self.facts.type_of(func.operands(access)[0]) } else { func[access].ty }
    }

    /// An access that may not run vouches for nothing, so only the least alignment is safe to claim.
    fn least_align(&self) -> Align {
        self.accesses.iter().map(|&inst| self.access_of(inst).align).min().unwrap_or(Align::ONE)
    }
}

#[derive(Clone, Copy)]
struct Unstored {
    reaches_load: bool,
    reaches_exit: bool,
}
