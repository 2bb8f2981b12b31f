//! Share links. docs/links.md describes the format, and a released version of it must open forever.

use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

use crate::{Document, View, is_default};

const VERSION: u32 = 1;

/// The most that a link may unpack to. A few kilobytes of zlib can otherwise fill the memory.
pub const MAX_UNPACKED_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub document: Document,
    #[serde(default, skip_serializing_if = "is_default")]
    pub view: View,
    /// A lesson to play, as the text of a lesson file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lesson: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum LinkError {
    NotALink,
    Newer(u32),
    CutOff,
    TooLarge,
    Unreadable(String),
}

impl Link {
    /// The address of the page at `base`, opened on this link. A fragment in `base` is replaced.
    pub fn url(&self, base: &str) -> Result<String, LinkError> {
        let json = serde_json::to_vec(self).map_err(|error| LinkError::Unreadable(error.to_string()))?;
        if json.len() > MAX_UNPACKED_BYTES {
            return Err(LinkError::TooLarge);
        }
        let page = base.split_once('#').map_or(base, |(page, _)| page);
        Ok(format!("{page}#v{VERSION}.{}", URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(&json, 6))))
    }

    /// Reads the part of an address after its `#`.
    pub fn from_fragment(fragment: &str) -> Result<Link, LinkError> {
        let (version, payload) =
            fragment.strip_prefix('v').and_then(|rest| rest.split_once('.')).ok_or(LinkError::NotALink)?;
        match version.parse() {
            Ok(VERSION) => {}
            Ok(newer) if newer > VERSION => return Err(LinkError::Newer(newer)),
            _ => return Err(LinkError::NotALink),
        }
        // A link that ends a sentence or stands in brackets is often copied with the punctuation.
        let payload = payload.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '>']);
        let packed = URL_SAFE_NO_PAD.decode(payload).map_err(|_| LinkError::CutOff)?;
        let json =
            decompress_to_vec_zlib_with_limit(&packed, MAX_UNPACKED_BYTES).map_err(|error| {
                match error.status {
                    TINFLStatus::HasMoreOutput => LinkError::TooLarge,
                    _ => LinkError::CutOff,
                }
            })?;
        serde_json::from_slice(&json).map_err(|error| LinkError::Unreadable(error.to_string()))
    }
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LinkError::NotALink => write!(f, "the part of the address after # is not a passlens link"),
            LinkError::Newer(version) => write!(
                f,
                "the link was made by a newer passlens: it has format {version}, and this one reads format {VERSION}"
            ),
            LinkError::CutOff => {
                write!(f, "the link is cut off or damaged; chat and mail programs often shorten long links")
            }
            LinkError::TooLarge => write!(f, "a link holds at most {} MiB of text", MAX_UNPACKED_BYTES >> 20),
            LinkError::Unreadable(cause) => write!(f, "the link's contents are not valid: {cause}"),
        }
    }
}

impl std::error::Error for LinkError {}
