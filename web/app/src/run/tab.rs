//! The Run tab: the verdict, an input, and what both sides do with it.

use std::rc::Rc;

use passlens_views::Side;
use passlens_views::run::{CountsQuery, Outcomes, OutcomesQuery, Pane, Verdict};
use yew::prelude::*;

use super::input::{self, use_input};
use super::side::{self, Stepper};
use super::{use_run, use_verdict, verdict};
use crate::engine::Reply;
use crate::graphs::Stage;
use crate::listing::SideTitle;
use crate::state::{Page, use_page};
use crate::widgets::show_reply;
use crate::written::AfterEditor;

fn pane_buttons(page: &Page) -> Html {
    let button = |(pane, title): (Pane, &str)| {
        let onclick = page.callback(move |page, _| page.change_view(move |view| view.run.pane = pane));
        html! { <button aria-pressed={(page.view.run.pane == pane).to_string()} {onclick}>{title}</button> }
    };
    let panes = [
        (Pane::Steps, "Step through"),
        (Pane::Cfg, "Counts on the CFG"),
        (Pane::Editor, "Edit the after side"),
    ];
    // A second pipeline is not for editing.
    let count = panes.len() - usize::from(page.view.compare.is_some());
    html! { <div class="run-panes" role="group" aria-label="Show">{for panes.into_iter().take(count).map(button)}</div> }
}

/// What the sides show on this very input, and what the outside does there.
fn on_this_input(outcomes: &Outcomes) -> String {
    let finding = match &outcomes.verdict {
        Verdict::NoneFound { .. } => "the after side does what the before side allows",
        Verdict::Counterexample(example) => &example.difference,
        Verdict::Inconclusive { reason } => reason,
    };
    let circumstances = outcomes.circumstances.iter().map(|circumstance| format!("{circumstance}; "));
    format!("On this input: {}{}.", circumstances.collect::<String>(), finding.replace(" on this input", ""))
}

/// Why the tab opens on a run that is undefined or does not end.
fn in_vain(tried: usize, outcomes: &Outcomes) -> String {
    let advice = match outcomes.sides.before.invented {
        Some(_) => {
            "It calls code that is not in this module, whose results are only made up. \
             Choose a function that needs less of a library, or link that code in."
        }
        None => "It may need data of a certain shape, which you can type as the input.",
    };
    format!("The function runs to its end on none of {tried} generated inputs. {advice}")
}

#[component]
pub fn RunTab() -> Html {
    let page = use_page();
    let mut verdict = use_verdict(page.place.clone());
    let counterexample = verdict.current().and_then(|verdict| Some(verdict.counterexample()?.input.clone()));
    let choice = use_input(page.place.clone(), counterexample.clone());
    let run =
        page.place.clone().zip(choice.text.clone()).map(|(place, input)| OutcomesQuery { place, input });
    let reply = use_run(run.clone());
    let pane = page.view.run.pane;
    let counts = use_run(run.clone().filter(|_| pane == Pane::Cfg).map(|run| CountsQuery { run }));
    let outcomes = reply.current();
    // The verdict never says less than the run on show.
    let shown_fault = outcomes.map(|it| &it.verdict).filter(|it| it.counterexample().is_some());
    if let Some(fault) = shown_fault.filter(|_| !choice.is_counterexample) {
        verdict = Reply { value: Some(fault.clone().into()), ..Reply::default() };
    }
    // Nor does it say that no run could be compared, beside one that could.
    if let Some(Verdict::NoneFound { defined_runs: runs @ 0, .. }) = verdict.value.as_mut().map(Rc::make_mut)
    {
        *runs = outcomes.is_some_and(|it| matches!(it.verdict, Verdict::NoneFound { .. })).into();
    }

    let replay = page.callback(|page, _| page.change_view(|view| view.run.replay = true));
    let replay = html! {
        if counterexample.is_some() && !choice.is_counterexample && shown_fault.is_none() {
            <button class="primary" onclick={replay}>{"Replay it"}</button>
        }
    };
    let column = |side: Side| {
        let is_wrong = side == Side::After && shown_fault.is_some();
        html! {
            <section data-side={side.name()} aria-label={format!("The {} side", side.name())}>
                <h3 class="side-title"><SideTitle {side} /></h3>
                if let Some(outcomes) = outcomes { {side::summary(&outcomes.sides[side], is_wrong)} }
                if pane == Pane::Editor && page.view.compare.is_none() && side == Side::After {
                    <AfterEditor problem={verdict.problem.clone()} />
                } else if let (Some(run), Some(outcomes), false) = (run.clone(), outcomes, pane == Pane::Cfg) {
                    <Stepper {run} {side} length={outcomes.sides[side].instructions} />
                }
            </section>
        }
    };
    html! {
        <div class="run" data-pane={format!("{pane:?}").to_lowercase()}>
            <div class="run-head">
                {input::field(&page, &choice)}
                <div class="run-findings">
                    {verdict::in_words(&verdict, replay)}
                    if page.view.compare.is_some() {
                        <small>{"This asks whether the second refines the first. Two right results of one input need not."}</small>
                    }
                    if let Some(problem) = reply.problem.as_ref().filter(|problem| !reply.pending && verdict.problem.as_ref() != Some(problem)) {
                        <p class="run-problem" role="alert">{problem.to_string()}</p>
                    } else if let Some(outcomes) = outcomes.filter(|it| choice.tried_in_vain > 0 && !it.sides.before.is_defined) {
                        <p class="run-finding">{in_vain(choice.tried_in_vain, outcomes)}</p>
                    } else if let Some(outcomes) = outcomes.filter(|it| !choice.is_counterexample || it.circumstances.len() > 1) {
                        <p class="run-finding">{on_this_input(outcomes)}</p>
                    }
                    {pane_buttons(&page)}
                </div>
            </div>
            <div class="run-sides">{for Side::BOTH.map(column)}</div>
            if pane == Pane::Cfg && outcomes.is_some() {
                {show_reply(&counts, |graphs| html! { <Stage graphs={(**graphs).clone()} /> })}
            }
        </div>
    }
}
