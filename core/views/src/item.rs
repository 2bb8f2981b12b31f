//! How views point at things: an item of a function, a place in the pipeline, a side of a step.

use std::fmt;
use std::ops::Index;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::compare::Rival;

/// Something that can be selected. Ids are never reused, so an item means the same thing at every step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    Inst(u32),
    Block(u32),
    Arg(u32),
    Global(u32),
    /// A line of the C source, counted from 1. It stands for the instructions made from it.
    Line(u32),
}

/// The spelling used in `data-item` attributes.
impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Item::Inst(id) => write!(f, "inst-{id}"),
            Item::Block(id) => write!(f, "block-{id}"),
            Item::Arg(id) => write!(f, "arg-{id}"),
            Item::Global(id) => write!(f, "global-{id}"),
            Item::Line(line) => write!(f, "line-{line}"),
        }
    }
}

/// One function at one step of the pipeline, which has a state before it and a state after it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The function's name, without the `@`.
    pub function: String,
    /// Step 0 is the input, the same on both sides. Step `n` is the pipeline's `n`th pass.
    pub step: usize,
    /// Narrows the step to one of its decisions about this function, counted from 0.
    pub decision: Option<usize>,
    #[serde(default)]
    pub after: After,
}

/// Where the after side comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum After {
    #[default]
    Pass,
    /// The user's own IR, in place of what the pass made.
    Written(Rc<str>),
    /// A step of another pipeline. The before side is then what this pass made.
    Rival(Rival),
}

impl Place {
    pub fn new(function: impl Into<String>, step: usize) -> Self {
        Place { function: function.into(), step, decision: None, after: After::Pass }
    }

    pub fn whole_step(self) -> Self {
        Place { decision: None, ..self }
    }

    /// Whether it is only the input, which has nothing to be set beside.
    pub fn has_one_side(&self) -> bool {
        self.step == 0 && self.after == After::Pass
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Before,
    After,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Before, Side::After];

    pub fn name(self) -> &'static str {
        match self {
            Side::Before => "before",
            Side::After => "after",
        }
    }
}

/// Something for each side of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pair<T> {
    pub before: T,
    pub after: T,
}

impl<T> Pair<T> {
    pub fn from_fn(mut make: impl FnMut(Side) -> T) -> Self {
        Pair { before: make(Side::Before), after: make(Side::After) }
    }
}

impl<T> Index<Side> for Pair<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Before => &self.before,
            Side::After => &self.after,
        }
    }
}
