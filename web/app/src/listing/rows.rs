//! The rows of the IR tab.

use std::collections::BTreeSet;

use passlens_views::listing::{Change, Line, Row};
use passlens_views::{Item, Side};
use yew::prelude::*;

use crate::state::{Action, Page, Work};
use crate::widgets::Code;

/// Without a page, the lines cannot be selected.
pub fn draw(rows: &[Row], sides: &[Side], page: Option<&Page>, kept: &BTreeSet<Item>) -> Html {
    let cell = |row: &Row, side: Side| match &row.lines[side] {
        Some(line) => html! {
            <Cell line={line.clone()} {side} depth={row.depth} mark={page.and_then(|page| page.marks.class(line.item))}
                kept={side == Side::After && line.change != Change::Moved && kept.contains(&line.item)}
                work={page.map(|page| page.work.dispatcher())} />
        },
        None => html! { <div class="line is-gap" style={depth_style(row.depth)}>{row.note.clone()}</div> },
    };
    // With keys, a row that another step has too is not drawn again.
    let key = |row: &Row| {
        let name =
            |side: Side| row.lines[side].as_ref().map(|line| line.item.to_string()).unwrap_or_default();
        format!("{}/{}", name(Side::Before), name(Side::After))
    };
    let class = |row: &Row| {
        let is_moved =
            |&side: &Side| row.lines[side].as_ref().is_some_and(|line| line.change == Change::Moved);
        classes!("row", sides.iter().any(is_moved).then_some("has-move"))
    };
    rows.iter()
        .map(|row| html! { <div key={key(row)} class={class(row)}>{for sides.iter().map(|&side| cell(row, side))}</div> })
        .collect()
}

fn depth_style(depth: u32) -> Option<String> {
    (depth > 0).then(|| format!("--depth: {depth}"))
}

#[derive(PartialEq, Properties)]
struct CellProps {
    line: Line,
    side: Side,
    depth: u32,
    mark: Option<&'static str>,
    kept: bool,
    work: Option<UseReducerDispatcher<Work>>,
}

#[component]
fn Cell(CellProps { line, side, depth, mark, kept, work }: &CellProps) -> Html {
    let item = line.item;
    let select = move || Action::Look(Box::new(move |view| view.select(Some(item))));
    let onclick = work.clone().map(|work| Callback::from(move |_| work.dispatch(select())));
    let kind = if matches!(item, Item::Inst(_)) { "is-inst" } else { "is-heading" };
    html! {
        <div class={classes!("line", kind, *mark)} style={depth_style(*depth)} data-side={side.name()}
            data-item={item.to_string()} data-change={line.change.name()} {onclick}>
            if line.change != Change::Same {
                <span class="sign" role="img" aria-label={line.change.name()}>{line.change.sign()}</span>
            }
            <Code text={line.text.clone()} />
            if *kept {
                <span class="kept" title="The pass considered this and left it. Click to see why.">{"kept"}</span>
            }
        </div>
    }
}
