//! The Dataflow tab: an algorithm on a board, step by step.
//!
//! Every topic has one form, a [`Board`]: graphs with captions, a table, and menus. The page knows no topic.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::graphs::{Extent, Graph, Remark};
use crate::{Item, Pair, Place};

queries! {
    in Dataflow;
    Board(BoardQuery) => Board,
}

/// The choices made in the tab, all as text: one for each [`Menu`], the step, and the fact that is picked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Settings(pub BTreeMap<String, String>);

impl Settings {
    pub const TOPIC: &str = "topic";
    /// How many steps have been taken. Without it, all have.
    pub const STEP: &str = "step";
    /// A fact of the table: the title of its row, the name of its column, and its text.
    pub const PICK: [&str; 3] = ["at", "set", "fact"];

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn set(&mut self, key: &str, value: Option<String>) {
        match value {
            Some(value) => self.0.insert(key.into(), value),
            None => self.0.remove(key),
        };
    }

    pub fn step(&self) -> Option<usize> {
        self.get(Self::STEP)?.parse().ok()
    }

    pub fn go_to_step(&mut self, step: Option<usize>) {
        self.set(Self::STEP, step.map(|step| step.to_string()));
        self.pick(None);
    }

    pub fn picked(&self) -> Option<[&str; 3]> {
        let [at, set, fact] = Self::PICK;
        Some([self.get(at)?, self.get(set)?, self.get(fact)?])
    }

    pub fn pick(&mut self, pick: Option<[&str; 3]>) {
        for (index, key) in Self::PICK.into_iter().enumerate() {
            self.set(key, pick.map(|pick| pick[index].into()));
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoardQuery {
    pub place: Place,
    pub settings: Settings,
    pub selection: Option<Item>,
    pub textbook: bool,
    pub extent: Extent,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Board {
    pub menus: Vec<Menu>,
    /// Why there is nothing else.
    pub refusal: Option<String>,
    /// One, or two to stand side by side. Their sides only tell them apart.
    pub graphs: Rc<[Graph]>,
    /// What has just happened in the graph of each side.
    pub captions: Pair<Remark>,
    /// What should be in sight.
    pub focus: Option<Item>,
    /// From 0 to `steps`.
    pub step: usize,
    pub steps: usize,
    /// What one step is, such as "Visit".
    pub step_name: String,
    /// The equations, or the rules of the algorithm, a line each.
    pub rules: Vec<String>,
    pub table: Table,
}

impl Board {
    /// One graph after the other, each with its caption as its label.
    pub fn dot(&self) -> String {
        let one = |graph: &Graph| {
            let (mut graph, caption) = (graph.clone(), &self.captions[graph.side]);
            let lines = [&caption.summary].into_iter().chain(&caption.details).map(|line| format!(" {line}"));
            graph.caveat = Some(format!(
                "{} {} of {}.{}",
                self.step_name,
                self.step,
                self.steps,
                lines.collect::<String>()
            ));
            for node in &mut graph.nodes {
                node.tags.extend(caption.badge(node).map(|badge| badge.text.clone()));
            }
            graph.dot()
        };
        self.graphs.iter().map(one).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Menu {
    /// In the [`Settings`].
    pub key: String,
    pub label: String,
    /// Each value with its title.
    pub options: Vec<(String, String)>,
    pub chosen: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The first is above the titles of the rows.
    pub columns: Vec<String>,
    pub rows: Vec<TableRow>,
    /// What is left out, or what picking a fact shows.
    pub note: String,
    /// Whether its facts can be picked, to see the path that put them there.
    pub has_paths: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableRow {
    pub title: String,
    pub is_current: bool,
    pub cells: Vec<Vec<(String, Entry)>>,
}

/// What a piece of text in a cell is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entry {
    Words,
    /// A member of a set that never has a path, such as GEN.
    Member,
    Fact,
    /// A fact that this step has added, or dropped.
    Added,
    Dropped,
}

impl Entry {
    pub fn is_member(self) -> bool {
        matches!(self, Entry::Member | Entry::Fact | Entry::Added)
    }
}
