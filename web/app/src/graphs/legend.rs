//! The key to a graph.

use passlens_views::graphs::{Graph, Sample};
use passlens_views::listing::Change;
use yew::prelude::*;

use super::keys;
use crate::widgets::Menu;

/// The outline of a row with each of these classes.
const MARKS: [(&str, &str); 4] = [
    ("is-selected", "selected"),
    ("is-operand", "its operands"),
    ("is-user", "its users"),
    ("is-blocker", "! or “blocker”: what keeps it from moving"),
];

fn drawn(class: Classes, shape: Html) -> Html {
    html! { <svg width="44" height="16" aria-hidden="true"><g {class}>{shape}</g></svg> }
}

fn entry(sample: Html, meaning: &str) -> Html {
    html! { <><dt>{sample}</dt><dd>{meaning}</dd></> }
}

pub fn legend(graph: &Graph) -> Html {
    let own = |(sample, meaning): &(Sample, String)| match sample {
        Sample::Edge(style) => entry(
            drawn(classes!("graph-edge", style.clone()), html! { <path class="stroke" d="M2 8H42" /> }),
            meaning,
        ),
        Sample::Word(word) => entry(html! { <code>{&**word}</code> }, meaning),
    };
    let mark = |(class, meaning): (&'static str, &str)| {
        entry(
            drawn(
                classes!("graph-row", class),
                html! { <rect class="wash" x="2" y="1" width="40" height="14" rx="3" /> },
            ),
            meaning,
        )
    };
    let change = |change: Change| {
        html! { <><dt data-change={change.name()}><b>{change.sign()}</b></dt><dd>{change.name()}</dd></> }
    };
    html! {
        <Menu label="Key">
            <div class="graph-legend">
                <dl>
                    {for graph.legend.iter().map(own).chain(MARKS.map(mark))}
                    {for [Change::Moved, Change::Added, Change::Removed, Change::Changed].map(change)}
                </dl>
                <small>{"Drag to pan, and use Ctrl with the wheel to zoom. "}{keys::HELP}</small>
            </div>
        </Menu>
    }
}
