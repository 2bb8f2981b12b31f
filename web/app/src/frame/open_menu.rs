//! The menu that opens something else: a file, a draft, the example or an empty document.

use passlens_views::Document;
use passlens_views::link::Link;
use wasm_bindgen::JsValue;
use yew::prelude::*;

use super::{address, files};
use crate::state::drafts::{self, Summary};
use crate::state::use_page;
use crate::widgets::Menu;

#[component]
pub fn OpenMenu() -> Html {
    let page = use_page();
    let blank = page.callback(|page, _| {
        let document = Document::new("", &page.document.input.passes);
        page.open(Link { document, ..Link::default() }, None);
    });
    html! {
        <Menu label="Open">
            <button class="menu-item" onclick={page.callback(|page, _| files::pick(page))}>
                {"A file…"}<small>{"IR, C or a lesson. Dropping one works too."}</small>
            </button>
            <button class="menu-item" onclick={blank}>{"New, empty"}</button>
            <button class="menu-item" onclick={page.callback(|page, _| page.open(address::example(), None))}>
                {"The example"}
            </button>
            <Drafts />
        </Menu>
    }
}

#[component]
fn Drafts() -> Html {
    let page = use_page();
    let list = use_state(drafts::list);
    let entry = |Summary { id, title, saved_at }: Summary| {
        let restore = page.callback(move |page, _| match drafts::load(id) {
            Some(link) => page.open(link, Some(id)),
            None => page.notify("That draft has been deleted in another tab.".into()),
        });
        let list = list.setter();
        let question = format!("Delete the draft “{title}”?");
        let delete = move |event: MouseEvent| {
            event.stop_propagation();
            if gloo_utils::window().confirm_with_message(&question) == Ok(true) {
                drafts::delete(id);
                list.set(drafts::list());
            }
        };
        let time = js_sys::Date::new(&saved_at.into()).to_locale_string("default", &JsValue::UNDEFINED);
        html! {
            <li class="draft">
                <button class="menu-item" onclick={restore}><code>{&title}</code><small>{String::from(time)}</small></button>
                <button class="quiet" aria-label={format!("Delete {title}")} onclick={delete}>{"×"}</button>
            </li>
        }
    };
    html! {
        if !list.is_empty() {
            <p class="menu-heading">{"Your drafts"}</p>
            <ul aria-label="Drafts">{for list.iter().cloned().map(entry)}</ul>
        }
    }
}
