//! One Web Worker, which lives until it is dropped.

use std::rc::Rc;

use gloo_events::EventListener;
use passlens_views::protocol::{Message, Report};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

#[wasm_bindgen(raw_module = "./browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = startWorker)]
    fn start_worker(name: &str) -> Worker;
}

/// A build of web/worker. Each can do all that those before it can.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Build {
    Core,
    Tools,
    Python,
}

pub struct Connection {
    pub build: Build,
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Connection {
    pub fn open(build: Build, hear: impl Fn(Report) + Clone + 'static) -> Self {
        let worker = start_worker(["core", "tools", "python"][build as usize]);
        let on_error = EventListener::new(&worker, "error", {
            let hear = hear.clone();
            move |_| {
                hear(Report::Crashed("its code could not be loaded. Check the connection and reload".into()))
            }
        });
        let on_message = EventListener::new(&worker, "message", move |event| {
            let json = event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_or_default();
            hear(serde_json::from_str(&json).unwrap_or_else(|error| Report::Crashed(error.to_string())));
        });
        Connection { build, worker, _listeners: [on_error, on_message] }
    }

    /// The IR goes beside the JSON, as bytes that change hands, since it can be megabytes long.
    pub fn send(&self, mut message: Message) {
        let ir = message
            .input
            .as_mut()
            .map(|input| std::mem::take(&mut Rc::make_mut(input).ir))
            .unwrap_or_default();
        let json = serde_json::to_string(&message).expect_throw("queries hold only what JSON can");
        let bytes = js_sys::Uint8Array::from(ir.as_bytes());
        let (parts, given) = (js_sys::Array::of2(&json.into(), &bytes), js_sys::Array::of1(&bytes.buffer()));
        self.worker
            .post_message_with_transfer(&parts, &given)
            .expect_throw("text and bytes can always be posted");
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
