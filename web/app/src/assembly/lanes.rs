//! Live ranges: a column for each register and spill slot, with a bar for each value that it holds.

use std::ops::Range;

use passlens_views::assembly::{Code, Lane, Stay};
use yew::prelude::*;

use crate::state::Page;
use crate::widgets::plural;

pub fn headings(code: &Code) -> Html {
    let heading = |lane: &Lane| html! { <span class={classes!(lane.is_spill_slot.then_some("is-slot"))}>{&lane.name}</span> };
    html! {
        if !code.lanes.is_empty() {
            <div class="asm-lane-names">
                if code.hidden_slots > 0 { <em>{plural(code.hidden_slots, "more spill slot")}{" not drawn"}</em> }
                {for code.lanes.iter().map(heading)}
            </div>
        }
    }
}

pub fn draw(page: &Page, code: &Code, window: Range<usize>) -> Html {
    let column = |lane: &Lane| {
        let in_window =
            lane.stays.iter().filter(|stay| stay.lines.start < window.end && window.start < stay.lines.end);
        html! {
            <div class={classes!("asm-lane", lane.is_spill_slot.then_some("is-slot"))} data-lane={lane.name.clone()}>
                {for in_window.map(|stay| bar(page, lane, stay))}
            </div>
        }
    };
    html! { if !code.lanes.is_empty() { <div class="asm-lanes">{for code.lanes.iter().map(column)}</div> } }
}

fn bar(page: &Page, lane: &Lane, stay: &Stay) -> Html {
    let item = stay.value.as_ref().map(|&(item, _)| item);
    let name = stay.value.as_ref().map(|(_, name)| name.clone());
    let title = format!("{} in {}", name.as_deref().unwrap_or("A temporary"), lane.name);
    let onclick = item.map(|item| page.callback(move |page, _| page.select(Some(item))));
    let mark = item.and_then(|item| page.marks.class(item));
    // A value has one hue in every lane and on both sides, so that the eye can follow it.
    let hue = name
        .iter()
        .flat_map(|name| name.bytes())
        .fold(0, |hue, byte| (hue * 7 + usize::from(byte) * 137) % 360);
    let style = format!("--at: {}; --span: {}; --hue: {hue}", stay.lines.start, stay.lines.len());
    html! {
        <div class={classes!("asm-stay", mark)} {style} {title} {onclick}>
            if let Some(name) = name { <span>{name}</span> }
        </div>
    }
}
