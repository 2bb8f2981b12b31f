//! The CFG, alias sets, MemorySSA and dominator trees, as data to draw.
//!
//! Each is a [`Graph`]. `frame` puts its nodes in ranks, `layout` says where they go, and a
//! [`Picture`] is the result with every edge routed. Graphviz would be a third of the page's download.

mod arcs;
mod dot;
mod frame;
mod layout;
mod model;
mod outline;
mod picture;
mod ranks;
mod ring;
pub mod size;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::{Item, Pair, Place, Prose, is_default};
use frame::Frame;
use layout::Layout;
pub use model::{
    Edge, EdgeKind, Graph, Group, GroupKind, Node, NodeKind, Note, Row, Sample, Shape, Spot, Tone,
};
pub use outline::{Landmark, Outline, OutlineQuery};
pub use picture::{Picture, Point, Rect, Route, pictures};

queries! {
    in Graphs;
    Scene(SceneQuery) => Scene,
    Remarks(RemarksQuery) => Pair<Remark>,
    Outline(OutlineQuery) => Outline,
}

/// The choices made in the graph tabs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    #[serde(skip_serializing_if = "is_default")]
    pub detail: Detail,
    #[serde(skip_serializing_if = "is_default")]
    pub overlay: Overlay,
    /// The header of the loop whose alias sets are shown. Without one, they are the function's.
    #[serde(rename = "loop", skip_serializing_if = "is_default")]
    pub within: Option<Item>,
    /// Up to two members of alias sets. They count only while the last one is the selection.
    #[serde(skip_serializing_if = "is_default")]
    pub members: Vec<Member>,
    /// Whether a MemoryUse points to the nearest version of memory, and not to its clobber.
    #[serde(skip_serializing_if = "is_default")]
    pub nearest_def: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub post_dominators: bool,
    /// The headers of the loops that are each drawn as one node.
    #[serde(skip_serializing_if = "is_default")]
    pub folded: Vec<Item>,
    /// Whether cold paths, and all the cases of a wide switch, are drawn too.
    #[serde(skip_serializing_if = "is_default")]
    pub side_paths: bool,
}

/// How much of each instruction is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Detail {
    /// The result, the opcode and the operands.
    #[default]
    Brief,
    Full,
    /// A block of the CFG shows its name alone. Other graphs are brief.
    Names,
}

/// What is painted over the CFG.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Overlay {
    #[default]
    None,
    MustExecute,
    Frequency,
    Evolution,
}

/// A member of an alias set, named by an instruction that accesses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub inst: Item,
    /// Tells apart the members of an instruction that has several, such as a `memcpy`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pointer: Option<Item>,
}

/// A value for one of the [`Settings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Choice {
    Detail(Detail),
    Overlay(Overlay),
    Within(Option<Item>),
    NearestDef(bool),
    PostDominators(bool),
    SidePaths(bool),
}

impl Settings {
    pub fn with(mut self, choice: Choice) -> Self {
        match choice {
            Choice::Detail(detail) => self.detail = detail,
            Choice::Overlay(overlay) => self.overlay = overlay,
            Choice::Within(header) => self.within = header,
            Choice::NearestDef(is_on) => self.nearest_def = is_on,
            Choice::PostDominators(is_on) => self.post_dominators = is_on,
            Choice::SidePaths(is_on) => self.side_paths = is_on,
        }
        self
    }

    /// The members to compare. An instruction selected in another view starts a new pair.
    pub fn picked(&self, selection: Option<Item>) -> Vec<Member> {
        match (&self.members[..], selection) {
            (members @ ([last] | [_, last]), _) if Some(last.inst) == selection => members.to_vec(),
            (_, Some(inst @ Item::Inst(_))) => vec![Member { inst, pointer: None }],
            _ => Vec::new(),
        }
    }
}

/// Which graph of which function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub place: Place,
    /// The name of a kind of graph.
    pub kind: String,
    pub settings: Settings,
    pub metadata: bool,
    /// Only the worker that has the tools heeds this.
    pub textbook: bool,
}

/// How much of a large function is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extent {
    Whole,
    /// As much as fits around an item or, without one, around the step's first change.
    Around(Option<Item>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SceneQuery {
    pub subject: Subject,
    pub extent: Extent,
}

/// The graphs to draw side by side.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scene {
    /// Before and after. The input has no before.
    pub graphs: Rc<[Graph]>,
    /// While one decision is shown, the graphs of its whole step. Leaving room for them keeps blocks in place.
    pub room_for: Rc<[Graph]>,
    pub controls: Vec<Control>,
    /// What picking something shows. Without one, the graph has no remarks.
    pub hint: Option<String>,
}

/// A menu in the bar of a graph.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Control {
    pub label: String,
    pub options: Vec<(Choice, String)>,
}

impl Control {
    pub fn new(label: &str, options: impl IntoIterator<Item = (Choice, impl Into<String>)>) -> Self {
        Control {
            label: label.into(),
            options: options.into_iter().map(|(it, name)| (it, name.into())).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemarksQuery {
    pub subject: Subject,
    pub selection: Item,
}

/// What a graph has to say about the selection. It is drawn over the graph and moves nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub summary: Prose,
    pub details: Vec<Prose>,
    /// Whether the details are the steps of a walk, which the badges count.
    pub numbered: bool,
    /// By [`Node::id`]. An edge between two nodes with badges is highlighted.
    pub badges: Vec<(String, Note)>,
}

impl Remark {
    pub fn badge(&self, node: &Node) -> Option<&Note> {
        self.badges.iter().find(|(id, _)| *id == node.id).map(|(_, note)| note)
    }
}

#[cfg(test)]
mod tests;
