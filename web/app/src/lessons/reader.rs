//! The files of lessons are read by web/lessons, which must be loaded first.

use passlens_views::Document;
use passlens_views::lesson::Lesson;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = loadLessonReader)]
    pub async fn load();

    #[wasm_bindgen(js_name = readLesson)]
    fn read_lesson(text: &str) -> Option<String>;

    #[wasm_bindgen(js_name = rewriteLesson)]
    fn rewrite_lesson(text: &str, step: usize, document: &str) -> Option<String>;
}

pub fn read(text: &str) -> Result<Lesson, String> {
    let json = read_lesson(text).ok_or("its reader could not be fetched. Check the connection and reload")?;
    serde_json::from_str(&json).map_err(|error| error.to_string())?
}

/// The lesson's `text` with `document` as what `step` shows.
pub fn with_document(text: &str, step: usize, document: &Document) -> Option<String> {
    rewrite_lesson(text, step, &serde_json::to_string(document).ok()?)
}
