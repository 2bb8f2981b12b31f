//! Dominator and post-dominator trees.

mod frontier;
mod semi_nca;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};

use crate::{BlockId, Function, InstId, Op, Use, Value, cfg, dense_map};

/// Only blocks reachable from the entry are in a tree.
pub struct DomTree {
    nodes: SecondaryMap<BlockId, Node>,
    preorder: Vec<BlockId>,
    reverse_postorder: Vec<BlockId>,
    /// In preorder. Only the search for frontiers needs it.
    reach: OnceCell<Vec<frontier::Reach>>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    parent: PackedOption<BlockId>,
    depth: u32,
    /// The subtree is `preorder[start..start + size]`, and is empty for an unreachable block.
    start: u32,
    size: u32,
    rpo_index: u32,
}

impl DomTree {
    pub fn new(func: &Function) -> Self {
        Self::with_order(func, &cfg::reverse_postorder(func))
    }

    /// For a caller that has the reverse postorder already.
    pub fn with_order(func: &Function, order: &[BlockId]) -> Self {
        let forward = semi_nca::Graph { next: |b| func.successors(b), previous: |b| func.predecessors(b) };
        let parents = forward.immediate_dominators(&[func.entry()], func.block_capacity());
        Self::from_parents(&parents, order.iter().copied(), order)
    }

    /// A forest: its roots are the blocks that leave the function, one block of each cycle that
    /// never does, and the blocks from which paths lead to different roots.
    pub fn post_dominators(func: &Function) -> Self {
        let order = cfg::reverse_postorder(func);
        let backward = semi_nca::Graph { next: |b| func.predecessors(b), previous: |b| func.successors(b) };
        let parents = backward.immediate_dominators(&exit_roots(func, &order), func.block_capacity());
        let mut reachable = EntitySet::with_capacity(func.block_capacity());
        reachable.extend(order.iter().copied());
        let parents_first = parents.order.iter().copied().filter(|&block| reachable.contains(block));
        Self::from_parents(&parents, parents_first, &order)
    }

    /// `blocks` has each parent before its children, and gives the order of siblings.
    fn from_parents(
        parents: &semi_nca::Parents,
        blocks: impl DoubleEndedIterator<Item = BlockId> + Clone,
        reverse_postorder: &[BlockId],
    ) -> Self {
        let block_count = parents.of.values().len();
        let mut nodes = dense_map::<BlockId, Node>(block_count);
        for block in blocks.clone().rev() {
            nodes[block].parent = parents.of[block];
            nodes[block].size += 1;
            if let Some(parent) = parents.of[block].expand() {
                nodes[parent].size += nodes[block].size;
            }
        }
        let mut preorder = reverse_postorder.to_vec();
        let mut next_free = dense_map::<BlockId, u32>(block_count);
        let mut next_root = 0;
        for block in blocks {
            let parent = nodes[block].parent.expand();
            let free = parent.map_or(&mut next_root, |parent| &mut next_free[parent]);
            let start = std::mem::replace(free, *free + nodes[block].size);
            nodes[block].start = start;
            nodes[block].depth = parent.map_or(0, |parent| nodes[parent].depth + 1);
            next_free[block] = start + 1;
            preorder[start as usize] = block;
        }
        for (index, &block) in reverse_postorder.iter().enumerate() {
            nodes[block].rpo_index = index as u32;
        }
        Self { nodes, preorder, reverse_postorder: reverse_postorder.to_vec(), reach: OnceCell::new() }
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.nodes[block].size > 0
    }

