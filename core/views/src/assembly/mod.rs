//! A function's x86-64 code, as data to draw.

mod syntax;

use std::ops::Range;

use serde::{Deserialize, Serialize};
pub use syntax::tokens;

use crate::listing::Change;
use crate::{Item, Pair, Place, Problem};

queries! {
    in Assembly;
    Code(CodeQuery) => Pair<Result<Code, Problem>>,
    File(FileQuery) => String,
}

/// The choices made in the Assembly tab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub intel: bool,
    pub before_allocation: bool,
    pub live_ranges: bool,
}

/// One function on both sides of a step. A pass can remove what the backend refuses, so each side may fail alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeQuery {
    pub place: Place,
    pub settings: Settings,
}

/// The whole module after a step, as `passlens asm` writes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileQuery {
    pub place: Place,
    pub intel: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub lines: Vec<Line>,
    /// Empty unless live ranges were asked for.
    pub lanes: Vec<Lane>,
    /// How many more spill slots there are than lanes for them.
    pub hidden_slots: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Label,
    Plain,
    Load,
    Store,
    /// Loads, computes and stores back.
    Update,
    Spill,
    Reload,
    Copy,
    Frame,
}

impl Role {
    pub fn name(self) -> &'static str {
        ["label", "plain", "load", "store", "update", "spill", "reload", "copy", "frame"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    /// The symbol in whose place `text` has a demangled name.
    pub symbol: Option<String>,
    pub role: Role,
    /// What it comes from. A click selects the first.
    pub items: Vec<Item>,
    /// The IR that it comes from, or the value that it moves.
    pub note: String,
    pub c_line: Option<u32>,
    pub change: Change,
    /// How many loops it is in.
    pub depth: u32,
}

/// A register or a spill slot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub name: String,
    pub is_spill_slot: bool,
    pub stays: Vec<Stay>,
}

/// The lines over which a lane holds one value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stay {
    pub lines: Range<usize>,
    /// A temporary of the backend has no item and no name.
    pub value: Option<(Item, String)>,
}

/// How many instructions there are of each kind that touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub instructions: usize,
    pub loads: usize,
    pub stores: usize,
    pub spills: usize,
    pub reloads: usize,
}

impl Code {
    /// Counts the instructions that are in at least `depth` loops.
    pub fn tally(&self, depth: u32) -> Tally {
        let roles = self.lines.iter().filter(|line| line.depth >= depth).map(|line| line.role);
        let count = |role| roles.clone().filter(|&it| it == role).count();
        Tally {
            instructions: roles.clone().count() - count(Role::Label),
            loads: count(Role::Load) + count(Role::Update),
            stores: count(Role::Store) + count(Role::Update),
            spills: count(Role::Spill),
            reloads: count(Role::Reload),
        }
    }

    /// The item of the next line below or above those of `from`.
    pub fn neighbour(&self, from: Option<Item>, forward: bool) -> Option<Item> {
        let mut items: Vec<Item> = Vec::new();
        let mut seen = std::collections::BTreeSet::new();
        items.extend(self.lines.iter().flat_map(|line| &line.items).filter(|&item| seen.insert(item)));
        match from.and_then(|from| items.iter().position(|&item| item == from)) {
            Some(at) => items.get(if forward { at + 1 } else { at.checked_sub(1)? }).copied(),
            None => items.first().copied(),
        }
    }
}
