//! The IR tab: the function before and after a step, with unchanged lines level with each other.

mod rows;

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use passlens_views::listing::{Listing, ListingQuery};
use passlens_views::why::DecisionsQuery;
use passlens_views::{Item, Side};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use crate::run;
use crate::state::{Page, use_page, use_query};
use crate::widgets::{plural, show_reply};

/// How many more rows a click on a fold shows.
const MORE_ROWS: usize = 200;

#[wasm_bindgen(raw_module = "./browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = slideMovedLines)]
    fn slide_moved_lines(listing: &Element);

    #[wasm_bindgen(js_name = revealLine)]
    fn reveal_line(listing: &Element, item: Option<String>);
}

#[component]
pub fn IrTab() -> Html {
    let page = use_page();
    let metadata = page.view.metadata;
    let reply = use_query(page.place.clone().map(|place| ListingQuery { place, metadata }));
    show_reply(&reply, |listing| html! { <Sides listing={Shared(listing.clone())} /> })
}

/// A listing that is compared by identity, since it can be very long.
#[derive(Clone)]
struct Shared(Rc<Listing>);

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(PartialEq, Properties)]
struct SidesProps {
    listing: Shared,
}

/// What the two sides of the step on show are called.
pub fn side_title(page: &Page, side: Side) -> Html {
    let (Some(overview), Some(place)) = (&page.overview, &page.place) else { return html! {} };
    let when = if side == Side::Before { "Before " } else { "After " };
    match (place.step, place.decision) {
        (0, _) => html! { <span>{"The input"}</span> },
        (_, Some(decision)) => html! { <span>{when}{"decision "}{decision + 1}</span> },
        (step, None) => html! { <span>{when}<code>{&overview.steps[step].name}</code></span> },
    }
}

fn select_with_keys(page: &Page, listing: &Listing, event: KeyboardEvent) {
    let forward = match event.key().as_str() {
        "ArrowDown" => true,
        "ArrowUp" => false,
        _ => return,
    };
    event.prevent_default();
    if let Some(item) = listing.neighbour(page.view.selection, forward) {
        page.select(Some(item));
    }
}

/// The rows that are not folded away. They stay put until the focus leaves them.
#[hook]
fn use_window(listing: &Shared, focus: Option<Item>) -> (Range<usize>, Callback<Range<usize>>) {
    let window = use_memo(listing.clone(), |listing| std::cell::RefCell::new(listing.0.window_around(focus)));
    use_memo((listing.clone(), focus), |(listing, focus)| {
        if focus.and_then(|item| listing.0.row_of(item)).is_some_and(|row| !window.borrow().contains(&row)) {
            window.replace(listing.0.window_around(*focus));
        }
    });
    let redraw = use_force_update();
    let current = window.borrow().clone();
    let widen = Callback::from(move |wider| {
        window.replace(wider);
        redraw.force_update();
    });
    (current, widen)
}

#[component]
fn Sides(SidesProps { listing }: &SidesProps) -> Html {
    let page = use_page();
    let focus = page.marks.focus();
    let (window, widen) = use_window(listing, focus);
    let decisions = use_query(page.place.clone().map(|place| DecisionsQuery { place }));
    let scroller = use_node_ref();
    use_effect_with((listing.clone(), focus), {
        let scroller = scroller.clone();
        move |(_, focus)| {
            scroller.cast().iter().for_each(|it| reveal_line(it, focus.map(|item| item.to_string())))
        }
    });
    // Typing redraws the same place, and should not set lines sliding.
    let slid = use_mut_ref(|| None);
    use_effect_with(listing.clone(), {
        let (scroller, place) = (scroller.clone(), page.place.clone());
        move |_| {
            if slid.replace(place.clone()) != place {
                scroller.cast().iter().for_each(slide_moved_lines);
            }
        }
    });

    let is_input = page.place.as_ref().is_some_and(|place| place.step == 0);
    let sides = if is_input { &Side::BOTH[1..] } else { &Side::BOTH[..] };
    let decisions = decisions.current().into_iter().flat_map(|decisions| decisions.iter());
    let kept: BTreeSet<Item> = decisions
        .filter(|decision| decision.verdict.is_refusal() && !decision.routine)
        .map(|decision| decision.subject)
        .collect();
    let rows = &listing.0.rows;
    let fold = |hidden: usize, wider: Range<usize>| {
        let onclick = widen.reform(move |_| wider.clone());
        html! { if hidden > 0 { <button class="fold" {onclick}>{plural(hidden, "line")}{" folded · show more"}</button> } }
    };
    let onkeydown = page.callback({
        let listing = listing.0.clone();
        move |page, event| select_with_keys(page, &listing, event)
    });
    html! {
        <div class={classes!("listing", is_input.then_some("is-single"))} ref={scroller} tabindex="0" role="group"
            aria-label="Instructions. The up and down arrows select one." {onkeydown}>
            <div class="listing-head">
                for &side in sides {
                    <div class="side-title">
                        {side_title(&page, side)}
                        if side == Side::After { <run::AfterActions /> }
                    </div>
                }
            </div>
            {fold(window.start, window.start.saturating_sub(MORE_ROWS)..window.end)}
            <div class="listing-rows">{rows::draw(&page, &rows[window.clone()], sides, &kept)}</div>
            {fold(rows.len() - window.end, window.start..rows.len().min(window.end + MORE_ROWS))}
        </div>
    }
}
