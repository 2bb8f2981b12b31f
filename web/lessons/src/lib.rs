//! Reads and rewrites the files of lessons. It stands apart from the page, whose first picture needs no TOML.

use passlens_views::lesson::{Lesson, with_document};
use wasm_bindgen::prelude::*;

/// The JSON of the lesson, or of what is wrong with it.
#[wasm_bindgen]
pub fn read(text: &str) -> String {
    serde_json::to_string(&Lesson::parse(text)).expect("a lesson holds only what JSON can")
}

/// `document` is JSON.
#[wasm_bindgen]
pub fn rewrite(text: &str, step: usize, document: &str) -> Option<String> {
    with_document(text, step, &serde_json::from_str(document).ok()?)
}
