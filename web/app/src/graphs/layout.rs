//! Turns graphs into pictures, with Graphviz in a worker. web/js/graphs/layout.ts is the other half.

use std::rc::Rc;

use passlens_views::graphs::{Frame, Graph, Picture};
use wasm_bindgen::prelude::*;
use yew::prelude::*;

#[wasm_bindgen(raw_module = "./graphs.js")]
extern "C" {
    type LayoutJob;

    #[wasm_bindgen(constructor)]
    fn new(dots: Vec<String>, done: &JsValue) -> LayoutJob;
    #[wasm_bindgen(method)]
    fn cancel(this: &LayoutJob);

    #[wasm_bindgen(js_name = recallLayout)]
    fn recall_layout(dot: &str) -> Option<String>;
}

/// Graphs with their pictures. Two are equal only if they are the same, since they can be large.
pub struct Drawn {
    pub graphs: Rc<[Graph]>,
    pub pictures: Vec<Picture>,
}

impl PartialEq for Drawn {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Clone, Default)]
pub struct Progress {
    /// The last graphs that were laid out. They stay while newer ones are pending, so nothing flickers.
    pub drawn: Option<Rc<Drawn>>,
    pub problem: Option<String>,
    pub pending: bool,
}

/// A layout in progress, which is given up when this is dropped.
struct Waiting {
    job: LayoutJob,
    _done: Closure<dyn Fn(Option<String>)>,
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.job.cancel();
    }
}

/// The outcome, if every frame's layout is known.
fn recall(graphs: &Rc<[Graph]>, frames: &[Frame]) -> Option<Progress> {
    let mut pictures = Vec::new();
    for (graph, frame) in graphs.iter().zip(frames) {
        match serde_json::from_str(&recall_layout(&frame.dot())?) {
            Ok(layout) => pictures.push(frame.picture(graph, &layout)),
            Err(error) => return Some(failure(format!("Graphviz gave an incomplete answer: {error}."))),
        }
    }
    Some(Progress { drawn: Some(Rc::new(Drawn { graphs: graphs.clone(), pictures })), ..Progress::default() })
}

fn failure(problem: String) -> Progress {
    Progress { problem: Some(problem), ..Progress::default() }
}

#[hook]
pub fn use_layout(graphs: Rc<[Graph]>, room_for: Rc<[Graph]>) -> Progress {
    let progress = use_mut_ref(Progress::default);
    let redraw = use_force_update();
    // A memo runs during this render, so a remembered layout is drawn in the same frame.
    use_memo((graphs, room_for), |(graphs, room_for)| {
        let frames = Frame::for_each(graphs, room_for);
        if let Some(outcome) = recall(graphs, &frames) {
            progress.replace(outcome);
            return None;
        }
        progress.borrow_mut().pending = true;
        let (dots, graphs, progress) =
            (frames.iter().map(Frame::dot).collect(), graphs.clone(), progress.clone());
        let done = Closure::new(move |problem: Option<String>| {
            progress.replace(problem.map(failure).or_else(|| recall(&graphs, &frames)).unwrap_or_default());
            redraw.force_update();
        });
        Some(Waiting { job: LayoutJob::new(dots, done.as_ref()), _done: done })
    });
    progress.borrow().clone()
}
