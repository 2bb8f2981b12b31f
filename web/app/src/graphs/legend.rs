//! The key to each kind of graph.

use passlens_views::graphs::Kind;
use passlens_views::listing::Change;
use yew::prelude::*;

use super::keys;
use crate::widgets::Menu;

enum Sample {
    /// A stretch of an edge with these classes.
    Edge(&'static str),
    /// The outline of a row with this mark.
    Mark(&'static str),
    Word(&'static str),
}

use Sample::{Edge, Mark, Word};

const CFG: &[(Sample, &str)] = &[
    (Edge("is-true"), "T: taken if the condition is true"),
    (Edge("is-false"), "F: taken if it is false"),
    (Edge("is-back"), "a back edge, from a latch up to its header"),
    (Word("preheader"), "the only way into a loop, leading nowhere else"),
    (Word("exit"), "outside a loop, and entered from it"),
    (Word("phi"), "a long one shows its values, without their blocks"),
    (Word("gep"), "getelementptr; point at a line for its full IR"),
];

const ALIAS_SETS: &[(Sample, &str)] = &[
    (Edge("is-must"), "joined, as they surely overlap"),
    (Edge("is-may"), "joined, as they may. Only the joins that built a set are drawn"),
    (Word("must alias"), "all members of the set start at one address"),
    (Word("mod"), "written"),
    (Word("ref"), "read"),
];

const MEMORY_SSA: &[(Sample, &str)] = &[
    (Edge("is-plain"), "from a version of memory to a def or phi that builds on it"),
    (Edge("is-use"), "from a version to a use of it"),
    (Edge("is-back"), "to a phi, from the previous iteration"),
    (Word("clobber"), "the nearest version that may change what an access sees"),
];

const DOMINATORS: &[(Sample, &str)] = &[
    (Edge("is-plain"), "from a block's immediate dominator to the block"),
    (Word("DF"), "dominance frontier: the first blocks that it does not strictly dominate"),
    (Word("PDF"), "post-dominance frontier: the branches that decide whether it runs"),
];

const MARKS: &[(Sample, &str)] = &[
    (Mark("is-selected"), "selected"),
    (Mark("is-operand"), "its operands"),
    (Mark("is-user"), "its users"),
    (Mark("is-blocker"), "! or “blocker”: what keeps it from moving"),
];

fn entry((sample, meaning): &(Sample, &str)) -> Html {
    let drawn = |class: Classes, shape: Html| {
        html! { <svg width="44" height="16" aria-hidden="true"><g {class}>{shape}</g></svg> }
    };
    let sample = match *sample {
        Edge(class) => drawn(classes!("graph-edge", class), html! { <path class="stroke" d="M2 8H42" /> }),
        Mark(class) => drawn(
            classes!("graph-row", class),
            html! { <rect class="wash" x="2" y="1" width="40" height="14" rx="3" /> },
        ),
        Word(word) => html! { <code>{word}</code> },
    };
    html! { <><dt>{sample}</dt><dd>{*meaning}</dd></> }
}

pub fn legend(kind: Kind) -> Html {
    let own = match kind {
        Kind::Cfg => CFG,
        Kind::AliasSets => ALIAS_SETS,
        Kind::MemorySsa => MEMORY_SSA,
        Kind::Dominators => DOMINATORS,
    };
    let change = |change: Change| {
        html! { <><dt data-change={change.name()}><b>{change.sign()}</b></dt><dd>{change.name()}</dd></> }
    };
    html! {
        <Menu label="Key">
            <div class="graph-legend">
                <dl>
                    {for own.iter().chain(MARKS).map(entry)}
                    {for [Change::Moved, Change::Added, Change::Removed, Change::Changed].map(change)}
                </dl>
                <small>{"Drag to pan, and use Ctrl with the wheel to zoom. "}{keys::HELP}</small>
            </div>
        </Menu>
    }
}
