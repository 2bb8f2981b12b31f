//! Everything around the tabs: toolbar, source pane, notices and timeline.

mod address;
mod autosave;
mod drafts_menu;
mod notices;
mod pipeline_field;
mod share;
mod source;
mod tabs;
mod timeline;
mod toolbar;

use yew::prelude::*;

use crate::state::{Page, use_page_of};
use crate::{clang, run, why};

#[component]
pub fn App() -> Html {
    let work = use_reducer(address::first_work);
    address::use_links_in_address(work.dispatcher());
    let page = use_page_of(work);
    html! {
        <ContextProvider<Page> context={page}>
            <run::Provider><Layout /></run::Provider>
        </ContextProvider<Page>>
    }
}

#[component]
fn Layout() -> Html {
    html! {
        <>
            <toolbar::Toolbar />
            <main class="workspace">
                <section class="source-pane" aria-label="Source">
                    <clang::SourcePane><source::IrEditor /></clang::SourcePane>
                </section>
                <section class="explorer" aria-label="Explorer">
                    <autosave::Autosave />
                    <notices::Notices />
                    <timeline::Timeline />
                    <tabs::Tabs />
                    <why::WhyPanel />
                </section>
            </main>
        </>
    }
}
