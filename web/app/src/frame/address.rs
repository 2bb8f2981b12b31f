//! What the page opens on: the link in its address, or else the last draft, or else an example.

use gloo_events::EventListener;
use gloo_utils::{history, window};
use passlens_views::link::{Link, LinkError};
use passlens_views::{Document, Item, View};
use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::state::{Action, Work, drafts};

pub fn example() -> Link {
    /// The store that stays in the loop, counted among the example's instructions.
    const STORE: Item = Item::Inst(11);
    let document = Document::new(include_str!("../examples/example.ll"), "mem2reg,licm");
    Link { document, view: View { selection: Some(STORE), ..View::default() }, lesson: None }
}

fn link_in_address() -> Option<Result<Link, LinkError>> {
    let hash = window().location().hash().ok()?;
    Some(Link::from_fragment(hash.strip_prefix('#')?))
}

fn complaint(error: LinkError) -> String {
    format!("This link could not be opened: {error}.")
}

pub fn first_work() -> Work {
    let notice = match link_in_address() {
        Some(Ok(link)) => return Work::open(link, None),
        Some(Err(error)) => Some(complaint(error)),
        None => None,
    };
    let draft = drafts::latest().and_then(|id| Some(Work::open(drafts::load(id)?, Some(id))));
    draft.unwrap_or_else(|| Work::open(example(), None)).with_notice(notice)
}

/// Opens a link that is pasted into the address bar of a page that is already open, and takes a link out
/// of the address once it no longer describes the work, so that a reload keeps the work.
#[hook]
pub fn use_links_in_address(work: &UseReducerHandle<Work>) {
    let opened_by_link = use_mut_ref(|| 0);
    let now = use_mut_ref(|| 0);
    now.replace(work.opened);
    use_effect_with((work.opened, work.edited), {
        let opened_by_link = opened_by_link.clone();
        move |&(opened, edited)| {
            if edited || opened != *opened_by_link.borrow() {
                forget_link();
            }
        }
    });
    let work = work.dispatcher();
    use_memo((), |()| {
        EventListener::new(&window(), "hashchange", move |_| match link_in_address() {
            Some(Ok(link)) => {
                opened_by_link.replace(*now.borrow() + 1);
                work.dispatch(Action::Open(link.into(), None));
            }
            Some(Err(error)) => work.dispatch(Action::Notify(Some(complaint(error)))),
            None => {}
        })
    });
}

/// The page's address without its query and fragment.
pub fn base() -> String {
    let location = window().location();
    location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default()
}

fn forget_link() {
    let location = window().location();
    if location.hash().is_ok_and(|hash| !hash.is_empty()) {
        let address = base() + &location.search().unwrap_or_default();
        // Should the browser refuse, a reload opens the link again, and the draft is in the menu.
        history().replace_state_with_url(&JsValue::NULL, "", Some(&address)).ok();
    }
}
