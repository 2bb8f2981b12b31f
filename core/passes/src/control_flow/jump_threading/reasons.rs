//! Why `jump-threading` took a way past a branch, or did not although the way decides the branch.

use passlens_ir::{Function, Module};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::{MOST_COPIED, Thread};
use crate::loops::shape::Unique;
use crate::{Checked, Explanation, Prose, Reason, Remedy, Ruling, Witness, prose};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "the way into the block decides its branch")]
    Decided,
    #[strum(serialize = "no loop header is copied")]
    NoHeader,
    #[strum(serialize = "each instruction may be copied")]
    Copyable,
    #[strum(serialize = "no loop gains an edge to its header")]
    NoNewEntry,
    #[strum(serialize = "the copy is small")]
    Small,
    #[strum(serialize = "the phis that the copy needs are quick to place")]
    FewPhis,
}

/// How many instructions are copied.
#[derive(Clone, Copy)]
pub(crate) struct Size(pub usize);

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Threaded(Thread),
    ThreadedByForce(Thread, Blocker),
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    Header,
    Unique(Unique),
    ToHeader,
    TooLarge(Size),
    OutOfBudget,
}

pub(super) struct Refusal {
    pub thread: Thread,
    pub blocker: Checked<Blocker>,
}

impl AsRef<str> for Refusal {
    fn as_ref(&self) -> &str {
        self.blocker.as_ref()
    }
}

impl Blocker {
    pub(super) fn is_forcible(self) -> bool {
        match self {
            Blocker::Header => false,
            Blocker::Unique(unique) => unique.is_forcible,
            _ => true,
        }
    }
}

impl Thread {
    fn way(&self) -> Prose {
        prose!("the way from {} through {}", Prose::list(self.sources.iter().copied()), self.block)
    }
}

impl Witness for Thread {
    fn evidence(&self) -> Prose {
        prose!(
            "the phis and the earlier tests leave {} one outcome, which leads to {}",
            self.condition,
            self.target
        )
    }
}

impl Witness for Size {
    fn evidence(&self) -> Prose {
        prose!("the instructions to copy number {}, and the limit is {}", self.0, MOST_COPIED)
    }
}

impl Reason for Checked<Plan> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        match self.reason {
            Plan::Threaded(ref thread) => {
                self.checks.done(prose!("{} now leads straight to {}", thread.way(), thread.target))
            }
            Plan::ThreadedByForce(ref thread, blocker) => {
                let refusal = Refusal { thread: thread.clone(), blocker: self.checks.clone().with(blocker) };
                refusal.explain(module, func).overruled(prose!(
                    "{} is forced straight to {}",
                    thread.way(),
                    thread.target
                ))
            }
        }
    }
}

impl Reason for Refusal {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Refusal { thread, blocker: Checked { reason, checks } } = self;
        let stays = |ruling, objection| {
            checks.refused(ruling, prose!("{} keeps its branch", thread.way()), objection)
        };
        let explanation = match *reason {
            Blocker::Header => {
                let objection = prose!("a way past {} would enter its loop in the middle", thread.block);
                stays(Ruling::NotWorthIt, objection).with_remedies([Remedy::RunFirst("loop-rotate")])
            }
            Blocker::Unique(unique) => stays(Ruling::Illegal, unique.evidence()).blocked_by(unique.inst),
            Blocker::ToHeader => {
                stays(Ruling::NotWorthIt, prose!("{} is a header", thread.target)).blocked_by(thread.target)
            }
            Blocker::TooLarge(size) => stays(Ruling::NotWorthIt, size.evidence()),
            Blocker::OutOfBudget => stays(
                Ruling::OutOfBudget,
                "its values are used far away, as were those of too many other blocks".into(),
            ),
        };
        explanation.forcible(reason.is_forcible())
    }
}
