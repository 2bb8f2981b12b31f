//! The whole pipeline at a glance: the functions, and what each pass did to one of them.

use serde::{Deserialize, Serialize};

use crate::Tab;
use crate::protocol::Halt;

queries! {
    in Overview;
    Overview(OverviewQuery) => Overview,
    Catalog(CatalogQuery) => Catalog,
    Names(NamesQuery) => Vec<FunctionName>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OverviewQuery {
    /// If the module does not define this function, the explorer picks one.
    pub function: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overview {
    /// The functions that the input defines, in its order.
    pub functions: Vec<FunctionEntry>,
    /// The function that `steps` describes. There is none if the input defines none.
    pub function: Option<String>,
    /// All the functions if they are too few to need a search, and else the one on show.
    pub names: Vec<FunctionName>,
    /// Whether the function is large enough to need an outline.
    pub is_large: bool,
    /// The input, then one step for each pass that ran.
    pub steps: Vec<Step>,
    /// How many functions were left alone because they are marked `optnone`.
    pub skipped_optnone: usize,
    /// Whether `inline` can do nothing, because every function is marked `noinline`.
    pub is_all_noinline: bool,
    pub halt: Option<Halt>,
    pub maker: Maker,
    /// Why a log, or the function's part in it, ends early.
    pub endings: Vec<String>,
}

impl Overview {
    /// The function on show, as people know it.
    pub fn shown(&self) -> Option<&FunctionName> {
        self.names.iter().find(|it| Some(&it.symbol) == self.function.as_ref())
    }
}

/// Where the steps come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Maker {
    Passlens,
    Llvm,
    Log,
    /// `@src` and `@tgt`.
    Pair,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionEntry {
    pub name: String,
    pub changed: bool,
}

/// Asks for the functions as people know them, the user's own first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamesQuery {
    /// Only those that this step of our own pipeline changes.
    pub changed_by: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionName {
    /// As in the IR, without the `@`.
    pub symbol: String,
    /// `@main`, or `std::vector<…>::push_back`.
    pub short: String,
    /// With its parameters and template arguments. It is empty if it would say no more.
    pub full: String,
    pub is_library: bool,
    pub changed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// The pass's name, or `input`.
    pub name: String,
    /// The name, with `#2` for the second run of that pass. It is how links name the step.
    pub label: String,
    /// Whether the step changed the function or the declaration of something that it calls.
    pub changed: bool,
    pub tally: Tally,
    /// How many changes the pass considered and did not make.
    pub refused: usize,
    /// Whether a refused move was made anyway.
    pub forced: bool,
    /// How many remarks LLVM made.
    pub remarks: usize,
    /// What a pass of LLVM's ran on.
    pub unit: Option<String>,
    /// Why `opt` may decide otherwise.
    pub caveat: Option<String>,
}

/// How many instructions a step moved, added, removed and changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub moved: usize,
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
}

impl Step {
    /// A step that did nothing and has nothing to say is folded away in the timeline.
    pub fn is_quiet(&self) -> bool {
        !self.changed && self.refused == 0 && self.remarks == 0
    }
}

/// The step shown until the user picks one: the first pass of code motion with something to say,
/// or else the last step that changed anything, or else the first that refused to.
pub fn most_telling(steps: &[Step]) -> usize {
    const CODE_MOTION: [&str; 3] = ["licm", "gvn-hoist", "sink-invariant-load"];
    let moves_code = |step: &Step| step.name.split('<').next().is_some_and(|it| CODE_MOTION.contains(&it));
    (steps.iter().position(|step| moves_code(step) && (step.changed || step.refused > 0)))
        .or_else(|| steps.iter().rposition(|step| step.changed))
        .or_else(|| steps.iter().position(|step| step.refused > 0))
        .unwrap_or(0)
}

/// Asks for the passes and the kinds of graph that exist. It needs no input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CatalogQuery;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Catalog {
    pub passes: Vec<PassEntry>,
    /// Each with its title.
    pub tabs: Vec<(Tab, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassEntry {
    pub name: String,
    pub summary: String,
}
