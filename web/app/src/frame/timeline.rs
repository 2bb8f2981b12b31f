//! The pipeline's steps in a row, each with what it did to the function. Quiet steps are folded.

use std::ops::Range;

use gloo_events::{EventListener, EventListenerOptions};
use passlens_views::listing::Change;
use passlens_views::overview::{Step, Tally};
use web_sys::Element;
use yew::prelude::*;

use crate::run;
use crate::state::{Page, use_page};
use crate::widgets::{is_shortcut, scroll_into_sight};

/// Whether a step has a button of its own. The input always has.
fn is_shown(steps: &[Step], index: usize, unfolded: bool) -> bool {
    index == 0 || unfolded || !steps[index].is_quiet()
}

fn step_with_keys(page: &Page, unfolded: bool, event: &KeyboardEvent) {
    let (Some(overview), Some(place), true) = (&page.overview, &page.place, is_shortcut(event)) else {
        return;
    };
    let shown = |index: &usize| is_shown(&overview.steps, *index, unfolded);
    let next = match event.key().as_str() {
        "ArrowRight" => (place.step + 1..overview.steps.len()).find(shown),
        "ArrowLeft" => (0..place.step).rfind(shown),
        _ => None,
    };
    if let Some(step) = next.filter(|_| !event.shift_key()) {
        event.prevent_default();
        page.change_view(move |view| view.go_to_step(step));
    }
}

fn tally(step: &Step) -> Html {
    let Tally { moved, added, removed, changed } = step.tally;
    let counts = [
        (Change::Moved, moved),
        (Change::Added, added),
        (Change::Removed, removed),
        (Change::Changed, changed),
    ];
    html! {
        <>
            for (change, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
                <span class="tally" data-change={change.name()} title={format!("{count} {}", change.name())}>
                    <span aria-hidden="true">{change.sign()}</span>{count}
                    <span class="visually-hidden">{" "}{change.name()}</span>
                </span>
            }
            if step.refused > 0 {
                <span class="tally" title="Changes considered and not made">{step.refused}{" kept"}</span>
            }
            if step.forced {
                <span class="tally forced">{"forced"}</span>
            }
        </>
    }
}

fn step_button(page: &Page, step: &Step, index: usize, current: bool) -> Html {
    let onclick = page.callback(move |page, _| page.change_view(move |view| view.go_to_step(index)));
    html! {
        <li key={index} class={classes!("step", (index > 0 && step.is_quiet()).then_some("is-quiet"))}>
            <button aria-current={current.then_some("step")} {onclick}>
                <code>{&step.name}</code>{tally(step)}
            </button>
            if index > 0 && step.changed {
                <run::StepBadge step={index} />
            }
        </li>
    }
}

fn fold_button(steps: &[Step], range: Range<usize>, onclick: Callback<MouseEvent>) -> Html {
    let names: Vec<&str> = steps[range.clone()].iter().map(|step| step.name.as_str()).collect();
    html! {
        <li key={range.start} class="step is-fold">
            <button title={names.join(", ")} {onclick}>{range.len()}{" unchanged"}</button>
        </li>
    }
}

#[component]
pub fn Timeline() -> Html {
    let page = use_page();
    let unfolded = use_state(|| false);
    let list = use_node_ref();
    use_memo((page.clone(), *unfolded), |(page, unfolded)| {
        let (page, unfolded) = (page.clone(), *unfolded);
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(&gloo_utils::window(), "keydown", options, move |event| {
            step_with_keys(&page, unfolded, wasm_bindgen::JsCast::unchecked_ref(event));
        })
    });
    use_effect_with(page.place.clone(), {
        let list = list.clone();
        move |_| {
            let current =
                list.cast::<Element>().and_then(|list| list.query_selector("[aria-current]").ok()?);
            current.iter().for_each(scroll_into_sight);
        }
    });
    let (Some(overview), Some(place)) = (&page.overview, &page.place) else { return html! {} };

    let steps = &overview.steps;
    let toggle = Callback::from({
        let unfolded = unfolded.clone();
        move |_| unfolded.set(!*unfolded)
    });
    let shown = |index: usize| index == place.step || is_shown(steps, index, *unfolded);
    let indices: Vec<usize> = (0..steps.len()).collect();
    let entries = indices.chunk_by(|&a, &b| !shown(a) && !shown(b)).map(|run| match run[0] {
        index if shown(index) => step_button(&page, &steps[index], index, index == place.step),
        first => fold_button(steps, first..first + run.len(), toggle.clone()),
    });
    html! {
        <nav class="timeline" aria-label="Timeline">
            <ol ref={list}>{for entries}</ol>
            if *unfolded {
                <button class="quiet" onclick={toggle.clone()}>{"Fold"}</button>
            }
        </nav>
    }
}
