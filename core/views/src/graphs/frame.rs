//! The skeleton of a drawing: a slot for each node, in ranks, and a slot for each rank that an edge passes.
//!
//! The layout orders the slots of each rank and spaces them. Several graphs can share one frame, and a
//! block is then in the same place in all of them.

use std::collections::BTreeMap;

use super::ranks::{fans, ranks};
use super::{Edge, EdgeKind, Graph, Shape};

/// The room inside a loop's box, down the right of which its back edges run.
pub(super) const LOOP_MARGIN: f32 = 17.0;
/// So many edges to one node are easier to follow apart than joined.
const FEW_EDGES: usize = 3;
/// The badge of a narrower node would lie on its neighbour too.
const LEAST_TREE_WIDTH: f32 = 104.0;

/// The node whose edges share a trunk, a rank that it passes, and the kind and the group of the edges.
type Trunks = BTreeMap<(usize, usize, EdgeKind, Option<usize>), usize>;

pub(super) struct Frame {
    /// The graph whose shape the frame has.
    pub(super) host: Graph,
    /// The host's nodes, then the places that edges pass through.
    pub(super) slots: Vec<Slot>,
    /// For each pair of nodes with an edge, the upper one first, the slots between them.
    passages: BTreeMap<(usize, usize), Vec<usize>>,
    pub(super) rank_heights: Vec<f32>,
}

pub(super) struct Slot {
    pub width: f32,
    pub rank: usize,
    pub group: Option<usize>,
}

/// Two slots that should stand one above the other.
pub(super) struct Link {
    pub upper: usize,
    pub lower: usize,
    /// How much that matters.
    pub pull: u32,
}

impl Frame {
    /// One frame for all of `graphs`, if they are graphs of blocks and the last has a place for each.
    pub(super) fn shared(graphs: &[Graph], room_for: &[Graph]) -> Option<Frame> {
        let with_room: Vec<&Graph> = graphs.iter().chain(room_for).collect();
        [&with_room[..], &with_room[..graphs.len()]].into_iter().find_map(|guests| {
            let host = guests.last().filter(|host| matches!(host.shape, Shape::Flow | Shape::Tree))?;
            Some(Frame::new(host, guests)).filter(|frame| guests.iter().all(|guest| frame.holds(guest)))
        })
    }

    pub(super) fn new(host: &Graph, guests: &[&Graph]) -> Frame {
        let fans = fans(host);
        let ranks = ranks(host, &fans);
        let mut rank_heights = vec![0.0f32; ranks.iter().max().map_or(0, |last| last + 1)];
        let mut slots = Vec::new();
        for (node, &rank) in host.nodes.iter().zip(&ranks) {
            let mut width = node.width().max(if host.shape == Shape::Tree { LEAST_TREE_WIDTH } else { 0.0 });
            for twin in
                guests.iter().flat_map(|guest| &guest.nodes).chain([node]).filter(|it| it.id == node.id)
            {
                width = width.max(twin.width());
                rank_heights[rank] = rank_heights[rank].max(twin.height());
            }
            slots.push(Slot { width, rank, group: node.group });
        }
        let mut frame = Frame { host: host.clone(), slots, passages: BTreeMap::new(), rank_heights };
        let mut trunks = BTreeMap::new();
        for edge in host.drawn_edges().filter(|edge| !goes_round(edge)) {
            frame.add_passage(edge, fans[edge.from], &mut trunks);
        }
        frame
    }

