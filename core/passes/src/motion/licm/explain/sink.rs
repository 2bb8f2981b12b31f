//! Why an instruction was sunk to the exits, or was not.

use passlens_ir::{Function, Module};

use crate::evidence::{self, memory};
use crate::motion::licm::InLoop;
use crate::motion::licm::sink::{Blocker, Exits, Plan};
use crate::{Checked, Checklist, Explanation, Prose, Reason, Ruling, Witness, prose};

impl Witness for Exits {
    fn evidence(&self) -> Prose {
        prose!("only its last value matters, and that is needed at {}", Prose::list(self.0.iter().copied()))
    }
}

impl Reason for Checked<InLoop<Plan>> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let InLoop { inst, header, reason } = self.reason;
        match reason {
            Plan::ErasedUnused => Explanation::done(prose!("{} is erased from loop {}", inst, header))
                .held("it has no user and no side effect", ""),
            Plan::Sunk => self.checks.done(prose!("{} sinks out of loop {}", inst, header)),
            Plan::SunkByForce(reason) => {
                refusal(module, func, &self.checks, &InLoop { inst, header, reason }).overruled(prose!(
                    "{} is forced to the exits of loop {}",
                    inst,
                    header
                ))
            }
        }
    }
}

impl Reason for Checked<InLoop<Blocker>> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        refusal(module, func, &self.checks, &self.reason)
    }
}

fn refusal(module: &Module, func: &Function, checks: &Checklist, blocker: &InLoop<Blocker>) -> Explanation {
    let InLoop { inst, header, reason } = *blocker;
    let stays = |ruling, objection: Prose| {
        checks.refused(ruling, prose!("{} does not sink out of loop {}", inst, header), objection)
    };
    let explanation = match reason {
        Blocker::NoPlaceAtExit { exit } => {
            let evidence =
                prose!("an `indirectbr`, a funclet or a coroutine's suspend keeps it out of {}", exit);
            stays(Ruling::Illegal, evidence).blocked_by(exit)
        }
        Blocker::PinnedToLoop(pin) => stays(Ruling::Illegal, pin.evidence()).blocked_by_any(pin.blocker()),
        Blocker::HasEffect => {
            stays(Ruling::NotProven, "it may write memory, throw or not return, or must not be copied".into())
                .with_remedies(memory::callee_remedies(module, func, inst, &["nounwind willreturn"]))
        }
        Blocker::OverwrittenBeforeExit { by, effect } => {
            stays(Ruling::NotProven, prose!("on the way there, {}", memory::effect(module, func, by, effect)))
                .blocked_by(by)
                .with_remedies(memory::effect_remedies(module, func, by, effect))
        }
        Blocker::FreedBeforeExit { by, how } => {
            stays(Ruling::NotProven, prose!("on the way there, {}", evidence::freeing(by, how)))
                .blocked_by(by)
                .with_remedies(evidence::freeing_remedies(module, func, by))
        }
        Blocker::SinkOutOfBudget => stays(Ruling::OutOfBudget, evidence::TOO_MUCH_CODE.into()),
    };
    explanation.forcible(reason.is_forcible())
}
