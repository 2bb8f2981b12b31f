//! Why `ipsccp` made an argument or a result constant, or left an argument as it is.

use passlens_ir::{ArgId, ConstId, Function, GlobalId, InstId, Module};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use crate::{Checked, Explanation, Reason, Ruling, prose};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "all calls to the function are known")]
    CallsKnown,
    #[strum(serialize = "those that can run all pass one constant")]
    OneConstant,
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Argument { arg: ArgId, value: ConstId },
    Result { call: InstId, callee: GlobalId, value: ConstId },
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    Exported,
    /// What uses the address.
    Escapes(GlobalId),
    NeverCalled,
    /// The caller that passes ⊥.
    Varies(GlobalId),
    Disagree([(GlobalId, ConstId); 2]),
    Special(&'static str),
}

pub(super) struct Refusal {
    pub arg: ArgId,
    pub blocker: Checked<Blocker>,
}

impl AsRef<str> for Refusal {
    fn as_ref(&self) -> &str {
        self.blocker.as_ref()
    }
}

impl Reason for Checked<Plan> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        match self.reason {
            Plan::Argument { arg, value } => {
                self.checks.done(prose!("{} is always {}, and is replaced by it", arg, value))
            }
            Plan::Result { call, callee, value } => Explanation::done(prose!(
                "the result of {} is replaced by {}, which each `ret` of {} that can run gives",
                call,
                value,
                callee
            )),
        }
    }
}

impl Reason for Refusal {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Checked { reason, ref checks } = self.blocker;
        let (ruling, objection) = match reason {
            Blocker::Exported => (Ruling::Illegal, "code that the pass cannot see may enter it".into()),
            Blocker::Escapes(user) => (Ruling::NotProven, prose!("{} may hand its address on", user)),
            Blocker::NeverCalled => (Ruling::NotWorthIt, "no call to it can run".into()),
            Blocker::Varies(caller) => (Ruling::NotProven, prose!("{} passes a value that is ⊥", caller)),
            Blocker::Disagree([(one, first), (other, second)]) => {
                (Ruling::Illegal, prose!("{} passes {}, and {} passes {}", one, first, other, second))
            }
            Blocker::Special(why) => (Ruling::Illegal, why.into()),
        };
        let explanation = checks.refused(ruling, prose!("{} is not a known constant", self.arg), objection);
        if matches!(reason, Blocker::Exported) { explanation.routine() } else { explanation }
    }
}
