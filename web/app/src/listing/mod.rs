//! The IR tab: the function before and after a step, with unchanged lines level with each other.

mod rows;
mod sheet;

use std::collections::BTreeSet;

use passlens_views::listing::ListingQuery;
use passlens_views::{After, Item, Pair, Place, Side};
use yew::prelude::*;

use crate::state::{use_notation, use_page};
use crate::widgets::show_reply;
use crate::{compare, why, written};
use sheet::{Shared, Sheet};

#[derive(PartialEq, Properties)]
pub struct TitleProps {
    pub side: Side,
}

/// What a side of the step on show is called.
#[component]
pub fn SideTitle(&TitleProps { side }: &TitleProps) -> Html {
    let page = use_page();
    let (comparison, rival_step) = compare::use_comparison();
    let (Some(overview), Some(place)) = (&page.overview, &page.place) else { return html! {} };
    let when = if side == Side::Before { "Before " } else { "After " };
    let pass = Some(&overview.steps[place.step].name);
    let (words, pass) = match (&place.after, side) {
        (After::Rival(_), Side::Before) => ("First pipeline, after ", pass),
        (After::Rival(_), Side::After) => {
            ("Second pipeline, after ", comparison.value.as_ref().map(|it| &it.steps[rival_step].name))
        }
        (After::Written(_), Side::After) => ("Your version", None),
        _ if place.step == 0 => ("The input", None),
        _ if place.decision.is_some() => return html! { <span>{when}{"this decision"}</span> },
        _ => (when, pass),
    };
    html! { <span>{words}{pass.map(|pass| html! { <code>{pass}</code> })}</span> }
}

#[component]
pub fn IrTab() -> Html {
    let page = use_page();
    let (metadata, textbook) = (page.view.metadata, page.view.textbook);
    let reply = use_notation(page.place.clone().map(|place| ListingQuery { place, metadata, textbook }));
    let decisions = why::use_decisions();
    let decisions = decisions
        .current()
        .filter(|_| page.view.compare.is_none())
        .into_iter()
        .flat_map(|decisions| decisions.iter());
    let so_far = decisions.filter(|decision| page.view.decision.is_none_or(|last| decision.index <= last));
    let kept: BTreeSet<Item> =
        so_far.filter(|it| it.keeps_subject()).map(|decision| decision.subject).collect();
    let single = page.place.as_ref().is_some_and(Place::has_one_side);
    let after = html! { <><SideTitle side={Side::After} />if page.view.compare.is_none() { <written::EditButton /> }</> };
    let titles = Pair { before: html! { <SideTitle side={Side::Before} /> }, after };
    let step = page.step_of(&reply);
    show_reply(&reply, |listing| {
        html! { <Sheet listing={Shared(listing.clone())} {step} {titles} {single} {kept} /> }
    })
}
