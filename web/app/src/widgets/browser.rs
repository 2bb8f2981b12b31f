//! Things that only the browser can do.

use wasm_bindgen::prelude::*;
use web_sys::{Element, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

#[wasm_bindgen(raw_module = "./browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = copyText)]
    fn copy_text(text: &str, done: JsValue);

    #[wasm_bindgen(js_name = revealCurrent)]
    fn reveal_current(list: &Element);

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

/// A reference for a list, whose entry with `aria-current` is brought into sight when `current` changes.
#[hook]
pub fn use_current_in_sight<T: PartialEq + 'static>(current: T) -> NodeRef {
    let list = use_node_ref();
    use_effect_with(current, {
        let list = list.clone();
        move |_| list.cast().iter().for_each(reveal_current)
    });
    list
}
