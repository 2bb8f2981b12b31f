//! "Do it anyway": makes a move that a pass has refused, to see what breaks.

use std::rc::Rc;

use passlens_views::run::ForcedMove;
use passlens_views::why::{Decision, Ruling};
use passlens_views::{Item, Place};
use yew::prelude::*;

use super::{use_verdict, verdict};
use crate::state::{Page, use_page};

#[derive(PartialEq, Properties)]
pub struct DecisionActionsProps {
    pub decision: Decision,
}

/// Adds or removes a forced move. Those of later steps go, as they name what this step may change.
fn set_forced(page: &Page, forced: ForcedMove, subject: Item, wanted: bool) {
    let (Some(overview), Some(Place { step, .. })) = (page.overview.clone(), page.place.clone()) else {
        return;
    };
    let summary = if wanted {
        "The move is forced, though the pass refused it."
    } else {
        "The move is no longer forced."
    };
    page.apply(summary.into(), move |document, view| {
        view.function = Some(forced.function.clone());
        view.go_to_step(step);
        view.select(Some(subject));
        let is_earlier = |other: &ForcedMove| {
            (0..=step).any(|index| other.step.names_step(index, &overview.steps[index].label))
        };
        let moves = &mut Rc::make_mut(&mut document.input).forced;
        moves.retain(|other| *other != forced && (is_earlier(other) || other.function != forced.function));
        moves.extend(wanted.then_some(forced));
    });
}

/// The button, and what came of it, under the checklist of the open decision.
#[component]
pub fn DecisionActions(DecisionActionsProps { decision }: &DecisionActionsProps) -> Html {
    let page = use_page();
    let (is_forced, subject) = (decision.ruling == Ruling::Forced, decision.subject);
    let place = page.place.clone().map(|place| Place::new(place.function, place.step));
    let reply = use_verdict(place.clone().filter(|_| is_forced));
    let (Some(Place { step, .. }), Some(forced)) = (place, decision.force.clone()) else { return html! {} };
    let toggle = page.callback(move |page, _| set_forced(page, forced.clone(), subject, !is_forced));
    if !is_forced {
        return html! {
            <button class="force" title="Make the move, and search for an input that it breaks" onclick={toggle}>{"Do it anyway"}</button>
        };
    }
    let replay = page.callback(move |page, _| page.change_view(move |view| verdict::replay(view, step)));
    let actions = html! {
        <>
            if reply.current().is_some_and(|verdict| verdict.counterexample().is_some()) {
                <button class="primary" onclick={replay}>{"Replay it in Run"}</button>
            }
            <button onclick={toggle}>{"Take the move back"}</button>
        </>
    };
    verdict::in_words(&reply, actions)
}
