//! A field that searches, above the choices that it has found.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlInputElement};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub label: AttrValue,
    pub words: AttrValue,
    pub onwords: Callback<String>,
    /// How many more were found than are listed.
    pub unlisted: usize,
    /// Give each choice the class `menu-item`.
    pub children: Html,
}

/// The arrows go through the field and the choices, and Enter in the field takes the first.
fn move_or_choose(root: &Element, event: &KeyboardEvent) -> Option<()> {
    let stops = root.query_selector_all("[type=search], .menu-item").ok()?;
    let target: Element = event.target_unchecked_into();
    let at = (0..stops.length()).find(|&at| target.is_same_node(stops.get(at).as_ref()))?;
    let stop = |at| stops.get(at).map(JsCast::unchecked_into::<HtmlElement>);
    match event.key().as_str() {
        "ArrowDown" => stop(at + 1)?.focus().ok(),
        "ArrowUp" => stop(at.checked_sub(1)?)?.focus().ok(),
        "Enter" if at == 0 => stop(1).map(|first| first.click()),
        _ => None,
    }
}

pub fn search_field(
    label: &AttrValue,
    words: &AttrValue,
    onwords: &Callback<String>,
    field: NodeRef,
) -> Html {
    let oninput =
        onwords.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <input ref={field} type="search" aria-label={label} placeholder={label} value={words} spellcheck="false"
            autocomplete="off" {oninput} onclick={|event: MouseEvent| event.stop_propagation()} />
    }
}

/// For the popup of a [`super::Menu`].
#[component]
pub fn Finder(Props { label, words, onwords, unlisted, children }: &Props) -> Html {
    let (root, field) = (use_node_ref(), use_node_ref());
    use_effect_with(field.clone(), |field| {
        field.cast::<HtmlInputElement>().inspect(|field| field.select()).map(|field| field.focus());
    });
    let onkeydown = {
        let root = root.clone();
        move |event| {
            root.cast().and_then(|root| move_or_choose(&root, &event)).inspect(|()| event.prevent_default());
        }
    };
    html! {
        <div class="finder" ref={root} {onkeydown}>
            {search_field(label, words, onwords, field)}
            {children.clone()}
            if *unlisted > 0 { <small>{format!("{unlisted} more. Type to narrow them down.")}</small> }
        </div>
    }
}
