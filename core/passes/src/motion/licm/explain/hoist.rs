//! Why an instruction was hoisted, or was not.

use passlens_analysis::{Hazard, Undereferenceable};
use passlens_ir::{Function, Module, Op, TypeId};

use crate::evidence::{self, memory};
use crate::motion::licm::InLoop;
use crate::motion::licm::hoist::{Blocker, Plan, Steady};
use crate::{Explanation, Prose, Reason, Remedy, Ruling, Status, prose};

const OPERANDS: &str = "its operands are the same in every iteration";
const MOVABLE: &str = "nothing ties it to its place";
const MEMORY: &str = "memory makes no difference from one iteration to the next";
const SURE_TO_RUN: &str = "the first iteration is sure to run it";
const HARMLESS: &str = "or else it is harmless to run when the loop would not have";

fn steady(memory: Steady) -> Prose {
    match memory {
        Steady::Untouched => "it touches no memory".into(),
        Steady::NotWritten => "nothing in the loop may write what it reads".into(),
        Steady::InvariantLoad => "`!invariant.load` promises that the memory never changes".into(),
        Steady::InvariantStart(call) => prose!("{} has declared the memory constant", call),
        Steady::InvariantGroup => {
            "`!invariant.group` promises that it keeps its first value, and nothing writes before it".into()
        }
        Steady::SoleWriter => {
            "nothing else in the loop can tell whether it has run once or many times".into()
        }
        Steady::Statement => "what it states of invariant values stays true".into(),
    }
}

impl Reason for InLoop<Plan> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let InLoop { inst, header, .. } = *self;
        let hoisted = |memory: Steady| {
            Explanation::done(prose!("{} is hoisted out of loop {}", inst, header))
                .held(OPERANDS, "they all come from outside the loop")
                .held(MOVABLE, "")
                .held(MEMORY, steady(memory))
        };
        match self.reason {
            Plan::HoistedSureToRun { memory, ref ruled_out } => {
                hoisted(memory).held(SURE_TO_RUN, evidence::sure_to_run(ruled_out))
            }
            Plan::HoistedSpeculatively { memory, harmless, doubt, sheds_promises } => {
                let explanation = match doubt {
                    Some(doubt) => hoisted(memory).failed(SURE_TO_RUN, evidence::doubt(doubt)),
                    None => hoisted(memory).check(Status::NotChecked, SURE_TO_RUN, ""),
                };
                let shed = "; it loses the attributes and metadata that were promised only where it stood";
                explanation.held(
                    HARMLESS,
                    prose!("{}{}", evidence::harmless(harmless), if sheds_promises { shed } else { "" }),
                )
            }
            Plan::HoistedByForce(reason) => InLoop { inst, header, reason }
                .explain(module, func)
                .overruled(prose!("{} is forced out of loop {}", inst, header)),
        }
    }
}

impl Reason for InLoop<Blocker> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let InLoop { inst, header, reason } = *self;
        let headline =
            |ruling| Explanation::new(ruling, prose!("{} is not hoisted out of loop {}", inst, header));
        let stays = |ruling, failed, evidence: Prose| {
            headline(ruling).stopped_at([OPERANDS, MOVABLE, MEMORY, SURE_TO_RUN, HARMLESS], failed, evidence)
        };
        let invariant = |ruling| headline(ruling).held(OPERANDS, "").held(MOVABLE, "").held(MEMORY, "");
        let explanation = match reason {
            Blocker::VaryingOperand(operand) => {
                let explanation =
                    stays(Ruling::NotProven, 0, prose!("{} is computed inside the loop", operand)).routine();
                // Before `mem2reg`, every variable is a load inside the loop.
                let is_variable = operand.as_inst().is_some_and(|def| matches!(func[def].op, Op::Load(_)));
                explanation
                    .blocked_by_any(operand.as_inst())
                    .with_remedies(is_variable.then_some(Remedy::RunFirst("mem2reg")))
            }
            Blocker::Tied(tie) => stays(Ruling::Illegal, 1, tie.evidence()).blocked_by_any(tie.blocker()),
            Blocker::Accumulates => {
                let evidence = "it may write memory and read it too, so running it once may not be the same as running it many times";
                let explanation = stays(Ruling::NotProven, 2, evidence.into()).with_remedies(
                    memory::callee_remedies(module, func, inst, &["memory(none) nounwind willreturn"]),
                );
                // A call without a result is there for its effect.
                Explanation { routine: func[inst].ty == TypeId::VOID, ..explanation }
            }
            Blocker::Clobbered { by, effect } | Blocker::SharesMemory { with: by, effect } => {
                stays(Ruling::NotProven, 2, memory::effect(module, func, by, effect))
                    .blocked_by(by)
                    .with_remedies(memory::effect_remedies(module, func, by, effect))
            }
            Blocker::FenceAmongAccesses { with } => {
                stays(Ruling::Illegal, 2, prose!("it orders {} against the other iterations", with))
                    .blocked_by(with)
            }
            Blocker::HoistOutOfBudget => {
                stays(Ruling::OutOfBudget, 2, "the loop has too many accesses to compare it with".into())
            }
            Blocker::WouldOvertake { earlier } => invariant(Ruling::NotProven)
                .held(SURE_TO_RUN, "")
                .failed(
                    "it would overtake no effect that must come first",
                    prose!("{} runs before it", earlier),
                )
                .blocked_by(earlier)
                .with_remedies(memory::callee_remedies(module, func, inst, &["nounwind willreturn"])),
            Blocker::SpeculationOff(doubt) => invariant(Ruling::NotWorthIt)
                .failed(SURE_TO_RUN, evidence::doubt(doubt))
                .failed(HARMLESS, super::SPECULATION_OFF)
                .blocked_by_any(evidence::doubt_blocker(doubt))
                .with_remedies(evidence::doubt_remedies(module, func, doubt)),
            Blocker::MayNotRun { doubt, hazard } => {
                let spent = hazard == Hazard::Undereferenceable(Undereferenceable::OutOfBudget);
                invariant(if spent { Ruling::OutOfBudget } else { Ruling::NotProven })
                    .failed(SURE_TO_RUN, evidence::doubt(doubt))
                    .failed(HARMLESS, evidence::hazard(hazard))
                    .blocked_by_any(evidence::doubt_blocker(doubt))
                    .blocked_by_any(evidence::hazard_blocker(hazard))
                    .with_remedies(evidence::doubt_remedies(module, func, doubt))
                    .with_remedies(evidence::hazard_remedies(module, func, inst, hazard))
            }
        };
        explanation.forcible(reason.is_forcible())
    }
}
