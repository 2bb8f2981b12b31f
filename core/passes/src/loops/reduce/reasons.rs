//! Why a product became an induction variable, and why a test was replaced, or why not.

use passlens_analysis::values::{Expr, NoCount};
use passlens_ir::{BlockId, Function, InstId, Module, Op, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::MOST_VARIABLES;
use crate::evidence::evolution::{count_blocker, count_remedies, no_count};
use crate::{Checklist, Explanation, Prose, Reason, Remedy, Ruling, Witness, prose};

/// What strength reduction needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "the loop has a preheader and one latch")]
    Simplified,
    #[strum(serialize = "it is an induction variable (each iteration adds the same to it)")]
    Linear,
    #[strum(serialize = "its start and its step are cheap to compute")]
    Cheap,
    #[strum(serialize = "the loop has room for another variable")]
    Room,
}

/// A value that is `start + step * iteration`.
#[derive(Clone)]
pub(super) struct Stride {
    pub start: Expr,
    pub step: Expr,
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Reduced,
    TestReplaced { variable: InstId },
    CounterErased,
    ByForce(Blocker),
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    NotSimplified,
    NoCounter,
    OperandVaries(Value),
    NotLinear { counter: Value },
    TooCostly,
    TooManyVariables,
    NoCount(Option<NoCount>),
    MayWrap { variable: InstId },
}

/// About a product, a test or a counter.
pub(super) struct Decided {
    pub inst: InstId,
    pub header: BlockId,
    pub checks: Checklist,
    pub outcome: Result<Plan, Blocker>,
}

impl AsRef<str> for Decided {
    fn as_ref(&self) -> &str {
        self.outcome.as_ref().map_or_else(Blocker::as_ref, Plan::as_ref)
    }
}

impl Witness for Stride {
    fn evidence(&self) -> Prose {
        prose!("it starts at {}, and its step is {}", &self.start, &self.step)
    }
}

impl Reason for Decided {
    fn explain(&self, _: &Module, func: &Function) -> Explanation {
        let (value, header) = (Value::from(self.inst), self.header);
        match self.outcome {
            Ok(Plan::Reduced) => self.checks.done(prose!(
                "{} is kept up by an addition in each iteration of loop {}",
                value,
                header
            )),
            Ok(Plan::TestReplaced { variable }) => self.checks.done(prose!(
                "loop {} now ends by a test of {}, in place of {}",
                header,
                Value::from(variable),
                value
            )),
            Ok(Plan::CounterErased) => {
                Explanation::done(prose!("the counter {} is erased from loop {}", value, header))
                    .held("nothing uses it but its own increment", "")
            }
            Ok(Plan::ByForce(blocker)) => {
                self.refusal(func, blocker).overruled(prose!("{} is replaced by force", value))
            }
            Err(blocker) => self.refusal(func, blocker),
        }
    }
}

impl Decided {
    fn refusal(&self, func: &Function, blocker: Blocker) -> Explanation {
        let headline = match func[self.inst].op {
            Op::ICmp(_) => prose!("the test {} stays, and so does its counter", Value::from(self.inst)),
            _ => prose!("{} is still multiplied out in loop {}", Value::from(self.inst), self.header),
        };
        let stays = |ruling, objection: Prose| self.checks.refused(ruling, headline, objection);
        match blocker {
            Blocker::NotSimplified => stays(Ruling::Illegal, "some of its edges cannot be redirected".into()),
            Blocker::NoCounter => stays(Ruling::NotProven, "none of its operands is a counter".into())
                .with_remedies([Remedy::RunFirst("sroa")])
                .routine(),
            Blocker::OperandVaries(operand) => {
                stays(Ruling::NotProven, prose!("{} changes in some other way", operand))
                    .blocked_by_any(operand.as_inst())
                    .with_remedies([Remedy::RunFirst("licm")])
            }
            Blocker::NotLinear { counter } => {
                let objection = prose!(
                    "it is no fixed multiple of {}, or that may wrap round before it is widened",
                    counter
                );
                stays(Ruling::NotProven, objection).blocked_by_any(counter.as_inst())
            }
            Blocker::TooCostly => {
                stays(Ruling::NotWorthIt, "that takes too many instructions".into()).forcible(true)
            }
            Blocker::TooManyVariables => stays(
                Ruling::NotWorthIt,
                prose!("it has {} new ones, and each takes a register", MOST_VARIABLES),
            )
            .forcible(true),
            Blocker::NoCount(None) => {
                stays(Ruling::NotProven, "it cannot be computed before the loop".into())
            }
            Blocker::NoCount(Some(why)) => stays(Ruling::NotProven, no_count(why))
                .blocked_by_any(count_blocker(why))
                .with_remedies(count_remedies(why)),
            Blocker::MayWrap { variable } => {
                let objection =
                    prose!("{} might come to the same value in an earlier iteration", Value::from(variable));
                stays(Ruling::NotProven, objection).forcible(true)
            }
        }
    }
}
