//! Why a function gained an attribute, or did not.

use passlens_analysis::memory::Capture;
use passlens_ir::attributes::{Captured, Captures};
use passlens_ir::print::attrs_to_string;
use passlens_ir::{ArgId, Attr, AttrSet, Function, GlobalId, MemoryEffects, MemoryKind, ModRef, Module};
use strum::{AsRefStr, VariantNames};

use super::Culprit;
use super::promises::Promise;
use crate::evidence::memory;
use crate::{Explanation, Prose, Reason, Ruling, prose};

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Inferred {
    Promise { function: GlobalId, promise: Promise },
    Memory { function: GlobalId, effects: MemoryEffects },
    Captures { arg: ArgId, captures: Captures },
}

impl Promise {
    fn keyword(self) -> &'static str {
        self.flag().into()
    }

    /// Why it holds, and what an instruction that breaks it may do.
    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Promise::NoUnwind => ("no exception can leave it", "may throw"),
            Promise::NoFree => ("nothing that it calls can free memory", "may free memory"),
            Promise::NoSync => ("nothing in it can synchronize with another thread", "may synchronize"),
            Promise::WillReturn => ("nothing in it can go on for ever", "may go on for ever"),
        }
    }
}

impl Reason for Inferred {
    fn explain(&self, module: &Module, _: &Function) -> Explanation {
        match *self {
            Inferred::Promise { function, promise } => Explanation::done(prose!(
                "{} becomes `{}`: {}",
                function,
                promise.keyword(),
                promise.wording().0
            )),
            Inferred::Memory { function, effects } => explain_memory(module, function, effects),
            Inferred::Captures { arg, captures } => {
                let extent = if captures == Captures::NONE {
                    "it is not captured at all"
                } else if captures.other.is_empty() {
                    "it leaves only as the result"
                } else if captures.ret.contains(Captured::PROVENANCE) {
                    "the right to access memory through it leaves only as the result"
                } else {
                    "its address may be looked at, but no right to access memory through it is kept"
                };
                Explanation::done(prose!(
                    "{} becomes `{}`: {}",
                    arg,
                    spelled(module, Attr::Captures(captures)),
                    extent
                ))
            }
        }
    }
}

fn spelled(module: &Module, attr: Attr) -> String {
    let mut set = AttrSet::default();
    set.insert(attr);
    attrs_to_string(module, &set)
}

fn explain_memory(module: &Module, function: GlobalId, effects: MemoryEffects) -> Explanation {
    let kinds = [
        (MemoryKind::Argument, "memory that its arguments point to"),
        (MemoryKind::Other, "other memory that its callers can see"),
        (MemoryKind::Inaccessible, "state outside the module"),
    ];
    let verb = |access: ModRef| match (access.reads(), access.writes()) {
        (false, false) => "not touched",
        (true, false) => "only read",
        (false, true) => "only written",
        (true, true) => "read and written",
    };
    let headline = prose!("{} becomes `{}`", function, spelled(module, Attr::Memory(effects)));
    kinds
        .into_iter()
        .fold(Explanation::done(headline), |all, (kind, claim)| all.held(claim, verb(effects.get(kind))))
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum NotInferred {
    Replaceable(GlobalId),
    Incomplete(GlobalId),
    Broken { function: GlobalId, promise: Promise, culprit: Culprit },
    AnyMemory { function: GlobalId, culprit: Culprit },
    Captured { arg: ArgId, capture: Capture },
}

impl Reason for NotInferred {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let illegal = |function: GlobalId, why| {
            Explanation::new(Ruling::Illegal, prose!("{} gains no attributes: {}", function, why))
                .failed("its body shows all that a call of it does", "")
        };
        match *self {
            NotInferred::Replaceable(function) => {
                illegal(function, "the linker or the loader may pick another body for it")
            }
            NotInferred::Incomplete(function) => illegal(
                function,
                "the body of a naked function or a coroutine does not show all that it does",
            ),
            NotInferred::Broken { function, promise, culprit } => {
                let headline = prose!("{} does not become `{}`", function, promise.keyword());
                blame(function, headline, culprit, promise.wording().1).failed(promise.wording().0, "")
            }
            NotInferred::AnyMemory { function, culprit } => {
                let deed = "may synchronize with other threads, or touch any memory";
                blame(function, prose!("{} gains no `memory` attribute", function), culprit, deed)
                    .failed("there is memory that it leaves alone", "")
            }
            NotInferred::Captured { arg, capture } => {
                let evidence = memory::capture(module, func, arg.into(), capture);
                Explanation::new(Ruling::NotProven, prose!("{} gains no `captures`: {}", arg, evidence))
                    .failed("no use of it lets the pointer out", "")
                    .blocked_by(capture.by)
            }
        }
    }
}

fn blame(function: GlobalId, headline: Prose, culprit: Culprit, deed: &'static str) -> Explanation {
    if culprit.function == function {
        Explanation::new(Ruling::NotProven, prose!("{}: {} {}", headline, culprit.inst, deed))
            .blocked_by(culprit.inst)
    } else {
        Explanation::new(
            Ruling::NotProven,
            prose!("{}: it leads to a call of {}, which {}", headline, culprit.function, deed),
        )
    }
}
