//! One decision in full: what held, what failed, the evidence, and what can be done about it.

use passlens_views::Item;
use passlens_views::why::{Check, Decision, Outcome, SourceLine};
use yew::prelude::*;

use super::what_if::WhatIfs;
use crate::run;
use crate::state::{Page, use_page};
use crate::widgets::ProseText;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub decision: Decision,
    pub stale: bool,
}

fn check(Check { outcome, claim, evidence }: &Check) -> Html {
    let sign = match outcome {
        Outcome::Held => "✓",
        Outcome::Failed => "✗",
        Outcome::NotChecked => "–",
    };
    html! {
        <li data-outcome={outcome.label()}>
            <span class="outcome" role="img" aria-label={outcome.label()} title={outcome.label()}>{sign}</span>
            <p>
                <span class="claim"><ProseText prose={claim.clone()} /></span>
                if !evidence.0.is_empty() {
                    {" "}<span class="evidence"><ProseText prose={evidence.clone()} /></span>
                }
            </p>
        </li>
    }
}

/// Only a line of the file that was compiled can be shown in the editor.
fn source_line(page: &Page, source: &SourceLine) -> Html {
    let line = source.line;
    html! {
        if source.is_in_main_file {
            <button class="quiet" onclick={page.callback(move |page, _| page.select(Some(Item::Line(line))))}>{"C line "}{line}</button>
        } else {
            <small>{"From "}<code>{source.to_string()}</code></small>
        }
    }
}

#[component]
pub fn Checklist(Props { decision, stale }: &Props) -> Html {
    let page = use_page();
    // With several blockers, each press shows the next.
    let (subject, blockers) = (decision.subject, &decision.blockers);
    let after_shown = blockers.iter().skip_while(|&&blocker| Some(blocker) != page.view.spotlight).nth(1);
    let show_blocker = after_shown.or(blockers.first()).map(|&blocker| {
        page.callback(move |page, _| {
            page.point(move |view| (view.selection, view.spotlight) = (Some(subject), Some(blocker)))
        })
    });
    html! {
        <div class="reason">
            if !decision.checks.is_empty() {
                <ul class="checklist">{for decision.checks.iter().map(check)}</ul>
            }
            if !*stale {
                <div class="actions">
                    if let Some(onclick) = show_blocker {
                        <button {onclick}>{if blockers.len() == 1 { "Show the blocker" } else { "Show the blockers" }}</button>
                    }
                    if decision.has_remedies && decision.ruling.is_refusal() {
                        <WhatIfs decision={decision.index} />
                    }
                    {decision.source.as_ref().map(|source| source_line(&page, source))}
                    <run::DecisionActions decision={decision.clone()} />
                </div>
            }
        </div>
    }
}
