//! Chooses the function on show: from a plain list of a few, or by a search among many.

use passlens_views::overview::{FunctionName, NamesQuery};
use passlens_views::search::Words;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::state::{Page, use_page, use_query};
use crate::widgets::{Finder, Menu};

const MOST_LISTED: usize = 100;

fn go_to(page: &Page, symbol: String) {
    page.change_view(|view| view.go_to_function(symbol));
}

#[component]
pub fn FunctionPicker() -> Html {
    let page = use_page();
    let select = use_node_ref();
    let shown = page.overview.as_ref().and_then(|overview| {
        Some((overview, overview.names.iter().position(|it| Some(&it.symbol) == overview.function.as_ref())?))
    });
    // Once the user has chosen, the browser ignores the `selected` attribute.
    use_effect({
        let (select, chosen) = (select.clone(), shown.map_or(0, |(_, at)| at as i32));
        move || select.cast::<HtmlSelectElement>().iter().for_each(|select| select.set_selected_index(chosen))
    });
    let Some((overview, chosen)) = shown else { return html! {} };
    if overview.names.len() < overview.functions.len() {
        let FunctionName { short, full, .. } = &overview.names[chosen];
        return html! {
            <div class="function-picker" role="group" aria-label="Function" title={full.clone()}>
                <Menu label={short.clone()}><Search /></Menu>
            </div>
        };
    }
    let onchange = page.callback(|page, event: Event| {
        go_to(page, event.target_unchecked_into::<HtmlSelectElement>().value())
    });
    let option = |FunctionName { symbol, short, full, changed, .. }: &FunctionName| {
        let name = if full.is_empty() { short } else { full };
        html! { <option value={symbol.clone()}>{format!("{name}{}", if *changed { "" } else { " (unchanged)" })}</option> }
    };
    html! {
        <select ref={select} class="function-picker" aria-label="Function" {onchange}>
            {for overview.names.iter().map(option)}
        </select>
    }
}

#[component]
fn Search() -> Html {
    let page = use_page();
    let (typed, only_changed) = (use_state(String::new), use_state(|| false));
    let step = page.place.as_ref().map(|place| place.step).filter(|&step| step > 0 && page.is_ours());
    let reply = use_query(Some(NamesQuery { changed_by: step.filter(|_| *only_changed) }));
    let (words, all) = (Words::new(&typed), reply.current().cloned().unwrap_or_default());
    // A match in the name itself goes before one in its parameters.
    let in_name = all.iter().filter(|it| words.are_in(&it.short));
    let in_rest = all
        .iter()
        .filter(|it| !words.are_in(&it.short) && (words.are_in(&it.full) || words.are_in(&it.symbol)));
    let found: Vec<&FunctionName> = in_name.chain(in_rest).collect();
    let group = |heading: &'static str, is_library: bool| {
        let entry = |FunctionName { symbol, short, full, changed, .. }: &FunctionName| {
            let (is_shown, symbol) =
                (page.place.as_ref().is_some_and(|it| it.function == *symbol), symbol.clone());
            html! {
                <button class="menu-item" aria-pressed={is_shown.to_string()} title={full.clone()}
                    onclick={page.callback(move |page, _| go_to(page, symbol.clone()))}>
                    <code>{short}{if *changed { "" } else { " (unchanged)" }}</code><small>{full}</small>
                </button>
            }
        };
        let entries: Vec<Html> = found
            .iter()
            .take(MOST_LISTED)
            .filter(|it| it.is_library == is_library)
            .map(|it| entry(it))
            .collect();
        html! { if !entries.is_empty() { <p class="menu-heading">{heading}</p>{for entries} } }
    };
    let toggle = {
        let only_changed = only_changed.clone();
        move |_| only_changed.set(!*only_changed)
    };
    let words = (*typed).clone();
    html! {
        <Finder label="Search functions" {words} onwords={move |words| typed.set(words)}
            unlisted={found.len().saturating_sub(MOST_LISTED)}>
            if let Some((overview, step)) = page.overview.as_ref().zip(step) {
                <label class="switch" onclick={|event: MouseEvent| event.stop_propagation()}>
                    <input type="checkbox" checked={*only_changed} onchange={toggle} />
                    {format!("Only those that {} changes", overview.steps[step].label)}
                </label>
            }
            {group("Yours", false)}
            {group("From the library", true)}
            if found.is_empty() {
                <small role="status">{reply.problem.map_or(if reply.pending { "Looking…" } else { "No function is found." }.into(), |it| it.message)}</small>
            }
        </Finder>
    }
}
