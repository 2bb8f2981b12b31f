//! The bar at the top: what to open, the pipeline, the function, and ways to take the work elsewhere.

use passlens_views::overview::Maker;
use passlens_views::protocol::Origin;
use yew::prelude::*;

use super::display::{Display, DisplayMenu};
use super::function_picker::FunctionPicker;
use super::help::Help;
use super::open_menu::OpenMenu;
use super::share::{Share, shareable};
use super::{PipelineField, address};
use crate::state::{use_link, use_page};
use crate::widgets::{Dialog, use_shortcuts};
use crate::{compare, export, lessons, llvm};

pub const PIPELINE_ID: &str = "passes";

#[derive(PartialEq, Properties)]
pub struct Props {
    pub display: UseStateHandle<Display>,
}

fn brand() -> Html {
    html! { <h1 class="brand"><img src="icon.svg" alt="" />{"passlens"}</h1> }
}

#[component]
pub fn Toolbar(Props { display }: &Props) -> Html {
    let page = use_page();
    let helping = use_state(|| false);
    let help = Callback::from({
        let helping = helping.setter();
        move |open| helping.set(open)
    });
    use_shortcuts({
        let help = help.clone();
        move |key| (key == "?").then(|| help.emit(true)).is_some()
    });
    let onchange = page.callback(|page, passes| {
        page.edit(move |document| document.set_passes(passes));
        page.change_view(|view| (view.step, view.decision) = (None, None));
    });
    let invalid = page.problem.as_ref().is_some_and(|problem| problem.origin == Origin::Pipeline);
    html! {
        <header class={classes!("toolbar", page.busy.then_some("is-busy"))}>
            {brand()}
            <lessons::Gallery />
            <OpenMenu />
            if page.overview.as_ref().is_some_and(|overview| overview.maker == Maker::Log) {
                <p class="toolbar-note">{"The passes are those of the text."}</p>
            } else {
                <llvm::EngineSwitch />
                <PipelineField id={PIPELINE_ID} label="Passes" value={page.document.input.passes.clone()} {invalid} {onchange}
                    onflags={page.callback(llvm::set_flags)} />
            }
            <FunctionPicker />
            <compare::CompareButton />
            <DisplayMenu display={display.clone()} onhelp={help.reform(|()| true)} />
            <export::ExportMenu />
            <Share />
            if *helping {
                <Dialog title="Help" onclose={help.reform(|()| false)}><Help /></Dialog>
            }
        </header>
    }
}

/// All that an embedded page has of the toolbar.
#[component]
pub fn EmbedBar() -> Html {
    let storable = use_link();
    let url = use_memo(shareable(storable.link), |link| link.url(&address::base()).ok());
    html! {
        <header class="toolbar is-embedded">
            {brand()}
            <FunctionPicker />
            <a href={(*url).clone()} target="_blank" rel="noopener">{"Open in full"}</a>
        </header>
    }
}
