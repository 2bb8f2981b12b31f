//! A modal dialog. The browser traps the focus in it and closes it on Escape.

use web_sys::HtmlDialogElement;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub title: AttrValue,
    pub onclose: Callback<()>,
    pub children: Html,
}

#[component]
pub fn Dialog(props: &Props) -> Html {
    let dialog = use_node_ref();
    let onclose = use_mut_ref(Callback::noop);
    onclose.replace(props.onclose.clone());
    use_effect_with((), {
        let dialog = dialog.clone();
        move |()| {
            let listener = dialog.cast::<HtmlDialogElement>().map(|dialog| {
                dialog.show_modal().ok();
                gloo_events::EventListener::new(&dialog, "close", move |_| {
                    let latest = onclose.borrow().clone();
                    latest.emit(());
                })
            });
            || drop(listener)
        }
    });
    // Closing through the browser returns the focus to where it was.
    let close = {
        let dialog = dialog.clone();
        move |_| dialog.cast::<HtmlDialogElement>().iter().for_each(HtmlDialogElement::close)
    };
    html! {
        <dialog ref={dialog} aria-label={&props.title}>
            <header>
                <h2>{&props.title}</h2>
                <button class="quiet" aria-label="Close" onclick={close}>{"×"}</button>
            </header>
            {props.children.clone()}
        </dialog>
    }
}
