//! A button that opens a popup. A click anywhere closes it, unless its contents stop the click.

use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, Node};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub label: AttrValue,
    #[prop_or_default]
    pub primary: bool,
    /// Drawn only while the menu is open. Give plain choices the class `menu-item`.
    pub children: Html,
}

#[component]
pub fn Menu(props: &Props) -> Html {
    let open = use_state_eq(|| false);
    let (root, button) = (use_node_ref(), use_node_ref());
    use_memo(*open, |is_open| {
        let close_if_outside = |kind| {
            let (root, open) = (root.clone(), open.setter());
            EventListener::new(&gloo_utils::document(), kind, move |event| {
                let target = event.target().and_then(|target| target.dyn_into::<Node>().ok());
                if root.get().is_some_and(|root| !root.contains(target.as_ref())) {
                    open.set(false);
                }
            })
        };
        is_open.then(|| ["pointerdown", "focusin"].map(close_if_outside))
    });
    let close = Callback::from({
        let (open, button) = (open.setter(), button.clone());
        move |()| {
            button.cast::<HtmlElement>().map(|button| button.focus());
            open.set(false);
        }
    });
    let onkeydown = close.filter_reform({
        let is_open = *open;
        move |event: KeyboardEvent| (is_open && event.key() == "Escape").then(|| event.prevent_default())
    });
    let toggle = {
        let open = open.clone();
        move |_| open.set(!*open)
    };
    html! {
        <div class="menu" ref={root} onkeydown={move |event| { onkeydown.emit(event); }}>
            <button ref={button} class={classes!(props.primary.then_some("primary"))} aria-expanded={open.to_string()}
                onclick={toggle}>
                {&props.label}
            </button>
            if *open {
                <div class="popup" onclick={close.reform(|_| ())}>{props.children.clone()}</div>
            }
        </div>
    }
}
