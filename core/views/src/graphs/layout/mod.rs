//! Places the slots of a frame, in the manner of Sugiyama: an order within each rank, then coordinates.

mod nest;
mod order;
mod springs;

use super::frame::{LOOP_MARGIN, Link};
use super::size::pill_width;
use super::{Frame, GroupKind, Point, Rect, Shape};
use nest::Nest;
use springs::Springs;

const GROUP_MARGIN: f32 = 8.0;
/// The room at the top of a group's box, which holds its title.
const GROUP_HEAD: f32 = 22.0;
const SIDE_GAP: f32 = 14.0;
/// How hard the sides of a group's box, and those of the whole drawing, pull together. Compare [`Link`].
const GROUP_PULL: u32 = 12;
const DRAWING_PULL: u32 = 3;
/// A flow graph that is wider than half of a laptop's screen is squeezed, at the price of some bent edges.
const WIDEST_AT_EASE: f32 = 510.0;
const SQUEEZE: u32 = 15;

pub(super) struct Layout {
    pub size: Point,
    /// The centre of each slot.
    pub slots: Vec<Point>,
    pub groups: Vec<Rect>,
}

impl Frame {
    pub(super) fn layout(&self) -> Layout {
        let links = self.links();
        let mut nest = Nest::new(self, &links);
        order::untangle(&mut nest, self, &links);
        let mut sides = self.sides(&nest, &links, DRAWING_PULL);
        if self.host.shape == Shape::Flow && sides[nest.root].1 > WIDEST_AT_EASE {
            sides = self.sides(&nest, &links, SQUEEZE);
        }
        let (above, below) = (self.paddings(&nest, true), self.paddings(&nest, false));
        let (tops, height) = self.rank_tops(&nest, &above, &below);
        let centre = |(slot, &part): (&super::frame::Slot, &usize)| Point {
            x: sides[part].0.midpoint(sides[part].1),
            y: tops[slot.rank] + self.rank_heights[slot.rank] / 2.0,
        };
        let rect = |group: usize| {
            let (ranks, (left, right)) = (&nest.parts[group].ranks, sides[group]);
            let Some(last) = ranks.clone().last() else { return Rect::default() };
            let (top, bottom) =
                (tops[ranks.start] - above[group], tops[last] + self.rank_heights[last] + below[group]);
            Rect { x: left, y: top, width: right - left, height: bottom - top }
        };
        Layout {
            size: Point { x: sides[nest.root].1, y: height },
            slots: self.slots.iter().zip(&nest.part_of).map(centre).collect(),
            groups: (0..nest.root).map(rect).collect(),
        }
    }

    fn margin(&self, group: usize) -> f32 {
        match self.host.groups.get(group).map(|group| group.kind) {
            Some(GroupKind::Loop) => LOOP_MARGIN,
            Some(_) => GROUP_MARGIN,
            None => 0.0,
        }
    }

    /// The left and right of each part: clear of its neighbours, within its box, and near what it is linked to.
    fn sides(&self, nest: &Nest, links: &[Link], drawing_pull: u32) -> Vec<(f32, f32)> {
        // A column has one unknown, its middle. A box has two, of which the right ones are numbered last.
        let count = nest.parts.len();
        let half = |part: usize| nest.parts[part].width / 2.0;
        let right = |part: usize| if part <= nest.root { count + part } else { part };
        let mut springs = Springs::new(count + nest.root + 1);
        for (group, part) in nest.parts[..=nest.root].iter().enumerate() {
            let (margin, title) = (self.margin(group), self.host.groups.get(group).map(|it| &it.title));
            springs.hold_apart(
                group,
                right(group),
                title.map_or(0.0, |title| pill_width(title) + 2.0 * GROUP_MARGIN),
            );
            springs.pull(group, right(group), if group == nest.root { drawing_pull } else { GROUP_PULL });
            let mut rightmost = vec![None; part.ranks.len()];
            for &child in &part.children {
                springs.hold_apart(group, child, margin + half(child));
                springs.hold_apart(right(child), right(group), half(child) + margin);
                let ranks = nest.parts[child].ranks.clone();
                let mut neighbours: Vec<usize> =
                    ranks.filter_map(|rank| rightmost[rank - part.ranks.start].replace(child)).collect();
                neighbours.dedup();
                for neighbour in neighbours {
                    springs.hold_apart(right(neighbour), child, half(neighbour) + SIDE_GAP + half(child));
                }
            }
        }
        for link in links {
            springs.pull(nest.part_of[link.upper], nest.part_of[link.lower], link.pull);
        }
        let places = springs.settle();
        (0..count).map(|part| (places[part] - half(part), places[right(part)] + half(part))).collect()
    }

    /// How far each group's box reaches above its first rank, or below its last, with the boxes inside it.
    fn paddings(&self, nest: &Nest, above: bool) -> Vec<f32> {
        let edge =
            |part: usize| if above { nest.parts[part].ranks.start } else { nest.parts[part].ranks.end };
        let mut paddings = vec![0.0f32; nest.root];
        for (index, group) in self.host.groups.iter().enumerate().rev() {
            paddings[index] += if above { GROUP_HEAD } else { self.margin(index) };
            if let Some(parent) = group.parent.filter(|&parent| edge(parent) == edge(index)) {
                paddings[parent] = paddings[parent].max(paddings[index]);
            }
        }
        paddings
    }

    /// The top of each rank, and the height of the drawing.
    fn rank_tops(&self, nest: &Nest, above: &[f32], below: &[f32]) -> (Vec<f32>, f32) {
        let (least_gap, clearance) =
            if self.host.shape == Shape::Dense { (20.0, 10.0) } else { (26.0, 16.0) };
        // For the gap above each rank, the room of the boxes that end there and of those that start there.
        let mut rooms = vec![(0.0f32, 0.0f32); self.rank_heights.len() + 1];
        for (group, part) in nest.parts[..nest.root].iter().enumerate() {
            rooms[part.ranks.end].0 = rooms[part.ranks.end].0.max(below[group]);
            rooms[part.ranks.start].1 = rooms[part.ranks.start].1.max(above[group]);
        }
        let (mut tops, mut bottom) = (Vec::new(), 0.0);
        for (&(ending, starting), height) in rooms.iter().zip(&self.rank_heights) {
            let gap = if tops.is_empty() { starting } else { (ending + clearance + starting).max(least_gap) };
            tops.push(bottom + gap);
            bottom += gap + height;
        }
        (tops, bottom + rooms[self.rank_heights.len()].0)
    }
}
