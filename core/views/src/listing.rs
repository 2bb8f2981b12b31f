//! A function's text before and after a step, line by line, and what relates to a selected line.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Item, Pair, Place, Side};

queries! {
    in Listing;
    Listing(ListingQuery) => Listing,
    Related(RelatedQuery) => Related,
}

/// What a step did to an instruction or block. It comes from lineage, so renumbering is no change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    #[default]
    Same,
    Moved,
    Added,
    Removed,
    Changed,
}

impl Change {
    pub fn name(self) -> &'static str {
        match self {
            Change::Same => "same",
            Change::Moved => "moved",
            Change::Added => "added",
            Change::Removed => "removed",
            Change::Changed => "changed",
        }
    }

    /// The sign in the margin, so that colour is never the only signal.
    pub fn sign(self) -> &'static str {
        match self {
            Change::Same => "",
            Change::Moved => "↕",
            Change::Added => "+",
            Change::Removed => "−",
            Change::Changed => "~",
        }
    }
}

/// An instruction, a block's label or a function's header, as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub item: Item,
    pub text: String,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListingQuery {
    pub place: Place,
    pub metadata: bool,
    /// Only the worker that has the tools heeds this.
    pub textbook: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub rows: Vec<Row>,
    /// The rows from the first block of each loop to its last.
    pub loops: Vec<Range<usize>>,
}

/// Lines that stay in place share a row. A line that moved has a row on each side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub lines: Pair<Option<Line>>,
    /// For a row with one line, what to say opposite it: where it went, or where it came from.
    pub note: Option<String>,
    /// How many loops the row's block is in.
    pub depth: u32,
}

impl Row {
    fn line(&self) -> Option<&Line> {
        self.lines.after.as_ref().or(self.lines.before.as_ref())
    }
}

/// The most rows that are drawn before the user asks for more.
const WINDOW_ROWS: usize = 240;

impl Listing {
    /// The row of `item`: for one that moved, the row that it moved to.
    pub fn row_of(&self, item: Item) -> Option<usize> {
        self.row_on(Side::After, item).or_else(|| self.row_on(Side::Before, item))
    }

    /// The row in which `item` was, or else the one in which it is new.
    pub fn origin_of(&self, item: Item) -> Option<usize> {
        self.row_on(Side::Before, item).or_else(|| self.row_on(Side::After, item))
    }

    fn row_on(&self, side: Side, item: Item) -> Option<usize> {
        self.rows.iter().position(|row| row.lines[side].as_ref().is_some_and(|line| line.item == item))
    }

    /// The item below or above `from`. An item that moved is met once, where it moved to.
    pub fn neighbour(&self, from: Option<Item>, forward: bool) -> Option<Item> {
        let Some(at) = from.and_then(|item| self.row_of(item)) else {
            return Some(self.rows.first()?.line()?.item);
        };
        let stop = |row: &Row| {
            row.line()
                .filter(|line| line.change == Change::Removed || row.lines.after.is_some())
                .map(|line| line.item)
        };
        if forward {
            self.rows[at + 1..].iter().find_map(stop)
        } else {
            self.rows[..at].iter().rev().find_map(stop)
        }
    }

    /// The rows to show at first. A long function opens on the largest loop around the focus that fits,
    /// or else on the rows near it. Without a focus, the first change stands in for one.
    pub fn window_around(&self, focus: Option<Item>) -> Range<usize> {
        const MARGIN: usize = 12;
        let count = self.rows.len();
        if count <= WINDOW_ROWS {
            return 0..count;
        }
        let first_change =
            || self.rows.iter().position(|row| row.line().is_some_and(|line| line.change != Change::Same));
        let row = focus.and_then(|item| self.origin_of(item)).or_else(first_change).unwrap_or(0);
        let fitting = self.loops.iter().filter(|rows| rows.contains(&row) && rows.len() <= WINDOW_ROWS);
        match fitting.max_by_key(|rows| rows.len()) {
            Some(rows) => rows.start.saturating_sub(MARGIN)..count.min(rows.end + MARGIN),
            None => row.saturating_sub(WINDOW_ROWS / 4)..count.min(row + WINDOW_ROWS / 2),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelatedQuery {
    pub place: Place,
    pub item: Item,
}

/// What to highlight for a selection, on either side of the step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Related {
    /// The item, its copies and what it was merged with. For a C line, its instructions.
    pub same: BTreeSet<Item>,
    pub operands: BTreeSet<Item>,
    pub users: BTreeSet<Item>,
    /// What kept this step from changing the item.
    pub blockers: BTreeSet<Item>,
    /// The C line that the item comes from.
    pub line: Option<u32>,
}
