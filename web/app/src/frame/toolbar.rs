//! The bar at the top: what to open, the pipeline, the function, and ways to take the work elsewhere.

use std::rc::Rc;

use passlens_views::overview::{Maker, Overview};
use passlens_views::protocol::Origin;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::display::{Display, DisplayMenu};
use super::help::Help;
use super::open_menu::OpenMenu;
use super::share::{Share, shareable};
use super::{PipelineField, address};
use crate::state::{Action, Page, Work, use_link, use_page};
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

/// Never an `Option`: Yew tells siblings apart by position, and would remount them when one appears.
fn function_picker(page: &Page) -> Html {
    let overview = page.overview.clone().filter(|overview| overview.function.is_some());
    html! { if let Some(overview) = overview { <FunctionPicker {overview} work={page.work.dispatcher()} /> } }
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
            {function_picker(&page)}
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
    let page = use_page();
    let storable = use_link();
    let url = use_memo(shareable(storable.link), |link| link.url(&address::base()).ok());
    html! {
        <header class="toolbar is-embedded">
            {brand()}
            {function_picker(&page)}
            <a href={(*url).clone()} target="_blank" rel="noopener">{"Open in full"}</a>
        </header>
    }
}

#[derive(PartialEq, Properties)]
struct PickerProps {
    overview: Rc<Overview>,
    work: UseReducerDispatcher<Work>,
}

/// Its own component, so that a module's thousands of options are not drawn again at each click.
#[component]
fn FunctionPicker(PickerProps { overview, work }: &PickerProps) -> Html {
    let select = use_node_ref();
    let chosen =
        overview.functions.iter().position(|function| Some(&function.name) == overview.function.as_ref());
    use_effect({
        let select = select.clone();
        move || {
            if let Some((select, chosen)) = select.cast::<HtmlSelectElement>().zip(chosen) {
                select.set_selected_index(chosen as i32);
            }
        }
    });
    let work = work.clone();
    let onchange = move |event: Event| {
        let name = event.target_unchecked_into::<HtmlSelectElement>().value();
        work.dispatch(Action::Look(Box::new(|view| view.go_to_function(name))));
    };
    html! {
        <select ref={select} class="function-picker" aria-label="Function" {onchange}>
            for function in &overview.functions {
                <option value={function.name.clone()}>
                    {format!("@{}{}", function.name, if function.changed { "" } else { " (unchanged)" })}
                </option>
            }
        </select>
    }
}
