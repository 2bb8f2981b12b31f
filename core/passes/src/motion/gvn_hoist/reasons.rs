//! The checklist of `gvn-hoist`.

use passlens_ir::{BlockId, Function, InstId, Module, Op};
use strum::{AsRefStr, VariantNames};

use super::legality::{Blocker, Plan};
use crate::evidence::interruption;
use crate::evidence::memory::{callee_remedies, effect, effect_remedies, ruling_of};
use crate::{Explanation, Prose, Reason, Remedy, Ruling, Span, prose};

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

/// In the order in which they are checked.
fn claims(func: &Function, inst: InstId, block: BlockId) -> [Prose; 5] {
    [
        prose!("its operands are available at the end of {}", block),
        prose!("every path from {} does the same", block),
        prose!("one instruction can stand for them all"),
        prose!("running it earlier does no harm"),
        prose!(match func[inst].op {
            Op::Load(_) => "nothing on the way changes what it reads",
            Op::Store(_) => "nothing on the way reads or writes its memory",
            _ => "nothing on the way changes its result",
        }),
    ]
}

impl Reason for Merger {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let &Plan { block, keep, ref others, weakened, passes, .. } = self.plan();
        if let Self::Forced(_, blocker) = *self {
            let headline =
                prose!("{} moves up to {} on request, which may change what the program does", keep, block);
            let refusal = Refusal { inst: keep, block, blocker, alone: false, forcible: false };
            return refusal.explain(module, func).overruled(headline);
        }
        let twins = match func[keep].op {
            Op::Store(_) | Op::Call(_) => prose!("each of the {} paths has one", others.len() + 1),
            _ => prose!("the other paths have {}", Prose::list(others.iter().copied())),
        };
        let evidence = [
            Prose::default(),
            twins,
            prose!(if weakened {
                "it keeps only the flags, alignment, attributes and metadata that hold for all"
            } else {
                ""
            }),
            passes.map_or(prose!("whichever way the branch goes, one of them was sure to run"), |by| {
                prose!("{} may keep one of them from running, but it can be run at any time", by)
            }),
            prose!(match self {
                Self::LoadsHoisted(_) => "in MemorySSA, the clobber of each lies above the branch",
                Self::ScalarsHoisted(_) => "it depends on its operands alone",
                _ => "",
            }),
        ];
        let headline =
            prose!("{} moves up to {}, and does the work of all {} paths", keep, block, others.len() + 1);
        let checks = claims(func, keep, block).into_iter().zip(evidence);
        checks.fold(Explanation::done(headline), |explanation, (claim, evidence)| {
            explanation.held(claim, evidence)
        })
    }
}

impl Reason for Refusal {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let (failed, ruling, culprit) = self.blocker.classify();
        let headline = prose!("{} stays below the branch in {}", self.inst, self.block);
        let explanation = Explanation::new(ruling, headline)
            .stopped_at(claims(func, self.inst, self.block), failed, self.blocker.evidence(module, func))
            .with_remedies(self.blocker.remedies(module, func))
            .forcible(self.forcible);
        Explanation { routine: self.alone, blockers: Vec::from_iter(culprit), ..explanation }
    }
}

impl Blocker {
    /// The claim that failed, how badly, and what stands in the way.
    fn classify(self) -> (usize, Ruling, Option<Span>) {
        use Blocker::*;
        match self {
            OperandNotAvailable(operand) => (0, Ruling::Illegal, operand.as_inst().map(Span::Inst)),
            NotOnEveryPath(entry) => (1, Ruling::NotWorthIt, Some(entry.into())),
            VolatileOrAtomic(member) | HasSideEffects(member) => (2, Ruling::NotProven, Some(member.into())),
            Convergent(member) | CallsCannotMerge(member) => (2, Ruling::Illegal, Some(member.into())),
            MayNotRun { by, .. } => (3, Ruling::NotProven, Some(by.into())),
            Clobbered { by, effect } | MemoryInUse { by, effect } => (4, ruling_of(effect), Some(by.into())),
            CrossesSuspend { suspend, .. } => (4, Ruling::Illegal, Some(suspend.into())),
            TooFar(_) => (4, Ruling::OutOfBudget, None),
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
