//! Why a pass made a change or left it unmade, and what would have changed its mind.

use serde::{Deserialize, Serialize};

use crate::{Item, Place, Prose};

queries! {
    in Why;
    Decisions(DecisionsQuery) => Vec<Decision>,
}

/// Asks for everything that a step decided about a function, in the order of deciding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecisionsQuery {
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// The decision's number among those of its step and function, as in [`Place::decision`].
    pub index: usize,
    pub subject: Item,
    pub verdict: Verdict,
    pub headline: Prose,
    pub checks: Vec<Check>,
    pub blockers: Vec<Item>,
    /// Whether the refused move can be made anyway.
    pub forcible: bool,
    /// Whether it only says that the subject was never a candidate.
    pub routine: bool,
    /// The C line of the subject.
    pub line: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Done,
    Illegal,
    NotProven,
    NotWorthIt,
    OutOfBudget,
    Forced,
}

impl Verdict {
    pub fn is_refusal(self) -> bool {
        !matches!(self, Verdict::Done | Verdict::Forced)
    }

    pub fn label(self) -> &'static str {
        match self {
            Verdict::Done => "done",
            Verdict::Illegal => "illegal",
            Verdict::NotProven => "not proven",
            Verdict::NotWorthIt => "not worth it",
            Verdict::OutOfBudget => "out of budget",
            Verdict::Forced => "forced",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub outcome: Outcome,
    pub claim: Prose,
    pub evidence: Prose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Held,
    Failed,
    NotChecked,
}
