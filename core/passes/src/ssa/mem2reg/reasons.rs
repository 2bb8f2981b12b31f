//! Why a slot became SSA values, or stays in memory.

use passlens_ir::{Function, InstId, Module, Op, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::Variable;
use crate::{Checked, Explanation, Reason, Ruling, prose};

/// What promotion needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(crate) enum Condition {
    #[strum(serialize = "its address is only used to load and to store")]
    OnlyAccessed,
    #[strum(serialize = "no access is volatile")]
    NotVolatile,
    #[strum(serialize = "every access has the slot's own type")]
    OwnType,
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Promote(Variable),
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    AddressUsed { slot: InstId, by: InstId },
    OtherType { slot: InstId, by: InstId },
    Volatile { slot: InstId, by: InstId },
}

impl Reason for Checked<Plan> {
    fn explain(&self, _: &Module, func: &Function) -> Explanation {
        let Plan::Promote(Variable { slot, ty, accesses, phis, .. }) = &self.reason;
        let stores = accesses.iter().filter(|&&inst| matches!(func[inst].op, Op::Store(_))).count();
        let loads = accesses.iter().filter(|&&inst| matches!(func[inst].op, Op::Load(_))).count();
        let done = (self.checks.done(prose!("the slot {} becomes SSA values", Value::from(*slot)))).held(
            prose!("it is one variable of type {}", *ty),
            prose!("loads: {}, stores: {}", loads, stores),
        );
        if phis.is_empty() {
            return done
                .held("no phi is needed", "the variable is not live on the dominance frontier of any store");
        }
        phis.iter().fold(done, |done, &(block, cause)| {
            let has_phi = phis.iter().any(|&(other, _)| other == cause);
            let evidence = prose!(
                "it is in the dominance frontier of {}, which {}, and the variable is live there",
                cause,
                if has_phi { "has a phi for it" } else { "defines it" }
            );
            done.held(prose!("{} needs a phi", block), evidence)
        })
    }
}

impl Reason for Checked<Blocker> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let (slot, by, ruling, objection) = match self.reason {
            Blocker::AddressUsed { slot, by } => (slot, by, Ruling::NotProven, "{} uses the address itself"),
            Blocker::Volatile { slot, by } => (slot, by, Ruling::Illegal, "{} is volatile"),
            Blocker::OtherType { slot, by } => {
                (slot, by, Ruling::NotProven, "{} accesses it as another type")
            }
        };
        let headline = prose!("the slot {} stays in memory", Value::from(slot));
        self.checks.refused(ruling, headline, prose!(objection, by)).blocked_by(by)
    }
}
