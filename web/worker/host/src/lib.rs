//! Hosts the explorer in a Web Worker. web/js/worker.ts passes messages in and reports out.

use std::cell::{Cell, RefCell};
use std::hint::black_box;
use std::rc::Rc;

use passlens_explorer::{Answerer, Explorer};
use passlens_views::Problem;
use passlens_views::protocol::{Message, Report};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(json: &str);
}

thread_local! {
    static EXPLORER: RefCell<Option<Explorer>> = const { RefCell::new(None) };
    static RESERVED: Cell<usize> = const { Cell::new(0) };
}

fn report(report: &Report) {
    post_message(&serde_json::to_string(report).expect("views hold only what JSON can"));
}

fn start(answer: Answerer) -> Explorer {
    std::panic::set_hook(Box::new(|panic| report(&Report::Crashed(panic.to_string()))));
    Explorer::new(answer, |now| report(&Report::Working(now)))
}

/// The allocator grows WebAssembly's memory by 64 KiB at a time, which is slow, and never shrinks it.
/// So this grows it at once, to about what reading so much text needs.
fn make_room_for(text_length: usize) {
    const BYTES_PER_BYTE_OF_TEXT: usize = 4;
    const MOST: usize = 512 << 20;
    let wanted = text_length.saturating_mul(BYTES_PER_BYTE_OF_TEXT).min(MOST);
    let mut room = Vec::<u8>::new();
    if room.try_reserve_exact(wanted.saturating_sub(RESERVED.get())).is_ok() {
        RESERVED.set(RESERVED.get() + black_box(room).capacity());
    }
}

/// `ir` is the text of the message's input.
pub fn handle(answer: Answerer, json: &str, ir: Vec<u8>) {
    make_room_for(ir.len());
    let outcome = serde_json::from_str(json).map_err(|error| {
        Problem::new(format!("the page and its worker do not match ({error}); reload the page"))
    });
    let outcome = outcome.and_then(|mut message: Message| {
        if let Some(input) = &mut message.input {
            Rc::make_mut(input).ir = String::from_utf8_lossy(&ir).into();
        }
        drop(ir);
        EXPLORER.with_borrow_mut(|explorer| explorer.get_or_insert_with(|| start(answer)).handle(message))
    });
    report(&Report::Answer(outcome));
}
