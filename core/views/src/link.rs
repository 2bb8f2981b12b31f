//! Share links. docs/links.md describes the format, and a released version of it must open forever.

use std::fmt;
use std::rc::Rc;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

use crate::bookmark::Bookmark;
use crate::{Document, Optimizer, Tab, View, is_default, pipeline};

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
    /// What the view points at. It outranks the view's own numbers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Bookmark,
    /// What `default` stood for when the link was made. It is filled in by writing, and used up by reading.
    #[serde(default, skip_serializing_if = "is_default")]
    default: Option<String>,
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
    pub fn new(document: Document, view: View) -> Self {
        Link { document, view, ..Link::default() }
    }

    pub fn with_lesson(self, lesson: Option<String>) -> Self {
        Link { lesson, ..self }
    }

    /// The link as it is stored: it names no item by its id.
    pub fn bookmarked(mut self, at: Bookmark) -> Self {
        self.view.forget_items();
        Link { at, ..self }
    }

    /// Puts `meaning` in the place of each `default`.
    pub fn spell_out(&mut self, meaning: &str) {
        let input = Rc::make_mut(&mut self.document.input);
        // LLVM has a `default` of its own.
        let own = (input.engine == Optimizer::Passlens).then_some(&mut input.passes);
        for passes in self.view.compare.iter_mut().map(|rival| &mut rival.passes).chain(own) {
            *passes = pipeline::spell_out(passes, meaning);
        }
    }

    /// The contents of a link before they are packed. A draft is the same.
    pub fn to_json(&self) -> String {
        let mut pipelines =
            self.view.compare.iter().map(|rival| &rival.passes).chain([&self.document.input.passes]);
        let default = pipelines.any(|passes| pipeline::has_default(passes)).then(|| pipeline::DEFAULT.into());
        serde_json::to_string(&Link { default, ..self.clone() }).expect("a link holds only what JSON can")
    }

    pub fn from_json(json: &[u8]) -> Result<Link, LinkError> {
        let mut link: Link =
            serde_json::from_slice(json).map_err(|error| LinkError::Unreadable(error.to_string()))?;
        let meaning = link.default.take().unwrap_or_else(|| pipeline::FIRST_DEFAULT.into());
        if meaning != pipeline::DEFAULT {
            link.spell_out(&meaning);
        }
        // Versions that were stored with the view were on show only in the Run tab.
        link.view.original |= !link.view.run.edits.is_empty() && link.view.tab != Tab::Run;
        link.document.edits.append(&mut link.view.run.edits);
        Ok(link)
    }

    /// The address of the page at `base`, opened on this link. A fragment in `base` is replaced.
    pub fn url(&self, base: &str) -> Result<String, LinkError> {
        let json = self.to_json();
        if json.len() > MAX_UNPACKED_BYTES {
            return Err(LinkError::TooLarge);
        }
        let page = base.split_once('#').map_or(base, |(page, _)| page);
        // No effort makes so much text fit into a message, so it is packed quickly.
        let level = if json.len() > 1 << 20 { 1 } else { 6 };
        Ok(format!(
            "{page}#v{VERSION}.{}",
            URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(json.as_bytes(), level))
        ))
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
        Link::from_json(&json)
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
