//! Runs clang, or LLVM's optimizer, in a worker. web/js/c-compiler.ts is the other half.

use std::rc::Rc;

use passlens_views::clang::{Message, messages};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use yew::prelude::*;

#[wasm_bindgen(raw_module = "./c-compiler.js")]
extern "C" {
    type Compilation;

    #[wasm_bindgen(constructor)]
    fn new(job: &str, report: &JsValue) -> Compilation;
    #[wasm_bindgen(method)]
    fn cancel(this: &Compilation);

    /// Cancels the download or the run that is in progress.
    pub fn stop();

    /// Calls `done` with the text of a bitcode file, or else with null and why not.
    pub fn disassemble(file: &web_sys::File, done: JsValue);

    /// Whether this build of the site includes clang.
    #[wasm_bindgen(js_name = isAvailable)]
    pub fn is_available() -> bool;

    /// Whether clang is in the browser's cache, or already running.
    #[wasm_bindgen(js_name = isDownloaded)]
    pub fn is_downloaded() -> bool;
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Job {
    Compile {
        file_name: &'static str,
        source: Rc<str>,
        flags: String,
    },
    /// Its `ir` is a log of dumps.
    Optimize {
        ir: Rc<str>,
        passes: String,
        flags: String,
    },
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
    /// What `state` is about.
    source: Option<Job>,
    state: State,
}

impl Progress {
    pub fn state_of(&self, job: &Job) -> &State {
        if self.source.as_ref() == Some(job) { &self.state } else { &State::Idle }
    }

    pub fn messages_about(&self, job: &Job) -> Vec<Message> {
        match (self.state_of(job), job) {
            (State::Finished { log, .. }, Job::Compile { file_name, source, .. }) => {
                messages(log, file_name, source)
            }
            _ => Vec::new(),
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

/// Runs `source` whenever it changes. Returns how that is going, and a way to try again.
#[hook]
pub fn use_compiler(source: Option<Job>, oncompiled: Callback<Rc<str>>) -> (Progress, Callback<()>) {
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
            State::Downloading { .. } => Progress { source: Some(source.clone()), ..last.clone() },
            _ => Progress { source: Some(source.clone()), state: State::Compiling },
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
            compilation: Compilation::new(
                &serde_json::to_string(&source).expect("plain data is valid JSON"),
                report.as_ref(),
            ),
            _report: report,
        })
    });
    let current = progress.borrow().clone();
    (current, Callback::from(move |()| attempt.set(*attempt + 1)))
}
