//! Walks up MemorySSA from an access, past the defs that cannot change what it sees.
//!
//! At a phi the walk forks, and follows every path back to the version that left the phi's
//! immediate dominator. If no path holds a clobber it goes on from there. Otherwise the phi is the
//! answer, so the answer always dominates the access.

use passlens_ir::{BlockId, InstId, Op, Value};
use rustc_hash::FxHashMap;

use super::{MemoryAccess, MemorySsa};
use crate::memory::{Effect, Iteration, Location};
use crate::{Facts, LoopId, Loops};

/// How many versions one walk may visit.
const WALK_BUDGET: usize = 400;
/// How many blocks and defs of a loop are searched for a clobber.
const LOOP_BUDGET: usize = 2000;
/// How many users of a pointer are searched for an address that is computed already.
const USER_BUDGET: usize = 32;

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
        let probe = Probe { location: self.location(reader), iteration: Iteration::Same };
        Walker { facts: self, ssa: &ssa, reader, budget: self.search_budget(WALK_BUDGET), steps }
            .walk(start, probe)
    }

    /// The clobber that `reader` would have if it accessed `location` in the version `start`.
    pub fn clobber_from(self, start: MemoryAccess, reader: InstId, location: Location) -> Clobber {
        let probe = Probe { location: Some(location), iteration: Iteration::Same };
        Walker {
            facts: self,
            ssa: &self.memory_ssa(),
            reader,
            budget: self.search_budget(WALK_BUDGET),
            steps: None,
        }
        .walk(start, probe)
    }

    /// Looks for another instruction in the loop that may, in any iteration, change what `inst` sees.
    pub fn clobber_in_loop(self, inst: InstId, id: LoopId) -> Result<(), LoopClobber> {
        let (ssa, loops) = (self.memory_ssa(), self.get::<Loops>());
        let header = loops.header(id);
        if !ssa.has_phi(header) || self.loads_constant_memory(inst) {
            return Ok(());
        }
        let (location, mut budget) = (self.location(inst), self.search_budget(LOOP_BUDGET));
        for &block in loops.blocks(id) {
            for &def in ssa.defs(block).iter().filter(|&&def| def != inst) {
                budget = budget.checked_sub(1).ok_or(LoopClobber::OutOfBudget)?;
                let effect = self.effect_on(def, inst, location, Iteration::Across(header));
                if effect.access.writes() {
                    return Err(LoopClobber::By(def, effect));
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
            let operands: Vec<Value> =
                func.operands(gep).iter().map(|&v| across_edge(v)).collect::<Option<_>>()?;
            let variable = operands.iter().find(|operand| operand.as_const().is_none())?;
            let twin = func.users(*variable).take(USER_BUDGET).find(|&twin| {
                (func[twin].op, func.operands(twin)) == (func[gep].op, &operands[..])
                    && func[gep].flags.contains(func[twin].flags)
                    && dominators.dominates(func.block_of(twin), from)
            });
            twin.map(Value::Inst)
        })
    }
}

impl Walker<'_> {
    fn walk(mut self, mut access: MemoryAccess, probe: Probe) -> Clobber {
        let dominators = self.facts.dominators();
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
        Ok(self.ssa.defining(self.facts.func, def))
    }

    fn pass_phi(
        &mut self,
        block: BlockId,
        target: MemoryAccess,
        probe: Probe,
    ) -> Result<MemoryAccess, Option<(InstId, Effect)>> {
        let mut stack = vec![(MemoryAccess::Phi(block), probe)];
        let mut visited = FxHashMap::default();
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
                    stack.extend(paths.map(|(from, version)| (version, self.cross(probe, join, from))));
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
