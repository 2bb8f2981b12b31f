//! The checker's verdict, as a badge in the timeline and in words.

use passlens_views::run::{Pane, Proof, Verdict, grouped};
use passlens_views::{After, Place, Tab, View};
use yew::prelude::*;

use super::use_verdict;
use crate::engine::Reply;
use crate::state::use_page;

/// Opens the Run tab on a step, with its counterexample if it has one.
pub fn replay(view: &mut View, step: usize) {
    view.go_to_step(step);
    view.compare = None;
    (view.tab, view.run.replay, view.run.pane) = (Tab::Run, true, Pane::Steps);
}

/// A name for styles and tests, and a sign, so that colour is not the only signal.
fn kind(reply: &Reply<Verdict>) -> (&'static str, &'static str) {
    match reply.current().map(|verdict| &**verdict) {
        Some(Verdict::NoneFound { proof: Proof::Complete, .. }) => ("proved", "✓"),
        Some(Verdict::NoneFound { proof: Proof::Bounded { .. }, .. }) => ("bounded", "≤"),
        Some(Verdict::NoneFound { .. }) => ("tested", "~"),
        Some(Verdict::Counterexample(_)) => ("counterexample", "✗"),
        None if reply.pending => ("pending", "…"),
        _ => ("inconclusive", "?"),
    }
}

#[derive(PartialEq, Properties)]
pub struct StepBadgeProps {
    pub step: usize,
}

/// Beside each step of the timeline that changed the function.
#[component]
pub fn StepBadge(&StepBadgeProps { step }: &StepBadgeProps) -> Html {
    let page = use_page();
    let after = page.written_at(step).cloned().map_or(After::Pass, After::Written);
    let reply =
        use_verdict(page.place.clone().map(|place| Place { after, ..Place::new(place.function, step) }));
    let (kind, sign) = kind(&reply);
    let label = match (reply.current(), &reply.problem) {
        (Some(verdict), _) => format!("Checker: {verdict}"),
        (_, Some(problem)) if !reply.pending => format!("Checker: {problem}"),
        _ => "Checker: testing and proving".into(),
    };
    let onclick = page.callback(move |page, _| page.change_view(move |view| replay(view, step)));
    html! { <button class="verdict-sign" data-verdict={kind} title={label.clone()} aria-label={label} {onclick}>{sign}</button> }
}

/// The verdict in a sentence or two, followed by `actions`.
pub fn in_words(reply: &Reply<Verdict>, actions: Html) -> Html {
    let (kind, sign) = kind(reply);
    let (headline, detail) = match (reply.current().map(|verdict| &**verdict), &reply.problem) {
        (Some(verdict @ Verdict::NoneFound { proof: Proof::Complete, .. }), _) => {
            let warning = verdict.emptiness().map(|warning| format!(" {warning}.")).unwrap_or_default();
            (
                "Proved",
                format!(" for all inputs: the after side does only what the before side allows.{warning}"),
            )
        }
        (Some(verdict @ Verdict::NoneFound { defined_runs, proof, .. }), _) => {
            let gaps = Some(verdict.gaps()).filter(|gaps| !gaps.is_empty());
            let gaps = gaps.map(|gaps| format!(" Not tested: {}.", gaps.join("; "))).unwrap_or_default();
            let runs = format!(
                "{} defined {}",
                grouped(*defined_runs),
                if *defined_runs == 1 { "run" } else { "runs" }
            );
            match (proof, verdict.unproved().unwrap_or_default()) {
                (Proof::Bounded { iterations }, _) => (
                    "Proved up to a bound:",
                    format!(
                        " {iterations} iterations of each loop. Beyond that it is only tested, in {runs}.{gaps}"
                    ),
                ),
                (_, reason) => {
                    ("No counterexample", format!(" in {runs}. That is a test, not a proof: {reason}.{gaps}"))
                }
            }
        }
        (Some(Verdict::Counterexample(example)), _) => {
            let when = example.circumstances.first().map(|circumstance| format!(" (when {circumstance})"));
            ("Counterexample:", format!(" {}{}.", example.difference, when.unwrap_or_default()))
        }
        (Some(Verdict::Inconclusive { reason }), _) => ("Inconclusive:", format!(" {reason}.")),
        (_, Some(problem)) if !reply.pending => ("Not checked:", format!(" {problem}")),
        _ => ("", "Testing and proving…".into()),
    };
    html! {
        <div class="verdict-line" data-verdict={kind}>
            <span class="verdict-sign" aria-hidden="true">{sign}</span>
            <p role="status"><strong>{headline}</strong>{detail}</p>
            {actions}
        </div>
    }
}
