//! What pins an instruction to its place, whichever way it would move.

use passlens_analysis::Facts;
use passlens_ir::{Flag, InstId, Op, TypeId};

use super::Loop;

#[derive(Clone, Copy)]
pub(super) enum Pin {
    Volatile,
    /// An atomic access that is ordered against other accesses.
    Ordered,
    /// An `alloca` makes a new object each time.
    Allocates,
    Convergent,
    /// Pads and tokens are part of the shape of the control flow.
    Structural,
    ThreadBound {
        suspend: InstId,
    },
    ReturnsTwice {
        call: InstId,
    },
}

pub(super) fn check(facts: Facts, nest: &Loop, inst: InstId) -> Result<(), Pin> {
    let op = facts.func()[inst].op;
    let site = facts.call_site(inst);
    if op.is_pad() || facts.func()[inst].ty == TypeId::TOKEN {
        return Err(Pin::Structural);
    }
    if facts.is_volatile(inst) || site.and_then(|site| site.inline_asm()).is_some_and(|asm| asm.side_effect) {
        return Err(Pin::Volatile);
    }
    if op.access().is_some_and(|access| !access.is_unordered()) {
        return Err(Pin::Ordered);
    }
    if matches!(op, Op::Alloca { .. }) {
        return Err(Pin::Allocates);
    }
    if site.is_some_and(|site| site.has(Flag::Convergent)) {
        return Err(Pin::Convergent);
    }
    match (nest.suspend, nest.returns_twice) {
        (Some(suspend), _) if facts.is_thread_bound(inst) => Err(Pin::ThreadBound { suspend }),
        (_, Some(call)) if call == inst || !facts.memory_access(inst).is_empty() => {
            Err(Pin::ReturnsTwice { call })
        }
        _ => Ok(()),
    }
}
