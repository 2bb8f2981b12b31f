//! Words and remedies for the witnesses of must-execute and speculation, shared by the passes.

pub mod memory;

use passlens_analysis::{
    Doubt, Freeing, Harmless, Hazard, Interruption, RuledOut, Undereferenceable, Voucher,
};
use passlens_ir::{Function, InstId, Module, Op, Value};

use self::memory::{callee_remedies, not_library};
use crate::{Prose, Remedy, Span, prose};

pub(crate) const TOO_MUCH_CODE: &str = "there is more code on the way than the search may look at";

pub(crate) fn interruption(by: InstId, how: Interruption) -> Prose {
    match how {
        Interruption::MayThrow => prose!("{} may throw", by),
        Interruption::MayNotReturn => prose!("{} may never return", by),
        Interruption::VolatileWrite => prose!("{} is volatile, and execution need not go on after it", by),
    }
}

/// For memory that outlives an abrupt exit from the function.
pub(crate) fn seen_by_caller(after: InstId, how: Interruption) -> Prose {
    let deed = if how == Interruption::MayThrow { "throw" } else { "leave by `longjmp`" };
    prose!("{} may {}, and a caller could then read it", after, deed)
}

pub fn doubt(doubt: Doubt) -> Prose {
    match doubt {
        Doubt::Interrupted { by, how } => prose!("before it, {}", interruption(by, how)),
        Doubt::Exit { branch, to } => prose!("{} may leave the loop for {} first", branch, to),
        Doubt::Bypass { branch, to } => prose!("{} may go to {} and pass it by", branch, to),
        Doubt::InnerCycle { to, .. } => prose!("before it, the inner cycle through {} may never end", to),
        Doubt::NotReached => "no path of the first iteration leads to it".into(),
    }
}

pub(crate) fn doubt_blocker(doubt: Doubt) -> Option<Span> {
    match doubt {
        Doubt::Interrupted { by: inst, .. } | Doubt::Exit { branch: inst, .. } => Some(inst.into()),
        Doubt::Bypass { branch, .. } | Doubt::InnerCycle { branch, .. } => Some(branch.into()),
        Doubt::NotReached => None,
    }
}

pub(crate) fn doubt_remedies(module: &Module, func: &Function, doubt: Doubt) -> Vec<Remedy> {
    match doubt {
        Doubt::Interrupted { by, .. } => callee_remedies(module, func, by, &["nounwind willreturn"]),
        Doubt::Exit { .. } => vec![Remedy::RunFirst("loop-rotate")],
        Doubt::InnerCycle { .. } => vec![Remedy::FunctionAttrs(func.id(), "willreturn")],
        Doubt::Bypass { .. } | Doubt::NotReached => Vec::new(),
    }
}

/// Why the first iteration reaches something, given the edges before it that it cannot take.
pub(crate) fn sure_to_run(ruled_out: &[RuledOut]) -> Prose {
    if ruled_out.is_empty() {
        return "it dominates all exits: every path from the header reaches it, and nothing before it can stop".into();
    }
    let edge = |edge: &RuledOut| {
        let grounds = Prose::list(edge.grounds.iter().copied());
        let given = if edge.grounds.is_empty() { Prose::default() } else { prose!(" (given {})", grounds) };
        prose!("{} does not go to {}{}", edge.branch, edge.to, given)
    };
    prose!("with the phis at their start values, {}", Prose::list(ruled_out.iter().map(edge)))
}

pub(crate) fn voucher(voucher: Voucher) -> Prose {
    match voucher {
        Voucher::Slot(slot) => prose!("the address lies inside the stack slot {}", Value::from(slot)),
        Voucher::Global(global) => prose!("the address lies inside {}", global),
        Voucher::Argument(arg) => prose!("the attributes of {} vouch for the bytes", arg),
        Voucher::Stated(inst) => prose!("{} states that the bytes are dereferenceable", inst),
        Voucher::Allocation(call) => prose!("{} has allocated the bytes, and did not give null", call),
        Voucher::Assumed(assume) => prose!("{} states that the bytes are dereferenceable", assume),
        Voucher::EitherChoice(select) => prose!("both pointers that {} may pick are dereferenceable", select),
        Voucher::Accessed(access) => prose!("{} has already used the bytes", access),
    }
}

pub(crate) fn dereferenceable(by: Voucher) -> Prose {
    prose!("{}; the address is aligned, and nothing can have freed it", voucher(by))
}

