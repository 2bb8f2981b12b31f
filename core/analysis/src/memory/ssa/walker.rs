//! Walks up MemorySSA from an access, past the defs that cannot change what it sees.
//!
//! At a phi the walk forks, and follows every path back to the version that left the phi's
//! immediate dominator. If no path holds a clobber it goes on from there. Otherwise the phi is the
//! answer, so the answer always dominates the access.

use passlens_ir::{BlockId, InstId, Op, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use super::{MemoryAccess, MemorySsa};
use crate::memory::{Effect, Iteration, Location};
use crate::{Facts, LoopId, Loops};

/// How many versions one walk may visit.
const WALK_BUDGET: usize = 400;
/// How many blocks and defs of a loop are searched for a clobber.
const LOOP_BUDGET: usize = 2000;
/// How many users of a pointer are searched for an address that is computed already.
const USER_BUDGET: usize = 32;
/// A walk looks for a row of stores to jump over once in so many steps, since most end sooner.
const STEPS_BETWEEN_JUMPS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clobber {
    pub access: MemoryAccess,
    /// The def that stopped the walk. If `access` is a phi, it lies on one of the paths into it.
    pub cause: Option<(InstId, Effect)>,
    /// If so, `access` is only where the walk gave up.
    pub out_of_budget: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WalkStep {
    pub access: MemoryAccess,
    pub outcome: StepOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepOutcome {
    Passed(Effect),
    Clobbers(Effect),
    /// The steps that follow are on the paths into this phi.
    Forked,
    /// No path into this phi holds a clobber.
    Rejoined,
    /// The walk has reached the start of the function, or the memory never changes.
    Entry,
    OutOfBudget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopClobber {
    By(InstId, Effect),
    OutOfBudget,
}

/// The reader's memory, in the terms of one point on a path.
#[derive(Clone, Copy)]
struct Probe {
    location: Option<Location>,
    iteration: Iteration,
}

struct Walker<'a> {
    facts: Facts<'a>,
    ssa: &'a MemorySsa,
    reader: InstId,
    budget: usize,
    defs_passed: usize,
    steps: Option<&'a mut Vec<WalkStep>>,
}

impl Facts<'_> {
    /// The nearest version of memory in which what `inst` accesses may have changed.
    pub fn clobber(self, inst: InstId) -> Clobber {
        self.walk_from_own_place(inst, None)
    }

    pub fn clobber_walk(self, inst: InstId) -> (Clobber, Vec<WalkStep>) {
        let mut steps = Vec::new();
        (self.walk_from_own_place(inst, Some(&mut steps)), steps)
    }

    fn walk_from_own_place(self, reader: InstId, steps: Option<&mut Vec<WalkStep>>) -> Clobber {
        let ssa = self.memory_ssa();
        let start = match self.loads_constant_memory(reader) {
            true => MemoryAccess::LiveOnEntry,
            false => ssa.defining(self.func, reader),
        };
        Walker::new(self, &ssa, reader, steps).walk(start, self.location(reader))
    }

    /// The clobber that `reader` would have if it accessed `location` in the version `start`.
    pub fn clobber_from(self, start: MemoryAccess, reader: InstId, location: Location) -> Clobber {
        Walker::new(self, &self.memory_ssa(), reader, None).walk(start, Some(location))
    }

    /// Looks for another instruction in the loop that may, in any iteration, change what `inst` sees.
    pub fn clobber_in_loop(self, inst: InstId, id: LoopId) -> Result<(), LoopClobber> {
        let (ssa, loops) = (self.memory_ssa(), self.get::<Loops>());
        let header = loops.header(id);
        if !ssa.has_phi(header) || self.loads_constant_memory(inst) {
            return Ok(());
        }
        let question =
            self.location(inst).filter(|_| is_plain_load(self, inst)).map(|loaded| (loaded, header));
        if let Some(answer) =
            question.and_then(|question| ssa.searched_loops.borrow().get(&question).copied())
        {
            return answer;
        }
        let answer = self.search_loop(&ssa, inst, loops.blocks(id), Iteration::Across(header));
        if let Some(question) = question.filter(|_| !matches!(answer, Err(LoopClobber::By(..)))) {
            ssa.searched_loops.borrow_mut().insert(question, answer);
        }
        answer
    }

    fn search_loop(
        self,
        ssa: &MemorySsa,
        inst: InstId,
        blocks: &[BlockId],
        iteration: Iteration,
    ) -> Result<(), LoopClobber> {
        let (location, mut budget) = (self.location(inst), self.search_budget(LOOP_BUDGET));
        for &block in blocks {
            let (defs, mut next, mut passed) = (ssa.defs(block), 0, 0);
            while let Some(&def) = defs.get(next) {
                (next, passed) = (next + 1, passed + 1);
                if def == inst {
                    continue;
                }
                budget = budget.checked_sub(1).ok_or(LoopClobber::OutOfBudget)?;
                let effect = self.effect_on(def, inst, location, iteration);
                if effect.access.writes() {
                    return Err(LoopClobber::By(def, effect));
                }
                if let Some(loaded) =
                    location.filter(|_| passed % STEPS_BETWEEN_JUMPS == 0 && is_plain_load(self, inst))
                    && let Some((_, last)) = ssa.harmless_stretch(self, def, loaded, iteration)
                {
                    next = ssa.defs_before(self.func, last).len() + 1;
                }
            }
            budget = budget.checked_sub(1).ok_or(LoopClobber::OutOfBudget)?;
        }
        Ok(())
    }

    /// A value that, at the end of `from`, equals what `pointer` will be once `block` is entered.
    pub fn translate(self, pointer: Value, block: BlockId, from: BlockId) -> Option<Value> {
        let (func, dominators) = (self.func, self.dominators());
        let across_edge = |value: Value| match value.as_inst() {
            Some(inst) if func.block_of(inst) == block && func[inst].op.is_phi() => {
                func.incoming_from(inst, from)
            }
            Some(inst) if !dominators.strictly_dominates(func.block_of(inst), block) => None,
            _ => Some(value),
        };
        across_edge(pointer).or_else(|| {
            let gep = pointer.as_inst().filter(|&inst| matches!(func[inst].op, Op::Gep { .. }))?;
            let operands: SmallVec<[Value; 4]> =
                func.operands(gep).iter().map(|&v| across_edge(v)).collect::<Option<_>>()?;
            let variable = operands.iter().find(|operand| operand.as_const().is_none())?;
            let twin = func.users(*variable).take(USER_BUDGET).find(|&twin| {
                func.operands(twin) == &operands[..]
                    && func[twin].op == func[gep].op
                    && func[gep].flags.contains(func[twin].flags)
                    && dominators.dominates(func.block_of(twin), from)
            });
            twin.map(Value::Inst)
        })
    }
}

/// Only its location decides what clobbers it.
fn is_plain_load(facts: Facts, inst: InstId) -> bool {
    matches!(facts.func[inst].op, Op::Load(access) if access.is_unordered())
}

impl<'a> Walker<'a> {
    fn new(
        facts: Facts<'a>,
        ssa: &'a MemorySsa,
        reader: InstId,
        steps: Option<&'a mut Vec<WalkStep>>,
    ) -> Self {
        let budget = facts.search_budget(WALK_BUDGET);
        Self { facts, ssa, reader, budget, defs_passed: 0, steps }
    }

    fn walk(mut self, mut access: MemoryAccess, location: Option<Location>) -> Clobber {
        let (dominators, probe) = (self.facts.dominators(), Probe { location, iteration: Iteration::Same });
        loop {
            let next = match access {
                MemoryAccess::LiveOnEntry => {
                    self.note(access, StepOutcome::Entry);
                    return Clobber { access, cause: None, out_of_budget: false };
                }
                MemoryAccess::Def(def) => self.pass(def, probe),
                MemoryAccess::Phi(block) => {
                    let parent = dominators.parent(block).expect("the entry has no phi");
                    self.pass_phi(block, self.ssa.on_exit(parent), probe)
                }
            };
            match next {
                Ok(next) => access = next,
                Err(cause) => return Clobber { access, cause, out_of_budget: cause.is_none() },
            }
        }
    }

    /// The version before `def`. The error is the clobber, or `None` when the budget is spent.
    fn pass(&mut self, def: InstId, probe: Probe) -> Result<MemoryAccess, Option<(InstId, Effect)>> {
        let access = MemoryAccess::Def(def);
        self.spend(access, 1)?;
        let effect = self.facts.effect_on(def, self.reader, probe.location, probe.iteration);
        if effect.access.writes() {
            self.note(access, StepOutcome::Clobbers(effect));
            return Err(Some((def, effect)));
        }
        self.note(access, StepOutcome::Passed(effect));
        self.defs_passed += 1;
        let first = self.defs_passed.is_multiple_of(STEPS_BETWEEN_JUMPS).then(|| self.jump(def, probe));
        Ok(self.ssa.defining(self.facts.func, first.flatten().unwrap_or(def)))
    }

    /// Passes the harmless stores before `def` at once, and gives the first of them.
    fn jump(&mut self, def: InstId, probe: Probe) -> Option<InstId> {
        let Self { facts, ssa, reader, .. } = *self;
        let location = probe.location.filter(|_| is_plain_load(facts, reader))?;
        let (first, _) = ssa.harmless_stretch(facts, def, location, probe.iteration)?;
        if let Some(steps) = &mut self.steps {
            let skipped = &ssa.defs_before(facts.func, def)[ssa.defs_before(facts.func, first).len()..];
            steps.extend(skipped.iter().rev().map(|&store| WalkStep {
                access: MemoryAccess::Def(store),
                outcome: StepOutcome::Passed(facts.effect_on(store, reader, probe.location, probe.iteration)),
            }));
        }
        Some(first)
    }

    /// Walks that start near each other meet the same phis, so the outcome is remembered with its cost.
    fn pass_phi(
        &mut self,
        block: BlockId,
        target: MemoryAccess,
        probe: Probe,
    ) -> Result<MemoryAccess, Option<(InstId, Effect)>> {
        let Self { facts, ssa, reader, .. } = *self;
        let mut inner = Walker::new(facts, ssa, reader, self.steps.as_deref_mut());
        let (is_shared, allowed) = (inner.steps.is_none() && is_plain_load(facts, reader), inner.budget);
        let mut search = || (inner.search_paths(block, target, probe), allowed - inner.budget);
        let (outcome, cost) =
            if is_shared { facts.remembered((block, probe.location), search) } else { search() };
        if outcome != Err(None) {
            self.spend(MemoryAccess::Phi(block), cost)?;
        }
        outcome
    }

    fn search_paths(
        &mut self,
        block: BlockId,
        target: MemoryAccess,
        probe: Probe,
    ) -> Result<MemoryAccess, Option<(InstId, Effect)>> {
        let mut stack: SmallVec<[_; 16]> = smallvec![(MemoryAccess::Phi(block), probe)];
        let mut visited = FxHashMap::with_capacity_and_hasher(stack.capacity(), FxBuildHasher);
        while let Some((access, probe)) = stack.pop() {
            let key = (access, probe.location.map(|location| location.pointer));
            if access == target
                || visited.get(&key).is_some_and(|&old| self.facts.covers(old, probe.iteration))
            {
                continue;
            }
            visited.insert(key, probe.iteration);
            match access {
                // Only an edge from unreachable code leads here.
                MemoryAccess::LiveOnEntry => {}
                MemoryAccess::Def(def) => stack.push((self.pass(def, probe)?, probe)),
                MemoryAccess::Phi(join) => {
                    self.spend(access, self.facts.func.predecessors(join).len().div_ceil(2))?;
                    self.note(access, StepOutcome::Forked);
                    let paths = self.ssa.incoming(self.facts.func, join);
                    let open = paths.filter(|&(_, version)| version != target);
                    stack.extend(open.map(|(from, version)| (version, self.cross(probe, join, from))));
                }
            }
        }
        self.note(MemoryAccess::Phi(block), StepOutcome::Rejoined);
        Ok(target)
    }

    /// The probe, taken backward over the edge from `from` to `block`.
    fn cross(&self, probe: Probe, block: BlockId, from: BlockId) -> Probe {
        // Met for a second time, the block's phis no longer hold the values that the reader used.
        let is_first_visit = !self.facts.may_repeat(block, probe.iteration);
        let location = probe.location.map(|location| {
            let pointer = is_first_visit.then(|| self.facts.translate(location.pointer, block, from));
            Location { pointer: pointer.flatten().unwrap_or(location.pointer), ..location }
        });
        Probe { location, iteration: self.facts.crossing(probe.iteration, from, block) }
    }

    fn spend(&mut self, access: MemoryAccess, cost: usize) -> Result<(), Option<(InstId, Effect)>> {
        let Some(rest) = self.budget.checked_sub(cost) else {
            self.note(access, StepOutcome::OutOfBudget);
            return Err(None);
        };
        self.budget = rest;
        Ok(())
    }

    fn note(&mut self, access: MemoryAccess, outcome: StepOutcome) {
        if let Some(steps) = &mut self.steps {
            steps.push(WalkStep { access, outcome });
        }
    }
}
