//! The skeleton of a drawing: a slot for each node, in ranks, and a slot for each rank that an edge passes.
//!
//! Graphviz orders the slots of each rank and spaces them. Several graphs can share one frame, and a
//! block is then in the same place in all of them.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use serde::Deserialize;

use super::dot::write_groups;
use super::size::pill_width;
use super::{Edge, EdgeKind, Graph, GroupKind, Kind, Point, Rect};

const POINTS_PER_INCH: f32 = 72.0;
/// The room inside a loop's box, down the right of which its back edges run.
pub(super) const LOOP_MARGIN: f32 = 17.0;
const GROUP_MARGIN: f32 = 8.0;

pub struct Frame {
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
    group: Option<usize>,
}

/// Graphviz's answer for a frame, with y growing downward.
#[derive(Debug, Deserialize)]
pub struct Layout {
    pub size: Point,
    /// The centre of each slot.
    pub slots: Vec<Point>,
    pub groups: Vec<Rect>,
}

impl Frame {
    /// A frame for each of `graphs`. Graphs of blocks get the same one if the last has a place for all.
    pub fn for_each(graphs: &[Graph], room_for: &[Graph]) -> Vec<Frame> {
        let with_room: Vec<&Graph> = graphs.iter().chain(room_for).collect();
        let shared = [&with_room[..], &with_room[..graphs.len()]].into_iter().find(|guests| {
            guests.last().filter(|host| matches!(host.kind, Kind::Cfg | Kind::Dominators)).is_some_and(
                |host| {
                    let frame = Frame::new(host, &[]);
                    guests.iter().all(|guest| frame.holds(guest))
                },
            )
        });
        let frame = |graph| match shared {
            Some(guests @ [.., host]) => Frame::new(host, guests),
            _ => Frame::new(graph, &[]),
        };
        graphs.iter().map(frame).collect()
    }

    fn new(host: &Graph, guests: &[&Graph]) -> Frame {
        let ranks = ranks(host);
        let mut rank_heights = vec![0.0f32; ranks.iter().max().map_or(0, |last| last + 1)];
        let mut slots = Vec::new();
        for (node, &rank) in host.nodes.iter().zip(&ranks) {
            let mut width = node.width();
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
            frame.add_passage(edge, &mut trunks);
        }
        frame
    }

    /// The edges from one version of memory to its uses share a trunk, and so do other edges to one node.
    fn add_passage(&mut self, edge: &Edge, trunks: &mut BTreeMap<(usize, usize, EdgeKind), usize>) {
        let (upper, lower) = (edge.from.min(edge.to), edge.from.max(edge.to));
        let around_lower: Vec<usize> = self.host.enclosing(self.slots[lower].group).collect();
        let group = self.host.enclosing(self.slots[upper].group).find(|group| around_lower.contains(group));
        let passage = (self.slots[upper].rank + 1..self.slots[lower].rank).map(|rank| {
            let mut new_slot = || {
                self.slots.push(Slot { width: 0.0, rank, group });
                self.slots.len() - 1
            };
            match edge.kind {
                EdgeKind::Use => *trunks.entry((edge.from, rank, edge.kind)).or_insert_with(new_slot),
                _ if edge.from > edge.to || !edge.kind.has_arrow() => new_slot(),
                _ => *trunks.entry((edge.to, rank, edge.kind)).or_insert_with(new_slot),
            }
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

    /// The question for Graphviz. It holds no text, so graphs of one shape ask the same.
    pub fn dot(&self) -> String {
        let gap = match self.host.kind {
            Kind::Cfg | Kind::Dominators | Kind::AliasSets => 0.36,
            Kind::MemorySsa => 0.25,
        };
        let mut dot = format!(
            "digraph {{ newrank=true splines=none nodesep=0.2 ranksep={gap} mclimit=0.5 nslimit=20\n\
             node [shape=box label=\"\" fixedsize=true]\n"
        );
        let open = |group: usize| {
            let group = &self.host.groups[group];
            let margin = if group.kind == GroupKind::Loop { LOOP_MARGIN } else { GROUP_MARGIN };
            // An empty label of the title's size keeps room for it.
            let (width, height) = (pill_width(&group.title).ceil(), 18.0 - margin.min(16.0));
            format!(
                "margin={margin} label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"0\" \
                 width=\"{width}\" height=\"{height}\" fixedsize=\"true\"><tr><td></td></tr></table>>"
            )
        };
        let slots = self.slots.iter().enumerate().map(|(index, slot)| {
            let (width, height) = (slot.width.max(1.0), self.rank_heights[slot.rank]);
            let inches = |length: f32| length / POINTS_PER_INCH;
            (slot.group, format!("n{index} [width={:.3} height={:.3}]", inches(width), inches(height)))
        });
        write_groups(&mut dot, &self.host, open, slots);
        for ((upper, lower), weight) in self.links() {
            let length = self.slots[lower].rank - self.slots[upper].rank;
            writeln!(dot, "n{upper} -> n{lower} [weight={weight} minlen={length}]").ok();
        }
        dot + "}\n"
    }

    /// The pairs of slots that should stand one above the other, and how much that matters.
    fn links(&self) -> BTreeMap<(usize, usize), u32> {
        let orders =
            self.host.edges.iter().filter(|edge| edge.kind == EdgeKind::Order && edge.from < edge.to);
        let mut links: BTreeMap<_, _> = orders.map(|edge| ((edge.from, edge.to), 2)).collect();
        for (&(upper, lower), passage) in &self.passages {
            let way: Vec<usize> = [upper].into_iter().chain(passage.iter().copied()).chain([lower]).collect();
            for pair in way.windows(2) {
                let weight = match pair.iter().filter(|&&slot| slot < self.host.nodes.len()).count() {
                    0 => 12,
                    1 => 1,
                    _ => 4,
                };
                links.insert((pair[0], pair[1]), weight);
            }
        }
        links
    }
}

/// Whether an edge is drawn round the side of its loop, where it needs no slots.
pub(super) fn goes_round(edge: &Edge) -> bool {
    edge.is_back || edge.from == edge.to
}

/// Each node goes as high as it can: below what leads to it, and below all of each group that it follows.
fn ranks(graph: &Graph) -> Vec<usize> {
    let mut above = vec![Vec::new(); graph.nodes.len()];
    for edge in graph.edges.iter().filter(|edge| !goes_round(edge)) {
        if edge.kind != EdgeKind::Order || edge.from < edge.to {
            above[edge.from.max(edge.to)].push(edge.from.min(edge.to));
        }
    }
    let (mut ranks, mut group_ends) = (Vec::new(), vec![0; graph.groups.len()]);
    for (node, above) in graph.nodes.iter().zip(above) {
        let own: Vec<usize> = graph.enclosing(node.group).collect();
        let below = |upper: usize| {
            let left = graph.enclosing(graph.nodes[upper].group).take_while(|group| !own.contains(group));
            left.last().map_or(ranks[upper], |group| group_ends[group]) + 1
        };
        let rank = above.into_iter().map(below).max().unwrap_or(0);
        own.iter().for_each(|&group| group_ends[group] = rank.max(group_ends[group]));
        ranks.push(rank);
    }
    ranks
}
