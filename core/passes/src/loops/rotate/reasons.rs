//! Why a loop was rotated, or was not.

use passlens_ir::{BlockId, Function, InstId, Module};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::{LARGEST_HEADER, Rotation};
use crate::{Checked, Explanation, Prose, Reason, Remedy, Ruling, Witness, prose};

/// What rotation needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "it has a preheader and one latch (one way in and one way back)")]
    Simplified,
    #[strum(serialize = "it does not test at the bottom yet")]
    NotRotated,
    #[strum(serialize = "its header decides whether to leave")]
    TestsAtTop,
    #[strum(serialize = "its header can be copied")]
    Copyable,
    #[strum(serialize = "its header is small")]
    Small,
}

#[derive(Clone, Copy)]
pub(super) struct Edges {
    pub preheader: BlockId,
    pub latch: BlockId,
}

/// Where the header's branch goes to stay in the loop, and where to leave it.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub body: BlockId,
    pub exit: BlockId,
}

#[derive(Clone, Copy)]
pub(super) struct HeaderSize(pub usize);

impl Witness for Edges {
    fn evidence(&self) -> Prose {
        prose!("in from {}, back from {}", self.preheader, self.latch)
    }
}

impl Witness for Test {
    fn evidence(&self) -> Prose {
        prose!("it may leave for {}", self.exit)
    }
}

impl Witness for HeaderSize {
    fn evidence(&self) -> Prose {
        prose!("its size is {}, of at most {}", self.0, LARGEST_HEADER)
    }
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Rotate(Rotation),
}

impl Reason for Checked<Plan> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Plan::Rotate(Rotation { header, body, .. }) = self.reason;
        self.checks.done(prose!(
            "the loop at {} is rotated: it now starts with {}, and tests at the bottom",
            header,
            body
        ))
    }
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    NotSimplified { header: BlockId },
    TestsAtBottom { header: BlockId, latch: BlockId },
    NoTestAtTop { header: BlockId },
    CannotBeCopied { header: BlockId, inst: InstId },
    HeaderTooLarge { header: BlockId, size: usize },
}

impl Reason for Checked<Blocker> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let stays = |header: BlockId, ruling, objection: Prose| {
            self.checks.refused(ruling, prose!("the loop at {} is not rotated", header), objection)
        };
        match self.reason {
            Blocker::NotSimplified { header } => {
                stays(header, Ruling::Illegal, prose!("some of its edges cannot be redirected"))
            }
            Blocker::TestsAtBottom { header, latch } => {
                stays(header, Ruling::NotWorthIt, prose!("its latch {} may leave the loop", latch)).routine()
            }
            Blocker::NoTestAtTop { header } => {
                stays(header, Ruling::NotWorthIt, prose!("{} does not end in a `br` out of the loop", header))
                    .with_remedies([Remedy::RunFirst("simplifycfg")])
            }
            Blocker::CannotBeCopied { header, inst } => {
                stays(header, Ruling::Illegal, prose!("{} must stay the only one of its kind", inst))
                    .blocked_by(inst)
            }
            Blocker::HeaderTooLarge { header, size } => {
                stays(header, Ruling::NotWorthIt, HeaderSize(size).evidence())
                    .with_remedies([Remedy::RunFirst("sroa")])
            }
        }
    }
}
