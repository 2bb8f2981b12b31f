//! Why a pass did something, or did not.

mod checklist;
pub mod evidence;
mod prose;
mod render;

pub(crate) use checklist::{Checked, require};
pub use checklist::{Checklist, Witness};
use passlens_ir::{ArgId, Function, GlobalId, Module};
pub use prose::{Prose, Span};
pub use render::Namer;

/// A plan or a blocker: an enum of ids that holds the evidence for a decision.
///
/// Derive `strum::AsRefStr`, which names the kind of a reason, and `strum::VariantNames`, which
/// lists the kinds in the pass table so that the tests can insist on a fixture for each.
pub trait Reason: AsRef<str> + 'static {
    /// `func` is the function after the pass. What was erased is still readable in it, but
    /// nothing may be concluded from where things stand.
    fn explain(&self, module: &Module, func: &Function) -> Explanation;

    /// For reasons that come by the thousand: whether the explanation is sure to be routine, without wording it.
    fn is_plainly_routine(&self, _: &Function) -> bool {
        false
    }

    /// Whether it is only about the canonical forms of loops, which other passes arrange for their own work.
    fn is_scaffolding(&self) -> bool {
        false
    }
}

/// What a pass decided about one change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Done,
    /// Made on request, although it was refused.
    Forced,
    /// The change would be wrong, or cannot be expressed.
    Illegal,
    /// It might be right, but the analyses cannot show it.
    NotProven,
    NotWorthIt,
    OutOfBudget,
}

impl Ruling {
    pub fn label(self) -> &'static str {
        match self {
            Ruling::Done => "done",
            Ruling::Forced => "forced",
            Ruling::Illegal => "illegal",
            Ruling::NotProven => "not proven",
            Ruling::NotWorthIt => "not worth it",
            Ruling::OutOfBudget => "out of budget",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Held,
    Failed,
    /// An earlier check had already failed.
    NotChecked,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub status: Status,
    pub claim: Prose,
    /// May be empty.
    pub evidence: Prose,
}

/// A change to the input that might lift a refusal. Only running the pass again can tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Attributes, as IR text, for an argument of this function.
    ArgAttrs(ArgId, String),
    /// Attributes, as IR text, for a callee or for this function itself.
    FunctionAttrs(GlobalId, &'static str),
    /// Passes to run just before this one.
    RunFirst(&'static str),
    /// One more option for this very pass.
    PassOption(&'static str),
}

#[derive(Clone, Debug)]
pub struct Explanation {
    pub ruling: Ruling,
    pub headline: Prose,
    pub checks: Vec<Check>,
    /// The instructions and blocks that stand in the way.
    pub blockers: Vec<Span>,
    pub remedies: Vec<Remedy>,
    /// Whether naming the subject in [`Options::forced`](crate::Options) makes the move anyway.
    pub forcible: bool,
    /// Whether it only says that the subject was never a candidate, so that a list may fold it away.
    pub routine: bool,
}

impl Explanation {
    pub fn new(ruling: Ruling, headline: impl Into<Prose>) -> Self {
        let (checks, blockers, remedies) = Default::default();
        Self {
            ruling,
            headline: headline.into(),
            checks,
            blockers,
            remedies,
            forcible: false,
            routine: false,
        }
    }

    pub fn done(headline: impl Into<Prose>) -> Self {
        Self::new(Ruling::Done, headline)
    }

    pub fn check(mut self, status: Status, claim: impl Into<Prose>, evidence: impl Into<Prose>) -> Self {
        self.checks.push(Check { status, claim: claim.into(), evidence: evidence.into() });
        self
    }

    pub fn held(self, claim: impl Into<Prose>, evidence: impl Into<Prose>) -> Self {
        self.check(Status::Held, claim, evidence)
    }

    pub fn failed(self, claim: impl Into<Prose>, evidence: impl Into<Prose>) -> Self {
        self.check(Status::Failed, claim, evidence)
    }

    pub fn blocked_by(mut self, blocker: impl Into<Span>) -> Self {
        self.blockers.push(blocker.into());
        self
    }

    pub fn blocked_by_any(mut self, blockers: impl IntoIterator<Item = impl Into<Span>>) -> Self {
        self.blockers.extend(blockers.into_iter().map(Into::into));
        self
    }

    /// The explanation of a refusal, for a move that was made in spite of it.
    pub fn overruled(self, headline: Prose) -> Self {
        Self {
            ruling: Ruling::Forced,
            headline,
            remedies: Vec::new(),
            forcible: false,
            routine: false,
            ..self
        }
    }

    pub fn with_remedies(mut self, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        for remedy in remedies {
            if !self.remedies.contains(&remedy) {
                self.remedies.push(remedy);
            }
        }
        self
    }

    pub fn forcible(self, forcible: bool) -> Self {
        Self { forcible, ..self }
    }

    pub fn routine(self) -> Self {
        Self { routine: true, ..self }
    }
}
