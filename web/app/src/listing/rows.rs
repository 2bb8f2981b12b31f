//! The rows of the IR tab.

use std::collections::BTreeSet;

use passlens_views::listing::{Change, Line, Row};
use passlens_views::{Item, Side};
use yew::prelude::*;

use crate::state::{Action, Page, Work};
use crate::widgets::Code;

/// `kept` holds the items that the step considered and left as they were.
pub fn draw(page: &Page, rows: &[Row], sides: &[Side], kept: &BTreeSet<Item>) -> Html {
    let cell = |row: &Row, side: Side| match &row.lines[side] {
        Some(line) => html! {
            <Cell line={line.clone()} {side} depth={row.depth} mark={page.marks.class(line.item)}
                kept={side == Side::After && kept.contains(&line.item)} work={page.work.dispatcher()} />
        },
        None => html! { <div class="line is-gap" style={depth_style(row.depth)}>{row.note.clone()}</div> },
    };
    rows.iter()
        .map(|row| html! { <div class="row">{for sides.iter().map(|&side| cell(row, side))}</div> })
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
    work: UseReducerDispatcher<Work>,
}

#[component]
fn Cell(CellProps { line, side, depth, mark, kept, work }: &CellProps) -> Html {
    let (work, item) = (work.clone(), line.item);
    let onclick = move |_| work.dispatch(Action::Look(Box::new(move |view| view.select(Some(item)))));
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
