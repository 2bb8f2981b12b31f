//! The tab bar, and the view that it chooses.

use passlens_views::Tab;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::state::{Page, use_page};
use crate::{assembly, dataflow, graphs, listing, run};

fn tab_id(tab: &Tab) -> String {
    format!("tab-{}", tab.name())
}

/// A link may name a tab that does not exist.
fn chosen(page: &Page) -> Option<usize> {
    let tabs = &page.catalog.tabs;
    (!tabs.is_empty()).then(|| tabs.iter().position(|(tab, _)| *tab == page.view.tab).unwrap_or(0))
}

fn move_along_tabs(page: &Page, event: KeyboardEvent) {
    let (Some(at), count) = (chosen(page), page.catalog.tabs.len()) else { return };
    let (tab, _) = page.catalog.tabs[match event.key().as_str() {
        "ArrowRight" => (at + 1) % count,
        "ArrowLeft" => (at + count - 1) % count,
        "Home" => 0,
        "End" => count - 1,
        _ => return,
    }]
    .clone();
    // After a click on a tab the arrows go on stepping through the passes.
    if event.target_unchecked_into::<HtmlElement>().matches(":hover") == Ok(true) {
        return;
    }
    event.prevent_default();
    super::focus(&tab_id(&tab));
    page.change_view(move |view| view.tab = tab);
}

fn contents(page: &Page, tab: &Tab) -> Html {
    if page.place.is_none() {
        let message = match (&page.overview, &page.problem) {
            (Some(_), _) => "There is no function to show. Paste LLVM IR that defines one into the editor.",
            (None, Some(_)) => "There is nothing to show until the input can be read.",
            (None, None) => "Optimizing…",
        };
        return html! { <p class="placeholder">{message}</p> };
    }
    match tab {
        Tab::Ir => html! { <listing::IrTab /> },
        Tab::Graph(kind) => html! { <graphs::GraphTab key={kind.clone()} kind={kind.clone()} /> },
        Tab::Run => html! { <run::RunTab /> },
        Tab::Assembly => html! { <assembly::AssemblyTab /> },
        Tab::Dataflow => html! { <dataflow::DataflowTab /> },
    }
}

#[component]
pub fn Tabs() -> Html {
    let page = use_page();
    let shown = chosen(&page).map(|at| &page.catalog.tabs[at].0);
    let button = |(tab, title): &(Tab, String)| {
        let (chosen, id, tab) = (Some(tab) == shown, tab_id(tab), tab.clone());
        let onclick = page.callback(move |page, _| {
            let tab = tab.clone();
            page.change_view(move |view| view.tab = tab)
        });
        html! {
            <button {id} role="tab" aria-selected={chosen.to_string()} aria-controls="tab-panel"
                tabindex={if chosen { "0" } else { "-1" }} {onclick}>
                {title}
            </button>
        }
    };
    let toggle_metadata = page.callback(|page, _| page.change_view(|view| view.metadata = !view.metadata));
    let toggle_textbook = page.callback(|page, _| page.change_view(|view| view.textbook = !view.textbook));
    html! {
        <>
            <div class="tab-bar">
                <div role="tablist" aria-label="Views" onkeydown={page.callback(move_along_tabs)}>
                    {for page.catalog.tabs.iter().map(button)}
                </div>
                <graphs::OutlineMenu />
                <label class="switch" title="Show instructions as x = a + b, without types or flags">
                    <input type="checkbox" checked={page.view.textbook} onchange={toggle_textbook} />{"Textbook"}
                </label>
                <label class="switch" title="Show debug and TBAA metadata">
                    <input type="checkbox" checked={page.view.metadata} onchange={toggle_metadata} />{"Metadata"}
                </label>
            </div>
            <div id="tab-panel" class="tab-panel" role="tabpanel" aria-labelledby={shown.map(tab_id)}
                aria-busy={page.busy.to_string()}>
                {contents(&page, shown.unwrap_or(&Tab::Ir))}
            </div>
        </>
    }
}
