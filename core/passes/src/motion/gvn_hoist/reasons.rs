//! Why `gvn-hoist` merges instructions above a branch, or leaves them below it.

use passlens_ir::{BlockId, Function, InstId, Module, Op};
use strum::{AsRefStr, VariantNames};

use super::legality::{Blocker, Execution, OtherPaths, Plan};
use crate::evidence::interruption;
use crate::evidence::memory::{callee_remedies, effect, effect_remedies, ruling_of};
use crate::{Checked, Checklist, Explanation, Prose, Reason, Remedy, Ruling, Span, Witness, prose};

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Merger {
    ScalarsHoisted(Plan),
    LoadsHoisted(Plan),
    StoresHoisted(Plan),
    CallsHoisted(Plan),
    Forced(Plan, Blocker),
}

pub(super) struct Refusal {
    pub inst: InstId,
    pub block: BlockId,
    pub blocker: Blocker,
    /// Whether no other arm has a twin.
    pub alone: bool,
    pub forcible: bool,
}

impl Merger {
    pub fn new(plan: Plan) -> Self {
        match plan.merged.op {
            Op::Load(_) => Self::LoadsHoisted(plan),
            Op::Store(_) => Self::StoresHoisted(plan),
            Op::Call(_) => Self::CallsHoisted(plan),
            _ => Self::ScalarsHoisted(plan),
        }
    }

    pub fn plan(&self) -> &Plan {
        use Merger::*;
        let (ScalarsHoisted(plan)
        | LoadsHoisted(plan)
        | StoresHoisted(plan)
        | CallsHoisted(plan)
        | Forced(plan, _)) = self;
        plan
    }
}

impl AsRef<str> for Refusal {
    fn as_ref(&self) -> &str {
        self.blocker.as_ref()
    }
}

impl Witness for OtherPaths {
    fn evidence(&self) -> Prose {
        prose!("the other paths have {}", Prose::list(self.0.iter().copied()))
    }
}

impl Witness for Execution {
    fn evidence(&self) -> Prose {
        match *self {
            Self::Guaranteed => "whichever way the branch goes, one of them was sure to run".into(),
            Self::Speculated { past } => {
                prose!("{} may keep one of them from running, but it can be run at any time", past)
            }
        }
    }
}

impl Reason for Checked<Merger> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let &Plan { block, keep, ref others, weakened, .. } = self.reason.plan();
        if let Merger::Forced(_, blocker) = self.reason {
            let headline =
                prose!("{} moves up to {} on request, which may change what the program does", keep, block);
            let refusal = Refusal { inst: keep, block, blocker, alone: false, forcible: false };
            return refusal.explain(module, func, &self.checks).overruled(headline);
        }
        let done = self.checks.done(prose!(
            "{} moves up to {}, and does the work of all {} paths",
            keep,
            block,
            others.len() + 1
        ));
        match weakened {
            true => {
                done.held("it keeps only the flags, alignment, attributes and metadata that hold for all", "")
            }
            false => done,
        }
    }
}

impl Reason for Checked<Refusal> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        self.reason.explain(module, func, &self.checks)
    }

    fn is_plainly_routine(&self, _: &Function) -> bool {
        self.reason.alone
    }
}

impl Refusal {
    fn explain(&self, module: &Module, func: &Function, checks: &Checklist) -> Explanation {
        let (ruling, culprit) = self.blocker.classify();
        let headline = prose!("{} stays below the branch in {}", self.inst, self.block);
        let explanation = checks
            .refused(ruling, headline, self.blocker.evidence(module, func))
            .blocked_by_any(culprit)
            .with_remedies(self.blocker.remedies(module, func))
            .forcible(self.forcible);
        Explanation { routine: self.alone, ..explanation }
    }
}

impl Blocker {
    /// How badly it fails, and what stands in the way.
    fn classify(self) -> (Ruling, Option<Span>) {
        use Blocker::*;
        match self {
            OperandNotAvailable(operand) => (Ruling::Illegal, operand.as_inst().map(Span::Inst)),
            NotOnEveryPath(entry) => (Ruling::NotWorthIt, Some(entry.into())),
            VolatileOrAtomic(member) | HasSideEffects(member) => (Ruling::NotProven, Some(member.into())),
            Convergent(member) | CallsCannotMerge(member) => (Ruling::Illegal, Some(member.into())),
            MayNotRun { by, .. } => (Ruling::NotProven, Some(by.into())),
            Clobbered { by, effect } | MemoryInUse { by, effect } => (ruling_of(effect), Some(by.into())),
            CrossesSuspend { suspend, .. } => (Ruling::Illegal, Some(suspend.into())),
            TooFar(_) => (Ruling::OutOfBudget, None),
        }
    }

    fn evidence(self, module: &Module, func: &Function) -> Prose {
        use Blocker::*;
        match self {
            OperandNotAvailable(operand) => prose!("{} is only computed after the branch", operand),
            NotOnEveryPath(entry) => {
                prose!("no equal instruction was found that must follow the edge to {}", entry)
            }
            VolatileOrAtomic(member) => {
                prose!("{} is volatile or atomic, and such accesses are left in place", member)
            }
            HasSideEffects(member) => {
                prose!("{} may write memory, throw or not return, and such calls are left in place", member)
            }
            Convergent(member) => {
                prose!("{} is `convergent`: it works with just the threads that took its path", member)
            }
            CallsCannotMerge(member) => {
                prose!(
                    "{} is `nomerge` or `musttail`, or the calls differ in an attribute that cannot be dropped",
                    member
                )
            }
            MayNotRun { member, by, how } => {
                prose!("{}, and then {} would not have run", interruption(by, how), member)
            }
            Clobbered { by, effect: what } | MemoryInUse { by, effect: what } => {
                effect(module, func, by, what)
            }
            CrossesSuspend { member, suspend } => {
                prose!(
                    "{} may depend on the thread, and after {} the coroutine may be in another",
                    member,
                    suspend
                )
            }
            TooFar(member) => prose!("there is too much code between the branch and {} to search", member),
        }
    }

    fn remedies(self, module: &Module, func: &Function) -> Vec<Remedy> {
        match self {
            Blocker::HasSideEffects(call) => {
                callee_remedies(module, func, call, &["nounwind willreturn memory(read)"])
            }
            Blocker::MayNotRun { by, .. } => callee_remedies(
                module,
                func,
                by,
                &["nounwind willreturn", "nounwind willreturn memory(none)"],
            ),
            Blocker::Clobbered { by, effect } | Blocker::MemoryInUse { by, effect } => {
                effect_remedies(module, func, by, effect)
            }
            _ => Vec::new(),
        }
    }
}
