//! Searches what may run between two points of a function.

use passlens_ir::InstId;
use rustc_hash::FxHashSet;

use crate::Facts;

/// How many instructions one search may look at.
const SEARCH_BUDGET: usize = 4096;

/// Why a stretch of code is not known to be clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle<T> {
    Found(InstId, T),
    OutOfBudget,
}

impl Facts<'_> {
    /// Asks `offends` of all that may run after the latest execution of `start` and before an
    /// execution of `end`. Paths around a cycle through `end` count, so `end` may be asked too.
    ///
    /// `start` must dominate `end`. `None` stands for the entry of the function.
    pub fn search_between<T>(
        self,
        start: Option<InstId>,
        end: InstId,
        mut offends: impl FnMut(InstId) -> Option<T>,
    ) -> Result<(), Obstacle<T>> {
        let (func, dominators) = (self.func, self.dominators());
        let mut budget = SEARCH_BUDGET;
        let mut seen = FxHashSet::default();
        let mut work = vec![(func.block_of(end), func.prev_inst(end))];
        'blocks: while let Some((block, last)) = work.pop() {
            for inst in std::iter::successors(last, |&inst| func.prev_inst(inst)) {
                if Some(inst) == start {
                    continue 'blocks;
                }
                budget = budget.checked_sub(1).ok_or(Obstacle::OutOfBudget)?;
                if let Some(witness) = offends(inst) {
                    return Err(Obstacle::Found(inst, witness));
                }
            }
            let sources =
                func.predecessors(block).iter().filter(|&&b| dominators.is_reachable(b) && seen.insert(b));
            work.extend(sources.map(|&source| (source, func.last_inst(source))));
        }
        Ok(())
    }
}
