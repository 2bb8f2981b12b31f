//! Follows the bytes of one write down every path, through the accesses of MemorySSA.

use std::iter::successors;
use std::ops::ControlFlow::{self, Break, Continue};

use passlens_analysis::Facts;
use passlens_analysis::memory::{AliasKind, AliasRule, Iteration, Location, MemorySsa, Moment, ObjectKind};
use passlens_ir::attributes::Captured;
use passlens_ir::{BlockId, Flag, InstId, Intrinsic, Op, Value};
use rustc_hash::FxHashMap;

use super::reasons::{End, Ends, Live};
use super::{is_plain, written_location};

/// How many instructions are looked at for one write.
const SEARCH_BUDGET: usize = 1000;
/// A slot with more uses is left to alias analysis.
const MOST_USES: usize = 32;

struct Search<'a> {
    facts: Facts<'a>,
    ssa: &'a MemorySsa,
    location: Location,
    object: Value,
    /// Whether only the instructions that name the object can access it.
    is_variable: bool,
    budget: usize,
}

/// Why a location is live on entry to a block. Removing writes only makes more of them live.
#[derive(Default)]
pub(super) struct KnownLive(FxHashMap<(Location, BlockId, Iteration), Live>);

/// The entry of a block, as one path of the search reaches it.
#[derive(Clone, Copy)]
struct Visit {
    block: BlockId,
    iteration: Iteration,
    /// The visit that it came from. The first, which starts just after the write, has none.
    previous: Option<usize>,
}

/// Where the written bytes stop mattering on each path, unless something may read them first.
pub(super) fn find_ends(
    facts: Facts,
    write: InstId,
    location: Location,
    mut known: Option<&mut KnownLive>,
) -> Result<Ends, Live> {
    let (func, ssa) = (facts.func(), facts.memory_ssa());
    let (object, budget) = (facts.underlying_object(location.pointer), facts.search_budget(SEARCH_BUDGET));
    let is_variable = facts.object_kind(object) == ObjectKind::Alloca
        && func.uses(object).enumerate().all(|(count, site)| count < MOST_USES && facts.only_accesses(site))
        && facts.returns_twice_call().is_none();
    let mut search = Search { facts, ssa: &ssa, location, object, is_variable, budget };
    let (mut ends, mut visited) = (Vec::new(), FxHashMap::default());
    let mut visits = vec![Visit { block: func.block_of(write), iteration: Iteration::Same, previous: None }];
    let mut pending = vec![0];
    while let Some(index) = pending.pop() {
        let Visit { block, iteration, previous } = visits[index];
        let earlier = previous.and_then(|_| known.as_ref()?.0.get(&(location, block, iteration)).copied());
        let first = if previous.is_some() { func.first_inst(block) } else { func.next_inst(write) };
        // A reader that only fed a dead store may be gone by now.
        let outcome = match earlier.filter(|live| live.cause().is_some_and(|cause| func.has_inst(cause))) {
            Some(live) => Err(live),
            None => search.rest_of_block(block, first, iteration),
        };
        match outcome {
            Ok(Break(end)) => ends.extend(Some(end).filter(|end| !ends.contains(end))),
            Ok(Continue(())) => {
                for &next in func.successors(block) {
                    let iteration = facts.crossing(iteration, block, next);
                    if !visited.get(&next).is_some_and(|&earlier| facts.covers(earlier, iteration)) {
                        visited.insert(next, iteration);
                        pending.push(visits.len());
                        visits.push(Visit { block: next, iteration, previous: Some(index) });
                    }
                }
            }
            Err(live) => {
                if let Some(known) = known.take().filter(|_| live.cause().is_some()) {
                    let path = successors(Some(visits[index]), |visit| Some(visits[visit.previous?]));
                    let entries = path.filter(|visit| visit.previous.is_some());
                    known.0.extend(entries.map(|visit| ((location, visit.block, visit.iteration), live)));
                }
                return Err(live);
            }
        }
    }
    Ok(Ends { write, ends })
}

/// A write that only an endless loop or a trap follows is kept, for whoever watches that memory.
pub(super) fn is_finished_with(facts: Facts, ends: Ends, location: Location) -> Result<Ends, Live> {
    let is_finished = ends.ends.iter().any(|&end| end != End::Overwritten(ends.write))
        || is_private(facts, facts.underlying_object(location.pointer));
    if is_finished { Ok(ends) } else { Err(Live::NeverOverwritten) }
}

