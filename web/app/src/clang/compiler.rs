//! Compiles C with clang in a worker. web/js/c-compiler.ts is the other half.

use std::rc::Rc;

use passlens_views::clang::{FILE_NAME, FLAGS, Message, messages};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use yew::prelude::*;

#[wasm_bindgen(raw_module = "./c-compiler.js")]
extern "C" {
    type Compilation;

    #[wasm_bindgen(constructor)]
    fn new(file_name: &str, source: &str, flags: &str, report: &JsValue) -> Compilation;
    #[wasm_bindgen(method)]
    fn cancel(this: &Compilation);

    /// Whether this build of the site includes clang.
    #[wasm_bindgen(js_name = isAvailable)]
    pub fn is_available() -> bool;

    /// Whether clang is in the browser's cache, or already running.
    #[wasm_bindgen(js_name = isDownloaded)]
    pub fn is_downloaded() -> bool;
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum State {
    #[default]
    Idle,
    Downloading {
        done: f64,
        total: f64,
    },
    Compiling,
    /// Without `ir`, clang refused the source.
    Finished {
        ir: Option<Rc<str>>,
        log: String,
    },
    /// Clang could not be fetched, crashed or did not finish.
    Failed {
        problem: String,
    },
}

#[derive(Clone, Default, PartialEq)]
pub struct Progress {
    /// The text that `state` is about.
    source: Rc<str>,
    state: State,
}

impl Progress {
    pub fn state_of(&self, source: &Rc<str>) -> &State {
        if self.source == *source { &self.state } else { &State::Idle }
    }

    pub fn messages_about(&self, source: &Rc<str>) -> Vec<Message> {
        if let State::Finished { log, .. } = self.state_of(source) {
            messages(log, source)
        } else {
            Vec::new()
        }
    }
}

/// A compilation in progress, which is given up when this is dropped.
struct Running {
    compilation: Compilation,
    _report: Closure<dyn Fn(String)>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.compilation.cancel();
    }
}

/// Compiles `source` whenever it changes. Returns how that is going, and a way to try again.
#[hook]
pub fn use_compiler(source: Option<Rc<str>>, oncompiled: Callback<Rc<str>>) -> (Progress, Callback<()>) {
    let progress = use_mut_ref(Progress::default);
    let (attempt, redraw) = (use_state(|| 0u32), use_force_update());
    use_memo((source.filter(|_| is_available()), *attempt), |(source, _)| {
        let Some(source) = source.clone() else {
            // A compilation that was given up has nothing more to report.
            progress.replace_with(|last| match last.state {
                State::Finished { .. } => last.clone(),
                _ => Progress::default(),
            });
            return None;
        };
        // A download goes on through any number of keystrokes.
        progress.replace_with(|last| match last.state {
            State::Downloading { .. } => Progress { source: source.clone(), ..last.clone() },
            _ => Progress { source: source.clone(), state: State::Compiling },
        });
        let progress = progress.clone();
        let report = Closure::new(move |json: String| {
            let state = serde_json::from_str(&json)
                .unwrap_or_else(|error| State::Failed { problem: error.to_string() });
            if let State::Finished { ir: Some(ir), .. } = &state {
                oncompiled.emit(ir.clone());
            }
            progress.borrow_mut().state = state;
            redraw.force_update();
        });
        Some(Running {
            compilation: Compilation::new(FILE_NAME, &source, FLAGS, report.as_ref()),
            _report: report,
        })
    });
    let current = progress.borrow().clone();
    (current, Callback::from(move |()| attempt.set(*attempt + 1)))
}
