//! Why a pass made a change or left it unmade, and what would have changed its mind.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::run::ForcedMove;
use crate::search::Words;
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    /// The decision's number among those of its step and function, as in [`Place::decision`].
    pub index: usize,
    pub subject: Item,
    /// The subject as it was before the step, if it is an instruction.
    pub instruction: Option<String>,
    /// The other instructions that the decision added, moved or removed.
    pub touched: Vec<Item>,
    pub ruling: Ruling,
    pub headline: Prose,
    pub checks: Vec<Check>,
    pub blockers: Vec<Item>,
    /// What makes the refused move anyway, or has made it.
    pub force: Option<ForcedMove>,
    /// Whether the pass thought of changes that might lift the refusal. A [`WhatIfQuery`] tries them.
    pub has_remedies: bool,
    /// Whether it only says that the subject was never a candidate.
    pub routine: bool,
    /// Where the subject comes from, if the IR has debug locations.
    pub source: Option<SourceLine>,
    /// Where it stands in a long list. A short one stays in the order of deciding.
    pub filing: Option<Filing>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filing {
    /// From 0 for the decision that matters most. Those of one place, and of one cause in it, are adjacent.
    pub rank: usize,
    /// The subject's loop. It is empty in a function that has none.
    pub place: String,
    /// What it shares with its neighbours, such as a blocker.
    pub cause: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
    /// Whether the file is the one that was compiled, and not a header.
    pub is_in_main_file: bool,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Decision {
    /// Whether the subject was a true candidate, and was left as it was.
    pub fn keeps_subject(&self) -> bool {
        self.ruling.is_refusal() && !self.routine
    }

    /// Its place and its cause, or nothing in a short list.
    pub fn headings(&self) -> (&str, &str) {
        self.filing.as_ref().map_or(("", ""), |filing| (&filing.place, &filing.cause))
    }

    /// Whether the words are in what a list says of it.
    pub fn has(&self, words: &Words) -> bool {
        let ((place, cause), ruling) = (self.headings(), self.ruling.label());
        let kept = if self.keeps_subject() { "kept" } else { "" };
        words.is_empty() || words.are_in(&format!("{place} {cause} {kept} {ruling} {}", self.headline))
    }
}

/// All the decisions of a step, in the order in which they are listed.
pub fn ranked(decisions: &[Decision]) -> Vec<&Decision> {
    let mut ranked: Vec<&Decision> = decisions.iter().collect();
    for decision in decisions {
        decision.filing.iter().for_each(|filing| ranked[filing.rank] = decision);
    }
    ranked
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ruling {
    Done,
    Illegal,
    NotProven,
    NotWorthIt,
    OutOfBudget,
    Forced,
    /// LLVM says so.
    Remark,
    /// What our pass would do in the place of LLVM's.
    Opinion,
}

impl Ruling {
    pub fn is_refusal(self) -> bool {
        !matches!(self, Ruling::Done | Ruling::Forced | Ruling::Remark | Ruling::Opinion)
    }

    pub fn label(self) -> &'static str {
        match self {
            Ruling::Done => "done",
            Ruling::Illegal => "illegal",
            Ruling::NotProven => "not proven",
            Ruling::NotWorthIt => "not worth it",
            Ruling::OutOfBudget => "out of budget",
            Ruling::Forced => "forced",
            Ruling::Remark => "LLVM",
            Ruling::Opinion => "second opinion",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

/// Asks for the smallest changes that lift the refusal at `place.decision`, or else each refusal of the step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WhatIfQuery {
    pub place: Place,
}

/// A change to the input that was tried, and that made the pass act.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WhatIf {
    /// The refusal that it lifts.
    pub decision: usize,
    /// Completes "What if …?"
    pub premise: Prose,
    /// What the pass then did.
    pub result: Prose,
    pub patch: Patch,
    /// The step's number, and the subject, once the patch is applied.
    pub step: usize,
    pub subject: Item,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
