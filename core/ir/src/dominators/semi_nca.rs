//! Immediate dominators by Semi-NCA: semidominators as in Lengauer and Tarjan's algorithm, then
//! each dominator as the nearest ancestor that is no deeper than the semidominator.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::{BlockId, dense_map};

pub(super) struct Graph<Next, Previous> {
    pub next: Next,
    pub previous: Previous,
}

pub(super) struct Parents {
    pub of: SecondaryMap<BlockId, PackedOption<BlockId>>,
    /// The order of discovery, in which a dominator comes before what it dominates.
    pub order: Vec<BlockId>,
}

/// Vertices are numbered in order of discovery from 1. Number 0 is a virtual root above the roots.
#[derive(Clone, Copy, Default)]
struct Vertex {
    dominator: usize,
    semi: usize,
    /// A shortcut up the search tree, and the least semidominator on the way.
    ancestor: usize,
    least_semi: usize,
}

impl<'a, Next, Previous> Graph<Next, Previous>
where
    Next: Fn(BlockId) -> &'a [BlockId],
    Previous: Fn(BlockId) -> &'a [BlockId],
{
    pub fn immediate_dominators(&self, roots: &[BlockId], block_count: usize) -> Parents {
        let (mut order, mut vertices) =
            (Vec::with_capacity(block_count), Vec::with_capacity(block_count + 1));
        vertices.push(Vertex::default());
        let mut numbers = dense_map::<BlockId, usize>(block_count);
        let mut stack = Vec::with_capacity(block_count);
        stack.extend(roots.iter().rev().map(|&root| (root, 0)));
        while let Some((block, parent)) = stack.pop() {
            if numbers[block] == 0 {
                let number = vertices.len();
                numbers[block] = number;
                order.push(block);
                vertices.push(Vertex {
                    dominator: parent,
                    semi: parent,
                    ancestor: parent,
                    least_semi: number,
                });
                stack.extend((self.next)(block).iter().rev().map(|&next| (next, number)));
            }
        }
        for &root in roots {
            vertices[numbers[root]].semi = 0;
        }

        let mut path = Vec::new();
        for current in (1..vertices.len()).rev() {
            let sources = (self.previous)(order[current - 1]).iter().map(|&block| numbers[block]);
            for source in sources.filter(|&number| number != 0) {
                let semi = least_semi_above(&mut vertices, source, current, &mut path);
                vertices[current].semi = vertices[current].semi.min(semi);
            }
            vertices[current].least_semi = vertices[current].semi;
        }

        let mut of = dense_map(block_count);
        for current in 1..vertices.len() {
            let mut dominator = vertices[current].dominator;
            while dominator > vertices[current].semi {
                dominator = vertices[dominator].dominator;
            }
            vertices[current].dominator = dominator;
            of[order[current - 1]] = dominator.checked_sub(1).map(|index| order[index]).into();
        }
        Parents { of, order }
    }
}

/// The least semidominator on the tree path to `start` among vertices numbered above `current`.
fn least_semi_above(vertices: &mut [Vertex], start: usize, current: usize, path: &mut Vec<usize>) -> usize {
    let mut top = start;
    while top > current && vertices[top].ancestor > current {
        path.push(top);
        top = vertices[top].ancestor;
    }
    while let Some(below) = path.pop() {
        vertices[below].least_semi = vertices[below].least_semi.min(vertices[top].least_semi);
        vertices[below].ancestor = vertices[top].ancestor;
        top = below;
    }
    vertices[start].least_semi
}
