//! The IR tab: the function before and after a step, with unchanged lines level with each other.

mod rows;
mod sheet;

use std::collections::BTreeSet;

use passlens_views::listing::ListingQuery;
use passlens_views::{Item, Pair, Side};
use yew::prelude::*;

use crate::state::{Page, use_page, use_query};
use crate::widgets::show_reply;
use crate::{run, why};
pub use sheet::{Shared, Sheet};

/// What a side of the step on show is called.
pub fn side_title(page: &Page, side: Side) -> Html {
    let (Some(overview), Some(place)) = (&page.overview, &page.place) else { return html! {} };
    let when = if side == Side::Before { "Before " } else { "After " };
    match (place.step, place.decision) {
        (0, _) => html! { <span>{"The input"}</span> },
        (_, Some(_)) => html! { <span>{when}{"this decision"}</span> },
        (step, None) => html! { <span>{when}<code>{&overview.steps[step].name}</code></span> },
    }
}

#[component]
pub fn IrTab() -> Html {
    let page = use_page();
    let metadata = page.view.metadata;
    let reply = use_query(page.place.clone().map(|place| ListingQuery { place, metadata }));
    let decisions = why::use_decisions();
    let decisions = decisions.current().into_iter().flat_map(|decisions| decisions.iter());
    let so_far = decisions.filter(|decision| page.view.decision.is_none_or(|last| decision.index <= last));
    let kept: BTreeSet<Item> =
        so_far.filter(|it| it.keeps_subject()).map(|decision| decision.subject).collect();
    let single = page.place.as_ref().is_some_and(|place| place.step == 0);
    let after = html! { <>{side_title(&page, Side::After)}<run::AfterActions /></> };
    let titles = Pair { before: side_title(&page, Side::Before), after };
    let step = page.step_of(&reply);
    show_reply(&reply, |listing| {
        html! { <Sheet listing={Shared(listing.clone())} {step} {titles} {single} {kept} selectable=true /> }
    })
}
