//! The Assembly tab: the function's x86-64 code before and after a step.

mod lanes;
mod lines;
mod pane;

use pane::{Pane, Shared};
use passlens_views::assembly::{CodeQuery, FileQuery, Settings};
use passlens_views::{Place, Side};
use yew::prelude::*;

use crate::state::{Page, use_page, use_tools};
use crate::widgets::{download, show_reply};

#[component]
pub fn AssemblyTab() -> Html {
    let page = use_page();
    let settings = page.view.assembly.clone();
    let reply = use_tools(page.place.clone().map(|place| CodeQuery { place, settings: settings.clone() }));
    let is_input = page.place.as_ref().is_some_and(Place::has_one_side);
    let sides = if is_input { &Side::BOTH[1..] } else { &Side::BOTH[..] };
    let syntax = |name: &'static str, intel: bool| {
        let onclick = page.callback(move |page, _| page.change_view(move |view| view.assembly.intel = intel));
        html! { <button aria-pressed={(settings.intel == intel).to_string()} {onclick}>{name}</button> }
    };
    html! {
        <div class="assembly">
            <div class="pane-bar">
                <span class="asm-syntax" role="group" aria-label="Syntax">{syntax("AT&T", false)}{syntax("Intel", true)}</span>
                {switch(&page, "Before allocation", "Show the code in virtual registers", |it| &mut it.before_allocation)}
                {switch(&page, "Live ranges", "Show which value each register and spill slot holds", |it| &mut it.live_ranges)}
                <SaveButton />
            </div>
            {show_reply(&reply, |code| html! {
                <div class="asm-sides">
                    for &side in sides { <Pane key={side.name()} code={Shared(code.clone())} {side} /> }
                </div>
            })}
        </div>
    }
}

fn switch(
    page: &Page,
    label: &'static str,
    title: &'static str,
    field: fn(&mut Settings) -> &mut bool,
) -> Html {
    let checked = *field(&mut page.view.assembly.clone());
    let onchange =
        page.callback(move |page, _| page.change_view(move |view| *field(&mut view.assembly) = !checked));
    html! { <label class="switch" {title}><input type="checkbox" {checked} {onchange} />{label}</label> }
}

/// Compiles the whole module only when it is asked for.
#[component]
fn SaveButton() -> Html {
    let page = use_page();
    let wanted = use_state(|| None::<FileQuery>);
    let reply = use_tools((*wanted).clone());
    let outcome = reply.problem.as_ref().map(|it| Err(it.to_string())).or(reply.current().cloned().map(Ok));
    use_effect_with(outcome.filter(|_| wanted.is_some()), {
        let (page, wanted) = (page.clone(), wanted.setter());
        move |outcome| {
            match outcome {
                Some(Ok(text)) => download("module.s", "text/plain", text),
                Some(Err(problem)) => page.notify(problem.clone()),
                None => return,
            }
            wanted.set(None);
        }
    });
    let onclick = page.callback(move |page, _| {
        wanted.set(page.place.clone().map(|place| FileQuery { place, intel: page.view.assembly.intel }));
    });
    html! {
        <button class="quiet asm-save" title="Save the whole module after this step, ready for cc" {onclick}>{"Save module.s"}</button>
    }
}
