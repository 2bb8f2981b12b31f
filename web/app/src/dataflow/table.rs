//! The table of a board, in which a fact can be picked.

use passlens_views::dataflow::{Entry, Table, TableRow};
use yew::prelude::*;

use crate::state::Page;

/// `pick` is its row, its column and its text.
fn entry(page: &Page, pick: [&str; 3], entry: Entry, can_pick: bool) -> Html {
    let (tag, class) = match entry {
        Entry::Words => ("span", "is-words"),
        Entry::Member | Entry::Fact => ("span", "is-member"),
        Entry::Added => ("ins", "is-member"),
        Entry::Dropped => ("del", "is-member"),
    };
    let text = html! { <@{tag} {class}>{pick[2]}</@> };
    if !can_pick || matches!(entry, Entry::Words | Entry::Member) {
        return html! { <>{text}{" "}</> };
    }
    let (is_picked, pick) = (page.view.dataflow.picked() == Some(pick), pick.map(String::from));
    let onclick = page.callback(move |page, _| {
        let pick = pick.clone();
        super::change(page, move |settings| {
            settings.pick((!is_picked).then(|| pick.each_ref().map(String::as_str)))
        });
    });
    html! { <><button aria-pressed={is_picked.to_string()} {onclick}>{text}</button>{" "}</> }
}

pub fn table(page: &Page, Table { columns, rows, note, has_paths }: &Table) -> Html {
    let row = |row: &TableRow| {
        html! {
            <tr aria-current={row.is_current.then_some("true")}>
                <th scope="row">{&row.title}</th>
                for (cell, column) in row.cells.iter().zip(&columns[1..]) {
                    <td>for (text, kind) in cell { {entry(page, [&row.title, column, text], *kind, *has_paths)} }</td>
                }
            </tr>
        }
    };
    html! {
        <table>
            <caption>{note}</caption>
            <thead><tr>for column in columns { <th scope="col">{column}</th> }</tr></thead>
            <tbody>{for rows.iter().map(row)}</tbody>
        </table>
    }
}
