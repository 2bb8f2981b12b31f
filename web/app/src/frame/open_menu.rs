//! The menu that opens something else: a file, a draft, the example or an empty document.

use passlens_views::link::Link;
use passlens_views::{Document, View};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{address, files};
use crate::script;
use crate::state::drafts::{self, Summary};
use crate::state::use_page;
use crate::widgets::Menu;

#[component]
pub fn OpenMenu() -> Html {
    let page = use_page();
    let blank = page.callback(|page, _| {
        let mut document = Document::new("", &page.document.input.passes);
        document.set_script(page.document.input.script.clone());
        page.open(Link::new(document, View::default()), None);
    });
    let start = |label: &'static str, text: &'static str| {
        let onclick =
            page.callback(move |page, _| script::replace(page, "Added a script.", Some(text.into())));
        html! { <button class="menu-item" {onclick}>{label}</button> }
    };
    html! {
        <Menu label="Open">
            <button class="menu-item" onclick={page.callback(|page, _| files::pick(page))}>
                {"A file…"}<small>{"IR, a log, C, C++, Python or a lesson; two modules make one step. Dropping works too."}</small>
            </button>
            <button class="menu-item" onclick={blank}>{"New, empty"}</button>
            <button class="menu-item" onclick={page.callback(|page, _| page.open(address::example(), None))}>
                {"The example"}
            </button>
            if page.document.input.script.is_none() {
                {start("A pass in Python", script::PASS)}
                {start("An analysis in Python", script::ANALYSIS)}
            }
            <Drafts />
        </Menu>
    }
}

#[component]
fn Drafts() -> Html {
    let page = use_page();
    let list = use_state(Vec::new);
    let refresh = |list: UseStateSetter<Vec<Summary>>, deleted: Option<u64>| {
        spawn_local(async move {
            if let Some(key) = deleted {
                drafts::delete(key as f64).await;
            }
            list.set(drafts::list().await);
        })
    };
    use_memo((), |()| refresh(list.setter(), None));
    let entry = |Summary { key, title, saved_at }: Summary| {
        let restore = page.callback(move |page, _| {
            let page = page.clone();
            spawn_local(async move {
                match drafts::load(key).await {
                    Some((link, draft)) => page.open(link, draft),
                    None => page.notify("That draft has been deleted in another tab.".into()),
                }
            })
        });
        let list = list.setter();
        let question = format!("Delete the draft “{title}”?");
        let delete = move |event: MouseEvent| {
            event.stop_propagation();
            if gloo_utils::window().confirm_with_message(&question) == Ok(true) {
                refresh(list.clone(), Some(key));
            }
        };
        let time =
            js_sys::Date::new(&(saved_at as f64).into()).to_locale_string("default", &JsValue::UNDEFINED);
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