pub(crate) fn harmless(harmless: Harmless) -> Prose {
    match harmless {
        Harmless::Total => "it has no effect and is defined for all operands".into(),
        Harmless::SafeDivisor => "with this divisor the division is always defined".into(),
        Harmless::Dereferenceable(by) => dereferenceable(by),
        Harmless::SpeculatableCallee => "the callee is `speculatable`".into(),
        Harmless::LibraryFunction => {
            "it calls a function of the C library that has no effect and cannot fail".into()
        }
    }
}

pub(crate) fn freeing(by: InstId, how: Freeing) -> Prose {
    match how {
        Freeing::Call => prose!("{} may free the memory", by),
        Freeing::Synchronization => {
            prose!("{} may synchronize with another thread, which may then free the memory", by)
        }
        Freeing::StackRelease => prose!("{} may end the life of the stack slot", by),
    }
}

pub(crate) fn freeing_remedies(module: &Module, func: &Function, by: InstId) -> Vec<Remedy> {
    callee_remedies(module, func, by, &["nofree nosync"])
}

pub(crate) fn hazard(hazard: Hazard) -> Prose {
    match hazard {
        Hazard::DivisorMayBeZero(divisor) => prose!("the divisor {} may be zero", divisor),
        Hazard::DivisorMayBePoison(divisor) => prose!("the divisor {} may be poison, and dividing by poison is undefined", divisor),
        Hazard::DivisionMayOverflow(divisor) => prose!("it may divide the least integer by -1, which overflows: the divisor is {}", divisor),
        Hazard::Undereferenceable(gap) => undereferenceable(gap),
        Hazard::Sanitized => "the function is built for a sanitizer, which would report a read that the program does not make".into(),
        Hazard::NotSpeculatable(None) => {
            "the callee is not `speculatable`: even one that touches no memory may be undefined for some arguments".into()
        }
        Hazard::NotSpeculatable(Some(reason)) => {
            prose!("the callee is not `speculatable`, and knowledge of the C library does not apply: {}", not_library(reason))
        }
        Hazard::ArgumentRequirement(arg) => prose!("the callee's declaration makes it undefined for {} to be poison or invalid", arg),
        Hazard::SideEffect => "it has an effect of its own".into(),
    }
}

fn undereferenceable(gap: Undereferenceable) -> Prose {
    match gap {
        Undereferenceable::TooShort { base, known: 0, .. } => {
            prose!("nothing shows that {} points to valid memory", base)
        }
        Undereferenceable::TooShort { base, known, needed, .. } => {
            prose!("only {} bytes at {} are known to be valid, and it needs {}", known, base, needed)
        }
        Undereferenceable::MayBeNull { base } => prose!("{} may be null", base),
        Undereferenceable::Misaligned { known, needed, .. } => {
            prose!(
                "it needs `align {}`, and the address is only known to have `align {}`",
                needed.bytes(),
                known.bytes()
            )
        }
        Undereferenceable::MayBeFreed { guarantee, by, how } => {
            prose!("{}, but since then {}", voucher(guarantee), freeing(by, how))
        }
        Undereferenceable::OutOfBudget => TOO_MUCH_CODE.into(),
    }
}

pub(crate) fn hazard_blocker(hazard: Hazard) -> Option<Span> {
    if let Hazard::Undereferenceable(Undereferenceable::MayBeFreed { by, .. }) = hazard {
        Some(by.into())
    } else {
        None
    }
}

/// For a hazard of `inst`.
pub(crate) fn hazard_remedies(module: &Module, func: &Function, inst: InstId, hazard: Hazard) -> Vec<Remedy> {
    let on_argument =
        |base: Value, attrs: String| Vec::from_iter(base.as_arg().map(|arg| Remedy::ArgAttrs(arg, attrs)));
    match hazard {
        Hazard::Undereferenceable(Undereferenceable::TooShort { base, needed, align, .. }) => {
            on_argument(base, format!("align {} dereferenceable({needed})", align.bytes()))
        }
        Hazard::Undereferenceable(Undereferenceable::Misaligned { base, needed, .. }) => {
            on_argument(base, format!("align {}", needed.bytes()))
        }
        Hazard::Undereferenceable(Undereferenceable::MayBeNull { base }) => {
            on_argument(base, "nonnull".into())
        }
        Hazard::Undereferenceable(Undereferenceable::MayBeFreed { by, .. }) => {
            freeing_remedies(module, func, by)
        }
        Hazard::NotSpeculatable(_) if matches!(func[inst].op, Op::Call(_)) => {
            callee_remedies(module, func, inst, &["speculatable"])
        }
        _ => Vec::new(),
    }
}
