//! The tab bar, and the view that it chooses.

use passlens_views::Tab;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::state::{Page, use_page};
use crate::{assembly, compare, graphs, listing, run};

fn tab_id(tab: Tab) -> String {
    format!("tab-{}", tab as usize)
}

fn move_along_tabs(page: &Page, event: KeyboardEvent) {
    let (at, count) = (page.view.tab as usize, Tab::ALL.len());
    let tab = Tab::ALL[match event.key().as_str() {
        "ArrowRight" => (at + 1) % count,
        "ArrowLeft" => (at + count - 1) % count,
        "Home" => 0,
        "End" => count - 1,
        _ => return,
    }];
    // After a click on a tab the arrows go on stepping through the passes.
    if event.target_unchecked_into::<HtmlElement>().matches(":hover") == Ok(true) {
        return;
    }
    event.prevent_default();
    page.change_view(move |view| view.tab = tab);
    super::focus(&tab_id(tab));
}

fn contents(page: &Page) -> Html {
    if page.place.is_none() {
        let message = match (&page.overview, &page.problem) {
            (Some(_), _) => "There is no function to show. Paste LLVM IR that defines one into the editor.",
            (None, Some(_)) => "There is nothing to show until the input can be read.",
            (None, None) => "Optimizing…",
        };
        return html! { <p class="placeholder">{message}</p> };
    }
    match page.view.tab {
        Tab::Ir if page.view.compare.is_some() => html! { <compare::CompareTab /> },
        Tab::Ir => html! { <listing::IrTab /> },
        Tab::Cfg => html! { <graphs::CfgTab /> },
        Tab::AliasSets => html! { <graphs::AliasSetsTab /> },
        Tab::MemorySsa => html! { <graphs::MemorySsaTab /> },
        Tab::Dominators => html! { <graphs::DominatorsTab /> },
        Tab::Run => html! { <run::RunTab /> },
        Tab::Assembly => html! { <assembly::AssemblyTab /> },
    }
}

#[component]
pub fn Tabs() -> Html {
    let page = use_page();
    let button = |tab: Tab| {
        let chosen = tab == page.view.tab;
        html! {
            <button id={tab_id(tab)} role="tab" aria-selected={chosen.to_string()} aria-controls="tab-panel"
                tabindex={if chosen { "0" } else { "-1" }}
                onclick={page.callback(move |page, _| page.change_view(move |view| view.tab = tab))}>
                {tab.title()}
            </button>
        }
    };
    let toggle_metadata = page.callback(|page, _| page.change_view(|view| view.metadata = !view.metadata));
    html! {
        <>
            <div class="tab-bar">
                <div role="tablist" aria-label="Views" onkeydown={page.callback(move_along_tabs)}>
                    {for Tab::ALL.map(button)}
                </div>
                <label class="switch" title="Show debug and TBAA metadata">
                    <input type="checkbox" checked={page.view.metadata} onchange={toggle_metadata} />{"Metadata"}
                </label>
            </div>
            <div id="tab-panel" class="tab-panel" role="tabpanel" aria-labelledby={tab_id(page.view.tab)}
                aria-busy={page.busy.to_string()}>
                {contents(&page)}
            </div>
        </>
    }
}
