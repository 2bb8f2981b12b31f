//! Boxes of text, arrows between them, and frames around them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::listing::Change;
use crate::{Item, Side};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graph {
    /// The name of its kind.
    pub kind: String,
    pub shape: Shape,
    pub side: Side,
    pub title: String,
    /// From top to bottom: an edge to an earlier node is drawn upward. The nodes of a group are contiguous.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Each after the group that holds it.
    pub groups: Vec<Group>,
    /// What is left out, or why there is nothing to draw.
    pub caveat: Option<String>,
    /// Whether asking around another item would show more.
    pub folded: bool,
    /// Its key: each mark that is particular to it, and what that means.
    pub legend: Vec<(Sample, String)>,
}

/// What the layout needs to know of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// Blocks, in the order of control flow. They stay in place from one side to the other.
    Flow,
    /// Blocks as a tree, which also stay in place.
    Tree,
    /// Many small nodes, set close together.
    Dense,
    Loose,
    /// Nodes around a ring, with straight edges across it.
    Ring,
    /// Nodes in one column, with arcs beside it.
    Arcs,
}

/// A mark in a legend.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sample {
    /// A stretch of an edge with this style.
    Edge(Cow<'static, str>),
    Word(Cow<'static, str>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// The same on both sides of a step.
    pub id: String,
    pub kind: NodeKind,
    pub item: Option<Item>,
    pub title: String,
    pub change: Change,
    /// Single words beside the title, such as "latch".
    pub tags: Vec<String>,
    pub note: Option<Note>,
    pub rows: Vec<Row>,
    pub group: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum NodeKind {
    #[default]
    Block,
    Def,
    Use,
    Phi,
    Member,
    /// What the function starts or ends with, which is no part of its text.
    Boundary,
    /// Stands for nodes that are not drawn. Its item is the nearest of them.
    Fold,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub item: Option<Item>,
    pub text: String,
    /// The instruction as the IR tab has it, if `text` is shorter.
    pub full: Option<String>,
    pub change: Change,
    pub note: Option<Note>,
    /// Whether it stands for rows that are not drawn. Its item is the nearest of them.
    pub is_fold: bool,
}

/// A few characters at the right end of a title or a row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub text: String,
    pub tone: Tone,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    #[default]
    Plain,
    Accent,
    Good,
    Bad,
    /// From 0 for the coldest to 100 for the hottest.
    Heat(u8),
    /// One of several colours that are to be told apart.
    Hue(u8),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
    pub label: Option<String>,
    /// Whether it starts the next iteration of the loop that `to` heads.
    pub is_back: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum EdgeKind {
    Plain,
    True,
    False,
    Unwind,
    /// From a version of memory to an instruction that only reads it.
    Use,
    MustAlias,
    MayAlias,
    /// The two cannot share a register.
    Conflict,
    /// Dependences.
    Memory,
    Control,
    /// Never drawn: it only puts `to` below `from`.
    Order,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    pub id: String,
    pub kind: GroupKind,
    pub item: Option<Item>,
    pub title: String,
    pub parent: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GroupKind {
    Loop,
    Block,
    /// An alias set that is only read.
    ReadSet,
    WrittenSet,
}

/// Something in a graph that can be picked: a node's title, or one of its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub node: usize,
    pub row: Option<usize>,
    pub item: Item,
}

impl Graph {
    /// The groups that hold `group`, itself first.
    pub fn enclosing(&self, group: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(group, |&group| self.groups[group].parent)
    }

    pub fn drawn_edges(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(|edge| edge.kind != EdgeKind::Order)
    }

    /// Sets the note of each block and instruction for which `note_of` has one.
    pub fn annotate(&mut self, mut note_of: impl FnMut(Item) -> Option<Note>) {
        for node in self.nodes.iter_mut().filter(|node| node.kind != NodeKind::Fold) {
            node.note = node.item.and_then(&mut note_of);
            for row in node.rows.iter_mut().filter(|row| !row.is_fold) {
                row.note = row.item.and_then(&mut note_of);
            }
        }
    }

    /// All that can be picked, in reading order. The title of a node that is about its rows is left out.
    pub fn spots(&self) -> impl Iterator<Item = Spot> {
        self.nodes.iter().enumerate().flat_map(|(index, node)| {
            let title = node.own_item().map(|item| (None, item));
            let rows = node.rows.iter().enumerate().filter_map(|(at, row)| Some((Some(at), row.item?)));
            title.into_iter().chain(rows).map(move |(row, item)| Spot { node: index, row, item })
        })
    }

    /// Whether `item` is drawn itself, and not only as the nearest thing in a fold.
    pub fn shows(&self, item: Item) -> bool {
        self.change_of(item).is_some()
    }

    /// What the step did to `item`, if the graph [shows](Self::shows) it.
    pub fn change_of(&self, item: Item) -> Option<Change> {
        self.spots().filter(|spot| spot.item == item).find_map(|spot| {
            let (node, row) = (&self.nodes[spot.node], spot.row.map(|row| &self.nodes[spot.node].rows[row]));
            let is_fold = node.kind == NodeKind::Fold || row.is_some_and(|row| row.is_fold);
            (!is_fold).then(|| row.map_or(node.change, |row| row.change))
        })
    }
}

impl Node {
    /// What picking the title selects, if that is not the first row.
    pub fn own_item(&self) -> Option<Item> {
        self.item.filter(|_| !matches!(self.kind, NodeKind::Def | NodeKind::Use | NodeKind::Member))
    }
}

impl NodeKind {
    pub fn name(self) -> &'static str {
        match self {
            NodeKind::Block => "block",
            NodeKind::Def => "def",
            NodeKind::Use => "use",
            NodeKind::Phi => "phi",
            NodeKind::Member => "member",
            NodeKind::Boundary => "boundary",
            NodeKind::Fold => "fold",
        }
    }
}

impl Note {
    pub fn new(text: impl Into<String>, tone: Tone) -> Self {
        Note { text: text.into(), tone }
    }
}

impl Edge {
    pub fn new(from: usize, to: usize, kind: EdgeKind) -> Self {
        Edge { from, to, kind, label: None, is_back: false }
    }
}

impl EdgeKind {
    pub fn name(self) -> &'static str {
        match self {
            EdgeKind::Plain => "plain",
            EdgeKind::True => "true",
            EdgeKind::False => "false",
            EdgeKind::Unwind => "unwind",
            EdgeKind::Use => "use",
            EdgeKind::MustAlias => "must",
            EdgeKind::MayAlias => "may",
            EdgeKind::Conflict => "conflict",
            EdgeKind::Memory => "memory",
            EdgeKind::Control => "control",
            EdgeKind::Order => "order",
        }
    }

    pub fn has_arrow(self) -> bool {
        !matches!(self, EdgeKind::MustAlias | EdgeKind::MayAlias | EdgeKind::Conflict)
    }
}

impl GroupKind {
    pub fn name(self) -> &'static str {
        match self {
            GroupKind::Loop => "loop",
            GroupKind::Block => "block",
            GroupKind::ReadSet => "read-set",
            GroupKind::WrittenSet => "written-set",
        }
    }
}
