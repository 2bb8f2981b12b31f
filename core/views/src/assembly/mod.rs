//! A function's x86-64 code, as data to draw.

use serde::{Deserialize, Serialize};

queries! {
    in Assembly;
}

/// The choices made in the Assembly tab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {}
