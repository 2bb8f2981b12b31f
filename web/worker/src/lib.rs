//! Hosts the explorer in a Web Worker. web/js/worker.ts passes messages in and reports out.

use std::cell::{Cell, RefCell};
use std::hint::black_box;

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
    static RESERVED: Cell<usize> = const { Cell::new(0) };
}

fn report(report: &Report) {
    post_message(&serde_json::to_string(report).expect("views hold only what JSON can"));
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| report(&Report::Crashed(panic.to_string()))));
}

/// The allocator grows WebAssembly's memory by 64 KiB at a time, which is slow, and never shrinks it.
/// So this grows it at once, to about what `default` needs for so much text. Untouched pages cost nothing.
fn make_room_for(text_length: usize) {
    const BYTES_PER_BYTE_OF_TEXT: usize = 56;
    const MOST: usize = 512 << 20;
    let wanted = text_length.saturating_mul(BYTES_PER_BYTE_OF_TEXT).min(MOST);
    let mut room = Vec::<u8>::new();
    if room.try_reserve_exact(wanted.saturating_sub(RESERVED.get())).is_ok() {
        RESERVED.set(RESERVED.get() + black_box(room).capacity());
    }
}

#[wasm_bindgen]
pub fn handle(json: &str) {
    make_room_for(json.len());
    let answer = match serde_json::from_str(json) {
        Ok(message) => EXPLORER
            .with_borrow_mut(|explorer| explorer.handle(message, &mut |now| report(&Report::Working(now)))),
        Err(error) => {
            Err(Problem::new(format!("the page and its worker do not match ({error}); reload the page")))
        }
    };
    report(&Report::Answer(answer));
}
