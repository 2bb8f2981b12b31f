//! Keys that act on the page as a whole.

use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

/// Whether a key is neither typed into a field nor already handled by a component.
fn is_shortcut(event: &KeyboardEvent) -> bool {
    const FIELDS: &str = "input:not([type=checkbox]), textarea, select, dialog, .cm-editor";
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let in_field = target.is_some_and(|target| matches!(target.closest(FIELDS), Ok(Some(_))));
    !(in_field || event.default_prevented() || event.ctrl_key() || event.meta_key() || event.alt_key())
}

/// Gives `handle` each shortcut, such as `?` or `Shift+ArrowLeft`. It returns whether it used the key.
#[hook]
pub fn use_shortcuts<F: Fn(&str) -> bool + 'static>(handle: F) {
    // Effects can lag behind the screen, so the handler is replaced during the render itself.
    let handle: Rc<dyn Fn(&str) -> bool> = Rc::new(handle);
    let latest = use_mut_ref(|| handle.clone());
    latest.replace(handle);
    use_memo((), |()| {
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(&gloo_utils::window(), "keydown", options, move |event| {
            let Some(event) = event.dyn_ref::<KeyboardEvent>().filter(|event| is_shortcut(event)) else {
                return;
            };
            let (key, handle) = (event.key(), latest.borrow().clone());
            let is_named = key.chars().count() > 1;
            if handle(&if event.shift_key() && is_named { format!("Shift+{key}") } else { key }) {
                event.prevent_default();
            }
        })
    });
}
