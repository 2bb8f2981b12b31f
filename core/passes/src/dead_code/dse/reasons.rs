//! Why `dse` removes a write, or keeps it.

use passlens_analysis::Interruption;
use passlens_analysis::memory::{Effect, EffectRule};
use passlens_ir::{Function, InstId, ModRef, Module};
use strum::{AsRefStr, VariantNames};

use crate::evidence::memory::{callee_remedies, effect, effect_remedies, ruling_of};
use crate::{Explanation, Prose, Reason, Ruling, evidence, prose};

const CLAIMS: [&str; 3] = [
    "it is neither volatile nor atomic",
    "nothing may read what it writes",
    "on every path the bytes are overwritten or cease to exist",
];

/// Where one path stops caring for the written bytes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Overwritten(InstId),
    ObjectDies(InstId),
    FunctionEnds(InstId),
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Dead {
    NeverRead { write: InstId, ends: Vec<End> },
    ChangesNothing { write: InstId, since: InstId },
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Live {
    VolatileOrAtomic,
    MayBeRead { by: InstId, effect: Effect },
    SeenByCaller { after: InstId, how: Interruption },
    VisibleAfterReturn(InstId),
    NeverOverwritten,
    TooFarToFollow,
}

pub(super) struct Refusal {
    pub write: InstId,
    pub live: Live,
}

impl Live {
    pub fn may_jump_back(call: InstId, target: InstId) -> Self {
        Self::MayBeRead {
            by: call,
            effect: Effect { access: ModRef::REF, rule: EffectRule::MayJumpBack { call, target } },
        }
    }
}

impl AsRef<str> for Refusal {
    fn as_ref(&self) -> &str {
        self.live.as_ref()
    }
}

impl Reason for Dead {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        match *self {
            Self::NeverRead { write, ref ends } => {
                let ends = Prose::list(ends.iter().map(|&end| match end {
                    End::Overwritten(by) if by == write => prose!("its own next run overwrites them"),
                    End::Overwritten(by) => prose!("{} overwrites them", by),
                    End::ObjectDies(by) => prose!("{} ends their object's life", by),
                    End::FunctionEnds(at) => prose!("nobody can see them after {}", at),
                }));
                Explanation::done(prose!("{} is dead, and is removed", write))
                    .held(CLAIMS[0], "")
                    .held(CLAIMS[1], "")
                    .held(CLAIMS[2], ends)
            }
            Self::ChangesNothing { write, since } => {
                Explanation::done(prose!("{} changes nothing, and is removed", write))
                    .held(CLAIMS[0], "")
                    .held("the memory already holds that value", prose!("it has done so since {}", since))
            }
        }
    }
}

impl Reason for Refusal {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let stays = |ruling, failed, evidence: Prose| {
            Explanation::new(ruling, prose!("{} stays", self.write)).stopped_at(CLAIMS, failed, evidence)
        };
        match self.live {
            Live::VolatileOrAtomic => {
                stays(Ruling::Illegal, 0, prose!("a device or another thread may see it"))
            }
            Live::MayBeRead { by, effect: what } => stays(ruling_of(what), 1, effect(module, func, by, what))
                .blocked_by(by)
                .with_remedies(effect_remedies(module, func, by, what)),
            Live::SeenByCaller { after, how } => {
                stays(Ruling::NotProven, 1, evidence::seen_by_caller(after, how))
                    .blocked_by(after)
                    .with_remedies(callee_remedies(module, func, after, &["nounwind willreturn"]))
            }
            Live::VisibleAfterReturn(by) => {
                stays(Ruling::NotProven, 1, prose!("the caller may read it after {}", by)).blocked_by(by)
            }
            Live::NeverOverwritten => {
                stays(Ruling::NotProven, 2, prose!("every path from it loops for ever or stops the program"))
            }
            Live::TooFarToFollow => {
                stays(Ruling::OutOfBudget, 1, prose!("too much code follows it to search it all"))
            }
        }
    }
}
