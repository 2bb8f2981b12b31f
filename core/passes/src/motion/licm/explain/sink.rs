//! Why an instruction was sunk to the exits, or was not.

use passlens_ir::{Function, Module};

use crate::evidence::{self, memory};
use crate::motion::licm::InLoop;
use crate::motion::licm::sink::{Blocker, Plan};
use crate::{Explanation, Prose, Reason, Ruling, prose};

const CLAIMS: [&str; 5] = [
    "its value is used only after the loop",
    "the exits have a place for it",
    "nothing ties it to its place",
    "it has no effect besides its value",
    "what it reads, if anything, is the same at the exit",
];

impl Reason for InLoop<Plan> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let InLoop { inst, header, .. } = *self;
        match self.reason {
            Plan::ErasedUnused => Explanation::done(prose!("{} is erased from loop {}", inst, header))
                .held("its value is not used", "")
                .held(CLAIMS[3], ""),
            Plan::Sunk { ref exits } => {
                let headline = prose!("{} sinks out of loop {}", inst, header);
                let explanation = Explanation::done(headline)
                    .held(CLAIMS[0], "so only its last iteration matters")
                    .held(CLAIMS[1], prose!("it is needed at {}", Prose::list(exits.iter().copied())));
                CLAIMS[2..].iter().fold(explanation, |explanation, &claim| explanation.held(claim, ""))
            }
            Plan::SunkByForce(reason) => InLoop { inst, header, reason }
                .explain(module, func)
                .overruled(prose!("{} is forced to the exits of loop {}", inst, header)),
        }
    }
}

impl Reason for InLoop<Blocker> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let InLoop { inst, header, reason } = *self;
        let stays = |ruling, failed, evidence: Prose| {
            Explanation::new(ruling, prose!("{} does not sink out of loop {}", inst, header))
                .stopped_at(CLAIMS, failed, evidence)
        };
        let explanation = match reason {
            Blocker::NoPlaceAtExit { exit } => {
                let evidence =
                    prose!("an `indirectbr`, a funclet or a coroutine's suspend keeps it out of {}", exit);
                stays(Ruling::Illegal, 1, evidence).blocked_by(exit)
            }
            Blocker::TiedToLoop(tie) => {
                stays(Ruling::Illegal, 2, tie.evidence()).blocked_by_any(tie.blocker())
            }
            Blocker::HasEffect => stays(
                Ruling::NotProven,
                3,
                "it may write memory, throw or not return, or must not be copied".into(),
            )
            .with_remedies(memory::callee_remedies(module, func, inst, &["nounwind willreturn"])),
            Blocker::OverwrittenBeforeExit { by, effect } => stays(
                Ruling::NotProven,
                4,
                prose!("on the way there, {}", memory::effect(module, func, by, effect)),
            )
            .blocked_by(by)
            .with_remedies(memory::effect_remedies(module, func, by, effect)),
            Blocker::FreedBeforeExit { by, how } => {
                stays(Ruling::NotProven, 4, prose!("on the way there, {}", evidence::freeing(by, how)))
                    .blocked_by(by)
                    .with_remedies(evidence::freeing_remedies(module, func, by))
            }
            Blocker::SinkOutOfBudget => stays(Ruling::OutOfBudget, 4, evidence::TOO_MUCH_CODE.into()),
        };
        explanation.forcible(reason.is_forcible())
    }
}
