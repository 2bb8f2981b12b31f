//! A listing on the screen. A long one is folded around the selection.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use passlens_views::listing::Listing;
use passlens_views::{Item, Pair, Side};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use super::rows::Rows;
use crate::state::{Page, use_page};
use crate::widgets::{Deck, plural};

/// How many more rows a click on a fold shows.
const MORE_ROWS: usize = 200;

#[wasm_bindgen(raw_module = "./browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = slideMovedLines)]
    fn slide_moved_lines(listing: &Element);

    #[wasm_bindgen(js_name = revealLine)]
    fn reveal_line(listing: &Element, item: Option<String>);
}

/// A listing that is compared by identity, since it can be very long.
#[derive(Clone)]
pub struct Shared(pub Rc<Listing>);

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub listing: Shared,
    /// The step that the listing is of, if it is of one and that is known.
    #[prop_or_default]
    pub step: Option<usize>,
    pub titles: Pair<Html>,
    /// Whether to show only the after side.
    #[prop_or_default]
    pub single: bool,
    /// The items that the step considered and left as they were.
    #[prop_or_default]
    pub kept: BTreeSet<Item>,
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
    let window = use_memo(listing.clone(), |listing| RefCell::new(listing.0.window_around(focus)));
    use_memo((listing.clone(), focus), |(listing, focus)| {
        if focus.and_then(|item| listing.0.origin_of(item)).is_some_and(|row| !window.borrow().contains(&row))
        {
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

/// Keeps the focus in sight, and slides moved lines when the user steps. Typing does neither.
#[hook]
fn use_motion(page: &Page, listing: &Shared, focus: Option<Item>) -> NodeRef {
    let scroller = use_node_ref();
    let drawn = use_mut_ref(|| None);
    use_effect_with((listing.clone(), focus, page.work.pointings), {
        let (scroller, place) = (scroller.clone(), page.place.clone());
        move |_| {
            let Some(scroller) = scroller.cast::<Element>() else { return };
            let has_stepped = drawn.replace(place.clone()) != place;
            if has_stepped || focus.is_some() {
                reveal_line(&scroller, focus.map(|item| item.to_string()));
            }
            if has_stepped {
                slide_moved_lines(&scroller);
            }
        }
    });
    scroller
}

#[component]
pub fn Sheet(props: &Props) -> Html {
    let page = use_page();
    let focus = page.marks.focus();
    let (window, widen) = use_window(&props.listing, focus);
    let scroller = use_motion(&page, &props.listing, focus);

    let sides = if props.single { &Side::BOTH[1..] } else { &Side::BOTH[..] };
    let rows = &props.listing.0.rows;
    let fold = |hidden: usize, wider: Range<usize>| {
        let onclick = widen.reform(move |_| wider.clone());
        html! { if hidden > 0 { <button class="fold" {onclick}>{plural(hidden, "line")}{" folded · show more"}</button> } }
    };
    let onkeydown = page.callback({
        let listing = props.listing.0.clone();
        move |page, event| select_with_keys(page, &listing, event)
    });
    html! {
        <div class="listing" ref={scroller} tabindex="0" role="group" aria-label="Instructions" {onkeydown}>
            <div class={classes!("listing-head", props.single.then_some("is-single"))}>
                for &side in sides { <div class="side-title">{props.titles[side].clone()}</div> }
            </div>
            {fold(window.start, window.start.saturating_sub(MORE_ROWS)..window.end)}
            <Deck step={props.step}>
                <Rows listing={props.listing.clone()} window={window.clone()} {sides} kept={props.kept.clone()}
                    selection={(page.marks.clone(), page.work.dispatcher())} />
            </Deck>
            {fold(rows.len() - window.end, window.start..rows.len().min(window.end + MORE_ROWS))}
        </div>
    }
}
