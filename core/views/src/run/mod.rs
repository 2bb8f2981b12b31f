//! Runs of a function, the checker's verdicts and forced moves, as data to draw.

mod verdict;

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
pub use verdict::{Counterexample, Proof, Unreached, Verdict};

use crate::bookmark::Reference;
use crate::graphs::Graph;
use crate::listing::Line;
use crate::{Edit, Item, Pair, Place, Side, is_default};

/// The steps after which a run in the page is stopped.
pub const STEP_BUDGET: u64 = 1_000_000;

queries! {
    in Run;
    Verdict(VerdictQuery) => Verdict,
    Sample(SampleQuery) => Sample,
    Outcomes(OutcomesQuery) => Outcomes,
    Moment(MomentQuery) => Moment,
    Counts(CountsQuery) => Rc<[Graph]>,
    AfterText(AfterTextQuery) => Rc<str>,
    FirstBad(FirstBadQuery) => Bisection,
}

/// The choices made in the Run tab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// By function, the input that the user has typed or asked for.
    #[serde(skip_serializing_if = "is_default")]
    pub inputs: BTreeMap<String, String>,
    /// Whether a counterexample, if there is one, is run in place of that input.
    #[serde(skip_serializing_if = "is_default")]
    pub replay: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub pane: Pane,
    /// Where the first links and drafts had the user's versions. Opening one moves them to the document.
    #[serde(skip_serializing)]
    pub(crate) edits: Vec<Edit>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pane {
    #[default]
    Steps,
    Cfg,
    Editor,
}

/// A move that a pass refused and is told to make anyway.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ForcedMove {
    pub function: String,
    pub step: Reference,
    pub inst: Reference,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerdictQuery {
    pub place: Place,
    /// An input of the user's, to try besides the generated ones.
    pub typed: Option<String>,
}

/// Asks for the first generated input, from `round` on, on which the before side does some defined work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleQuery {
    pub place: Place,
    pub round: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub input: String,
    pub round: u64,
    /// If the function runs to its end on none of the inputs that were tried, their number.
    pub tried_in_vain: usize,
}

/// Asks how both sides end on an input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutcomesQuery {
    pub place: Place,
    pub input: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcomes {
    pub sides: Pair<Outcome>,
    /// On this input alone.
    pub verdict: Verdict,
    /// What external functions and other threads did.
    pub circumstances: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The rest of a sentence about the function: "returns 5".
    pub ending: String,
    pub is_defined: bool,
    /// A clause that names the callees which a model has played.
    pub invented: Option<String>,
    pub instructions: u64,
    pub loads: u64,
    pub stores: u64,
}

/// Asks for the state of one side after `at` instructions, or else at its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MomentQuery {
    pub run: OutcomesQuery,
    pub side: Side,
    pub at: Option<u64>,
    pub metadata: bool,
    /// How many objects are wanted, and how many values of each.
    pub values: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// The functions that are running, outermost first. `rows` are of the last.
    pub stack: Vec<String>,
    pub rows: Vec<Row>,
    /// The instruction that runs next, or that ended the run.
    pub current: Option<Item>,
    pub has_failed: bool,
    /// Whether the items are those that the other tabs know.
    pub shares_items: bool,
    pub memory: Vec<Object>,
    pub more_objects: usize,
    pub output: String,
}

/// An argument, a block's label or an instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub line: Line,
    /// How often it has run so far.
    pub count: Option<u64>,
    /// Its latest result.
    pub value: Option<String>,
    /// Whether it is a call that a model has played.
    pub is_invented: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    pub name: String,
    pub shape: String,
    pub remark: Option<String>,
    pub elements: Vec<String>,
    pub is_cut_short: bool,
}

/// Asks for the CFG of both sides, with how often each block runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CountsQuery {
    pub run: OutcomesQuery,
}

/// Asks for the function after a step, and what it names, as text to be edited.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AfterTextQuery {
    pub place: Place,
}

/// Asks for the first pass of a log that has a counterexample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FirstBadQuery {
    /// Where the site is served, for the report's link.
    pub base_url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bisection {
    pub summary: String,
    pub culprit: Option<Culprit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Culprit {
    pub function: String,
    pub step: usize,
    /// The input that shows the fault.
    pub input: String,
    /// In Markdown.
    pub report: String,
}

/// A count with its thousands set apart.
pub fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}
