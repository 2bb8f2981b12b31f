//! Sets the nodes of a graph around a ring, where no edge has a direction and each can be straight.
//!
//! The nodes go down the right half and up the left, each outside the curve, so that no edge crosses one.

use super::size::TITLE_HEIGHT;
use super::{Edge, Graph, Picture, Point, Rect, Route};

const LEAST_SPACING: f32 = TITLE_HEIGHT + 13.0;
const LEAST_HEIGHT: f32 = 240.0;
/// Between the two halves, at the top and at the bottom.
const GAP: f32 = 16.0;
/// Room for a badge above the first nodes.
const TOP: f32 = 12.0;
const WIDEST_BULGE: f32 = 80.0;

pub(super) fn picture(graph: &Graph) -> Picture {
    let half = graph.nodes.len().div_ceil(2);
    let height = (half as f32 * LEAST_SPACING).max(LEAST_HEIGHT);
    let bulge = (height * 0.25).min(WIDEST_BULGE);
    let middle = graph.nodes.iter().map(|node| node.width()).fold(0.0, f32::max) + GAP + bulge;
    let (mut nodes, mut ends) = (Vec::new(), Vec::new());
    for (index, node) in graph.nodes.iter().enumerate() {
        let (row, side) = if index < half { (index, 1.0) } else { (2 * half - 1 - index, -1.0) };
        let down = (2.0 * row as f32 + 1.0) / half as f32 - 1.0;
        let x = (middle + side * (GAP + bulge * (1.0 - down * down))).round();
        let (y, width) = (TOP + (row as f32 * height / half as f32).round(), node.width());
        nodes.push(Rect { x: if index < half { x } else { x - width }, y, width, height: TITLE_HEIGHT });
        ends.push(Point { x, y: y + TITLE_HEIGHT / 2.0 });
    }
    // An edge within one half bends towards the middle, or it would run along the nodes between its ends.
    let route = |edge: &Edge| {
        let (from, to) = (ends[edge.from], ends[edge.to]);
        let (x, y) = (from.x.midpoint(to.x), from.y.midpoint(to.y));
        let bend = if (edge.from < half) == (edge.to < half) { x.midpoint(middle) } else { x };
        let line = format!("M{:.1} {:.1}Q{bend:.1} {y:.1} {:.1} {:.1}", from.x, from.y, to.x, to.y);
        Route { line, arrow: None, label: from, landing: None }
    };
    let routes = graph.drawn_edges().map(route).collect();
    Picture { size: Point { x: 2.0 * middle, y: TOP + height }, nodes, groups: Vec::new(), routes }
}
