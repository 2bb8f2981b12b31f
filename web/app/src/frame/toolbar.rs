//! The bar at the top: what to open, the pipeline, the function, and ways to take the work elsewhere.

use std::rc::Rc;

use passlens_views::overview::Overview;
use passlens_views::protocol::Origin;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::drafts_menu::OpenMenu;
use super::pipeline_field::PipelineField;
use super::share::Share;
use crate::state::{Action, Work, use_page};

#[component]
pub fn Toolbar() -> Html {
    let page = use_page();
    let onchange = page.callback(|page, passes| {
        page.edit(move |document| document.set_passes(passes));
        page.change_view(|view| (view.step, view.decision) = (None, None));
    });
    let invalid = page.problem.as_ref().is_some_and(|problem| problem.origin == Origin::Pipeline);
    html! {
        <header class={classes!("toolbar", page.busy.then_some("is-busy"))}>
            <h1 class="brand"><img src="icon.svg" alt="" />{"passlens"}</h1>
            <OpenMenu />
            <PipelineField id="passes" label="Passes" value={page.document.input.passes.clone()} {invalid} {onchange} />
            if let Some(overview) = page.overview.clone().filter(|overview| overview.function.is_some()) {
                <FunctionPicker {overview} work={page.work.dispatcher()} />
            }
            <Share />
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
