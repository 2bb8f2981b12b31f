//! Where everything in a graph is drawn.
//!
//! An edge runs straight down through each rank and bends only in the gaps between ranks, so it never
//! crosses a node. A back edge runs up the right margin of its loop's box.

use std::fmt::Write as _;

use super::frame::{LOOP_MARGIN, goes_round};
use super::size::{ROW_HEIGHT, TITLE_HEIGHT, pill_width};
use super::{Edge, Frame, Graph, GroupKind, Layout, Shape, arcs, ring};

pub(super) const ARROW_LENGTH: f32 = 7.0;
const BADGE_GAP: f32 = 5.0;
const CORNER_RADIUS: f32 = 6.0;
/// How near to a node's corner an edge may meet it.
const CORNER_CLEARANCE: f32 = 18.0;
const EDGE_SPACING: f32 = 14.0;
/// A node with more edges than this has no room for their labels, which then go to the far ends.
const MOST_LABELS: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

/// The lists follow those of the graph, and `routes` its [drawn edges](Graph::drawn_edges).
#[derive(Debug, PartialEq)]
pub struct Picture {
    pub size: Point,
    pub nodes: Vec<Rect>,
    pub groups: Vec<Rect>,
    pub routes: Vec<Route>,
}

#[derive(Debug, PartialEq)]
pub struct Route {
    /// SVG path data.
    pub line: String,
    pub arrow: Option<String>,
    /// The centre of the label.
    pub label: Point,
    /// Where the edge meets the top of its lower node, unless it goes round.
    pub(super) landing: Option<Point>,
}

impl Picture {
    /// The left end of a badge on a node's top: as far right as it can be without hiding an edge's end.
    pub fn badge_left(&self, node: usize, width: f32) -> f32 {
        let place = self.nodes[node];
        let landings: Vec<f32> = (self.routes.iter().filter_map(|route| route.landing))
            .filter(|at| at.y == place.y && (place.x..=place.right()).contains(&at.x))
            .map(|at| at.x)
            .collect();
        let is_clear =
            |left: &f32| landings.iter().all(|&x| !(left - BADGE_GAP..left + width + BADGE_GAP).contains(&x));
        let corner = (place.right() - width).max(place.x + place.width / 2.0) + CORNER_RADIUS;
        let beside = landings.iter().map(|x| x - width - CORNER_RADIUS).filter(|&left| left >= place.x);
        let past_all = || landings.iter().fold(corner, |left, x| left.max(x + CORNER_RADIUS));
        beside.chain([corner]).filter(is_clear).reduce(f32::max).unwrap_or_else(past_all)
    }
}

impl Rect {
    fn right(self) -> f32 {
        self.x + self.width
    }

    fn bottom(self) -> f32 {
        self.y + self.height
    }
}

/// The ranks that an edge passes, from the top down, each with the edge's x in it.
type Track = Vec<(usize, f32)>;

struct Router<'a> {
    graph: &'a Graph,
    frame: &'a Frame,
    layout: &'a Layout,
    nodes: Vec<Rect>,
    groups: Vec<Rect>,
    slots: Vec<usize>,
}

/// A picture of each graph. Where they can, blocks keep one place in all of them and in those of `room_for`.
pub fn pictures(graphs: &[Graph], room_for: &[Graph]) -> Vec<Picture> {
    if let Some(frame) = Frame::shared(graphs, room_for) {
        let layout = frame.layout();
        return graphs.iter().map(|graph| frame.picture(graph, &layout)).collect();
    }
    let alone = |graph: &Graph| match graph.shape {
        Shape::Ring => ring::picture(graph),
        Shape::Arcs => arcs::picture(graph),
        _ => {
            let frame = Frame::new(graph, &[]);
            frame.picture(graph, &frame.layout())
        }
    };
    graphs.iter().map(alone).collect()
}

