//! Drafts in the browser's storage.
//!
//! Nothing here overwrites work that this tab has not seen. Whatever is opened becomes a draft of its own
//! when it is first edited, and a tab whose draft was changed by another tab carries on in a new one.

use gloo_utils::window;
use passlens_views::link::Link;
use serde::{Deserialize, Serialize};
use web_sys::Storage;

/// A draft is two entries: a small summary, which is all that a list of drafts reads, and its contents.
const SUMMARY: &str = "passlens.summary.";
const CONTENTS: &str = "passlens.draft.";
/// In session storage, so that a reload brings back this tab's draft and not another's.
const CURRENT: &str = "passlens.current";

/// One revision of one draft.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DraftId {
    key: u64,
    revision: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: DraftId,
    pub title: String,
    /// In milliseconds since 1970.
    pub saved_at: f64,
}

pub enum SaveError {
    Blocked,
    Full,
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

fn read<T: for<'a> Deserialize<'a>>(name: &str) -> Option<T> {
    serde_json::from_str(&storage()?.get_item(name).ok()??).ok()
}

fn write(name: &str, value: &impl Serialize) -> Result<(), SaveError> {
    let json = serde_json::to_string(value).expect("drafts hold only what JSON can");
    storage().ok_or(SaveError::Blocked)?.set_item(name, &json).map_err(|_| SaveError::Full)
}

/// Every draft, the newest first.
pub fn list() -> Vec<Summary> {
    let Some(storage) = storage() else { return Vec::new() };
    let names = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let mut drafts: Vec<Summary> =
        names.filter(|name| name.starts_with(SUMMARY)).filter_map(|name| read(&name)).collect();
    drafts.sort_by(|a, b| b.saved_at.total_cmp(&a.saved_at));
    drafts
}

pub fn load(id: DraftId) -> Option<Link> {
    read(&format!("{CONTENTS}{}", id.key))
}

/// The draft that this tab was last working on, or else the newest.
pub fn latest() -> Option<DraftId> {
    let current =
        window().session_storage().ok().flatten().and_then(|session| session.get_item(CURRENT).ok()?);
    let drafts = list();
    let own = drafts.iter().find(|draft| current == Some(draft.id.key.to_string()));
    own.or(drafts.first()).map(|draft| draft.id)
}

/// Whether the draft still exists, and no other tab has changed its document.
pub fn is_untouched(id: DraftId) -> bool {
    read::<Summary>(&format!("{SUMMARY}{}", id.key)).is_some_and(|summary| summary.id == id)
}

/// Saves a changed document as the next revision of `previous`, or as a new draft.
pub fn save(previous: Option<DraftId>, link: &Link, title: String) -> Result<DraftId, SaveError> {
    let id = match previous.filter(|id| is_untouched(*id)) {
        Some(DraftId { key, revision }) => DraftId { key, revision: revision + 1 },
        None => DraftId { key: (js_sys::Math::random() * 2f64.powi(52)) as u64, revision: 0 },
    };
    save_contents(id, link)?;
    write(&format!("{SUMMARY}{}", id.key), &Summary { id, title, saved_at: js_sys::Date::now() })?;
    Ok(id)
}

/// Saves without a new revision, which is enough when only the view has changed.
pub fn save_contents(id: DraftId, link: &Link) -> Result<(), SaveError> {
    write(&format!("{CONTENTS}{}", id.key), link)?;
    let session = window().session_storage().ok().flatten().ok_or(SaveError::Blocked)?;
    session.set_item(CURRENT, &id.key.to_string()).map_err(|_| SaveError::Full)
}

pub fn delete(id: DraftId) {
    for prefix in [SUMMARY, CONTENTS] {
        // Removing fails only where storage is blocked, and then there is nothing to remove.
        storage().map(|storage| storage.remove_item(&format!("{prefix}{}", id.key)));
    }
}
