//! The CFG, alias sets, MemorySSA and dominator trees, as data to draw.

use serde::{Deserialize, Serialize};

queries! {
    in Graphs;
}

/// The choices made in the graph tabs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {}
