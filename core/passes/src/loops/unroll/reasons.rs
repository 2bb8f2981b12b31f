//! Why a loop was unrolled, or was not.

use passlens_analysis::values::{Expr, NoCount};
use passlens_ir::{BlockId, Function, InstId, Module, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::marking::Request;
use super::peeling::Peeling;
use crate::evidence::evolution::{count_blocker, count_remedies, no_count};
use crate::loops::shape::{NOT_SIMPLIFIED, Unique};
use crate::{Checklist, Explanation, Prose, Reason, Remedy, Ruling, Witness, prose};

pub(crate) const REASONS: &[&[&str]] = &[Plan::VARIANTS, Preparation::VARIANTS, Blocker::VARIANTS];

/// What unrolling needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "it has a preheader, one latch and exits of its own")]
    Simplified,
    #[strum(serialize = "it can be copied")]
    Copyable,
    #[strum(serialize = "the program does not forbid it")]
    Allowed,
    #[strum(serialize = "enough is known of its iterations to save some tests")]
    Counted,
    #[strum(serialize = "the options allow a way to unroll that suits it")]
    Enabled,
    #[strum(serialize = "the copies are small enough")]
    Small,
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Fully { copies: u64 },
    Partly { copies: u64 },
    WithRemainder { copies: u64 },
    Peeled { copies: u64 },
}

#[derive(AsRefStr, VariantNames)]
pub(super) enum Preparation {
    CountComputed { header: BlockId, count: Expr },
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    NotSimplified,
    CannotBeCopied(Unique),
    Forbidden {
        property: &'static str,
    },
    NoCount(NoCount),
    CountTooCostly,
    /// No option helps `loop-unroll-full`. `whole` is what unrolling it fully would have come to.
    TurnedOff {
        option: Option<&'static str>,
        whole: Option<Size>,
    },
    OnlyFullyRequested,
    TooManyTrips,
    TooLarge(Size),
    TooMuchWork {
        copies: u64,
    },
}

/// What is known of the iterations. Trips are runs of the header.
#[derive(Clone)]
pub(super) enum Knowledge {
    /// Unless it is exact, another exit may leave sooner.
    Constant {
        trips: u64,
        is_exact: bool,
    },
    Bounded(u64),
    /// The number of back edges taken.
    AtRunTime(Expr),
    Settles(Peeling),
    Needless,
}

#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub copies: u64,
    pub total: u64,
    pub limit: usize,
}

/// A plan with a blocker was forced.
pub(super) struct Decided {
    pub test: InstId,
    pub header: BlockId,
    pub checks: Checklist,
    pub plan: Option<Plan>,
    pub blocker: Option<Blocker>,
}

impl Plan {
    pub(super) fn copies(self) -> u64 {
        let (Plan::Fully { copies }
        | Plan::Partly { copies }
        | Plan::WithRemainder { copies }
        | Plan::Peeled { copies }) = self;
        copies
    }
}

impl Blocker {
    pub(super) fn is_forcible(self) -> bool {
        match self {
            Blocker::NotSimplified => false,
            Blocker::CannotBeCopied(unique) => unique.is_forcible,
            _ => true,
        }
    }

    pub(super) fn size(self) -> Option<Size> {
        if let Blocker::TooLarge(size) = self { Some(size) } else { None }
    }
}

impl AsRef<str> for Decided {
    fn as_ref(&self) -> &str {
        self.plan
            .as_ref()
            .map(Plan::as_ref)
            .or(self.blocker.as_ref().map(Blocker::as_ref))
            .unwrap_or_default()
    }
}

impl Reason for Decided {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let header = self.header;
        let headline = match self.plan {
            None => prose!("loop {} is not unrolled", header),
            Some(Plan::Fully { .. }) => prose!("loop {} is unrolled fully, and is no loop any more", header),
            Some(Plan::Partly { copies }) => {
                prose!("loop {} now does {} iterations each time round", header, copies)
            }
            Some(Plan::WithRemainder { copies }) => {
                prose!(
                    "a new loop does {} iterations of loop {} each time round, and leaves it the rest",
                    copies,
                    header
                )
            }
            Some(Plan::Peeled { copies: 1 }) => {
                prose!("the first iteration of loop {} is peeled off", header)
            }
            Some(Plan::Peeled { copies }) => {
                prose!("the first {} iterations of loop {} are peeled off", copies, header)
            }
        };
        match (self.blocker, self.plan) {
            (None, _) => self.checks.done(headline),
            (Some(blocker), Some(_)) => self.refusal(blocker, Prose::default()).overruled(headline),
            (Some(blocker), None) => self.refusal(blocker, headline).forcible(blocker.is_forcible()),
        }
    }
}

