//! Where a variable needs phis: on the iterated dominance frontier of its stores, if a load can see them.
//!
//! Liveness is followed from phi to phi, so the blocks that the variable merely passes through cost nothing.

use passlens_ir::{BlockId, DomTree, Function, InstId, Op, sort_by_key};
use smallvec::SmallVec;

/// Each block that gets a phi, and the block in whose frontier it lies. `accesses` are in preorder.
pub(super) fn place_phis(func: &Function, tree: &DomTree, accesses: &[InstId]) -> Vec<(BlockId, BlockId)> {
    let is_store = |inst: InstId| !matches!(func[inst].op, Op::Load(_));
    let (mut stored_in, mut read_on_entry) =
        (SmallVec::<[BlockId; 8]>::new(), SmallVec::<[BlockId; 16]>::new());
    for in_block in accesses.chunk_by(|&a, &b| func.block_of(a) == func.block_of(b)) {
        let block = func.block_of(in_block[0]);
        if tree.is_reachable(block) {
            stored_in.extend(in_block.iter().any(|&inst| is_store(inst)).then_some(block));
            read_on_entry.extend((!is_store(in_block[0])).then_some(block));
        }
    }
    let (Some(&first_store), Some(&first_read), Some(&last_read)) =
        (stored_in.first(), read_on_entry.first(), read_on_entry.last())
    else {
        return Vec::new();
    };
    // If a store dominates every load, the variable is live only below it. That of a parameter is the only one.
    let is_below = |block| tree.strictly_dominates(first_store, block);
    let starts_there = is_below(first_read) && is_below(last_read);
    if starts_there && stored_in.len() == 1 {
        return Vec::new();
    }
    let mut phis =
        tree.iterated_frontier(func, stored_in.iter().copied(), |block| !starts_there || is_below(block));

    let nearest = Nearest::new(tree, &phis, &stored_in);
    let mut is_live = vec![false; phis.len()];
    let mut work: SmallVec<[usize; 16]> =
        read_on_entry.iter().filter_map(|&block| nearest.on_entry(block)).collect();
    while let Some(phi) = work.pop() {
        if !std::mem::replace(&mut is_live[phi], true) {
            work.extend(func.predecessors(phis[phi].0).iter().filter_map(|&from| nearest.on_exit(from)));
        }
    }
    let mut is_live = is_live.into_iter();
    phis.retain(|_| is_live.next() == Some(true));
    phis
}

/// Finds the phi that is the nearest dominating definition, if that is no store.
struct Nearest<'a> {
    tree: &'a DomTree,
    /// The points at which the answer changes. A block's entry is twice its place in preorder, and its exit follows.
    changes: SmallVec<[(u32, Option<usize>); 32]>,
}

impl<'a> Nearest<'a> {
    fn new(tree: &'a DomTree, phis: &[(BlockId, BlockId)], stored_in: &[BlockId]) -> Self {
        let entry = |block| 2 * tree.preorder_index(block);
        let end = |block| entry(block) + 2 * tree.subtree(block).len() as u32;
        let of_phis = phis.iter().enumerate().map(|(phi, &(block, _))| (entry(block), end(block), Some(phi)));
        let mut definitions: SmallVec<[_; 16]> = of_phis.collect();
        definitions.extend(stored_in.iter().map(|&block| (entry(block) + 1, end(block), None)));
        definitions.push((u32::MAX, u32::MAX, None));
        sort_by_key(&mut definitions, |&(start, ..)| start);

        let (mut changes, mut open) = (SmallVec::new(), SmallVec::<[(u32, Option<usize>); 16]>::new());
        for (start, end, phi) in definitions {
            while let Some(&(ended, _)) = open.last().filter(|&&(ended, _)| ended <= start) {
                open.pop();
                changes.push((ended, open.last().and_then(|&(_, phi)| phi)));
            }
            open.push((end, phi));
            changes.push((start, phi));
        }
        Self { tree, changes }
    }

    fn on_entry(&self, block: BlockId) -> Option<usize> {
        self.at(2 * self.tree.preorder_index(block))
    }

    fn on_exit(&self, block: BlockId) -> Option<usize> {
        self.at(2 * self.tree.preorder_index(block) + 1).filter(|_| self.tree.is_reachable(block))
    }

    fn at(&self, point: u32) -> Option<usize> {
        self.changes[..self.changes.partition_point(|&(start, _)| start <= point)].last()?.1
    }
}
