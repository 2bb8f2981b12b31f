//! The witnesses and blockers of `licm`, in a student's words.

mod hoist;
mod promote;
mod sink;

use passlens_ir::{Function, Module, Value};

use super::movable::Pin;
use super::reassociate::Plan;
use super::{InLoop, LoopBlocker};
use crate::{Checked, Explanation, Prose, Reason, Ruling, Span, prose};

const SPECULATION_OFF: &str = "the option `no-allowspeculation` turns speculation off";

impl Reason for Checked<LoopBlocker> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let (header, ruling, objection) = match self.reason {
            LoopBlocker::NestTooDeep { header } => {
                (header, Ruling::OutOfBudget, "the loops inside it are nested too deeply")
            }
            LoopBlocker::NoPreheader { header } => {
                (header, Ruling::Illegal, "none can be put on the edges that enter it")
            }
            LoopBlocker::Disabled { header } => {
                (header, Ruling::NotWorthIt, "it is marked `llvm.licm.disable`")
            }
        };
        self.checks.refused(ruling, prose!("loop {} is left as it is", header), objection).blocked_by(header)
    }
}

impl Pin {
    fn evidence(self) -> Prose {
        match self {
            Pin::Volatile => "it is volatile, so every one of its executions counts".into(),
            Pin::Ordered => "it is an ordered atomic access, which other threads may watch".into(),
            Pin::Allocates => "it makes a new stack slot each time that it runs".into(),
            Pin::Convergent => {
                "it is `convergent`: its result depends on which threads run it together".into()
            }
            Pin::Structural => "pads and tokens are part of the shape of the control flow".into(),
            Pin::ThreadBound { suspend } => {
                prose!("it may depend on the thread, and after {} another may be running", suspend)
            }
            Pin::ReturnsTwice { call } => {
                prose!("{} may return a second time, with memory changed in any way", call)
            }
        }
    }

    fn blocker(self) -> Option<Span> {
        match self {
            Pin::ThreadBound { suspend: inst } | Pin::ReturnsTwice { call: inst } => Some(inst.into()),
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
            Plan::DistributedFactor { sum, factor } => (
                "multiplication distributes over a sum",
                prose!(
                    "each term of {} has an invariant factor, which is multiplied by {} before the loop",
                    Value::from(sum),
                    factor
                ),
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