impl Search<'_> {
    fn rest_of_block(
        &mut self,
        block: BlockId,
        first: Option<InstId>,
        iteration: Iteration,
    ) -> Result<ControlFlow<End>, Live> {
        let func = self.facts.func();
        for inst in successors(first, |&inst| func.next_inst(inst)) {
            self.budget = self.budget.checked_sub(1).ok_or(Live::TooFarToFollow)?;
            if let end @ Break(_) = self.step(inst, iteration)? {
                return Ok(end);
            }
        }
        self.budget = self.budget.checked_sub(func.successors(block).len()).ok_or(Live::TooFarToFollow)?;
        Ok(Continue(()))
    }

    fn step(&self, inst: InstId, iteration: Iteration) -> Result<ControlFlow<End>, Live> {
        let facts = self.facts;
        let (op, names_object) =
            (facts.func()[inst].op, || facts.func().operands(inst).contains(&self.object));
        if op.is_computation() || self.is_variable && !matches!(op, Op::Ret | Op::Resume) && !names_object() {
            return Ok(Continue(()));
        }
        if self.ssa.kind(inst).is_some() {
            if self.ends_life(inst, iteration) {
                return Ok(Break(End::ObjectDies(inst)));
            }
            let effect = facts.mod_ref(inst, self.location, iteration);
            let is_marker =
                matches!(facts.intrinsic(inst), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd));
            if effect.access.reads() && !is_marker {
                return Err(Live::MayBeRead { by: inst, effect });
            }
            if self.overwrites(inst, iteration) {
                return Ok(Break(End::Overwritten(inst)));
            }
        } else if let Some(target) = facts.returns_twice_call()
            && facts.interruption(inst).is_some()
        {
            return Err(Live::may_jump_back(inst, target));
        }
        if let Some(how) = facts.abrupt_exit(inst)
            && !facts.is_gone_on_unwind(self.object)
            && !is_private(facts, self.object)
        {
            return Err(Live::SeenByCaller { after: inst, how });
        }
        match op {
            Op::Ret if !is_private(facts, self.object) && !is_dead_on_return(facts, self.object) => {
                Err(Live::VisibleAfterReturn(inst))
            }
            Op::Ret | Op::Resume => Ok(Break(End::FunctionEnds(inst))),
            _ => Ok(Continue(())),
        }
    }

    fn ends_life(&self, inst: InstId, iteration: Iteration) -> bool {
        ended_object(self.facts, inst) == Some(self.object) && self.facts.is_stable(self.object, iteration)
    }

    fn overwrites(&self, inst: InstId, iteration: Iteration) -> bool {
        let facts = self.facts;
        let Some(later) = written_location(facts, inst).filter(|_| is_plain(facts, inst)) else {
            return false;
        };
        let (Some(size), Some(later_size)) = (self.location.size.exact(), later.size.exact()) else {
            return false;
        };
        let alias = facts.alias(self.location, later, iteration);
        let skip = match (alias.kind, alias.rule) {
            (AliasKind::Must, _) => Some(0),
            (AliasKind::Partial, AliasRule::Distance { distance, .. }) => u64::try_from(distance).ok(),
            _ => None,
        };
        skip.and_then(|skip| skip.checked_add(size)).is_some_and(|end| end <= later_size)
    }
}

/// The object whose life `inst` ends.
pub(super) fn ended_object(facts: Facts, inst: InstId) -> Option<Value> {
    match facts.call_site(inst)? {
        site if site.intrinsic() == Some(Intrinsic::LifetimeEnd) => site.args.last().copied(),
        _ => facts.freed_pointer(inst),
    }
}

/// Whether some way of leaving the function hides the object.
pub(super) fn ends_with_function(facts: Facts, object: Value) -> bool {
    is_private(facts, object) || is_dead_on_return(facts, object) || facts.is_gone_on_unwind(object)
}

fn is_dead_on_return(facts: Facts, object: Value) -> bool {
    object.as_arg().is_some_and(|arg| facts.attrs().param(arg.as_u32() as usize).has(Flag::DeadOnReturn))
}

/// Whether nothing can reach the object once the function is left.
fn is_private(facts: Facts, object: Value) -> bool {
    let is_private = |object| match facts.object_kind(object) {
        ObjectKind::Alloca | ObjectKind::ByVal => true,
        ObjectKind::Allocation => facts.capture(object, Captured::PROVENANCE, Moment::Ever).is_none(),
        _ => false,
    };
    facts.underlying_objects(object).is_some_and(|objects| objects.into_iter().all(is_private))
}
