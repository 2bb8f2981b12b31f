//! Why `reassociate` regrouped a tree, or left it in another order than its own.

use passlens_ir::{Function, InstId, Module};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use crate::{Checked, Explanation, Prose, Reason, Ruling, Witness, prose};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "the operation may be regrouped")]
    Associative,
    #[strum(serialize = "the new order gains more than it loses")]
    Worthwhile,
}

/// The numbers count instructions.
#[derive(Clone, Copy)]
pub(crate) enum Gain {
    Shorter(usize),
    Invariant(usize),
    Sorted,
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Regrouped { root: InstId },
    RegroupedByForce(Blocker),
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    Rounds { root: InstId },
    LosesNsw { root: InstId },
}

impl Witness for Gain {
    fn evidence(&self) -> Prose {
        match *self {
            Gain::Shorter(saved) => {
                prose!("terms cancel or constants fold, which saves {} of its instructions", saved)
            }
            Gain::Invariant(more) => prose!("it makes {} more of its instructions loop-invariant", more),
            Gain::Sorted => "the same terms now give the same instructions, and no `nsw` is lost".into(),
        }
    }
}

impl Reason for Checked<Plan> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        match self.reason {
            Plan::Regrouped { root } => {
                self.checks.done(prose!("{} is regrouped, with its earliest terms first", root))
            }
            Plan::RegroupedByForce(blocker @ (Blocker::Rounds { root } | Blocker::LosesNsw { root })) => {
                let refusal = self.checks.clone().with(blocker);
                refusal.explain(module, func).overruled(prose!("{} is regrouped by force", root))
            }
        }
    }
}

impl Reason for Checked<Blocker> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let (root, ruling, objection) = match self.reason {
            Blocker::Rounds { root } => {
                (root, Ruling::Illegal, "each step rounds, and not all of them have `reassoc` and `nsz`")
            }
            Blocker::LosesNsw { root } => (
                root,
                Ruling::NotWorthIt,
                "it would only sort the terms, and the new steps could not keep `nsw`",
            ),
        };
        self.checks.refused(ruling, prose!("{} keeps its grouping", root), objection).forcible(true)
    }
}
