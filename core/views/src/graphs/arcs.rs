//! Sets the nodes of a graph one below the other, like the lines of a listing, with the edges as arcs beside them.
//!
//! Arcs of control are on the left, and all others on the right.

use super::picture::{ARROW_LENGTH, arrow};
use super::size::TITLE_HEIGHT;
use super::{Edge, EdgeKind, Graph, Picture, Point, Rect, Route};

const SPACING: f32 = TITLE_HEIGHT + 11.0;
/// Room for a badge above the first node.
const TOP: f32 = 12.0;
/// An arc leaves a node below its middle and arrives above it, so that the two can be told apart.
const OFF_MIDDLE: f32 = 5.0;

/// How far the arc's control points are from the nodes. The arc itself reaches three quarters of that.
fn reach(edge: &Edge) -> f32 {
    let upward = if edge.to < edge.from { 16.0 } else { 0.0 };
    16.0 + upward + 20.0 * (edge.from.abs_diff(edge.to) as f32).sqrt()
}

pub(super) fn picture(graph: &Graph) -> Picture {
    let is_left = |edge: &Edge| edge.kind == EdgeKind::Control;
    let margin =
        |left| graph.drawn_edges().filter(|it| is_left(it) == left).map(reach).fold(0.0, f32::max) * 0.8;
    let (x, width) = (margin(true).round(), graph.nodes.iter().map(|node| node.width()).fold(0.0, f32::max));
    let top = |node: usize| TOP + node as f32 * SPACING;
    let route = |edge: &Edge| {
        let (side, outward) = if is_left(edge) { (x, -1.0) } else { (x + width, 1.0) };
        let (start, end) = (top(edge.from) + TITLE_HEIGHT / 2.0 + OFF_MIDDLE, top(edge.to) + OFF_MIDDLE);
        let (far, base, tip) =
            (side + outward * reach(edge), side + outward * ARROW_LENGTH, Point { x: side, y: end });
        let line = format!("M{side:.1} {start:.1}C{far:.1} {start:.1} {far:.1} {end:.1} {base:.1} {end:.1}");
        Route { line, arrow: Some(arrow(tip, (-outward, 0.0))), label: tip, landing: None }
    };
    Picture {
        size: Point { x: x + width + margin(false), y: top(graph.nodes.len()) },
        nodes: (0..graph.nodes.len())
            .map(|node| Rect { x, y: top(node), width, height: TITLE_HEIGHT })
            .collect(),
        groups: Vec::new(),
        routes: graph.drawn_edges().map(route).collect(),
    }
}
