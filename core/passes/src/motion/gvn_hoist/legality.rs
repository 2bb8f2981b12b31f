//! Whether equal instructions, one from each arm, may become one before the branch.

use passlens_analysis::memory::{Effect, Iteration, MemoryAccess};
use passlens_analysis::{Facts, Interruption, Obstacle};
use passlens_ir::{BlockId, Flag, Inst, InstId, Op, Value};
use smallvec::SmallVec;
use strum::{AsRefStr, VariantNames};

use super::Branch;
use crate::values::merge::{Position, weakened};

type Members = [(usize, InstId)];

pub(crate) struct Plan {
    /// The block whose branch they rise above.
    pub block: BlockId,
    pub keep: InstId,
    pub others: Vec<InstId>,
    /// What `keep` becomes.
    pub merged: Inst,
    pub operands: SmallVec<[Value; 3]>,
    /// Whether `merged` promises less than one of them did.
    pub weakened: bool,
    /// What may keep one of them from running. The instruction is then harmless in any case.
    pub passes: Option<InstId>,
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    OperandNotAvailable(Value),
    /// The arm that starts with this block has no twin.
    NotOnEveryPath(BlockId),
    VolatileOrAtomic(InstId),
    HasSideEffects(InstId),
    Convergent(InstId),
    CallsCannotMerge(InstId),
    MayNotRun {
        member: InstId,
        by: InstId,
        how: Interruption,
    },
    Clobbered {
        by: InstId,
        effect: Effect,
    },
    MemoryInUse {
        by: InstId,
        effect: Effect,
    },
    CrossesSuspend {
        member: InstId,
        suspend: InstId,
    },
    TooFar(InstId),
}

