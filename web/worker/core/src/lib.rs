//! The worker that draws what the passes do. The first picture needs only this one.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn handle(json: &str, ir: Vec<u8>) {
    passlens_worker::handle(passlens_explorer::answer_about_passes, json, ir);
}
