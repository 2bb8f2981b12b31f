//! Making valid IR of what people really paste.

use serde::{Deserialize, Serialize};

queries! {
    in Repair;
    Repair(RepairQuery) => Repair,
}

/// Asked of an input that need not be valid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RepairQuery {
    /// Which dump to take, if the text holds several. Without one, the last.
    pub dump: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    /// The repaired text, if it differs. It need not be valid even now.
    pub ir: Option<String>,
    /// The pipeline of a lit test.
    pub passes: Option<String>,
    /// Each repair, and each thing that the user should know of the result.
    pub notes: Vec<String>,
    /// The titles of the dumps or code blocks, if there are several.
    pub dumps: Vec<String>,
    pub command: Option<Command>,
}

/// What a lit test gives to `opt`, as it is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub passes: String,
    pub flags: String,
    /// Whether it names a pass that we lack, or one of LLVM's levels.
    pub is_beyond_us: bool,
}
