//! Why a call was inlined, or was not.

use passlens_ir::{Function, GlobalId, InstId, Module};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::Inlining;
use super::intrinsics::Helper;
use crate::{Checked, Explanation, Prose, Reason, Ruling, Witness, prose};

/// What inlining needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "it is not marked `noinline`")]
    Allowed,
    #[strum(serialize = "the callee is not recursive")]
    NotRecursive,
    #[strum(serialize = "this body is the one that will run")]
    Definitive,
    #[strum(serialize = "the body can run in the caller's frame")]
    FitsFrame,
    #[strum(serialize = "the callee is small, or marked `alwaysinline`")]
    Small,
    #[strum(serialize = "the caller has room to grow")]
    RoomToGrow,
}

#[derive(Clone, Copy)]
pub(crate) enum Cost {
    /// With `alwaysinline` it does not matter.
    Any,
    /// About how many instructions the copy adds, and how many it may add in this place.
    Measured { cost: usize, limit: usize, place: &'static str },
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Inline(Inlining),
}

#[derive(Clone, Copy)]
pub(super) enum Permission {
    Unmarked,
    IgnoringOptNone,
    IgnoringNoInline,
}

impl Witness for Permission {
    fn evidence(&self) -> Prose {
        match self {
            Permission::Unmarked => Prose::default(),
            Permission::IgnoringOptNone => "only together with `optnone`, and both are ignored".into(),
            Permission::IgnoringNoInline => "the callee is, but you chose to ignore that".into(),
        }
    }
}

impl Witness for Cost {
    fn evidence(&self) -> Prose {
        match *self {
            Cost::Any => "it is marked `alwaysinline`".into(),
            Cost::Measured { cost, limit, place: "" } => {
                prose!("a copy costs {}, of at most {}", cost, limit)
            }
            Cost::Measured { cost, limit, place } => {
                prose!("a copy costs {}, of at most {} {}", cost, limit, place)
            }
        }
    }
}

impl Reason for Checked<Plan> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Plan::Inline(Inlining { call, callee }) = &self.reason;
        let done = self.checks.done(prose!("{} is replaced by a copy of the body", *call));
        match callee.noalias.args.len() {
            0 => done,
            count => done.held("what `noalias` promised is kept", prose!("new alias scopes: {}", count)),
        }
    }
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Preparation {
    Declared(Helper),
    Personality { caller: GlobalId, callee: GlobalId },
    MayLoopForEver { caller: GlobalId, callee: GlobalId },
}

impl Reason for Preparation {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        match *self {
            Preparation::Declared(helper) => {
                Explanation::done(prose!("`@{}` is declared, since inlined code will call it", helper.name()))
                    .routine()
            }
            Preparation::Personality { caller, callee } => Explanation::done(prose!(
                "{} takes over the personality of {}, for its landing pads",
                caller,
                callee
            )),
            Preparation::MayLoopForEver { caller, callee } => Explanation::done(prose!(
                "{} is no longer `mustprogress`: it gets a loop from {}, which may run for ever",
                caller,
                callee
            )),
        }
    }
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    Forbidden { call: InstId },
    Recursive { call: InstId },
    Replaceable { call: InstId },
    Unsupported { call: InstId, why: &'static str },
    TooLarge { call: InstId, cost: Cost },
    CallerFull { call: InstId },
}

impl Reason for Checked<Blocker> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let (call, ruling, objection) = match self.reason {
            Blocker::Forbidden { call } => (call, Ruling::Illegal, Prose::default()),
            Blocker::Recursive { call } => {
                (call, Ruling::NotWorthIt, prose!("a copy would lead to another call of it"))
            }
            Blocker::Replaceable { call } => {
                (call, Ruling::Illegal, prose!("the linker or the loader may put another in its place"))
            }
            Blocker::Unsupported { call, why } => (call, Ruling::NotProven, why.into()),
            Blocker::TooLarge { call, cost } => (call, Ruling::NotWorthIt, cost.evidence()),
            Blocker::CallerFull { call } => {
                (call, Ruling::OutOfBudget, prose!("other calls have used up its allowance"))
            }
        };
        self.checks.refused(ruling, prose!("{} is not inlined", call), objection)
    }
}
