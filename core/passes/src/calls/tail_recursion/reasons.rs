//! Why a recursive call became a jump, or did not.

use passlens_analysis::memory::Capture;
use passlens_ir::{Function, InstId, Module, Op, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::Way;
use crate::evidence::memory::{callee_remedies, capture};
use crate::{Checklist, Explanation, Prose, Reason, Remedy, Ruling, Witness, prose};

/// What a jump needs to stand in for a call.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "the call and the function's frame are ordinary")]
    Ordinary,
    #[strum(serialize = "it is a tail call (its result is returned, after at most one operation)")]
    Returned,
    #[strum(serialize = "all else that follows it could as well come before it")]
    NothingAfter,
    #[strum(serialize = "that operation, if there is one, is associative and commutative")]
    Regroupable,
    #[strum(serialize = "the next level cannot reach this one's stack slots")]
    SlotsUnseen,
    #[strum(serialize = "the callee is sure to be this very body")]
    SameFunction,
    #[strum(serialize = "the program allows tail calls")]
    Allowed,
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Looped,
    LoopedWithAccumulator(InstId),
    LoopedByForce(Blocker),
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    Unusual(&'static str),
    MoreToDo(InstId),
    UsesResult(InstId),
    ReturnsOther(Value),
    CannotRunFirst(InstId),
    NotAssociative(InstId),
    SlotEscapes { slot: InstId, capture: Capture },
    SlotPassed(Value),
    Replaceable,
    Forbidden,
}

pub(super) struct Decided {
    pub call: InstId,
    pub checks: Checklist,
    pub outcome: Result<Plan, Blocker>,
    pub is_forcible: bool,
}

impl AsRef<str> for Decided {
    fn as_ref(&self) -> &str {
        self.outcome.as_ref().map_or_else(Blocker::as_ref, Plan::as_ref)
    }
}

impl Witness for Way {
    fn evidence(&self) -> Prose {
        self.accumulation.map(|it| prose!("only {} uses it", it.inst)).unwrap_or_default()
    }
}

impl Reason for Decided {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let looped = prose!("{} becomes a jump to the start", self.call);
        match self.outcome {
            Ok(Plan::Looped) => self.checks.done(looped),
            Ok(Plan::LoopedWithAccumulator(inst)) => {
                self.checks.done(prose!("{}, and {} gathers the result on the way down", looped, inst))
            }
            Ok(Plan::LoopedByForce(blocker)) => self.refusal(module, func, blocker).overruled(looped),
            Err(blocker) => self.refusal(module, func, blocker).forcible(self.is_forcible),
        }
    }
}

impl Decided {
    fn refusal(&self, module: &Module, func: &Function, blocker: Blocker) -> Explanation {
        let stays = |ruling, objection: Prose| {
            self.checks.refused(ruling, prose!("{} stays a recursive call", self.call), objection)
        };
        // Before `sroa`, the result goes through a variable in memory.
        let into_ssa = |inst: InstId| func[inst].op.access().map(|_| Remedy::RunFirst("sroa"));
        match blocker {
            Blocker::Unusual(why) => stays(Ruling::Illegal, why.into()),
            Blocker::MoreToDo(inst) => stays(Ruling::Illegal, prose!("{} is still to run after it", inst))
                .blocked_by(inst)
                .with_remedies(into_ssa(inst))
                .with_remedies(
                    matches!(func[inst].op, Op::CondBr | Op::Switch)
                        .then_some(Remedy::RunFirst("simplifycfg")),
                ),
            Blocker::UsesResult(inst) => stays(
                Ruling::Illegal,
                prose!("{} needs the result, and no accumulator can do its work", inst),
            )
            .blocked_by(inst)
            .with_remedies(into_ssa(inst)),
            Blocker::ReturnsOther(value) => {
                stays(Ruling::NotProven, prose!("the function then returns {}", value))
            }
            Blocker::CannotRunFirst(inst) => {
                stays(Ruling::NotProven, prose!("{} has an effect, or depends on what the call does", inst))
                    .blocked_by(inst)
                    .with_remedies(callee_remedies(
                        module,
                        func,
                        self.call,
                        &["memory(read) nounwind willreturn"],
                    ))
                    .with_remedies(into_ssa(inst))
            }
            Blocker::NotAssociative(inst) => {
                let objection = prose!("{} rounds, so its order counts unless it is `reassoc nsz`", inst);
                stays(Ruling::Illegal, objection).blocked_by(inst)
            }
            Blocker::SlotEscapes { slot, capture: how } => {
                stays(Ruling::NotProven, capture(module, func, slot.into(), how))
                    .blocked_by(how.by)
                    .with_remedies(["sroa", "function-attrs"].map(Remedy::RunFirst))
            }
            Blocker::SlotPassed(arg) => {
                stays(Ruling::NotProven, prose!("{} may point into one of them", arg))
            }
            Blocker::Replaceable => {
                stays(Ruling::Illegal, "the linker or the loader may put another in its place".into())
            }
            Blocker::Forbidden => stays(
                Ruling::NotWorthIt,
                "the call is `notail`, or the function has `disable-tail-calls`".into(),
            ),
        }
    }
}
