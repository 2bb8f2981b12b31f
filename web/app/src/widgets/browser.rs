//! Things that only the browser can do.

use wasm_bindgen::prelude::*;
use web_sys::{Element, KeyboardEvent, ScrollIntoViewOptions, ScrollLogicalPosition};

#[wasm_bindgen(raw_module = "./browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = copyText)]
    fn copy_text(text: &str, done: JsValue);

    /// Saves `text` as a file in the user's downloads.
    pub fn download(name: &str, media_type: &str, text: &str);
}

/// Copies to the clipboard, then tells `done` whether the browser allowed it.
pub fn copy(text: &str, done: impl FnOnce(bool) + 'static) {
    copy_text(text, Closure::once_into_js(done));
}

/// Scrolls as little as will show `element`.
pub fn scroll_into_sight(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// Whether a key is for the page as a whole: not typed into a field, and not handled by a component.
pub fn is_shortcut(event: &KeyboardEvent) -> bool {
    const FIELDS: &str = "input:not([type=checkbox]), textarea, select, dialog, .cm-editor";
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let in_field = target.is_some_and(|target| matches!(target.closest(FIELDS), Ok(Some(_))));
    !(in_field || event.default_prevented() || event.ctrl_key() || event.meta_key() || event.alt_key())
}
