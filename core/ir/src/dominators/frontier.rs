//! Iterated dominance frontiers, by Sreedhar and Gao's algorithm, which builds no frontier sets.
//!
//! The frontier of a block is where the edges from its subtree lead that end no deeper in the tree than it is.
//! Few blocks have such an edge, so the search jumps over the others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::DomTree;
use crate::{BlockId, Function, sort_by_key};

/// How far up the tree the edges of one block lead.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    least_depth: u32,
    /// The next place in preorder of a block that reaches farther.
    farther: u32,
}

impl DomTree {
    /// The iterated dominance frontier of `definitions`, in reverse postorder: where their values
    /// meet others and need a phi. Each block comes with the definition or the earlier phi block
    /// in whose frontier it lies. A block gets a phi only if the variable `may_be_live` on entry to it.
    pub fn iterated_frontier(
        &self,
        func: &Function,
        definitions: impl IntoIterator<Item = BlockId>,
        may_be_live: impl Fn(BlockId) -> bool,
    ) -> Vec<(BlockId, BlockId)> {
        let reach = self.reach.get_or_init(|| self.find_reach(func));
        let deepest_first = |block: BlockId| (self.depth(block), Reverse(self.preorder_index(block)), block);
        let mut queue: BinaryHeap<_> =
            definitions.into_iter().filter(|&block| self.depth(block) > 0).map(deepest_first).collect();
        // For a place whose edges have been followed, the end of a subtree around it of which that is so too.
        let mut searched_until = FxHashMap::default();
        let (mut found, mut frontier) = (FxHashSet::default(), Vec::new());
        while let Some((depth, Reverse(mut place), root)) = queue.pop() {
            let end = place + self.nodes[root].size;
            while place < end {
                let Reach { least_depth, farther } = reach[place as usize];
                if least_depth > depth {
                    place = farther;
                } else if let Some(until) = searched_until.insert(place, end) {
                    place = until;
                } else {
                    for &join in func.successors(self.preorder[place as usize]) {
                        if self.depth(join) <= depth && may_be_live(join) && found.insert(join) {
                            frontier.push((join, root));
                            queue.push(deepest_first(join));
                        }
                    }
                    place += 1;
                }
            }
        }
        sort_by_key(&mut frontier, |&(block, _)| self.rpo_index(block));
        frontier
    }

    fn find_reach(&self, func: &Function) -> Vec<Reach> {
        let mut reach = vec![Reach { least_depth: 0, farther: 0 }; self.preorder.len()];
        for (place, &block) in self.preorder.iter().enumerate().rev() {
            let least_depth =
                func.successors(block).iter().map(|&to| self.depth(to)).min().unwrap_or(u32::MAX);
            let mut farther = place as u32 + 1;
            while let Some(next) = reach.get(farther as usize).filter(|next| next.least_depth >= least_depth)
            {
                farther = next.farther;
            }
            reach[place] = Reach { least_depth, farther };
        }
        reach
    }
}
