//! Stepping through a pass one decision at a time.

use std::rc::Rc;

use passlens_views::why::Decision;
use yew::prelude::*;

use super::choose;
use crate::state::{Page, use_page};
use crate::widgets::use_shortcuts;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub decisions: Rc<Vec<Decision>>,
}

/// The decision after or before the one on show. Routine ones are passed over.
fn neighbour<'a>(page: &Page, decisions: &'a [Decision], forward: bool) -> Option<&'a Decision> {
    let mut telling = decisions.iter().filter(|decision| !decision.routine);
    match (page.view.decision, forward) {
        (None, true) => telling.next(),
        (None, false) => telling.next_back(),
        (Some(at), true) => telling.find(|decision| decision.index > at),
        (Some(at), false) => telling.rfind(|decision| decision.index < at),
    }
}

fn step(page: &Page, decisions: &[Decision], forward: bool) {
    if let Some(decision) = neighbour(page, decisions, forward).cloned() {
        page.change_view(move |view| choose(view, &decision, true));
    }
}

/// Where the decision at `index` comes among those that stepping stops at, counted from 1.
fn position(decisions: &[Decision], index: usize) -> usize {
    decisions.iter().filter(|decision| !decision.routine && decision.index <= index).count()
}

#[component]
pub fn Stepper(Props { decisions }: &Props) -> Html {
    let page = use_page();
    use_shortcuts({
        let (page, decisions) = (page.clone(), decisions.clone());
        move |key| {
            let forward = key == "Shift+ArrowRight";
            (forward || key == "Shift+ArrowLeft").then(|| step(&page, &decisions, forward)).is_some()
        }
    });
    let button = |forward: bool, label: &'static str, text: &'static str| {
        let disabled = neighbour(&page, decisions, forward).is_none();
        let decisions = decisions.clone();
        let onclick = page.callback(move |page, _| step(page, &decisions, forward));
        html! { <button aria-label={label} {disabled} {onclick}>{text}</button> }
    };
    html! {
        <div class="stepper">
            if let Some(index) = page.view.decision {
                {button(false, "Previous decision", "‹")}
                <span role="status">
                    {format!("Decision {} of {}", position(decisions, index), position(decisions, decisions.len()))}
                </span>
                {button(true, "Next decision", "›")}
                <button onclick={page.callback(|page, _| page.change_view(|view| view.decision = None))}>
                    {"Whole pass"}
                </button>
            } else {
                {button(true, "Step through", "Step through")}
            }
        </div>
    }
}