    /// The edges from one version of memory to its uses share a trunk, and so do many edges to or from one node.
    fn add_passage(&mut self, edge: &Edge, is_of_fan: bool, trunks: &mut Trunks) {
        let is_one_of_few =
            self.host.drawn_edges().filter(|other| other.to == edge.to).nth(FEW_EDGES).is_none();
        let (upper, lower) = (edge.from.min(edge.to), edge.from.max(edge.to));
        let around_lower: Vec<usize> = self.host.enclosing(self.slots[lower].group).collect();
        let group = self.host.enclosing(self.slots[upper].group).find(|group| around_lower.contains(group));
        let passage = (self.slots[upper].rank + 1..self.slots[lower].rank).map(|rank| {
            let mut new_slot = || {
                self.slots.push(Slot { width: 0.0, rank, group });
                self.slots.len() - 1
            };
            let (owner, within) = match edge.kind {
                EdgeKind::Use => (edge.from, None),
                _ if edge.from > edge.to || !edge.kind.has_arrow() => return new_slot(),
                _ if !is_one_of_few => (edge.to, None),
                _ if is_of_fan => (edge.from, group),
                _ => return new_slot(),
            };
            *trunks.entry((owner, rank, edge.kind, within)).or_insert_with(new_slot)
        });
        let passage = passage.collect();
        self.passages.insert((upper, lower), passage);
    }

    pub(super) fn slot_of(&self, id: &str) -> Option<usize> {
        self.host.nodes.iter().position(|node| node.id == id)
    }

    /// Whether each node of `guest` has a slot in the same group, and each edge has a way.
    fn holds(&self, guest: &Graph) -> bool {
        let groups = |graph: &Graph, node: usize| -> Vec<String> {
            graph.enclosing(graph.nodes[node].group).map(|group| graph.groups[group].id.clone()).collect()
        };
        let has_slot = |node: usize| {
            self.slot_of(&guest.nodes[node].id)
                .is_some_and(|slot| groups(&self.host, slot) == groups(guest, node))
        };
        (0..guest.nodes.len()).all(has_slot)
            && guest.drawn_edges().all(|edge| goes_round(edge) || self.way(guest, edge).is_some())
    }

    /// The slots along an edge of `guest`, from the upper end to the lower. Where the host has split
    /// the edge, it runs through the empty slots of the new blocks.
    pub(super) fn way(&self, guest: &Graph, edge: &Edge) -> Option<Vec<usize>> {
        let (from, to) = (self.slot_of(&guest.nodes[edge.from].id)?, self.slot_of(&guest.nodes[edge.to].id)?);
        let (upper, lower) = (from.min(to), from.max(to));
        let is_empty = |slot: usize| guest.nodes.iter().all(|node| node.id != self.host.nodes[slot].id);
        let onward = |slot: usize| self.passages.range((slot, 0)..(slot + 1, 0));
        let follow = |first| {
            let mut way = vec![upper];
            let mut hop: (&(usize, usize), &Vec<usize>) = first;
            loop {
                let (&(_, next), passage) = hop;
                way.extend(passage.iter().chain([&next]));
                if next == lower {
                    return Some(way);
                }
                hop = onward(next).next().filter(|_| is_empty(next) && onward(next).count() == 1)?;
            }
        };
        self.passages.get_key_value(&(upper, lower)).into_iter().chain(onward(upper)).find_map(follow)
    }

    pub(super) fn links(&self) -> Vec<Link> {
        let orders =
            self.host.edges.iter().filter(|edge| edge.kind == EdgeKind::Order && edge.from < edge.to);
        let mut links: BTreeMap<_, _> = orders.map(|edge| ((edge.from, edge.to), 4)).collect();
        for (&(upper, lower), passage) in &self.passages {
            let way: Vec<usize> = [upper].into_iter().chain(passage.iter().copied()).chain([lower]).collect();
            for pair in way.windows(2) {
                let pull = match pair.iter().filter(|&&slot| slot < self.host.nodes.len()).count() {
                    0 => 24,
                    1 => 2,
                    _ => 8,
                };
                links.insert((pair[0], pair[1]), pull);
            }
        }
        links.into_iter().map(|((upper, lower), pull)| Link { upper, lower, pull }).collect()
    }
}

/// Whether an edge is drawn round the side of its loop, where it needs no slots.
pub(super) fn goes_round(edge: &Edge) -> bool {
    edge.is_back || edge.from == edge.to
}
