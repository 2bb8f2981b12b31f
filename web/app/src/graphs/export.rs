//! Saves the graph of either side as SVG, PNG or DOT. web/js/graphs/export.ts is the other half.

use std::rc::Rc;

use passlens_views::graphs::Graph;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use crate::state::Page;
use crate::widgets::{Menu, download};

#[wasm_bindgen(raw_module = "./graphs.js")]
extern "C" {
    #[wasm_bindgen(js_name = savePicture, catch)]
    async fn save_picture(svg: Element, title: String, file_name: String) -> Result<(), JsValue>;
}

const LONGEST_FILE_STEM: usize = 100;

/// "CFG of @sum after licm" is saved as `cfg-of-sum-after-licm`.
fn file_stem(title: &str) -> String {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(LONGEST_FILE_STEM).collect()
}

fn save(page: &Page, stage: &NodeRef, graph: &Graph, format: &str) {
    let name = format!("{}.{}", file_stem(&graph.title), format.to_lowercase());
    if format == "DOT" {
        return download(&name, "text/vnd.graphviz", &graph.dot());
    }
    let selector = format!(".is-shown [data-side={}] svg.graph", graph.side.name());
    let Some(svg) = stage.cast::<Element>().and_then(|stage| stage.query_selector(&selector).ok()?) else {
        return;
    };
    let (page, title) = (page.clone(), graph.title.clone());
    wasm_bindgen_futures::spawn_local(async move {
        if let Err(error) = save_picture(svg, title, name).await {
            page.notify(format!(
                "The picture could not be saved: {}",
                error.unchecked_into::<js_sys::Error>().message()
            ));
        }
    });
}

pub fn export_menu(page: &Page, stage: &NodeRef, graphs: &Rc<[Graph]>) -> Html {
    let button = |index: usize, format: &'static str| {
        let label = format!("{} as {format}", graphs[index].title);
        let (stage, graphs) = (stage.clone(), graphs.clone());
        let onclick = page.callback(move |page, _| save(page, &stage, &graphs[index], format));
        html! { <button aria-label={label} {onclick}>{format}</button> }
    };
    html! {
        <Menu label="Save graph">
            for (index, graph) in graphs.iter().enumerate() {
                <div class="graph-save">
                    <span>{&graph.title}</span>
                    {for ["SVG", "PNG", "DOT"].map(|format| button(index, format))}
                </div>
            }
        </Menu>
    }
}
