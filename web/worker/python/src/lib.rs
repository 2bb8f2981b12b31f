//! The worker that also runs scripts and marks assignments. It is fetched when a document first has either.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn handle(json: &str, ir: Vec<u8>) {
    passlens_course::install();
    passlens_worker::handle(passlens_course::answer, json, ir);
}
