//! Making valid IR of what people really paste.

use serde::{Deserialize, Serialize};

queries! {
    in Repair;
    Repair(RepairQuery) => Repair,
}

/// Asked of an input that need not be valid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RepairQuery {
    /// Which dump to take, if the text holds several.
    pub dump: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    /// The repaired text, if it differs and can be read.
    pub ir: Option<String>,
    /// The pipeline of a lit test.
    pub passes: Option<String>,
    /// Each repair, and each thing that the user should know of the result.
    pub notes: Vec<String>,
    /// The banners of `-print-after-all` output.
    pub dumps: Vec<String>,
}