impl Frame {
    fn picture(&self, graph: &Graph, layout: &Layout) -> Picture {
        const HELD: &str = "a frame holds the graph that it was made for";
        let slots: Vec<usize> = graph.nodes.iter().map(|node| self.slot_of(&node.id).expect(HELD)).collect();
        let group_of = |id: &str| self.host.groups.iter().position(|group| group.id == id).expect(HELD);
        let groups = graph.groups.iter().map(|group| layout.groups[group_of(&group.id)]).collect();
        let mut router = Router { graph, frame: self, layout, nodes: Vec::new(), groups, slots };
        for (node, &slot) in graph.nodes.iter().zip(&router.slots) {
            let width = self.slots[slot].width;
            let (x, y) = (layout.slots[slot].x - width / 2.0, router.band(slot).0);
            router.nodes.push(Rect { x: x.round(), y, width, height: node.height() });
        }
        let edges: Vec<&Edge> = graph.drawn_edges().collect();
        let track = |edge: &&Edge| match goes_round(edge) {
            true => Vec::new(),
            false => self.way(graph, edge).expect(HELD).iter().map(|&it| (it, layout.slots[it].x)).collect(),
        };
        let mut tracks: Vec<Track> = edges.iter().map(track).collect();
        router.attach(&edges, &mut tracks);
        let route = |(edge, track): (&&Edge, &Track)| match goes_round(edge) {
            true => router.round(edge),
            false => router.down(edge, track),
        };
        let routes = edges.iter().zip(&tracks).map(route).collect();
        Picture { size: layout.size, nodes: router.nodes, groups: router.groups, routes }
    }
}

impl Router<'_> {
    /// The top and the bottom of the rank that a slot is in.
    fn band(&self, slot: usize) -> (f32, f32) {
        let height = self.frame.rank_heights[self.frame.slots[slot].rank];
        let top = (self.layout.slots[slot].y - height / 2.0).round();
        (top, top + height)
    }

    fn labels_at_start(&self, node: usize) -> bool {
        self.graph.drawn_edges().filter(|edge| edge.from == node && edge.label.is_some()).count()
            <= MOST_LABELS
    }

    /// Moves the ends of each track from the middle of its nodes to where it is heading.
    fn attach(&self, edges: &[&Edge], tracks: &mut [Track]) {
        for leaving in [true, false] {
            for (node, rect) in self.nodes.iter().enumerate() {
                let mut room = (rect.x + CORNER_CLEARANCE, rect.right() - CORNER_CLEARANCE);
                let mut spacing = EDGE_SPACING;
                for edge in edges.iter().filter(|edge| leaving && edge.from == node) {
                    let label = edge.label.as_deref().map_or(0.0, pill_width);
                    spacing = spacing.max(2.0 * label);
                    if goes_round(edge) && label > 0.0 {
                        room.1 -= label + EDGE_SPACING;
                    }
                }
                let (end, next) = if leaving { (0, 1) } else { (1, 0) };
                let mut pairs: Vec<&mut [(usize, f32)]> =
                    (tracks.iter_mut().filter(|track| !track.is_empty()))
                        .map(|track| {
                            let first = if leaving { 0 } else { track.len() - 2 };
                            &mut track[first..first + 2]
                        })
                        .filter(|pair| pair[end].0 == self.slots[node])
                        .collect();
                // Edges that share a trunk share their end too.
                let mut goals: Vec<f32> = pairs.iter().map(|pair| pair[next].1).collect();
                goals.sort_by(f32::total_cmp);
                goals.dedup();
                let places = spread(&goals, room, spacing);
                for pair in &mut pairs {
                    pair[end].1 = places[goals.partition_point(|&goal| goal < pair[next].1)];
                }
            }
        }
    }

    fn down(&self, edge: &Edge, track: &Track) -> Route {
        let is_upward = track[0].0 != self.slots[edge.from];
        let (upper, lower) = if is_upward { (edge.to, edge.from) } else { (edge.from, edge.to) };
        let start = Point { x: track[0].1, y: self.nodes[upper].bottom() };
        let end = Point { x: track[track.len() - 1].1, y: self.nodes[lower].y };
        let tip = if edge.kind.has_arrow() { ARROW_LENGTH } else { 0.0 };
        let mut line = format!("M{:.1} {:.1}", start.x, start.y + if is_upward { tip } else { 0.0 });
        for (index, pair) in track.windows(2).enumerate() {
            let ((above, from_x), (below, to_x)) = (pair[0], pair[1]);
            let top = self.band(above).1 + if is_upward && index == 0 { tip } else { 0.0 };
            let bottom = self.band(below).0 - if !is_upward && index + 2 == track.len() { tip } else { 0.0 };
            let middle = (top + bottom) / 2.0;
            write!(line, "V{top:.1}C{from_x:.1} {middle:.1} {to_x:.1} {middle:.1} {to_x:.1} {bottom:.1}")
                .ok();
        }
        let label_width = edge.label.as_deref().map_or(0.0, pill_width);
        let beside = |at: Point, to_left: bool, dy: f32| Point {
            x: at.x + if to_left { -label_width / 2.0 } else { label_width / 2.0 },
            y: at.y + dy,
        };
        let (at_start, at_end) = (beside(start, track[1].1 > start.x + 1.0, 9.0), beside(end, false, -10.0));
        let label = if edge.kind.has_arrow() && self.labels_at_start(edge.from) != is_upward {
            at_start
        } else {
            at_end
        };
        let arrow = if is_upward { arrow(start, (0.0, -1.0)) } else { arrow(end, (0.0, 1.0)) };
        Route { line, arrow: edge.kind.has_arrow().then_some(arrow), label, landing: Some(end) }
    }

    fn round(&self, edge: &Edge) -> Route {
        let (from, to) = (self.nodes[edge.from], self.nodes[edge.to]);
        let is_loop = |&group: &usize| edge.is_back && self.graph.groups[group].kind == GroupKind::Loop;
        let around = self.graph.enclosing(self.graph.nodes[edge.to].group).find(is_loop);
        let lane = around.map_or(to.right() + LOOP_MARGIN, |group| self.groups[group].right()) - 5.0;
        let is_blocked =
            self.nodes.iter().any(|other| other.y == from.y && other.x > from.x && other.x < lane);
        let half_label = edge.label.as_deref().map_or(0.0, pill_width) / 2.0;
        let tip = Point { x: to.right(), y: to.y + (TITLE_HEIGHT / 2.0).min(to.height / 3.0) };
        let mut corners = if is_blocked || edge.label.is_some() {
            let (x, under) = (from.right() - CORNER_CLEARANCE, self.band(self.slots[edge.from]).1 + 11.0);
            vec![(x, from.bottom()), (x, under), (lane, under)]
        } else {
            let y = from.bottom() - (ROW_HEIGHT / 2.0 + 2.0).min(from.height / 4.0);
            vec![(from.right(), y), (lane, y)]
        };
        let label = Point { x: corners[0].0 - half_label, y: corners[0].1 + 9.0 };
        corners.extend([(lane, tip.y), (tip.x + ARROW_LENGTH, tip.y)]);
        Route { line: rounded(&corners), arrow: Some(arrow(tip, (-1.0, 0.0))), label, landing: None }
    }
}

