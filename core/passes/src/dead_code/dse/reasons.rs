//! Why `dse` removes a write, or keeps it.

use passlens_analysis::Interruption;
use passlens_analysis::memory::{Effect, EffectRule};
use passlens_ir::{Function, InstId, ModRef, Module};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use crate::evidence::memory::{callee_remedies, effect, effect_remedies, ruling_of};
use crate::{Checked, Explanation, Prose, Reason, Ruling, Witness, evidence, prose};

/// What makes a write dead.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum DeadStore {
    #[strum(serialize = "it is neither volatile nor atomic")]
    Plain,
    #[strum(serialize = "nothing may read what it writes")]
    NeverRead,
    #[strum(serialize = "on every path the bytes are overwritten or cease to exist")]
    Killed,
}

/// What makes a write needless, even if it is read.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum NeedlessStore {
    #[strum(serialize = "it is neither volatile nor atomic")]
    Plain,
    #[strum(serialize = "the memory already holds that value")]
    SameValue,
}

#[derive(Clone, Copy)]
pub(super) struct HeldSince(pub InstId);

#[derive(Clone)]
pub(super) struct Ends {
    pub write: InstId,
    pub ends: Vec<End>,
}

/// Where one path stops caring for the written bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Overwritten(InstId),
    ObjectDies(InstId),
    FunctionEnds(InstId),
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Dead {
    NeverRead(InstId),
    ChangesNothing(InstId),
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
    /// The instruction that may need the bytes.
    pub fn cause(self) -> Option<InstId> {
        match self {
            Self::MayBeRead { by, .. }
            | Self::SeenByCaller { after: by, .. }
            | Self::VisibleAfterReturn(by) => Some(by),
            Self::VolatileOrAtomic | Self::NeverOverwritten | Self::TooFarToFollow => None,
        }
    }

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

impl Witness for HeldSince {
    fn evidence(&self) -> Prose {
        prose!("it has done so since {}", self.0)
    }
}

impl Witness for Ends {
    fn evidence(&self) -> Prose {
        Prose::list(self.ends.iter().map(|&end| match end {
            End::Overwritten(by) if by == self.write => prose!("its own next run overwrites them"),
            End::Overwritten(by) => prose!("{} overwrites them", by),
            End::ObjectDies(by) => prose!("{} ends their object's life", by),
            End::FunctionEnds(at) => prose!("nobody can see them after {}", at),
        }))
    }
}

impl Reason for Checked<Dead> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        self.checks.done(match self.reason {
            Dead::NeverRead(write) => prose!("{} is dead, and is removed", write),
            Dead::ChangesNothing(write) => prose!("{} changes nothing, and is removed", write),
        })
    }
}

impl Reason for Checked<Refusal> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let stays = |ruling, objection: Prose| {
            self.checks.refused(ruling, prose!("{} stays", self.reason.write), objection)
        };
        match self.reason.live {
            Live::VolatileOrAtomic => stays(Ruling::Illegal, prose!("a device or another thread may see it")),
            Live::MayBeRead { by, effect: what } => stays(ruling_of(what), effect(module, func, by, what))
                .blocked_by(by)
                .with_remedies(effect_remedies(module, func, by, what)),
            Live::SeenByCaller { after, how } => {
                stays(Ruling::NotProven, evidence::seen_by_caller(after, how))
                    .blocked_by(after)
                    .with_remedies(callee_remedies(module, func, after, &["nounwind willreturn"]))
            }
            Live::VisibleAfterReturn(by) => {
                stays(Ruling::NotProven, prose!("the caller may read it after {}", by)).blocked_by(by)
            }
            Live::NeverOverwritten => {
                stays(Ruling::NotProven, prose!("every path from it loops for ever or stops the program"))
            }
            Live::TooFarToFollow => {
                stays(Ruling::OutOfBudget, prose!("too much code follows it to search it all"))
            }
        }
    }
}
