//! Whether equal instructions, one from each arm, may become one before the branch.

use passlens_analysis::memory::{Effect, Iteration, MemoryAccess};
use passlens_analysis::{Facts, Interruption, Obstacle};
use passlens_ir::{BlockId, Flag, Inst, InstId, Op, Value};
use smallvec::SmallVec;
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::Branch;
use crate::Checklist;
use crate::values::merge::{Position, weakened};

type Members = [(usize, InstId)];

/// What hoisting needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "its operands are available at the branch")]
    OperandsAvailable,
    #[strum(serialize = "it is anticipated (every path from the branch does the same)")]
    Anticipated,
    #[strum(serialize = "one instruction can stand for them all")]
    Mergeable,
    #[strum(
        serialize = "it is guaranteed to execute, or safe to speculate (running it earlier does no harm)"
    )]
    SafeToExecute,
    #[strum(serialize = "no access on the way that may alias it interferes")]
    NoClobber,
}

/// The equal instructions on the other paths.
#[derive(Clone)]
pub(super) struct OtherPaths(pub SmallVec<[InstId; 4]>);

#[derive(Clone, Copy)]
pub(super) enum Execution {
    Guaranteed,
    /// `past` may keep one of them from running, but they are harmless in any case.
    Speculated {
        past: InstId,
    },
}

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
    pub(super) fn can_hoist(
        &self,
        facts: Facts,
        members: &Members,
        checks: &mut Checklist,
    ) -> Result<Plan, Blocker> {
        checks.check(Condition::OperandsAvailable, self.available_operands(facts, members[0].1))?;
        checks.prove(Condition::Anticipated, self.is_on_every_path(members))?;
        let mergeable = members.iter().try_for_each(|&(_, member)| can_merge(facts, member));
        let mut plan =
            checks.check(Condition::Mergeable, mergeable.and_then(|()| self.plan(facts, members)))?;
        checks.prove(Condition::SafeToExecute, self.can_run_early(facts, members, &mut plan))?;
        checks.prove(Condition::NoClobber, self.has_clear_way(facts, members))?;
        Ok(plan)
    }

    fn is_on_every_path(&self, members: &Members) -> Result<OtherPaths, Blocker> {
        let is_covered = |index: usize| members.get(index).is_some_and(|&(arm, _)| arm == index);
        match (0..self.arms.len()).find(|&index| !is_covered(index)) {
            Some(bare) => Err(Blocker::NotOnEveryPath(self.arms[bare].entry)),
            None => Ok(OtherPaths(members[1..].iter().map(|&(_, twin)| twin).collect())),
        }
    }

    fn has_clear_way(&self, facts: Facts, members: &Members) -> Result<&'static str, Blocker> {
        let mut evidence = "it depends on its operands alone";
        for &(_, member) in members {
            if matches!(facts.func()[member].op, Op::Store(_)) {
                self.can_store_early(facts, members, member)?;
                evidence = "nothing on the way reads or writes its memory";
            } else if facts.access_kind(member).is_some() {
                self.sees_same_memory(facts, member)?;
                evidence = "in MemorySSA, the clobber of each lies above the branch";
            }
            self.stays_in_thread(facts, member)?;
        }
        Ok(evidence)
    }

    /// The edit alone. It gives valid IR, whether or not that means the same.
    pub(super) fn plan(&self, facts: Facts, members: &Members) -> Result<Plan, Blocker> {
        let (func, keep) = (facts.func(), members[0].1);
        let operands = self.available_operands(facts, keep)?;
        let mut merged = func[keep];
        for &(_, member) in members {
            merged = weakened(facts, merged, &func[member], Position::Moves)
                .ok_or(Blocker::CallsCannotMerge(member))?;
        }
        let tags = passlens_analysis::memory::Tags::of(facts.module(), merged.metadata);
        merged.metadata =
            facts.tags_valid_at(tags, self.point(facts)).attach(facts.module(), merged.metadata);
        let promises = |inst: Inst| (inst.op.access(), inst.op.call(), inst.flags, inst.metadata);
        let weakened = members.iter().any(|&(_, member)| promises(func[member]) != promises(merged));
        let others = members[1..].iter().map(|&(_, other)| other).collect();
        Ok(Plan { block: self.block, keep, others, merged, operands, weakened })
    }

    /// The branch itself, which may be an `invoke` with effects of its own.
    fn point(&self, facts: Facts) -> InstId {
        facts.func().terminator(self.block)
    }

    fn available_operands(&self, facts: Facts, inst: InstId) -> Result<SmallVec<[Value; 3]>, Blocker> {
        let (func, dominators) = (facts.func(), facts.dominators());
        let available = |&operand: &Value| match self.numbering.leader(func, operand) {
            value if dominators.is_available_at(func, value, self.point(facts)) => Ok(value),
            _ => Err(Blocker::OperandNotAvailable(operand)),
        };
        func.operands(inst).iter().map(available).collect()
    }

    /// Either each member is sure to run once the branch is reached, or running it does no harm.
    fn can_run_early(&self, facts: Facts, members: &Members, plan: &mut Plan) -> Result<Execution, Blocker> {
        let point = self.point(facts);
        let at_branch = facts.interruption(point).map(|how| (point, how));
        let in_doubt = members.iter().find_map(|&(arm, member)| {
            Some((member, at_branch.or_else(|| self.arms[arm].interruption_before(facts, member))?))
        });
        let Some((member, (by, how))) = in_doubt else { return Ok(Execution::Guaranteed) };
        facts.can_speculate(plan.keep, point).map_err(|_| Blocker::MayNotRun { member, by, how })?;
        let unguarded = facts.without_guarded_promises(plan.keep);
        let merged = weakened(facts, plan.merged, &unguarded, Position::Moves)
            .ok_or(Blocker::CallsCannotMerge(member))?;
        plan.weakened |= merged != plan.merged;
        plan.merged = merged;
        Ok(Execution::Speculated { past: by })
    }

    /// A read may rise to any point that its clobber dominates.
    fn sees_same_memory(&self, facts: Facts, member: InstId) -> Result<(), Blocker> {
        let (dominators, clobber) = (facts.dominators(), facts.clobber(member));
        let is_above = match clobber.access {
            MemoryAccess::LiveOnEntry => true,
            MemoryAccess::Def(def) => dominators.precedes(facts.func(), def, self.point(facts)),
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
    match (facts.func()[member].op.access(), facts.call_site(member)) {
        (Some(access), _) if !access.is_simple() => Err(Blocker::VolatileOrAtomic(member)),
        (_, Some(_)) if facts.has_side_effects(member) => Err(Blocker::HasSideEffects(member)),
        (_, Some(site)) if site.has(Flag::Convergent) => Err(Blocker::Convergent(member)),
        (_, Some(site)) if site.has(Flag::NoMerge) => Err(Blocker::CallsCannotMerge(member)),
        _ => Ok(()),
    }
}