impl Decided {
    fn refusal(&self, blocker: Blocker, headline: Prose) -> Explanation {
        let stays = |ruling, objection: Prose| self.checks.refused(ruling, headline, objection);
        match blocker {
            Blocker::NotSimplified => stays(Ruling::Illegal, NOT_SIMPLIFIED.into()),
            Blocker::CannotBeCopied(unique) => {
                stays(Ruling::Illegal, unique.evidence()).blocked_by(unique.inst)
            }
            Blocker::Forbidden { property } => {
                stays(Ruling::NotWorthIt, prose!("it is marked `{}`", property))
            }
            Blocker::NoCount(why) => {
                stays(Ruling::NotProven, prose!("it has no trip count, since {}", no_count(why)))
                    .blocked_by_any(count_blocker(why))
                    .with_remedies(count_remedies(why))
            }
            Blocker::CountTooCostly => {
                stays(Ruling::NotWorthIt, "its trip count takes too long to compute".into())
            }
            Blocker::TurnedOff { option, whole } => {
                let fully = whole.map(|size| prose!("{}, so ", size.evidence())).unwrap_or_default();
                let needed = option
                    .map_or("the pass `loop-unroll`".into(), |option| prose!("the option `{}`", option));
                let raised =
                    option.and(whole).filter(|size| size.total <= super::LIMIT_AT_O3 as u64).map(|_| "O3");
                stays(Ruling::NotWorthIt, prose!("{}it takes {}", fully, needed))
                    .with_remedies(raised.into_iter().chain(option).map(Remedy::PassOption))
                    .with_remedies((option == Some("runtime")).then_some(Remedy::PassOption("upperbound")))
            }
            Blocker::OnlyFullyRequested => stays(
                Ruling::NotProven,
                "`llvm.loop.unroll.full` needs a trip count that is a constant".into(),
            ),
            Blocker::TooManyTrips => {
                stays(Ruling::NotWorthIt, "it has more trips than `full-unroll-max`".into())
            }
            Blocker::TooLarge(size) => {
                stays(Ruling::NotWorthIt, size.evidence()).with_remedies([Remedy::PassOption("O3")])
            }
            Blocker::TooMuchWork { copies } => {
                stays(Ruling::OutOfBudget, prose!("it would take too long to make {} copies", copies))
            }
        }
    }
}

impl Reason for Preparation {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Preparation::CountComputed { header, count } = self;
        Explanation::done(prose!("how often loop {} goes round is computed before it", *header))
            .held("it can be known there", count.evidence())
    }
}

impl Witness for Request {
    fn evidence(&self) -> Prose {
        match *self {
            Request::None => Prose::default(),
            Request::Enable => "`llvm.loop.unroll.enable` asks for it".into(),
            Request::Full => "`llvm.loop.unroll.full` asks for it".into(),
            Request::Count(copies) => prose!("`llvm.loop.unroll.count` asks for {} copies", copies),
        }
    }
}

impl Witness for Knowledge {
    fn evidence(&self) -> Prose {
        match *self {
            Knowledge::Constant { trips, is_exact: true } => {
                prose!("its trip count (runs of its header) is {}", trips)
            }
            Knowledge::Constant { trips, .. } | Knowledge::Bounded(trips) => {
                prose!("its trip count (runs of its header) is at most {}", trips)
            }
            Knowledge::AtRunTime(ref count) => {
                prose!("it goes round {} times, which is known when it starts", count)
            }
            Knowledge::Settles(Peeling { inst, copies }) => {
                prose!("from iteration {} on, {} is always the same", copies + 1, Value::from(inst))
            }
            Knowledge::Needless => "nothing need be, since each copy can keep its test".into(),
        }
    }
}

impl Witness for Size {
    fn evidence(&self) -> Prose {
        let copies =
            if self.copies == 1 { "one copy comes".into() } else { prose!("{} copies come", self.copies) };
        prose!("{} to {} instructions, and the limit is {}", copies, self.total, self.limit)
    }
}
