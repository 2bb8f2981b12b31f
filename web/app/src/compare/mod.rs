//! A second pipeline. While it is open, every tab sets one of its steps beside the document's.

use passlens_views::Pair;
use passlens_views::compare::{CompareQuery, Comparison, Rival};
use passlens_views::protocol::Origin;
use yew::prelude::*;

use crate::frame::{PipelineField, Steps};
use crate::state::{Page, use_page, use_query};

#[component]
pub fn CompareButton() -> Html {
    let page = use_page();
    let toggle = page.callback(|page, _| {
        // The second pipeline is always ours, which may not have the passes of the first.
        let rival = Rival {
            passes: if page.is_ours() { page.document.input.passes.clone() } else { "default".into() },
            step: None,
        };
        page.change_view(|view| {
            view.compare = view.compare.take().xor(Some(rival));
            view.decision = None;
        });
    });
    html! {
        <button aria-pressed={page.view.compare.is_some().to_string()} title="Compare with another pipeline" onclick={toggle}>
            {"Compare"}
        </button>
    }
}

fn go_to(page: &Page, steps: Pair<usize>) {
    page.change_view(move |view| {
        view.go_to_step(steps.before);
        view.compare.iter_mut().for_each(|rival| rival.step = Some(steps.after));
    });
}

/// The second pipeline's timeline, and its step on show.
#[hook]
pub fn use_comparison() -> (crate::engine::Reply<Comparison>, usize) {
    let page = use_page();
    let asked = page.place.clone().zip(page.view.compare.clone());
    let reply = use_query(
        asked.map(|(place, rival)| CompareQuery { function: place.function, passes: rival.passes }),
    );
    let last = reply.value.as_ref().map_or(0, |comparison| comparison.last_steps.after);
    (reply, page.view.compare.as_ref().and_then(|rival| rival.step).unwrap_or(last).min(last))
}

/// Under the document's timeline.
#[component]
pub fn CompareBar() -> Html {
    let page = use_page();
    let (reply, current) = use_comparison();
    let Some(rival) = page.view.compare.clone() else { return html! {} };
    let onchange = page
        .callback(|page, passes| page.change_view(|view| view.compare = Some(Rival { passes, step: None })));
    let onchoose = page.callback(|page, step| {
        page.change_view(move |view| view.compare.iter_mut().for_each(|rival| rival.step = Some(step)))
    });
    let invalid = reply.problem.as_ref().is_some_and(|problem| problem.origin == Origin::Pipeline);
    let comparison = reply.value.as_ref().filter(|_| reply.problem.is_none());
    html! {
        <section class="compare" aria-label="Compare">
            <div class="compare-bar">
                <PipelineField id="rival" label={if page.is_ours() { "Second pipeline" } else { "Second pipeline, by passlens" }} value={rival.passes} {invalid} {onchange} />
                {comparison.map(|comparison| findings(&page, comparison))}
            </div>
            if let Some(comparison) = comparison {
                <Steps label="Second timeline" steps={comparison.steps.clone()} {current} {onchoose} />
            }
        </section>
    }
}

fn findings(page: &Page, comparison: &Comparison) -> Html {
    let ends = comparison.last_steps;
    match comparison.first_difference {
        None => html! { <span role="status">{"The two make the same changes to this function."}</span> },
        Some(steps) => html! {
            <>
                <span role="status">{if comparison.same_result { "They end alike." } else { "The results differ." }}</span>
                <button onclick={page.callback(move |page, _| go_to(page, steps))}>{"First difference"}</button>
                <button onclick={page.callback(move |page, _| go_to(page, ends))}>{"Results"}</button>
            </>
        },
    }
}
