//! A step's decisions: a few in the order of deciding, and many by loop and by blocker. One of them is
//! open, and shows its checklist.

use std::rc::Rc;

use passlens_views::Item;
use passlens_views::search::Words;
use passlens_views::why::{Decision, ranked};
use yew::prelude::*;

use super::checklist::Checklist;
use super::choose;
use crate::state::{Page, use_page};
use crate::widgets::{PlainProse, plural, search_field, use_current_in_sight};

/// How many decisions are listed at first, and how many more each click adds.
const PAGE_LENGTH: usize = 100;
/// How many with the same blocker are listed at first.
const RUN_LENGTH: usize = 3;

fn is_about_selection(page: &Page, decision: &Decision) -> bool {
    page.view.selection.is_some_and(|selection| {
        decision.subject == selection
            || decision.touched.contains(&selection)
            || page.marks.related.same.contains(&decision.subject)
    })
}

/// The decision that says most about the selection: the one that moved it, or else the last word on it.
/// Without a selection, the first of `listed` about an instruction.
fn most_telling<'a>(page: &Page, decisions: &'a [Decision], listed: &[&'a Decision]) -> Option<&'a Decision> {
    let Some(selection) = page.view.selection else {
        return listed.iter().copied().min_by_key(|it| (it.routine, !matches!(it.subject, Item::Inst(_))));
    };
    let about = decisions.iter().filter(|decision| is_about_selection(page, decision));
    about.max_by_key(|it| (it.touched.contains(&selection), !it.routine))
}

fn heading(class: &'static str, text: &str) -> Html {
    html! { if !text.is_empty() { <li {class}><h3>{text}</h3></li> } }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub decisions: Rc<Vec<Decision>>,
    /// Whether the decisions are still those of another step or input.
    pub stale: bool,
}

#[component]
pub fn List(Props { decisions, stale }: &Props) -> Html {
    let page = use_page();
    let (length, with_routine) = (use_state(|| PAGE_LENGTH), use_state(|| false));
    let opened_runs = use_state(Vec::new);
    let is_long = decisions.first().is_some_and(|it| it.filing.is_some());
    let filter = Words::new(if is_long { &page.view.filter } else { "" });
    let ranked = ranked(decisions);
    let wanted: Vec<&Decision> = ranked.iter().copied().filter(|it| it.has(&filter)).collect();
    // An instruction can have several decisions, so the selection alone does not say which was clicked.
    let clicked = use_state(|| None::<usize>);
    let stepped_to = page.view.decision.and_then(|index| decisions.get(index));
    let still_clicked =
        clicked.and_then(|index| decisions.get(index)).filter(|it| Some(it.subject) == page.view.selection);
    let open =
        stepped_to.or(still_clicked).or_else(|| most_telling(&page, decisions, &wanted)).map(|it| it.index);
    let list = use_current_in_sight((open, page.view.selection, page.view.filter.clone()));

    let entry = |decision: &Decision| {
        let (index, verdict) = (decision.index, decision.ruling.label());
        let onclick = page.callback({
            let (decisions, clicked) = (decisions.clone(), clicked.setter());
            move |page, _| {
                let decisions = decisions.clone();
                clicked.set(Some(index));
                page.point(move |view| choose(view, &decisions[index], view.decision.is_some()));
            }
        });
        let is_open = open == Some(index);
        html! {
            <li key={index} class={classes!("decision", is_about_selection(&page, decision).then_some("is-about"))}
                aria-current={is_open.then_some("true")}>
                <h3>
                    <button aria-expanded={is_open.to_string()} {onclick}>
                        <span class="verdict" data-verdict={verdict}>{verdict}</span>
                        {" "}<PlainProse prose={decision.headline.clone()} />
                    </button>
                </h3>
                if is_open { <Checklist decision={decision.clone()} stale={*stale} /> }
            </li>
        }
    };
    let is_open = |decision: &Decision| open == Some(decision.index);
    let eligible =
        ranked.into_iter().filter(|it| is_open(it) || it.has(&filter) && (*with_routine || !it.routine));
    let eligible: Vec<&Decision> = eligible.collect();
    let (mut items, mut listed, mut covered, mut last_place) = (Vec::new(), 0, 0, "");
    for run in eligible.chunk_by(|one, other| one.headings() == other.headings()) {
        let ((place, cause), first) = (run[0].headings(), run[0].index);
        let is_cut =
            is_long && run[0].keeps_subject() && run.len() > RUN_LENGTH + 1 && !opened_runs.contains(&first);
        let room = length.saturating_sub(listed);
        let most = if is_cut { room.min(RUN_LENGTH) } else { room };
        let shown: Vec<Html> = run
            .iter()
            .enumerate()
            .filter(|&(at, it)| at < most || is_open(it))
            .map(|(_, it)| entry(it))
            .collect();
        let (count, rest) = (shown.len(), if is_cut { run.len() - shown.len() } else { 0 });
        if count == 0 {
            continue;
        }
        let show_rest = {
            let opened_runs = opened_runs.clone();
            move |_| opened_runs.set([&opened_runs[..], &[first]].concat())
        };
        items.push(html! {
            <>
                {heading("why-place", if place == last_place { "" } else { place })}
                {heading("why-cause", cause)}
                <>{for shown}</>
                if is_cut { <li><button class="quiet" onclick={show_rest}>{format!("{rest} more like this…")}</button></li> }
            </>
        });
        (listed, covered, last_place) = (listed + count, covered + count + rest, place);
    }
    let unlisted = wanted.len().saturating_sub(covered);
    let show_more = {
        let is_cut = listed >= *length;
        let (length, with_routine) = (length.clone(), with_routine.setter());
        move |_| if is_cut { length.set(*length + PAGE_LENGTH) } else { with_routine.set(true) }
    };
    let onwords = page.callback(|page, words| page.change_view(|view| view.filter = words));
    html! {
        <>
            if is_long {
                {search_field(&"Filter decisions".into(), &page.view.filter.clone().into(), &onwords, NodeRef::default())}
            }
            <div class="decisions" ref={list}>
                if wanted.is_empty() {
                    <small role="status">{"No decision has these words."}</small>
                } else if open.is_none() {
                    <small>{"This pass decided nothing about the selection."}</small>
                }
                <ol aria-label="Decisions">{for items}</ol>
                if unlisted > 0 {
                    <button class="quiet" onclick={show_more}>{plural(unlisted, "more decision")}{"…"}</button>
                }
            </div>
        </>
    }
}
