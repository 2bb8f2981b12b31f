//! Hosts the explorer in a Web Worker. web/js/worker.ts passes messages in and reports out.

use std::cell::RefCell;

use passlens_explorer::Explorer;
use passlens_views::Problem;
use passlens_views::protocol::Report;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(json: &str);
}

thread_local! {
    static EXPLORER: RefCell<Explorer> = RefCell::default();
}

fn report(report: &Report) {
    post_message(&serde_json::to_string(report).expect("views hold only what JSON can"));
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| report(&Report::Crashed(panic.to_string()))));
}

#[wasm_bindgen]
pub fn handle(json: &str) {
    let answer = match serde_json::from_str(json) {
        Ok(message) => EXPLORER
            .with_borrow_mut(|explorer| explorer.handle(message, &mut |now| report(&Report::Working(now)))),
        Err(error) => {
            Err(Problem::new(format!("the page and its worker do not match ({error}); reload the page")))
        }
    };
    report(&Report::Answer(answer));
}
