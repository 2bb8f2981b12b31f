//! The worker that also runs, checks and compiles. It is fetched once the first picture is drawn.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn handle(json: &str, ir: Vec<u8>) {
    passlens_worker::handle(passlens_explorer::answer, json, ir);
}
