//! A step as text for other tools.

use serde::{Deserialize, Serialize};

use crate::{Place, Side};

queries! {
    in Export;
    Export(ExportQuery) => String,
    Extract(ExtractQuery) => Extract,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportQuery {
    pub place: Place,
    pub format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Format {
    /// The whole module.
    Ir(Side),
    /// The commands that run the pipeline up to the step, for LLVM and for passlens.
    OptCommand,
    /// The function before the step, with CHECK lines for what the step makes of it.
    LitTest,
    /// The two sides as `@src` and `@tgt`, for Alive2 or `passlens check`.
    SourceAndTarget,
}

/// Asks for the input, cut down to one function and what it needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExtractQuery {
    pub function: String,
    /// Of a log, only this step is taken.
    pub step: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extract {
    pub ir: String,
    /// Whether the pipeline was seen to treat the function as it does in the whole input.
    pub is_faithful: bool,
    /// Whether it is one step of a log.
    pub is_pair: bool,
}
