//! Two pipelines on one input. In each pair, `before` is the document's pipeline and `after` its rival.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::listing::Listing;
use crate::overview::Step;
use crate::{Pair, Place};

queries! {
    in Compare;
    Compare(CompareQuery) => Comparison,
}

/// The second pipeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rival {
    pub passes: String,
    /// Without one, its last step is shown.
    pub step: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompareQuery {
    pub place: Place,
    pub rival: Rival,
    pub metadata: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The rival's timeline, and the step of it that `listing` shows.
    pub steps: Vec<Step>,
    pub step: usize,
    pub listing: Rc<Listing>,
    /// The first steps after which the function differs. Steps that change nothing do not count.
    pub first_difference: Option<Pair<usize>>,
    pub last_steps: Pair<usize>,
    pub same_result: bool,
}
