//! The choices in the bar of each graph tab.

use passlens_views::graphs::{Choice, Control};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::state::Page;

#[derive(PartialEq, Properties)]
pub struct SelectProps {
    pub label: String,
    pub options: Vec<String>,
    pub chosen: usize,
    pub onchange: Callback<usize>,
}

#[component]
pub fn Select(SelectProps { label, options, chosen, onchange }: &SelectProps) -> Html {
    let select = use_node_ref();
    // Once the user has chosen, the browser ignores the `selected` attribute.
    use_effect_with((select.clone(), *chosen, options.clone()), |(select, chosen, _)| {
        select.cast::<HtmlSelectElement>().inspect(|select| select.set_selected_index(*chosen as i32));
    });
    let onchange = onchange
        .reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize);
    html! {
        <label class="switch">
            {label.clone()}
            <select ref={select} aria-label={label.clone()} {onchange}>
                {for options.iter().map(|option| html! { <option>{option}</option> })}
            </select>
        </label>
    }
}

fn control(page: &Page, Control { label, options }: &Control) -> Html {
    let (choices, options): (Vec<Choice>, Vec<String>) = options.iter().cloned().unzip();
    let settings = &page.view.graphs;
    let chosen = choices.iter().position(|&choice| settings.clone().with(choice) == *settings).unwrap_or(0);
    let onchange = page.callback(move |page, index: usize| {
        let choice = choices[index];
        page.change_view(move |view| view.graphs = view.graphs.clone().with(choice));
    });
    html! { <Select label={label.clone()} {options} {chosen} {onchange} /> }
}

pub fn controls(page: &Page, controls: &[Control]) -> Html {
    controls.iter().map(|it| control(page, it)).collect()
}
