//! How links and drafts name steps and lines: by their text, which a later release can check.
//!
//! Ids and step numbers are right within one run of one release. Stored, they would come to mean
//! something else whenever a pass changed.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::run::ForcedMove;
use crate::{Place, View, is_default};

queries! {
    in Bookmark;
    Make(BookmarkQuery) => Bookmark,
    Restore(RestoreQuery) => Restored,
}

/// A step, as `licm` or `licm#2`, or an instruction, as its line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Reference {
    Text(String),
    /// What a link may give instead. It becomes text when the link is opened.
    Number(u32),
}

impl Reference {
    pub fn names_step(&self, index: usize, label: &str) -> bool {
        match self {
            Reference::Text(text) => text == label,
            Reference::Number(number) => *number as usize == index,
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reference::Text(text) => f.write_str(text),
            Reference::Number(number) => write!(f, "number {number}"),
        }
    }
}

/// Written out, since serde's `untagged` brings a buffer for every kind of value into the page.
impl<'de> Deserialize<'de> for Reference {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl de::Visitor<'_> for Either {
            type Value = Reference;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string or a number")
            }

            fn visit_str<E>(self, text: &str) -> Result<Reference, E> {
                Ok(Reference::Text(text.into()))
            }

            fn visit_u64<E>(self, number: u64) -> Result<Reference, E> {
                Ok(Reference::Number(number.try_into().unwrap_or(u32::MAX)))
            }
        }
        deserializer.deserialize_any(Either)
    }
}

/// What a [`View`] points at. Each field stands for the view's field of that name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    #[serde(skip_serializing_if = "is_default")]
    pub step: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub compare: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub decision: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub selection: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub spotlight: Option<String>,
    #[serde(rename = "loop", skip_serializing_if = "is_default")]
    pub within: Option<String>,
    /// Each is an instruction and, where it accesses several places, the pointer.
    #[serde(skip_serializing_if = "is_default")]
    pub members: Vec<Vec<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub folded: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BookmarkQuery {
    pub place: Place,
    pub view: View,
}

/// Asks what a link or a draft that has just been opened means in this release.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RestoreQuery {
    pub view: View,
    pub bookmark: Bookmark,
    pub edits: Vec<crate::Edit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Restored {
    pub view: View,
    pub forced: Vec<ForcedMove>,
    pub edits: Vec<crate::Edit>,
    /// What was named and no longer exists.
    pub lost: Vec<String>,
    /// The lines that were named only by an id that a pass gives out, which cannot be checked.
    pub unchecked: Vec<String>,
}
