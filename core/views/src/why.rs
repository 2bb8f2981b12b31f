//! Why a pass made a change or left it unmade, and what would have changed its mind.

use serde::{Deserialize, Serialize};

use crate::{Document, Item, Place, Prose};

queries! {
    in Why;
    Decisions(DecisionsQuery) => Vec<Decision>,
    WhatIf(WhatIfQuery) => Vec<WhatIf>,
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
    /// The other instructions that the decision added, moved or removed.
    pub touched: Vec<Item>,
    pub verdict: Verdict,
    pub headline: Prose,
    pub checks: Vec<Check>,
    pub blockers: Vec<Item>,
    /// Whether the refused move can be made anyway.
    pub forcible: bool,
    /// Whether the pass thought of changes that might lift the refusal. A [`WhatIfQuery`] tries them.
    pub has_remedies: bool,
    /// Whether it only says that the subject was never a candidate.
    pub routine: bool,
    /// The C line of the subject.
    pub line: Option<u32>,
}

impl Decision {
    /// Whether the subject was a true candidate, and was left as it was.
    pub fn keeps_subject(&self) -> bool {
        self.verdict.is_refusal() && !self.routine
    }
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

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Outcome::Held => "yes",
            Outcome::Failed => "no",
            Outcome::NotChecked => "not checked",
        }
    }
}

/// Asks for the smallest changes that lift the refusal at `place.decision`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WhatIfQuery {
    pub place: Place,
}

/// A change to the input that was tried, and that made the pass act.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WhatIf {
    /// Completes "What if …?"
    pub premise: Prose,
    /// What the pass then did.
    pub result: Prose,
    pub patch: Patch,
    /// The step's number once the patch is applied.
    pub step: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// Text to insert into the IR, by rising byte offset.
    pub insertions: Vec<(usize, String)>,
    pub passes: Option<String>,
}

impl Patch {
    /// The document must hold the input that the patch was made for.
    pub fn apply(&self, document: &mut Document) {
        if !self.insertions.is_empty() {
            let mut ir = document.input.ir.to_string();
            for (offset, text) in self.insertions.iter().rev() {
                ir.insert_str(*offset, text);
            }
            document.set_ir(ir.into());
        }
        if let Some(passes) = &self.passes {
            document.set_passes(passes.clone());
        }
    }
}
