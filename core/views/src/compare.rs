//! Two pipelines on one input. In each pair, `before` is the document's pipeline and `after` its rival.

use serde::{Deserialize, Serialize};

use crate::Pair;
use crate::overview::Step;

queries! {
    in Compare;
    Compare(CompareQuery) => Comparison,
}

/// The second pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rival {
    pub passes: String,
    /// Without one, its last step is shown.
    pub step: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompareQuery {
    pub function: String,
    /// The rival's.
    pub passes: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The rival's timeline.
    pub steps: Vec<Step>,
    /// The first steps after which the function differs. Steps that change nothing do not count.
    pub first_difference: Option<Pair<usize>>,
    pub last_steps: Pair<usize>,
    pub same_result: bool,
}
