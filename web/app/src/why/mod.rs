//! The panel that says why a step did what it did, and why not more.

mod checklist;
mod list;
mod stepper;
mod what_if;

use passlens_views::why::{Decision, DecisionsQuery};
use passlens_views::{After, Place, Tab, View};
use yew::prelude::*;

use crate::engine::Reply;
use crate::frame::is_cramped;
use crate::state::{use_page, use_query};
use crate::widgets::Deck;

/// The decisions of the step on show.
#[hook]
pub fn use_decisions() -> Reply<Vec<Decision>> {
    let place = use_page().place.clone().map(|place| match place.after {
        // The first pipeline's reasons are of its side.
        After::Rival(_) => Place::new(place.function, place.step),
        _ => place.whole_step(),
    });
    use_query(place.map(|place| DecisionsQuery { place }))
}

/// Selects a decision's subject. While stepping through decisions, it also steps there.
fn choose(view: &mut View, decision: &Decision, stepping: bool) {
    view.select(Some(decision.subject));
    view.decision = stepping.then_some(decision.index);
}

#[component]
pub fn WhyPanel() -> Html {
    let page = use_page();
    let reply = use_decisions();
    let expanded = use_state(|| page.view.tab == Tab::Ir || !is_cramped());
    let (Some(overview), Some(place)) = (&page.overview, &page.place) else { return html! {} };
    let decisions = reply.value.clone().unwrap_or_default();
    let pass = html! { <code>{&overview.steps[place.step].name}</code> };
    let made = decisions.iter().filter(|decision| !decision.ruling.is_refusal() && !decision.routine).count();
    let kept = decisions.iter().filter(|decision| decision.keeps_subject()).count();
    let toggle = {
        let expanded = expanded.clone();
        move |_| expanded.set(!*expanded)
    };
    let body = if let Some(problem) = &reply.problem {
        html! { <p class="placeholder">{problem.to_string()}</p> }
    } else if matches!(place.after, After::Written(_)) {
        html! { <p class="placeholder">{"This is your version. Choose "}{pass}{" above the tabs to see its reasons."}</p> }
    } else if place.step == 0 {
        html! { <p class="placeholder">{"Choose a pass in the timeline to see its reasons."}</p> }
    } else if decisions.is_empty() {
        html! { if !reply.pending { <p class="placeholder">{pass.clone()}{if page.is_ours() { " had nothing to decide in this function." } else { " comes with no reasons." }}</p> } }
    } else {
        html! { <list::List key={place.function.as_str()} decisions={decisions.clone()} stale={reply.pending} /> }
    };
    html! {
        <section class={classes!("why", expanded.then_some("is-open"))} aria-label="Why">
            <div class="pane-bar">
                <h2><button class="quiet" aria-expanded={expanded.to_string()} onclick={toggle}>{"Why"}</button></h2>
                if let Some(unit) = &overview.steps[place.step].unit {
                    <span class="why-summary">{&overview.steps[place.step].name}{" on "}<code>{unit}</code></span>
                } else if !decisions.is_empty() {
                    if page.view.decision.is_none() {
                        <span class="why-summary">{format!("{made} done, {kept} kept")}</span>
                    }
                    if place.after == After::Pass { <stepper::Stepper decisions={decisions.clone()} /> }
                }
            </div>
            if *expanded { <Deck step={page.step_of(&reply)}>{body}</Deck> }
        </section>
    }
}
