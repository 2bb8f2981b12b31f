//! One Web Worker, which lives until it is dropped.

use gloo_events::EventListener;
use passlens_views::protocol::{Message, Report};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};

pub struct Connection {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Connection {
    pub fn open(hear: impl Fn(Report) + Clone + 'static) -> Self {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker =
            Worker::new_with_options("assets/worker.js", &options).expect_throw("cannot start a worker");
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
        Connection { worker, _listeners: [on_error, on_message] }
    }

    pub fn send(&self, message: &Message) {
        let json = serde_json::to_string(message).expect_throw("queries hold only what JSON can");
        self.worker.post_message(&json.into()).expect_throw("a string can always be posted");
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
