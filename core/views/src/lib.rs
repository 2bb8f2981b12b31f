//! The plain data that the passlens page draws, and its share links.
//!
//! This crate depends on no compiler crate. The page links only this one, so it holds no compiler logic:
//! it sends a [`protocol::Query`] to the explorer and draws the answer.

#[macro_use]
pub mod protocol;

pub mod assembly;
pub mod bookmark;
pub mod clang;
pub mod compare;
pub mod dataflow;
mod document;
pub mod export;
pub mod graphs;
mod item;
pub mod lesson;
pub mod link;
pub mod listing;
pub mod opt_command;
pub mod overview;
pub mod pipeline;
mod prose;
pub mod repair;
pub mod run;
pub mod script;
pub mod search;
pub mod syntax;
mod view;
pub mod why;

pub use document::{Document, Edit, Input, MAX_SOURCE_BYTES, Optimizer, pair_text};
pub use item::{After, Item, Pair, Place, Side};
pub use prose::{Prose, Span};
pub use protocol::Problem;
pub use view::{Tab, View};

/// For `skip_serializing_if`: a link leaves out every setting that is at its default.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
