//! Everything around the tabs: toolbar, source pane, notices and timeline.

mod address;
mod autosave;
mod display;
mod files;
mod function_picker;
mod help;
mod notices;
mod open_menu;
mod pipeline_field;
mod repair;
mod share;
mod source;
mod tabs;
mod timeline;
mod toolbar;
mod update;

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::state::{Page, Work, use_page, use_page_of};
use crate::widgets::{Edge, Splitter, use_shortcuts};
use crate::{clang, compare, lessons, llvm, script, why, written};
pub use address::{base, example, first_work};
pub use display::is_cramped;
pub use pipeline_field::PipelineField;
pub use timeline::Steps;

#[derive(PartialEq, Properties)]
pub struct Props {
    /// The app takes it, so that a long text is not held for ever.
    pub first: Rc<RefCell<Option<Work>>>,
}

#[component]
pub fn App(Props { first }: &Props) -> Html {
    let work = use_reducer(|| first.take().unwrap_or_default());
    address::use_history(&work);
    let page = use_page_of(work);
    html! {
        <ContextProvider<Page> context={page}>
            <Layout />
        </ContextProvider<Page>>
    }
}

fn focus(id: &str) {
    if let Some(element) = gloo_utils::document().get_element_by_id(id) {
        element.unchecked_into::<HtmlElement>().focus().ok();
    }
}

fn use_key(page: &Page, key: &str) -> bool {
    let tab =
        key.parse::<usize>().ok().and_then(|number| page.catalog.tabs.get(number.checked_sub(1)?).cloned());
    match (key, tab) {
        (_, Some((tab, _))) => page.change_view(move |view| view.tab = tab),
        ("m", _) => page.change_view(|view| view.metadata = !view.metadata),
        ("t", _) => page.change_view(|view| view.textbook = !view.textbook),
        ("Escape", _) => page.select(None),
        ("/", _) => focus(toolbar::PIPELINE_ID),
        _ => return false,
    }
    true
}

#[component]
fn Layout() -> Html {
    let page = use_page();
    let display = display::use_display();
    files::use_dropped_files(&page);
    use_shortcuts(move |key| use_key(&page, key));
    let embedded = display::is_embedded();
    html! {
        <>
            if embedded { <toolbar::EmbedBar /> } else { <toolbar::Toolbar display={display.clone()} /> }
            <main class={classes!("workspace", (!display.shows_source()).then_some("without-source"))}>
                <div class="sidebar">
                    <lessons::Player />
                    <script::Assignment />
                    <section class="source-pane" aria-label="Source">
                        <clang::SourcePane><source::IrEditor /></clang::SourcePane>
                    </section>
                    <Splitter label="Height of the reasons" edge={Edge::Bottom} variable="--why-size" initial=48.0 />
                    <why::WhyPanel />
                </div>
                <Splitter label="Width of the editor" edge={Edge::Left} variable="--sidebar-size" initial=31.0 />
                <section class="explorer" aria-label="Explorer">
                    if !embedded {
                        <update::NewRelease />
                        <autosave::Autosave />
                    }
                    <repair::Repairs />
                    <notices::Notices with_source={display.shows_source()} />
                    <llvm::MakerBar />
                    <timeline::Timeline />
                    <compare::CompareBar />
                    <written::Versions />
                    <tabs::Tabs />
                </section>
            </main>
        </>
    }
}
