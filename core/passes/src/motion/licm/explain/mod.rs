//! The checklists of `licm`, in a student's words.

mod hoist;
mod promote;
mod sink;

use passlens_ir::{Function, Module, Value};

use super::movable::Tie;
use super::reassociate::Plan;
use super::{InLoop, LoopBlocker};
use crate::{Explanation, Prose, Reason, Ruling, Span, prose};

const SPECULATION_OFF: &str = "the option `no-allowspeculation` turns speculation off";

impl Reason for LoopBlocker {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let (header, ruling, claim, evidence) = match *self {
            LoopBlocker::NoPreheader { header } => (
                header,
                Ruling::Illegal,
                "it has a preheader to move code to",
                "none can be put on the edges that enter it",
            ),
            LoopBlocker::Disabled { header } => (
                header,
                Ruling::NotWorthIt,
                "the program lets `licm` work on it",
                "it is marked `llvm.licm.disable`",
            ),
            LoopBlocker::NestTooDeep { header } => (
                header,
                Ruling::OutOfBudget,
                "it can be looked at within the budget",
                "the loops inside it are nested too deeply",
            ),
        };
        Explanation::new(ruling, prose!("loop {} is left as it is", header))
            .failed(claim, evidence)
            .blocked_by(header)
    }
}

impl Tie {
    fn evidence(self) -> Prose {
        match self {
            Tie::Volatile => "it is volatile, so every one of its executions counts".into(),
            Tie::Ordered => "it is an ordered atomic access, which other threads may watch".into(),
            Tie::Allocates => "it makes a new stack slot each time that it runs".into(),
            Tie::Convergent => {
                "it is `convergent`: its result depends on which threads run it together".into()
            }
            Tie::Structural => "pads and tokens are part of the shape of the control flow".into(),
            Tie::ThreadBound { suspend } => {
                prose!("it may depend on the thread, and after {} another may be running", suspend)
            }
            Tie::ReturnsTwice { call } => {
                prose!("{} may return a second time, with memory changed in any way", call)
            }
        }
    }

    fn blocker(self) -> Option<Span> {
        match self {
            Tie::ThreadBound { suspend: inst } | Tie::ReturnsTwice { call: inst } => Some(inst.into()),
            _ => None,
        }
    }
}

impl Reason for InLoop<Plan> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let (rule, evidence) = match self.reason {
            Plan::RegroupedOperation { a, b, .. } => (
                "the operation is associative and commutative",
                prose!("{} and {} are combined before the loop", a, b),
            ),
            Plan::SwappedOffsets { inner } => (
                "offsets can be added in either order",
                prose!(
                    "the invariant one goes before that of {}; `inbounds` is dropped, since the address between them changes",
                    Value::from(inner)
                ),
            ),
            Plan::MovedAcrossComparison { inner, first, second, .. } => (
                "a term can move across the comparison",
                prose!(
                    "{} cannot wrap, and by their ranges {} and {} can be combined without wrapping",
                    Value::from(inner),
                    first,
                    second
                ),
            ),
            Plan::JoinedBounds { x, a, b, .. } => (
                "one value is tested against two invariant bounds",
                prose!("{} need only be tested against one of {} and {}", x, a, b),
            ),
        };
        let headline =
            prose!("{} is regrouped, so that its invariant part leaves loop {}", self.inst, self.header);
        Explanation::done(headline).held(rule, evidence)
    }
}
