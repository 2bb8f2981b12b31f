//! A text in a dialog, to copy or to save.

use yew::prelude::*;

use super::{CopyButton, download};

/// A preview is cut after this many lines. What is copied or saved is whole.
const PREVIEW_LINES: usize = 400;

pub fn preview(text: &str, file: &'static str) -> Html {
    let shown = text
        .match_indices('\n')
        .nth(PREVIEW_LINES)
        .map_or(text.into(), |(end, _)| format!("{}\n…", &text[..end]));
    let text = AttrValue::from(text.to_owned());
    html! {
        <>
            <pre class="preview" tabindex="0">{shown}</pre>
            <footer>
                <CopyButton label="Copy" text={text.clone()} primary=true />
                <button onclick={move |_| download(file, "text/plain", &text)}>{"Save as "}{file}</button>
            </footer>
        </>
    }
}
