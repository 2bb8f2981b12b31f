//! Why a loop was rotated, or was not.

use passlens_ir::{BlockId, Function, InstId, Module};
use strum::{AsRefStr, VariantNames};

use super::{LARGEST_HEADER, Rotation};
use crate::{Explanation, Reason, Remedy, Ruling, prose};

const CLAIMS: [&str; 5] = [
    "it has one way in and one way back",
    "it does not test at the bottom yet",
    "its header decides whether to leave",
    "its header can be copied",
    "its header is small",
];

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Rotate(Rotation),
}

impl Reason for Plan {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Plan::Rotate(Rotation { preheader, header, body, exit, latch, size, .. }) = *self;
        Explanation::done(prose!(
            "the loop at {} is rotated: it now starts with {}, and tests at the bottom",
            header,
            body
        ))
        .held(CLAIMS[0], prose!("in from {}, back from {}", preheader, latch))
        .held(CLAIMS[1], "")
        .held(CLAIMS[2], prose!("it may leave for {}", exit))
        .held(CLAIMS[3], prose!("the copy in {} makes the first test", preheader))
        .held(CLAIMS[4], prose!("its size is {}, of at most {}", size, LARGEST_HEADER))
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

impl Reason for Blocker {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let stays = |header: BlockId, ruling, failed, evidence| {
            Explanation::new(ruling, prose!("the loop at {} is not rotated", header))
                .stopped_at(CLAIMS, failed, evidence)
        };
        match *self {
            Blocker::NotSimplified { header } => {
                stays(header, Ruling::Illegal, 0, prose!("some of its edges cannot be redirected"))
            }
            Blocker::TestsAtBottom { header, latch } => {
                stays(header, Ruling::NotWorthIt, 1, prose!("its latch {} may leave the loop", latch))
                    .routine()
            }
            Blocker::NoTestAtTop { header } => stays(
                header,
                Ruling::NotWorthIt,
                2,
                prose!("{} does not end in a `br` out of the loop", header),
            )
            .with_remedies([Remedy::RunFirst("simplifycfg")]),
            Blocker::CannotBeCopied { header, inst } => {
                stays(header, Ruling::Illegal, 3, prose!("{} must stay the only one of its kind", inst))
                    .blocked_by(inst)
            }
            Blocker::HeaderTooLarge { header, size } => stays(
                header,
                Ruling::NotWorthIt,
                4,
                prose!("its size is {}, of at most {}", size, LARGEST_HEADER),
            )
            .with_remedies([Remedy::RunFirst("sroa")]),
        }
    }
}
