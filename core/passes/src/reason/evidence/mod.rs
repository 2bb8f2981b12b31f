//! Words and remedies for the witnesses of must-execute and speculation, shared by the passes.

pub mod evolution;
pub mod memory;

use passlens_analysis::{
    DereferenceableBy, Freeing, Interruption, NotGuaranteed, RuledOut, SafeToSpeculate, Undereferenceable,
    UnsafeToSpeculate,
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

pub fn why_not_guaranteed(why_not: NotGuaranteed) -> Prose {
    match why_not {
        NotGuaranteed::Interrupted { by, how } => prose!("before it, {}", interruption(by, how)),
        NotGuaranteed::Exit { branch, to } => prose!("{} may leave the loop for {} first", branch, to),
        NotGuaranteed::Bypass { branch, to } => prose!("{} may go to {} and pass it by", branch, to),
        NotGuaranteed::InnerCycle { to, .. } => {
            prose!("before it, the inner cycle through {} may never end", to)
        }
        NotGuaranteed::NotReached => "no path of the first iteration leads to it".into(),
    }
}

pub(crate) fn execution_blocker(why_not: NotGuaranteed) -> Option<Span> {
    match why_not {
        NotGuaranteed::Interrupted { by: inst, .. } | NotGuaranteed::Exit { branch: inst, .. } => {
            Some(inst.into())
        }
        NotGuaranteed::Bypass { branch, .. } | NotGuaranteed::InnerCycle { branch, .. } => {
            Some(branch.into())
        }
        NotGuaranteed::NotReached => None,
    }
}

pub(crate) fn execution_remedies(module: &Module, func: &Function, why_not: NotGuaranteed) -> Vec<Remedy> {
    match why_not {
        NotGuaranteed::Interrupted { by, .. } => callee_remedies(module, func, by, &["nounwind willreturn"]),
        NotGuaranteed::Exit { .. } => vec![Remedy::RunFirst("loop-rotate")],
        NotGuaranteed::InnerCycle { .. } => vec![Remedy::FunctionAttrs(func.id(), "willreturn")],
        NotGuaranteed::Bypass { .. } | NotGuaranteed::NotReached => Vec::new(),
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

pub(crate) fn dereferenceable_by(guarantee: DereferenceableBy) -> Prose {
    match guarantee {
        DereferenceableBy::Slot(slot) => {
            prose!("the address lies inside the stack slot {}", Value::from(slot))
        }
        DereferenceableBy::Global(global) => prose!("the address lies inside {}", global),
        DereferenceableBy::Argument(arg) => prose!("the attributes of {} vouch for the bytes", arg),
        DereferenceableBy::Stated(inst) => prose!("{} states that the bytes are dereferenceable", inst),
        DereferenceableBy::Allocation(call) => {
            prose!("{} has allocated the bytes, and did not give null", call)
        }
        DereferenceableBy::Assumed(assume) => prose!("{} states that the bytes are dereferenceable", assume),
        DereferenceableBy::EitherChoice(select) => {
            prose!("both pointers that {} may pick are dereferenceable", select)
        }
        DereferenceableBy::Accessed(access) => prose!("{} has already used the bytes", access),
    }
}

pub(crate) fn dereferenceable(by: DereferenceableBy) -> Prose {
    prose!("{}; the address is aligned, and nothing can have freed it", dereferenceable_by(by))
}

pub(crate) fn harmless(harmless: SafeToSpeculate) -> Prose {
    match harmless {
        SafeToSpeculate::Total => "it has no effect and is defined for all operands".into(),
        SafeToSpeculate::SafeDivisor => "with this divisor the division is always defined".into(),
        SafeToSpeculate::Dereferenceable(by) => dereferenceable(by),
        SafeToSpeculate::SpeculatableCallee => "the callee is `speculatable`".into(),
        SafeToSpeculate::LibraryFunction => {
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

pub(crate) fn hazard(hazard: UnsafeToSpeculate) -> Prose {
    match hazard {
        UnsafeToSpeculate::DivisorMayBeZero(divisor) => prose!("the divisor {} may be zero", divisor),
        UnsafeToSpeculate::DivisorMayBePoison(divisor) => prose!("the divisor {} may be poison, and dividing by poison is undefined", divisor),
        UnsafeToSpeculate::DivisionMayOverflow(divisor) => prose!("it may divide the least integer by -1, which overflows: the divisor is {}", divisor),
        UnsafeToSpeculate::Undereferenceable(gap) => undereferenceable(gap),
        UnsafeToSpeculate::Sanitized => "the function is built for a sanitizer, which would report a read that the program does not make".into(),
        UnsafeToSpeculate::NotSpeculatable(None) => {
            "the callee is not `speculatable`: even one that touches no memory may be undefined for some arguments".into()
        }
        UnsafeToSpeculate::NotSpeculatable(Some(reason)) => {
            prose!("the callee is not `speculatable`, and knowledge of the C library does not apply: {}", not_library(reason))
        }
        UnsafeToSpeculate::ArgumentRequirement(arg) => prose!("the callee's declaration makes it undefined for {} to be poison or invalid", arg),
        UnsafeToSpeculate::SideEffect => "it has an effect of its own".into(),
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
            prose!("{}, but since then {}", dereferenceable_by(guarantee), freeing(by, how))
        }
        Undereferenceable::OutOfBudget => TOO_MUCH_CODE.into(),
    }
}

pub(crate) fn hazard_blocker(hazard: UnsafeToSpeculate) -> Option<Span> {
    if let UnsafeToSpeculate::Undereferenceable(Undereferenceable::MayBeFreed { by, .. }) = hazard {
        Some(by.into())
    } else {
        None
    }
}

/// For a hazard of `inst`.
pub(crate) fn hazard_remedies(
    module: &Module,
    func: &Function,
    inst: InstId,
    hazard: UnsafeToSpeculate,
) -> Vec<Remedy> {
    let on_argument =
        |base: Value, attrs: String| Vec::from_iter(base.as_arg().map(|arg| Remedy::ArgAttrs(arg, attrs)));
    match hazard {
        UnsafeToSpeculate::Undereferenceable(Undereferenceable::TooShort { base, needed, align, .. }) => {
            on_argument(base, format!("align {} dereferenceable({needed})", align.bytes()))
        }
        UnsafeToSpeculate::Undereferenceable(Undereferenceable::Misaligned { base, needed, .. }) => {
            on_argument(base, format!("align {}", needed.bytes()))
        }
        UnsafeToSpeculate::Undereferenceable(Undereferenceable::MayBeNull { base }) => {
            on_argument(base, "nonnull".into())
        }
        UnsafeToSpeculate::Undereferenceable(Undereferenceable::MayBeFreed { by, .. }) => {
            freeing_remedies(module, func, by)
        }
        UnsafeToSpeculate::NotSpeculatable(_) if matches!(func[inst].op, Op::Call(_)) => {
            callee_remedies(module, func, inst, &["speculatable"])
        }
        _ => Vec::new(),
    }
}
