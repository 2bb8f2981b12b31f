//! The passlens page. It holds no compiler logic: it asks the worker for views and draws them.
//!
//! `state` is what the user has typed and is looking at, `engine` talks to the worker, `frame` is what
//! surrounds the tabs, and `widgets` are the parts that tabs share. The other modules are one feature each.

mod assembly;
mod clang;
mod compare;
mod dataflow;
mod engine;
mod export;
mod frame;
mod graphs;
mod lessons;
mod listing;
mod llvm;
mod run;
mod script;
mod state;
mod why;
mod widgets;
mod written;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub async fn start(root: web_sys::Element) {
    let first = std::rc::Rc::new(Some(frame::first_work().await).into());
    root.set_inner_html("");
    yew::Renderer::<frame::App>::with_root_and_props(root, frame::Props { first }).render();
}
