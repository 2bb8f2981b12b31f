//! How often each block is expected to run for one call of the function.
//!
//! This is Wu and Larus's method. Inner loops go first: one unit of flow is sent from the header,
//! and the share that comes back tells how many times the loop runs each time it is entered.

mod probability;

use cranelift_entity::SecondaryMap;
use passlens_ir::{BlockId, Function};
pub use probability::Heuristic;
use probability::Probabilities;

use crate::{Analysis, Facts, Loops};

/// The trip count given to a loop that seems never to end.
const MOST_TRIPS: f64 = 4096.0;
/// Keeps the product of the trip counts of a deep nest finite.
const HOTTEST: f64 = 1e150;
/// Flow around a cycle with several entries is found by repeating the sweep.
const IRREDUCIBLE_SWEEPS: usize = 64;

pub struct Frequencies {
    probabilities: Probabilities,
    of_block: SecondaryMap<BlockId, f64>,
    trips: SecondaryMap<BlockId, f64>,
}

/// Built from the branches as they were after the last change to the CFG.
impl Analysis for Frequencies {
    fn compute(facts: Facts) -> Self {
        Self::new(facts)
    }
}

impl Frequencies {
    fn new(facts: Facts) -> Self {
        let (func, loops) = (facts.func, facts.get::<Loops>());
        let mut result = Self {
            probabilities: Probabilities::new(facts),
            of_block: SecondaryMap::new(),
            trips: SecondaryMap::with_default(1.0),
        };
        let mut inflow = SecondaryMap::new();
        for id in loops.inner_first() {
            let returning = result.spread(func, &loops, loops.blocks(id), &mut inflow);
            result.trips[loops.header(id)] = 1.0 / (1.0 - returning).max(1.0 / MOST_TRIPS);
        }
        result.spread(func, &loops, facts.dominators().reverse_postorder(), &mut inflow);
        result
    }

    /// Sends one unit of flow from the first of `blocks`, and gives the share that returns to it.
    fn spread(
        &mut self,
        func: &Function,
        loops: &Loops,
        blocks: &[BlockId],
        inflow: &mut SecondaryMap<BlockId, f64>,
    ) -> f64 {
        for &block in blocks {
            (inflow[block], self.of_block[block]) = (0.0, 0.0);
        }
        inflow[blocks[0]] = 1.0;
        let mut returning = 0.0;
        for _ in 0..if loops.irreducible_edges().is_empty() { 1 } else { IRREDUCIBLE_SWEEPS } {
            for &block in blocks {
                let flow = (std::mem::take(&mut inflow[block]) * self.trips[block]).min(HOTTEST);
                self.of_block[block] += flow;
                for (index, &next) in func.successors(block).iter().enumerate() {
                    let share = flow * self.probability(block, index);
                    if next == blocks[0] {
                        returning += share;
                    } else if !loops.is_back_edge(block, next) {
                        inflow[next] += share;
                    }
                }
            }
        }
        returning
    }

    /// 1 for the entry, and 0 for an unreachable block.
    pub fn of(&self, block: BlockId) -> f64 {
        self.of_block[block]
    }

    /// The chance that `block` goes on to its successor number `index`.
    pub fn probability(&self, block: BlockId, index: usize) -> f64 {
        self.probabilities.of_edges[block].get(index).copied().unwrap_or(0.0)
    }

    /// What the probabilities of the edges out of `block` rest on.
    pub fn heuristic(&self, block: BlockId) -> Heuristic {
        self.probabilities.heuristics[block]
    }
}
