//! The user's Python script, and the assignment that it may answer.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::{Document, View};

/// What a pipeline, and the Dataflow tab, call the script.
pub const NAME: &str = "script";

/// No pipeline is as long, so a view takes this for its last step.
pub const LAST_STEP: usize = 1_000;

queries! {
    in Script;
    Transcript(TranscriptQuery) => Transcript,
    Sheet(SheetQuery) => Sheet,
    Mark(MarkQuery) => Mark,
}

/// Asks what the script prints as it runs on a function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TranscriptQuery {
    pub function: String,
    /// An analysis runs after this step.
    pub step: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    pub printed: String,
    /// The line, if it has one, and the message.
    pub fault: Option<(Option<u32>, String)>,
    /// Whether it is a pass that the pipeline does not name.
    pub is_left_out: bool,
}

/// Asks how to show a [`Document::assignment`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SheetQuery(pub Rc<str>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    pub title: String,
    pub text: String,
    /// The name and the IR of each open input.
    pub inputs: Vec<(String, Rc<str>)>,
}

/// Asks what the work in `document` earns on one input of its assignment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkQuery {
    pub document: Document,
    pub input: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// In hundredths of a point, as is `most`.
    pub points: u32,
    pub most: u32,
    pub outcome: Outcome,
    /// A sentence, in which backquotes enclose code.
    pub detail: String,
    /// The input with the work on it, and where to look.
    pub scene: Option<(Document, View)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Outcome {
    Right,
    /// Right, but it gains less than the reference.
    Slower,
    Wrong,
    /// There is no result to judge.
    Failed,
    Inconclusive,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        ["right", "slower", "wrong", "failed", "inconclusive"][self as usize]
    }
}

/// Hundredths of a point, with no more digits than they need.
pub fn points(hundredths: u32) -> String {
    let text = format!("{}.{:02}", hundredths / 100, hundredths % 100);
    text.trim_end_matches('0').trim_end_matches('.').into()
}

/// `passes`, and then the script.
pub fn after(passes: &str) -> String {
    if passes.trim().is_empty() { NAME.into() } else { format!("{passes},{NAME}") }
}