    /// The immediate dominator.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block].parent.expand()
    }

    /// The block itself, then its dominators from the nearest up.
    pub fn ancestors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(block), |&block| self.parent(block))
    }

    pub fn children(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let mut rest = self.subtree(block).get(1..).unwrap_or_default();
        std::iter::from_fn(move || {
            let child = *rest.first()?;
            rest = &rest[self.nodes[child].size as usize..];
            Some(child)
        })
    }

    /// The blocks that `block` dominates, itself first, in preorder.
    pub fn subtree(&self, block: BlockId) -> &[BlockId] {
        let Node { start, size, .. } = self.nodes[block];
        &self.preorder[start as usize..(start + size) as usize]
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.nodes[block].depth
    }

    /// Each block before those that it dominates, with every subtree contiguous.
    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }

    pub fn preorder_index(&self, block: BlockId) -> u32 {
        self.nodes[block].start
    }

    /// The reverse postorder of the CFG.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }

    pub fn rpo_index(&self, block: BlockId) -> u32 {
        self.nodes[block].rpo_index
    }

    /// Every block dominates itself. No path leads to an unreachable block, so all dominate it.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (above, below) = (self.nodes[above], self.nodes[below]);
        below.size == 0 || (above.start..above.start + above.size).contains(&below.start)
    }

    pub fn strictly_dominates(&self, above: BlockId, below: BlockId) -> bool {
        above != below && self.dominates(above, below)
    }

    /// The nearest block that dominates both.
    pub fn common_dominator(&self, first: BlockId, second: BlockId) -> Option<BlockId> {
        if !self.is_reachable(first) {
            return Some(second);
        }
        self.ancestors(first).find(|&block| self.dominates(block, second))
    }

    /// Whether every path to `block` takes the one edge from `from` to `to`.
    pub fn edge_dominates(&self, func: &Function, (from, to): (BlockId, BlockId), block: BlockId) -> bool {
        if !self.dominates(to, block) {
            return false;
        }
        let mut entering =
            func.predecessors(to).iter().filter(|&&other| other == from || !self.dominates(to, other));
        entering.next() == Some(&from) && entering.next().is_none()
    }

    /// Whether `first` has started on every path that reaches `second`.
    pub fn precedes(&self, func: &Function, first: InstId, second: InstId) -> bool {
        let (above, below) = (func.block_of(first), func.block_of(second));
        if above == below { func.comes_before(first, second) } else { self.dominates(above, below) }
    }

    /// Whether an instruction placed directly before `point` may use `value`.
    pub fn is_available_at(&self, func: &Function, value: Value, point: InstId) -> bool {
        let Value::Inst(def) = value else { return true };
        match func[def].op {
            _ if !self.is_reachable(func.block_of(point)) => true,
            Op::Invoke(_) => self.edge_dominates(func, normal_edge(func, def), func.block_of(point)),
            _ => self.precedes(func, def, point),
        }
    }

    /// Whether `value` may stand as the operand `site`.
    pub fn dominates_use(&self, func: &Function, value: Value, site: Use) -> bool {
        let Value::Inst(def) = value else { return true };
        if !func[site.user].op.is_phi() {
            return self.is_available_at(func, value, site.user);
        }
        let from = func.block_of_use(site);
        match func[def].op {
            Op::Invoke(_) => {
                let edge = normal_edge(func, def);
                edge == (from, func.block_of(site.user)) || self.edge_dominates(func, edge, from)
            }
            _ => self.dominates(func.block_of(def), from),
        }
    }
}

/// The edge on which an invoke's result exists.
fn normal_edge(func: &Function, invoke: InstId) -> (BlockId, BlockId) {
    (func.block_of(invoke), func.named_blocks(invoke)[0])
}

/// Roots from which every reachable block can be reached backward.
fn exit_roots(func: &Function, reverse_postorder: &[BlockId]) -> Vec<BlockId> {
    let exits = reverse_postorder.iter().filter(|&&block| func.successors(block).is_empty());
    let (mut roots, mut covered) = (Vec::new(), EntitySet::new());
    for &root in exits.chain(reverse_postorder.iter().rev()) {
        if covered.insert(root) {
            roots.push(root);
            let mut stack = vec![root];
            while let Some(block) = stack.pop() {
                stack.extend(func.predecessors(block).iter().filter(|&&previous| covered.insert(previous)));
            }
        }
    }
    roots
}
