//! Follows the bytes of one write down every path, through the accesses of MemorySSA.

use std::ops::ControlFlow::{self, Break, Continue};

use passlens_analysis::Facts;
use passlens_analysis::memory::{AliasKind, AliasRule, Iteration, Location, MemorySsa, Moment, ObjectKind};
use passlens_ir::attributes::Captured;
use passlens_ir::{Flag, InstId, Intrinsic, Op, Value};
use rustc_hash::FxHashMap;

use super::reasons::{End, Ends, Live};
use super::{is_plain, written_location};

/// How many instructions are looked at for one write.
const SEARCH_BUDGET: usize = 1000;

struct Search<'a> {
    facts: Facts<'a>,
    ssa: &'a MemorySsa,
    location: Location,
    object: Value,
}

/// Where the written bytes stop mattering on each path, unless something may read them first.
pub(super) fn find_ends(facts: Facts, write: InstId, location: Location) -> Result<Ends, Live> {
    let (func, ssa) = (facts.func(), facts.memory_ssa());
    let search = Search { facts, ssa: &ssa, location, object: facts.underlying_object(location.pointer) };
    let (mut ends, mut budget, mut visited) =
        (Vec::new(), facts.search_budget(SEARCH_BUDGET), FxHashMap::default());
    let mut paths = vec![(func.block_of(write), func.next_inst(write), Iteration::Same)];
    'paths: while let Some((block, first, iteration)) = paths.pop() {
        for inst in std::iter::successors(first, |&inst| func.next_inst(inst)) {
            budget = budget.checked_sub(1).ok_or(Live::TooFarToFollow)?;
            if let Break(end) = search.step(inst, iteration)? {
                ends.extend(Some(end).filter(|end| !ends.contains(end)));
                continue 'paths;
            }
        }
        budget = budget.checked_sub(func.successors(block).len()).ok_or(Live::TooFarToFollow)?;
        for &next in func.successors(block) {
            let iteration = facts.crossing(iteration, block, next);
            if !visited.get(&next).is_some_and(|&earlier| facts.covers(earlier, iteration)) {
                visited.insert(next, iteration);
                paths.push((next, func.first_inst(next), iteration));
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
    fn step(&self, inst: InstId, iteration: Iteration) -> Result<ControlFlow<End>, Live> {
        let facts = self.facts;
        if facts.func()[inst].op.is_computation() {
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
        match facts.func()[inst].op {
            Op::Ret if !is_private(facts, self.object) && !self.is_dead_on_return() => {
                Err(Live::VisibleAfterReturn(inst))
            }
            Op::Ret | Op::Resume => Ok(Break(End::FunctionEnds(inst))),
            _ => Ok(Continue(())),
        }
    }

    fn ends_life(&self, inst: InstId, iteration: Iteration) -> bool {
        let ended = match self.facts.call_site(inst) {
            Some(site) if site.intrinsic() == Some(Intrinsic::LifetimeEnd) => site.args.last().copied(),
            _ => self.facts.freed_pointer(inst),
        };
        ended == Some(self.object) && self.facts.is_stable(self.object, iteration)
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

    fn is_dead_on_return(&self) -> bool {
        let attrs = |arg: passlens_ir::ArgId| self.facts.attrs().param(arg.as_u32() as usize);
        self.object.as_arg().is_some_and(|arg| attrs(arg).has(Flag::DeadOnReturn))
    }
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
