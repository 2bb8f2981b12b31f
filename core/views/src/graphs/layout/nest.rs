//! A frame as boxes within boxes. The children of each box have one order from left to right, which
//! holds in every rank, so no box can cut through another.

use std::ops::Range;

use crate::graphs::Frame;
use crate::graphs::frame::Link;

/// A box, or a column: a node, or a straight stretch of a long edge.
#[derive(Clone, Default)]
pub struct Part {
    pub ranks: Range<usize>,
    /// A box has none of its own.
    pub width: f32,
    pub children: Vec<usize>,
}

pub struct Nest {
    /// The box of each group, then that of the whole drawing, then the columns.
    pub parts: Vec<Part>,
    pub root: usize,
    /// The column of each slot.
    pub part_of: Vec<usize>,
}

impl Nest {
    /// The first order is that of a depth-first walk, in which structured code has few crossings.
    pub fn new(frame: &Frame, links: &[Link]) -> Nest {
        let (root, count) = (frame.host.groups.len(), frame.slots.len());
        let mut nest = Nest { parts: vec![Part::default(); root + 1], root, part_of: vec![root; count] };
        let mut below = vec![Vec::new(); count];
        links.iter().for_each(|link| below[link.upper].push(link.lower));
        let mut waiting: Vec<(usize, Option<usize>)> = (0..count).rev().map(|slot| (slot, None)).collect();
        while let Some((slot, upper)) = waiting.pop() {
            if nest.part_of[slot] == root {
                nest.add(frame, slot, upper);
                waiting.extend(below[slot].iter().rev().map(|&lower| (lower, Some(slot))));
            }
        }
        nest
    }

    fn add(&mut self, frame: &Frame, slot: usize, upper: Option<usize>) {
        let (rank, group) = (frame.slots[slot].rank, frame.slots[slot].group);
        let goes_on = |&upper: &usize| {
            upper.min(slot) >= frame.host.nodes.len()
                && frame.slots[upper].group == group
                && self.parts[self.part_of[upper]].ranks.end == rank
        };
        let column = upper.filter(goes_on).map(|upper| self.part_of[upper]).unwrap_or_else(|| {
            self.parts.push(Part { width: frame.slots[slot].width, ..Part::default() });
            self.parts.len() - 1
        });
        self.part_of[slot] = column;
        let mut newcomer = None;
        for part in [column].into_iter().chain(frame.host.enclosing(group)).chain([self.root]) {
            let Part { ranks, children, .. } = &mut self.parts[part];
            children.extend(newcomer);
            newcomer = Range::is_empty(ranks).then_some(part);
            *ranks = if newcomer.is_some() {
                rank..rank + 1
            } else {
                ranks.start.min(rank)..ranks.end.max(rank + 1)
            };
        }
    }

    /// Numbers the parts from left to right.
    pub fn positions(&self) -> Vec<usize> {
        let (mut positions, mut waiting) = (vec![0; self.parts.len()], vec![self.root]);
        let mut next = 0;
        while let Some(part) = waiting.pop() {
            (positions[part], next) = (next, next + 1);
            waiting.extend(self.parts[part].children.iter().rev());
        }
        positions
    }
}
