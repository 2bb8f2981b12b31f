//! The record of a legality function, which is the checklist that a reader sees.
//!
//! A legality function is a list of checks. Each names a condition, and gives a witness or a blocker:
//!
//! ```text
//! checks.check(Condition::NoOtherWriter, location.has_no_other_writer())?;
//! let load = checks.prove(Condition::SafeLoad, location.can_speculate_load())?;
//! ```

use std::rc::Rc;

use strum::VariantNames;

use super::{Explanation, Prose, Ruling, Status};

/// What shows that a condition holds. It is put into words only when somebody asks.
pub trait Witness: 'static {
    fn evidence(&self) -> Prose;
}

impl Witness for &'static str {
    fn evidence(&self) -> Prose {
        (*self).into()
    }
}

/// With recording off it is a counter, and allocates nothing.
#[derive(Clone)]
pub struct Checklist {
    /// The conditions in words, in the order in which they are checked.
    claims: &'static [&'static str],
    held: usize,
    has_failed: bool,
    /// Each with the position of its claim. `None` with recording off.
    witnesses: Option<Vec<(usize, Rc<dyn Witness>)>>,
}

/// A plan or a blocker, with the checks that led to it.
pub(crate) struct Checked<R> {
    pub reason: R,
    pub checks: Checklist,
}

impl<R: AsRef<str>> AsRef<str> for Checked<R> {
    fn as_ref(&self) -> &str {
        self.reason.as_ref()
    }
}

impl Checklist {
    /// `C` is an enum of conditions that derives `VariantNames` and `IntoStaticStr`, with each claim as a name.
    pub fn of<C: VariantNames>(record: bool) -> Self {
        Self { claims: C::VARIANTS, held: 0, has_failed: false, witnesses: record.then(Vec::new) }
    }

    /// Notes whether the next condition holds, and hands `outcome` on.
    pub fn check<T, B>(&mut self, condition: impl Into<&'static str>, outcome: Result<T, B>) -> Result<T, B> {
        debug_assert!(!self.has_failed, "a list ends at its first failure");
        debug_assert_eq!(self.claims[self.held], condition.into(), "conditions are checked in their order");
        self.held += usize::from(outcome.is_ok());
        self.has_failed = outcome.is_err();
        outcome
    }

    /// As [`Self::check`], and keeps the witness.
    pub fn prove<W: Witness + Clone, B>(
        &mut self,
        condition: impl Into<&'static str>,
        outcome: Result<W, B>,
    ) -> Result<W, B> {
        if let (Some(witnesses), Ok(witness)) = (&mut self.witnesses, &outcome) {
            witnesses.push((self.held, Rc::new(witness.clone())));
        }
        self.check(condition, outcome)
    }

    /// The list up to `condition`, if that much has held: the checklist of a lesser change.
    pub fn held_through(&self, condition: impl Into<&'static str>) -> Option<Self> {
        let last = condition.into();
        let held = 1 + self.claims[..self.held].iter().position(|&claim| claim == last)?;
        Some(Self { claims: &self.claims[..held], held, has_failed: false, ..self.clone() })
    }

    pub(crate) fn with<R>(self, reason: R) -> Checked<R> {
        Checked { reason, checks: self }
    }

    pub fn done(&self, headline: Prose) -> Explanation {
        debug_assert_eq!(self.held, self.claims.len(), "a change needs every condition");
        self.show(Explanation::done(headline), Prose::default())
    }

    /// `objection` is the evidence against the condition that failed.
    pub fn refused(&self, ruling: Ruling, headline: Prose, objection: impl Into<Prose>) -> Explanation {
        debug_assert!(self.has_failed, "a refusal needs a condition that failed");
        self.show(Explanation::new(ruling, headline), objection.into())
    }

    fn show(&self, mut explanation: Explanation, objection: Prose) -> Explanation {
        let (held, rest) = self.claims.split_at(self.held);
        explanation.checks.reserve(self.claims.len());
        for (position, &claim) in held.iter().enumerate() {
            let witness = self.witnesses.iter().flatten().find(|(at, _)| *at == position);
            explanation = explanation.held(claim, witness.map(|(_, w)| w.evidence()).unwrap_or_default());
        }
        let mut rest = rest.iter();
        if self.has_failed
            && let Some(&claim) = rest.next()
        {
            explanation = explanation.failed(claim, objection);
        }
        rest.fold(explanation, |explanation, &claim| explanation.check(Status::NotChecked, claim, ""))
    }
}

/// The outcome of a check that is a plain yes or no.
pub(crate) fn require<B>(holds: bool, blocker: B) -> Result<(), B> {
    if holds { Ok(()) } else { Err(blocker) }
}
