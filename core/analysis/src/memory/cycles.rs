//! What cycles in the CFG mean for memory: one SSA name may stand for many values, and an
//! instruction may run before one that stands above it.

use cranelift_entity::SecondaryMap;
use passlens_ir::{BlockId, InstId, Value};
use smallvec::{SmallVec, smallvec};

use crate::{Analysis, Facts};

/// How far apart in time two accesses may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Iteration {
    /// No back edge is taken between them.
    Same,
    /// Back edges to this block or to later ones may be: both are in one run of its loop.
    Across(BlockId),
    Any,
}

/// How many blocks a search for a path visits before it assumes that there is one.
const PATH_BUDGET: usize = 32;

/// The strongly connected components of the CFG.
struct Cycles {
    /// The first place in reverse postorder of each block's component, which no edge lowers.
    rank: SecondaryMap<BlockId, Option<u32>>,
    cyclic: SecondaryMap<BlockId, bool>,
}

impl Analysis for Cycles {
    /// The second half of Kosaraju's algorithm.
    fn compute(facts: Facts) -> Self {
        let (func, dominators) = (facts.func, facts.dominators());
        let (mut rank, mut cyclic) = (SecondaryMap::<_, Option<u32>>::new(), SecondaryMap::new());
        let mut stack = Vec::new();
        for &root in dominators.reverse_postorder() {
            if rank[root].is_some() {
                continue;
            }
            rank[root] = Some(dominators.rpo_index(root));
            stack.push(root);
            while let Some(block) = stack.pop() {
                for &previous in func.predecessors(block) {
                    if rank[previous].is_none() && dominators.is_reachable(previous) {
                        rank[previous] = rank[root];
                        stack.push(previous);
                    }
                    cyclic[block] |= rank[previous] == rank[root];
                }
            }
        }
        Self { rank, cyclic }
    }
}

impl Facts<'_> {
    /// Whether `value` is computed at most once in the time that `iteration` spans.
    pub fn is_stable(self, value: Value, iteration: Iteration) -> bool {
        let (Value::Inst(inst), false) = (value, iteration == Iteration::Same) else { return true };
        let block = self.func.block_of(inst);
        !self.may_repeat(block, iteration) || !self.get::<Cycles>().cyclic[block]
    }

    /// Whether the back edges that `iteration` allows may lead to `block`.
    pub(super) fn may_repeat(self, block: BlockId, iteration: Iteration) -> bool {
        match iteration {
            Iteration::Same => false,
            Iteration::Across(header) => {
                let dominators = self.dominators();
                dominators.rpo_index(block) >= dominators.rpo_index(header)
            }
            Iteration::Any => true,
        }
    }

    /// Whether what was shown for `wide` holds for `narrow` too.
    pub fn covers(self, wide: Iteration, narrow: Iteration) -> bool {
        match narrow {
            Iteration::Across(header) => self.may_repeat(header, wide),
            _ => narrow == Iteration::Same || wide == narrow,
        }
    }

    /// `iteration`, once back edges to `header` may be taken too.
    pub fn widen(self, iteration: Iteration, header: BlockId) -> Iteration {
        if self.may_repeat(header, iteration) { iteration } else { Iteration::Across(header) }
    }

    /// `iteration`, once the edge from `from` to `to` is crossed too.
    pub fn crossing(self, iteration: Iteration, from: BlockId, to: BlockId) -> Iteration {
        let dominators = self.dominators();
        let retreats = dominators.rpo_index(from) >= dominators.rpo_index(to);
        if retreats { self.widen(iteration, to) } else { iteration }
    }

    /// Whether `first` may have run when `second` starts.
    pub(super) fn may_run_before(self, first: InstId, second: InstId) -> bool {
        let (from, to) = (self.func.block_of(first), self.func.block_of(second));
        let cycles = self.get::<Cycles>();
        match (cycles.rank[from], cycles.rank[to]) {
            (None, _) | (_, None) => false,
            (a, b) if a == b => cycles.cyclic[from] || self.func.comes_before(first, second),
            (a, b) => a < b && self.may_lead_to(&cycles, from, to),
        }
    }

    fn may_lead_to(self, cycles: &Cycles, from: BlockId, to: BlockId) -> bool {
        let dominators = self.dominators();
        let mut found: SmallVec<[BlockId; PATH_BUDGET]> = smallvec![from];
        let mut visited = 0;
        while let Some(&block) = found.get(visited) {
            if cycles.rank[block] == cycles.rank[to] || dominators.dominates(block, to) {
                return true;
            }
            visited += 1;
            for &next in self.func.successors(block) {
                if cycles.rank[next] <= cycles.rank[to] && !found.contains(&next) {
                    if found.len() == PATH_BUDGET {
                        return true;
                    }
                    found.push(next);
                }
            }
        }
        false
    }
}
