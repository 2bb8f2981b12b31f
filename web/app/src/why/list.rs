//! A step's decisions in the order of deciding. One of them is open, and shows its checklist.

use std::rc::Rc;

use passlens_views::Item;
use passlens_views::why::Decision;
use yew::prelude::*;

use super::checklist::Checklist;
use super::choose;
use crate::state::{Page, use_page};
use crate::widgets::{PlainProse, plural, use_current_in_sight};

/// How many decisions are listed at first, and how many more each click adds.
const PAGE_LENGTH: usize = 100;

fn is_about_selection(page: &Page, decision: &Decision) -> bool {
    page.view.selection.is_some_and(|selection| {
        decision.subject == selection
            || decision.touched.contains(&selection)
            || page.marks.related.same.contains(&decision.subject)
    })
}

/// The decision that says most about the selection: the one that moved it, or else the last word on it.
/// Without a selection, the first about an instruction.
fn most_telling<'a>(page: &Page, decisions: &'a [Decision]) -> Option<&'a Decision> {
    let Some(selection) = page.view.selection else {
        return decisions.iter().min_by_key(|it| (it.routine, !matches!(it.subject, Item::Inst(_))));
    };
    let about = decisions.iter().filter(|decision| is_about_selection(page, decision));
    about.max_by_key(|it| (it.touched.contains(&selection), !it.routine))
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
    // An instruction can have several decisions, so the selection alone does not say which was clicked.
    let clicked = use_state(|| None::<usize>);
    let stepped_to = page.view.decision.and_then(|index| decisions.get(index));
    let still_clicked =
        clicked.and_then(|index| decisions.get(index)).filter(|it| Some(it.subject) == page.view.selection);
    let open = stepped_to.or(still_clicked).or_else(|| most_telling(&page, decisions)).map(|it| it.index);
    let list = use_current_in_sight((open, page.view.selection));

    let entry = |decision: &Decision| {
        let (index, verdict) = (decision.index, decision.ruling.label());
        let onclick = page.callback({
            let (decisions, clicked) = (decisions.clone(), clicked.setter());
            move |page, _| {
                let decisions = decisions.clone();
                clicked.set(Some(index));
                page.change_view(move |view| choose(view, &decisions[index], view.decision.is_some()));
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
    let eligible = decisions.iter().filter(|it| *with_routine || !it.routine || open == Some(it.index));
    let listed: Vec<_> = (eligible.enumerate())
        .filter_map(|(at, it)| (at < *length || open == Some(it.index)).then_some(it))
        .collect();
    let unlisted = decisions.len() - listed.len();
    let show_more = {
        let is_cut = listed.len() >= *length;
        let (length, with_routine) = (length.clone(), with_routine.setter());
        move |_| if is_cut { length.set(*length + PAGE_LENGTH) } else { with_routine.set(true) }
    };
    html! {
        <div class="decisions" ref={list}>
            if open.is_none() {
                <small>{"This pass decided nothing about the selection."}</small>
            }
            <ol aria-label="Decisions">{for listed.into_iter().map(entry)}</ol>
            if unlisted > 0 {
                <button class="quiet" onclick={show_more}>{plural(unlisted, "more decision")}{"…"}</button>
            }
        </div>
    }
}
