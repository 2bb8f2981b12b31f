//! What the page opens on: what this entry of the history was showing, or else the link in its address,
//! or else the last draft, or else an example.

use gloo_events::EventListener;
use gloo_utils::window;
use passlens_views::link::Link;
use passlens_views::{Document, Item, View};
use yew::prelude::*;

use crate::state::drafts::{self, Opened};
use crate::state::{Action, Work};

pub fn example() -> Link {
    /// The store that stays in the loop, counted among the example's instructions.
    const STORE: Item = Item::Inst(11);
    let document = Document::new(include_str!("../examples/example.ll"), "mem2reg,licm");
    Link::new(document, View { selection: Some(STORE), ..View::default() })
}

/// The error says why the link in the address cannot be opened, if there is one.
async fn work_here() -> Result<Opened, Option<String>> {
    if let Some(opened) = drafts::of_entry().await {
        return Ok(opened);
    }
    let hash = window().location().hash().unwrap_or_default();
    let link = Link::from_fragment(hash.strip_prefix('#').ok_or(None)?);
    link.map(|link| (link, None)).map_err(|error| Some(format!("This link could not be opened: {error}.")))
}

pub async fn first_work() -> Work {
    let ((link, draft), notice) = match work_here().await {
        Ok(opened) => (opened, None),
        Err(notice) => (drafts::latest().await.unwrap_or_else(|| (example(), None)), notice),
    };
    Work::open(link, draft).with_notice(notice)
}

/// Follows Back and Forward, and a link that is pasted into the address bar of a page that is already open.
#[hook]
pub fn use_history(work: &UseReducerHandle<Work>) {
    let work = work.dispatcher();
    use_memo((), |()| {
        EventListener::new(&window(), "popstate", move |_| {
            let work = work.clone();
            wasm_bindgen_futures::spawn_local(async move {
                work.dispatch(match work_here().await {
                    Ok((link, draft)) => Action::Arrive(link.into(), draft),
                    Err(notice) => Action::Notify(notice),
                });
            });
        })
    });
}

/// The page's address without its query and fragment.
pub fn base() -> String {
    let location = window().location();
    location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default()
}
