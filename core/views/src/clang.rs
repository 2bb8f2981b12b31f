//! C as the source of a document.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

queries! {
    in Clang;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CSource {
    pub text: Rc<str>,
    /// Whether the document's IR was made from this very text. If so, opening it needs no clang.
    pub compiled: bool,
}

/// The choices made in the source pane.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {}
