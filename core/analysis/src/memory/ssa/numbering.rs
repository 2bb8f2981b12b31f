//! The numbers that `opt -passes='print<memoryssa>'` gives, so that the two can be read side by side.

use std::collections::BinaryHeap;

use cranelift_entity::{EntitySet, SecondaryMap};
use passlens_ir::{BlockId, DomTree, Function};
use rustc_hash::FxHashMap;

use super::{MemoryAccess, MemorySsa};

impl MemorySsa {
    /// From 1: the defs in the order of the text, then the phis in the order in which LLVM finds their places.
    pub fn numbering(&self, func: &Function) -> FxHashMap<MemoryAccess, u32> {
        let defs = func.blocks().flat_map(|block| self.defs(block)).map(|&def| MemoryAccess::Def(def));
        // A graph that has been updated may have phis that a fresh one lacks.
        let places = self.joins_as_found(func).into_iter().chain(func.blocks());
        let mut seen = EntitySet::new();
        let phis = places.filter(|&block| self.has_phi(block) && seen.insert(block));
        defs.chain(phis.map(MemoryAccess::Phi)).zip(1..).collect()
    }

    /// The iterated frontier of the defs. The deepest block goes first, and of siblings the last.
    fn joins_as_found(&self, func: &Function) -> Vec<BlockId> {
        let tree = DomTree::new(func);
        let (mut children, mut rank) = (SecondaryMap::<BlockId, Vec<BlockId>>::new(), SecondaryMap::new());
        for block in depth_first(func, |block| func.successors(block)) {
            tree.parent(block).into_iter().for_each(|parent| children[parent].push(block));
        }
        let blocks = depth_first(func, |block| &children[block]);
        blocks.iter().enumerate().for_each(|(index, &block)| rank[block] = index);

        let priority = |block: BlockId| (tree.depth(block), rank[block], block);
        let writing = blocks.iter().copied().filter(|&block| !self.defs(block).is_empty());
        let mut queue: BinaryHeap<_> = writing.map(priority).collect();
        let (mut walked, mut found, mut joins) = (EntitySet::new(), EntitySet::new(), Vec::new());
        while let Some((depth, _, root)) = queue.pop() {
            let mut stack = vec![root];
            while let Some(block) = stack.pop() {
                if !walked.insert(block) {
                    continue;
                }
                for &join in func.successors(block) {
                    if tree.depth(join) <= depth && found.insert(join) {
                        joins.push(join);
                        queue.push(priority(join));
                    }
                }
                stack.extend(&children[block]);
            }
        }
        joins
    }
}

/// In preorder from the entry, going to the first of `next` first.
fn depth_first<'a>(func: &Function, next: impl Fn(BlockId) -> &'a [BlockId]) -> Vec<BlockId> {
    let (mut stack, mut seen, mut order) =
        (Vec::from_iter(func.blocks().next()), EntitySet::new(), Vec::new());
    while let Some(block) = stack.pop() {
        if seen.insert(block) {
            order.push(block);
            stack.extend(next(block).iter().rev());
        }
    }
    order
}
