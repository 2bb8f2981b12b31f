//! The Run tab: the verdict, an input, and what both sides do with it.

use passlens_views::Side;
use passlens_views::run::{CountsQuery, Outcomes, OutcomesQuery, Pane, Subject, Verdict};
use yew::prelude::*;

use super::editor::{self, AfterEditor};
use super::input::{self, use_input};
use super::side::{self, Stepper};
use super::{use_run, use_verdict, verdict};
use crate::graphs::Stage;
use crate::listing::side_title;
use crate::state::{Page, use_page};
use crate::widgets::show_reply;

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
    html! { <div class="run-panes" role="group" aria-label="Show">{for panes.map(button)}</div> }
}

/// What the sides show on this very input, and what the outside does there.
fn on_this_input(outcomes: &Outcomes) -> String {
    let finding = match &outcomes.verdict {
        Verdict::NoneFound { .. } => "the after side does what the before side allows",
        Verdict::Counterexample(example) => &example.difference,
        Verdict::Inconclusive { reason } => reason,
    };
    let circumstances = outcomes.circumstances.iter().map(|circumstance| format!("{circumstance}; "));
    format!("On this input: {}{finding}.", circumstances.collect::<String>())
}

fn title(page: &Page, subject: &Subject, side: Side) -> Html {
    html! {
        <h3 class="side-title">
            if side == Side::After && subject.edited.is_some() {
                <span>{"Your version"}</span>
                <button class="quiet edit-after" onclick={page.callback(editor::discard)}>{"Discard"}</button>
            } else {
                {side_title(page, side)}
            }
        </h3>
    }
}

#[component]
pub fn RunTab() -> Html {
    let page = use_page();
    let subject = page.place.clone().map(|place| page.view.run.subject(place));
    let verdict = use_verdict(subject.clone());
    let counterexample = verdict.current().and_then(|verdict| Some(verdict.counterexample()?.input.clone()));
    let choice = use_input(page.place.clone(), counterexample.clone());
    let run =
        subject.clone().zip(choice.text.clone()).map(|(subject, input)| OutcomesQuery { subject, input });
    let reply = use_run(run.clone());
    let pane = page.view.run.pane;
    let counts = use_run(run.clone().filter(|_| pane == Pane::Cfg).map(|run| CountsQuery { run }));
    let Some(subject) = subject else { return html! {} };
    let outcomes = reply.value.as_ref().filter(|_| reply.problem.is_none());

    let replay = page.callback(|page, _| page.change_view(|view| view.run.replay = true));
    let replay = html! {
        if counterexample.is_some() && !choice.is_counterexample {
            <button class="primary" onclick={replay}>{"Replay it"}</button>
        }
    };
    let column = |side: Side| {
        let is_wrong =
            side == Side::After && outcomes.is_some_and(|it| it.verdict.counterexample().is_some());
        html! {
            <section data-side={side.name()} aria-label={format!("The {} side", side.name())}>
                {title(&page, &subject, side)}
                if let Some(outcomes) = outcomes { {side::summary(&outcomes.sides[side], is_wrong)} }
                if pane == Pane::Editor && side == Side::After {
                    <AfterEditor subject={subject.clone()} problem={verdict.problem.clone()} />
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
                    if let Some(problem) = reply.problem.as_ref().filter(|problem| verdict.problem.as_ref() != Some(problem)) {
                        <p class="run-problem" role="alert">{problem.to_string()}</p>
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
