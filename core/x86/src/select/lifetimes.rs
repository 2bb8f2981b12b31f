//! Where each `alloca` may be alive, as one interval of the instructions in their selected order.

use cranelift_entity::SecondaryMap;
use passlens_analysis::Facts;
use passlens_ir::{BlockId, InstId, Intrinsic};
use rustc_hash::FxHashSet;

/// How many blocks may be visited for each instruction of the function. After that no slot is shared.
const BUDGET_PER_INST: usize = 8;

#[derive(Clone, Copy)]
pub struct Interval {
    pub start: u32,
    pub end: u32,
}

impl Interval {
    pub const ALWAYS: Self = Self { start: 0, end: u32::MAX };
}

pub struct Lifetimes<'a> {
    facts: Facts<'a>,
    /// Zero in blocks that cannot be reached.
    positions: SecondaryMap<InstId, u32>,
    budget: usize,
}

impl<'a> Lifetimes<'a> {
    pub fn new(facts: Facts<'a>, order: &[BlockId]) -> Self {
        let (mut positions, mut count) = (SecondaryMap::new(), 0);
        for inst in order.iter().flat_map(|&block| facts.func().insts(block)) {
            count += 1;
            positions[inst] = count;
        }
        Self { facts, positions, budget: BUDGET_PER_INST * count as usize }
    }

    fn markers(&self, alloca: InstId, marker: Intrinsic) -> impl Iterator<Item = InstId> {
        let is_marker =
            move |&user: &InstId| self.positions[user] > 0 && self.facts.intrinsic(user) == Some(marker);
        self.facts.func().users(alloca).filter(is_marker)
    }

    /// Covers every path from a `lifetime.start` up to a `lifetime.end`.
    pub fn of(&mut self, alloca: InstId) -> Interval {
        let func = self.facts.func();
        let mut ends: Vec<u32> =
            self.markers(alloca, Intrinsic::LifetimeEnd).map(|end| self.positions[end]).collect();
        ends.sort_unstable();
        let mut pending: Vec<InstId> = self.markers(alloca, Intrinsic::LifetimeStart).collect();
        if pending.is_empty() {
            return Interval::ALWAYS;
        }
        let (mut covered, mut entered) = (Interval { start: u32::MAX, end: 0 }, FxHashSet::default());
        while let Some(inst) = pending.pop() {
            let block = func.block_of(inst);
            let (from, last) = (self.positions[inst], self.positions[func.terminator(block)]);
            let end = ends.get(ends.partition_point(|&end| end < from)).copied().filter(|&end| end <= last);
            covered = Interval { start: covered.start.min(from), end: covered.end.max(end.unwrap_or(last)) };
            let onward = if end.is_none() { func.successors(block) } else { &[] };
            self.budget = self.budget.saturating_sub(1 + onward.len());
            if self.budget == 0 {
                return Interval::ALWAYS;
            }
            pending.extend(
                onward.iter().filter(|&&next| entered.insert(next)).filter_map(|&next| func.first_inst(next)),
            );
        }
        covered
    }
}