/// A place for each of the sorted `goals`, near it, within `room`, and `spacing` apart if that fits.
fn spread(goals: &[f32], (left, right): (f32, f32), spacing: f32) -> Vec<f32> {
    let right = right.max(left);
    let spacing = spacing.min((right - left) / goals.len().saturating_sub(1).max(1) as f32);
    let mut places = Vec::new();
    for (index, goal) in goals.iter().enumerate() {
        let least = places.last().map_or(left, |last| last + spacing);
        places.push(goal.max(least).min(right - (goals.len() - 1 - index) as f32 * spacing));
    }
    places
}

pub(super) fn arrow(tip: Point, (dx, dy): (f32, f32)) -> String {
    let (base_x, base_y, half) = (tip.x - dx * ARROW_LENGTH, tip.y - dy * ARROW_LENGTH, ARROW_LENGTH / 2.0);
    let corner = |side: f32| format!("L{:.1} {:.1}", base_x + side * dy * half, base_y + side * dx * half);
    format!("M{:.1} {:.1}{}{}Z", tip.x, tip.y, corner(1.0), corner(-1.0))
}

/// A path of level and upright strokes through `corners`.
fn rounded(corners: &[(f32, f32)]) -> String {
    let toward = |(x, y): (f32, f32), (goal_x, goal_y): (f32, f32)| {
        let step = |distance: f32| (distance / 2.0).clamp(-CORNER_RADIUS, CORNER_RADIUS);
        format!("{:.1} {:.1}", x + step(goal_x - x), y + step(goal_y - y))
    };
    let at = |corner| toward(corner, corner);
    let mut path = format!("M{}", at(corners[0]));
    for three in corners.windows(3) {
        write!(path, "L{}Q{} {}", toward(three[1], three[0]), at(three[1]), toward(three[1], three[2])).ok();
    }
    format!("{path}L{}", at(corners[corners.len() - 1]))
}
