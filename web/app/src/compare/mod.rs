//! Two pipelines on one input, side by side. It takes the place of the IR tab while it is open.

use passlens_views::compare::{CompareQuery, Comparison, Rival};
use passlens_views::protocol::Origin;
use passlens_views::{Pair, Tab};
use yew::prelude::*;

use crate::frame::{PipelineField, Steps};
use crate::listing::{Shared, Sheet};
use crate::state::{Page, use_page, use_query};
use crate::widgets::show_reply;

#[component]
pub fn CompareButton() -> Html {
    let page = use_page();
    let toggle = page.callback(|page, _| {
        let rival = Rival { passes: page.document.input.passes.clone(), step: None };
        page.change_view(|view| {
            view.compare = view.compare.take().xor(Some(rival));
            view.decision = None;
            view.tab = Tab::Ir;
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

#[component]
pub fn CompareTab() -> Html {
    let page = use_page();
    let (rival, metadata) = (page.view.compare.clone().unwrap_or_default(), page.view.metadata);
    let reply =
        use_query(page.place.clone().map(|place| CompareQuery { place, rival: rival.clone(), metadata }));
    let onchange = page
        .callback(|page, passes| page.change_view(|view| view.compare = Some(Rival { passes, step: None })));
    let invalid = reply.problem.as_ref().is_some_and(|problem| problem.origin == Origin::Pipeline);
    html! {
        <>
            <div class="compare-bar">
                <PipelineField id="rival" label="Second pipeline" value={rival.passes} {invalid} {onchange} />
                if let (Some(comparison), None) = (&reply.value, &reply.problem) { {findings(&page, comparison)} }
            </div>
            {show_reply(&reply, |comparison| sides(&page, comparison))}
        </>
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

fn sides(page: &Page, comparison: &Comparison) -> Html {
    let own = page
        .overview
        .as_ref()
        .zip(page.place.as_ref())
        .map(|(overview, place)| &overview.steps[place.step].name);
    let title = |which: &str, step: Option<&String>| html! { <span>{which}{" pipeline, after "}<code>{step.cloned()}</code></span> };
    let titles = Pair {
        before: title("First", own),
        after: title("Second", Some(&comparison.steps[comparison.step].name)),
    };
    let onchoose = page.callback(|page, step| {
        page.change_view(move |view| view.compare.iter_mut().for_each(|rival| rival.step = Some(step)))
    });
    html! {
        <>
            <Steps label="Second timeline" steps={comparison.steps.clone()} current={comparison.step} {onchoose} />
            <Sheet listing={Shared(comparison.listing.clone())} {titles} />
        </>
    }
}