impl Branch<'_> {
    pub(super) fn can_hoist(&self, facts: Facts, members: &Members) -> Result<Plan, Blocker> {
        self.available_operands(facts, members[0].1)?;
        let is_covered = |index: usize| members.get(index).is_some_and(|&(arm, _)| arm == index);
        if let Some(bare) = (0..self.arms.len()).find(|&index| !is_covered(index)) {
            return Err(Blocker::NotOnEveryPath(self.arms[bare].entry));
        }
        members.iter().try_for_each(|&(_, member)| can_merge(facts, member))?;
        let mut plan = self.plan(facts, members)?;
        self.can_run_early(facts, members, &mut plan)?;
        for &(_, member) in members {
            match facts.func[member].op {
                Op::Store(_) => self.can_store_early(facts, members, member)?,
                _ if facts.access_kind(member).is_some() => self.sees_same_memory(facts, member)?,
                _ => {}
            }
            self.stays_in_thread(facts, member)?;
        }
        Ok(plan)
    }

    /// The edit alone. It gives valid IR, whether or not that means the same.
    pub(super) fn plan(&self, facts: Facts, members: &Members) -> Result<Plan, Blocker> {
        let (func, keep) = (facts.func, members[0].1);
        let operands = self.available_operands(facts, keep)?;
        let mut merged = func[keep];
        for &(_, member) in members {
            merged = weakened(facts, merged, &func[member], Position::Moves)
                .ok_or(Blocker::CallsCannotMerge(member))?;
        }
        let tags = passlens_analysis::memory::Tags::of(facts.module, merged.metadata);
        merged.metadata = facts.tags_valid_at(tags, self.point(facts)).attach(facts.module, merged.metadata);
        let promises = |inst: Inst| (inst.op.access(), inst.op.call(), inst.flags, inst.metadata);
        let weakened = members.iter().any(|&(_, member)| promises(func[member]) != promises(merged));
        let others = members[1..].iter().map(|&(_, other)| other).collect();
        Ok(Plan { block: self.block, keep, others, merged, operands, weakened, passes: None })
    }

    /// The branch itself, which may be an `invoke` with effects of its own.
    fn point(&self, facts: Facts) -> InstId {
        facts.func.terminator(self.block)
    }

    fn available_operands(&self, facts: Facts, inst: InstId) -> Result<SmallVec<[Value; 3]>, Blocker> {
        let (func, dominators) = (facts.func, facts.dominators());
        let available = |&operand: &Value| match self.numbering.leader(func, operand) {
            value if dominators.is_available_at(func, value, self.point(facts)) => Ok(value),
            _ => Err(Blocker::OperandNotAvailable(operand)),
        };
        func.operands(inst).iter().map(available).collect()
    }

    /// Either each member is sure to run once the branch is reached, or running it does no harm.
    fn can_run_early(&self, facts: Facts, members: &Members, plan: &mut Plan) -> Result<(), Blocker> {
        let point = self.point(facts);
        let at_branch = facts.interruption(point).map(|how| (point, how));
        let in_doubt = members.iter().find_map(|&(arm, member)| {
            Some((member, at_branch.or_else(|| self.arms[arm].interruption_before(facts, member))?))
        });
        let Some((member, (by, how))) = in_doubt else { return Ok(()) };
        facts.can_speculate(plan.keep, point).map_err(|_| Blocker::MayNotRun { member, by, how })?;
        let unguarded = facts.without_guarded_promises(plan.keep);
        let merged = weakened(facts, plan.merged, &unguarded, Position::Moves)
            .ok_or(Blocker::CallsCannotMerge(member))?;
        plan.weakened |= merged != plan.merged;
        (plan.merged, plan.passes) = (merged, Some(by));
        Ok(())
    }

    /// A read may rise to any point that its clobber dominates.
    fn sees_same_memory(&self, facts: Facts, member: InstId) -> Result<(), Blocker> {
        let (dominators, clobber) = (facts.dominators(), facts.clobber(member));
        let is_above = match clobber.access {
            MemoryAccess::LiveOnEntry => true,
            MemoryAccess::Def(def) => dominators.precedes(facts.func, def, self.point(facts)),
            MemoryAccess::Phi(block) => dominators.dominates(block, self.block),
        };
        match clobber.cause {
            _ if is_above => Ok(()),
            Some((by, effect)) => Err(Blocker::Clobbered { by, effect }),
            None => Err(Blocker::TooFar(member)),
        }
    }

    /// A store may pass neither a write nor a read of its memory.
    fn can_store_early(&self, facts: Facts, members: &Members, member: InstId) -> Result<(), Blocker> {
        let (ssa, location) = (facts.memory_ssa(), facts.location(member).expect("a store has a location"));
        // Any loop on the way lies wholly below the branch.
        let dominators = facts.dominators();
        let below = dominators.reverse_postorder()[dominators.rpo_index(self.block) as usize + 1];
        self.search(facts, member, |by| {
            ssa.kind(by)?;
            let effect = (facts.overlap_if_retyped(by, member, Iteration::Across(below)))
                .unwrap_or_else(|| facts.mod_ref(by, location, Iteration::Across(below)));
            let conflicts = !effect.access.is_empty() && members.iter().all(|&(_, twin)| twin != by);
            conflicts.then_some(Blocker::MemoryInUse { by, effect })
        })
    }

    fn stays_in_thread(&self, facts: Facts, member: InstId) -> Result<(), Blocker> {
        if !facts.is_thread_bound(member) {
            return Ok(());
        }
        self.search(facts, member, |suspend| {
            facts.is_suspend(suspend).then_some(Blocker::CrossesSuspend { member, suspend })
        })
    }

    /// Asks `blocks` of the branch, and of all that may run between it and `member`.
    fn search(
        &self,
        facts: Facts,
        member: InstId,
        blocks: impl Fn(InstId) -> Option<Blocker>,
    ) -> Result<(), Blocker> {
        facts.search_between(Some(self.point(facts)), member, &blocks).map_err(
            |obstacle| match obstacle {
                Obstacle::Found(_, blocker) => blocker,
                Obstacle::OutOfBudget => Blocker::TooFar(member),
            },
        )?;
        blocks(self.point(facts)).map_or(Ok(()), Err)
    }
}

fn can_merge(facts: Facts, member: InstId) -> Result<(), Blocker> {
    match (facts.func[member].op.access(), facts.call_site(member)) {
        (Some(access), _) if !access.is_simple() => Err(Blocker::VolatileOrAtomic(member)),
        (_, Some(_)) if facts.has_side_effects(member) => Err(Blocker::HasSideEffects(member)),
        (_, Some(site)) if site.has(Flag::Convergent) => Err(Blocker::Convergent(member)),
        (_, Some(site)) if site.has(Flag::NoMerge) => Err(Blocker::CallsCannotMerge(member)),
        _ => Ok(()),
    }
}
