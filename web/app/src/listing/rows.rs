//! The rows of the IR tab.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use passlens_views::listing::{Change, Line, Row};
use passlens_views::{Item, Side};
use yew::prelude::*;

use super::Shared;
use crate::state::{Action, Marks, Work};
use crate::widgets::Code;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub listing: Shared,
    pub window: Range<usize>,
    pub sides: &'static [Side],
    pub kept: BTreeSet<Item>,
    /// What is selected, and the way to change that.
    pub selection: (Rc<Marks>, UseReducerDispatcher<Work>),
}

#[component]
pub fn Rows(Props { listing, window, sides, kept, selection: (marks, work) }: &Props) -> Html {
    let cell = |row: &Row, side: Side| match &row.lines[side] {
        Some(line) => html! {
            <Cell line={line.clone()} {side} depth={row.depth}
                mark={marks.class(line.item)}
                kept={side == Side::After && line.change != Change::Moved && kept.contains(&line.item)}
                work={work.clone()} />
        },
        None => html! { <div class="line is-gap" style={depth_style(row.depth)}>{row.note.clone()}</div> },
    };
    // With keys, a row that the last listing had too is not drawn again.
    let key = |row: &Row| {
        let name =
            |side: Side| row.lines[side].as_ref().map(|line| line.item.to_string()).unwrap_or_default();
        format!("{}/{}", name(Side::Before), name(Side::After))
    };
    // Both ends of a move that is selected are drawn, however far apart they are.
    let has_focus = |row: &Row| row.lines.after.as_ref().is_some_and(|line| Some(line.item) == marks.focus());
    let rows = listing.0.rows.iter().enumerate().filter(|(at, row)| window.contains(at) || has_focus(row));
    html! {
        <div class={classes!((sides.len() == 1).then_some("is-single"))}>
            for (_, row) in rows {
                <div key={key(row)} class="row">{for sides.iter().map(|&side| cell(row, side))}</div>
            }
        </div>
    }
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
    let item = line.item;
    let select = move || Action::Look(Box::new(move |view| view.select(Some(item))));
    let work = work.clone();
    let onclick = move |_| work.dispatch(select());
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
