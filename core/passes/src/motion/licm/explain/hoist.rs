//! Why an instruction was hoisted, or was not.

use passlens_analysis::{NotGuaranteed, Undereferenceable, UnsafeToSpeculate};
use passlens_ir::{Function, Module, Op, TypeId};

use crate::evidence::{self, memory};
use crate::motion::licm::InLoop;
use crate::motion::licm::hoist::{Blocker, Execution, InvariantMemory, Plan, Refusal};
use crate::{Checked, Checklist, Explanation, Prose, Reason, Remedy, Ruling, Status, Witness, prose};

impl Witness for InvariantMemory {
    fn evidence(&self) -> Prose {
        match *self {
            Self::Untouched => "it touches no memory".into(),
            Self::NotWritten => "nothing in the loop may write what it reads".into(),
            Self::InvariantLoad => "`!invariant.load` promises that the memory never changes".into(),
            Self::InvariantStart(call) => prose!("{} has declared the memory constant", call),
            Self::InvariantGroup => {
                "`!invariant.group` promises that it keeps its first value, and nothing writes before it"
                    .into()
            }
            Self::SoleWriter => {
                "nothing else in the loop can tell whether it has run once or many times".into()
            }
            Self::Statement => "what it states of invariant values stays true".into(),
        }
    }
}

impl Witness for Execution {
    fn evidence(&self) -> Prose {
        match *self {
            Self::Guaranteed { ref ruled_out } => {
                prose!("it is guaranteed to execute, since {}", evidence::sure_to_run(ruled_out))
            }
            Self::Speculated { harmless, why_not, sheds_promises } => {
                let shed = "; it loses the attributes and metadata that were promised only where it stood";
                prose!(
                    "{}it is safe to speculate, since {}{}",
                    why_not.map(|why_not| prose!("{}, but ", not_guaranteed(why_not))).unwrap_or_default(),
                    evidence::harmless(harmless),
                    if sheds_promises { shed } else { "" }
                )
            }
        }
    }
}

fn not_guaranteed(why_not: NotGuaranteed) -> Prose {
    let fault = match why_not {
        NotGuaranteed::Exit { .. } => "does not dominate all exits",
        _ => "is not guaranteed to execute",
    };
    prose!("it {} ({})", fault, evidence::why_not_guaranteed(why_not))
}

impl Reason for Checked<InLoop<Plan>> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let InLoop { inst, header, reason } = self.reason;
        match reason {
            Plan::HoistedSureToRun | Plan::HoistedSpeculatively => {
                self.checks.done(prose!("{} is hoisted out of loop {}", inst, header))
            }
            Plan::HoistedByForce(reason) => {
                refusal(module, func, &self.checks, &InLoop { inst, header, reason }).overruled(prose!(
                    "{} is forced out of loop {}",
                    inst,
                    header
                ))
            }
        }
    }
}

impl Reason for Checked<InLoop<Refusal>> {
    /// A load that only a store to its own location holds back could still leave together with that store.
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let InLoop { inst, header, reason: Refusal { blocker, ref sequel } } = self.reason;
        let own = refusal(module, func, &self.checks, &InLoop { inst, header, reason: blocker });
        let Some(sequel) = sequel.as_ref().and_then(|sequel| sequel.get()) else { return own };
        let Explanation { checks, blockers, remedies, .. } = sequel.explain(module, func);
        let failed = checks.into_iter().find(|check| check.status == Status::Failed);
        let objection = failed.map(|check| check.evidence).unwrap_or_default();
        own.failed("or else its location is promoted (kept in a register, with its stores)", objection)
            .blocked_by_any(blockers)
            .with_remedies(remedies)
    }
}

fn refusal(module: &Module, func: &Function, checks: &Checklist, blocker: &InLoop<Blocker>) -> Explanation {
    let InLoop { inst, header, reason } = *blocker;
    let stays = |ruling, objection: Prose| {
        checks.refused(ruling, prose!("{} is not hoisted out of loop {}", inst, header), objection)
    };
    let may_not_run = |ruling, why_not, unspeculated: Prose| {
        stays(ruling, prose!("{}, and {}", not_guaranteed(why_not), unspeculated))
            .blocked_by_any(evidence::execution_blocker(why_not))
            .with_remedies(evidence::execution_remedies(module, func, why_not))
    };
    let explanation = match reason {
        Blocker::VaryingOperand(operand) => {
            // Before `mem2reg`, every variable is a load inside the loop.
            let is_variable = operand.as_inst().is_some_and(|def| matches!(func[def].op, Op::Load(_)));
            stays(Ruling::NotProven, prose!("{} is computed inside the loop", operand))
                .routine()
                .blocked_by_any(operand.as_inst())
                .with_remedies(is_variable.then_some(Remedy::RunFirst("mem2reg")))
        }
        Blocker::Pinned(pin) => stays(Ruling::Illegal, pin.evidence()).blocked_by_any(pin.blocker()),
        Blocker::Accumulates => {
            let objection = "it may write memory and read it too, so running it once may not be the same as running it many times";
            let explanation = stays(Ruling::NotProven, objection.into()).with_remedies(
                memory::callee_remedies(module, func, inst, &["memory(none) nounwind willreturn"]),
            );
            // A call without a result is there for its effect.
            Explanation { routine: func[inst].ty == TypeId::VOID, ..explanation }
        }
        Blocker::Clobbered { by, effect } | Blocker::SharesMemory { with: by, effect } => {
            stays(Ruling::NotProven, memory::effect(module, func, by, effect))
                .blocked_by(by)
                .with_remedies(memory::effect_remedies(module, func, by, effect))
        }
        Blocker::FenceAmongAccesses { with } => {
            stays(Ruling::Illegal, prose!("it orders {} against the other iterations", with)).blocked_by(with)
        }
        Blocker::HoistOutOfBudget => {
            stays(Ruling::OutOfBudget, "the loop has too many accesses to compare it with".into())
        }
        Blocker::SpeculationOff(why_not) => {
            may_not_run(Ruling::NotWorthIt, why_not, super::SPECULATION_OFF.into())
        }
        Blocker::MayNotRun { why_not, hazard } => {
            let spent = hazard == UnsafeToSpeculate::Undereferenceable(Undereferenceable::OutOfBudget);
            let ruling = if spent { Ruling::OutOfBudget } else { Ruling::NotProven };
            may_not_run(
                ruling,
                why_not,
                prose!("it cannot be speculated, since {}", evidence::hazard(hazard)),
            )
            .blocked_by_any(evidence::hazard_blocker(hazard))
            .with_remedies(evidence::hazard_remedies(module, func, inst, hazard))
        }
        Blocker::WouldOvertake { earlier } => stays(Ruling::NotProven, prose!("{} runs before it", earlier))
            .blocked_by(earlier)
            .with_remedies(memory::callee_remedies(module, func, inst, &["nounwind willreturn"])),
    };
    explanation.forcible(reason.is_forcible())
}
