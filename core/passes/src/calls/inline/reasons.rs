//! Why a call was inlined, or was not.

use passlens_ir::{Function, GlobalId, InstId, Module};
use strum::{AsRefStr, VariantNames};

use super::Inlining;
use super::intrinsics::Helper;
use crate::{Explanation, Prose, Reason, Ruling, prose};

const CLAIMS: [&str; 6] = [
    "it is not marked `noinline`",
    "the callee is not recursive",
    "this body is the one that will run",
    "the body can run in the caller's frame",
    "the callee is small",
    "the caller has room to grow",
];

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Inline(Inlining),
}

fn size_against(size: usize, limit: usize) -> Prose {
    prose!("its size is {}, of at most {}", size, limit)
}

impl Reason for Plan {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Plan::Inline(Inlining { call, callee, limit }) = self;
        let done = Explanation::done(prose!("{} is replaced by a copy of the body", *call));
        let done = CLAIMS[..4].iter().fold(done, |done, &claim| done.held(claim, ""));
        let done = match *limit {
            Some(limit) => done.held(CLAIMS[4], size_against(callee.size, limit)),
            None => done.held("it is marked `alwaysinline`", ""),
        };
        match callee.restrictions.args.len() {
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
    TooLarge { call: InstId, size: usize, limit: usize },
    CallerFull { call: InstId },
}

impl Reason for Blocker {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let (call, ruling, failed, evidence) = match *self {
            Blocker::Forbidden { call } => (call, Ruling::Illegal, 0, Prose::default()),
            Blocker::Recursive { call } => {
                (call, Ruling::NotWorthIt, 1, prose!("a copy would lead to another call of it"))
            }
            Blocker::Replaceable { call } => {
                (call, Ruling::Illegal, 2, prose!("the linker or the loader may put another in its place"))
            }
            Blocker::Unsupported { call, why } => (call, Ruling::NotProven, 3, why.into()),
            Blocker::TooLarge { call, size, limit } => {
                (call, Ruling::NotWorthIt, 4, size_against(size, limit))
            }
            Blocker::CallerFull { call } => {
                (call, Ruling::OutOfBudget, 5, prose!("other calls have used up its allowance"))
            }
        };
        Explanation::new(ruling, prose!("{} is not inlined", call)).stopped_at(CLAIMS, failed, evidence)
    }
}
