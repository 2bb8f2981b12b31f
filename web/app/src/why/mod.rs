//! The panel that says why a step did what it did, and why not more.

mod checklist;
mod stepper;
mod what_if;

use passlens_views::why::{Decision, DecisionsQuery};
use passlens_views::{Place, View};
use yew::prelude::*;

use crate::engine::Reply;
use crate::state::{Page, use_page, use_query};
use crate::widgets::{PlainProse, plural, use_current_in_sight};

/// How many decisions are listed at first, and how many more each click adds.
const PAGE_LENGTH: usize = 100;

/// The decisions of the step on show.
#[hook]
pub fn use_decisions() -> Reply<Vec<Decision>> {
    let place = use_page().place.map(|place| Place { decision: None, ..place });
    use_query(place.map(|place| DecisionsQuery { place }))
}

/// The decisions to show in full: the one stepped to, or those about the selection, or else the first.
fn open_decisions<'a>(page: &Page, decisions: &'a [Decision]) -> Vec<&'a Decision> {
    const MOST: usize = 8;
    if let Some(decision) = page.view.decision.and_then(|index| decisions.get(index)) {
        return vec![decision];
    }
    let Some(selection) = page.view.selection else {
        return decisions.iter().filter(|decision| !decision.routine).take(1).collect();
    };
    let is_selected = |item| item == selection || page.marks.related.same.contains(&item);
    let mut open: Vec<_> = decisions.iter().filter(|decision| is_selected(decision.subject)).collect();
    open.extend(decisions.iter().filter(|it| !is_selected(it.subject) && it.touched.contains(&selection)));
    open.sort_by_key(|decision| decision.routine);
    open.truncate(MOST);
    open
}

/// Selects a decision's subject. While stepping through decisions, it also steps there.
fn choose(view: &mut View, decision: &Decision, stepping: bool) {
    view.select(Some(decision.subject));
    view.decision = stepping.then_some(decision.index);
}

pub fn verdict_tag(decision: &Decision) -> Html {
    let verdict = decision.verdict.label();
    html! { <span class="verdict" data-verdict={verdict}>{verdict}</span> }
}

#[component]
pub fn WhyPanel() -> Html {
    let page = use_page();
    let reply = use_decisions();
    let expanded = use_state(|| true);
    let (Some(overview), Some(place)) = (&page.overview, &page.place) else { return html! {} };
    let decisions = reply.value.clone().unwrap_or_default();
    let pass = html! { <code>{&overview.steps[place.step].name}</code> };
    let made =
        decisions.iter().filter(|decision| !decision.verdict.is_refusal() && !decision.routine).count();
    let kept = decisions.iter().filter(|decision| decision.keeps_subject()).count();
    let toggle = {
        let expanded = expanded.clone();
        move |_| expanded.set(!*expanded)
    };
    let is_open = *expanded && !decisions.is_empty();
    html! {
        <section class={classes!("why", is_open.then_some("is-open"))} aria-label="Why">
            <div class="pane-bar">
                <h2>
                    <button class="quiet" aria-expanded={is_open.to_string()} disabled={decisions.is_empty()}
                        onclick={toggle}>{"Why"}</button>
                </h2>
                if let Some(problem) = &reply.problem {
                    <span>{problem.to_string()}</span>
                } else if place.step == 0 {
                    <span>{"Choose a pass in the timeline to see its reasons."}</span>
                } else if decisions.is_empty() {
                    <span>{pass}{" had nothing to decide in this function."}</span>
                } else {
                    <span>{pass}{format!(": {made} done, {kept} kept")}</span>
                    <stepper::Stepper decisions={decisions.clone()} />
                }
            </div>
            if is_open {
                <Body key={format!("{}/{}", place.step, place.function)} {decisions} stale={reply.pending} />
            }
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct BodyProps {
    decisions: std::rc::Rc<Vec<Decision>>,
    /// Whether the decisions are still those of another step or input.
    stale: bool,
}

#[component]
fn Body(BodyProps { decisions, stale }: &BodyProps) -> Html {
    let page = use_page();
    let (length, with_routine) = (use_state(|| PAGE_LENGTH), use_state(|| false));
    let open = open_decisions(&page, decisions);
    let is_open = |decision: &Decision| open.iter().any(|open| open.index == decision.index);
    let list = use_current_in_sight(open.first().map(|decision| decision.index));
    let entry = |decision: &Decision| {
        let (decisions, index) = (decisions.clone(), decision.index);
        let onclick = page.callback(move |page, _| {
            let decisions = decisions.clone();
            page.change_view(move |view| choose(view, &decisions[index], view.decision.is_some()));
        });
        html! {
            <li key={index}>
                <button aria-current={is_open(decision).then_some("true")} {onclick}>
                    {verdict_tag(decision)}<span><PlainProse prose={decision.headline.clone()} /></span>
                </button>
            </li>
        }
    };
    let eligible =
        decisions.iter().filter(|decision| *with_routine || !decision.routine || is_open(decision));
    let listed: Vec<_> =
        eligible.enumerate().filter(|(at, it)| *at < *length || is_open(it)).map(|(_, it)| it).collect();
    let unlisted = decisions.len() - listed.len();
    let show_more = {
        let is_cut = listed.len() >= *length;
        let (length, with_routine) = (length.clone(), with_routine.setter());
        move |_| if is_cut { length.set(*length + PAGE_LENGTH) } else { with_routine.set(true) }
    };
    html! {
        <div class="why-body">
            <div class="decisions" ref={list}>
                <ol aria-label="Decisions">{for listed.into_iter().map(entry)}</ol>
                if unlisted > 0 {
                    <button class="quiet" onclick={show_more}>{plural(unlisted, "more decision")}{"…"}</button>
                }
            </div>
            <div class="reasons" tabindex="0" role="group" aria-label="Reasons">
                for decision in &open {
                    <checklist::Checklist key={decision.index} decision={(*decision).clone()} stale={*stale} />
                }
                if open.is_empty() {
                    <p class="placeholder">{"This pass decided nothing about the selection. Choose a decision from the list."}</p>
                }
            </div>
        </div>
    }
}
