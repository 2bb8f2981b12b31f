//! Reads from the sets whether a computation can go, and what keeps it if not.

use passlens_analysis::Facts;
use passlens_analysis::dataflow::{LazyCodeMotion, Set, Solution, Unsolved};
use passlens_ir::{BlockId, InstId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reasons::{Blocker, Condition, Stop};
use crate::{Checklist, require};

pub(super) type Edge = (BlockId, BlockId);

/// How many blocks are searched for the place to blame. The verdict does not depend on it.
const BLAME_BUDGET: usize = 64;

pub(super) struct Sets<'a> {
    facts: Facts<'a>,
    sets: LazyCodeMotion,
    partly_available: Solution<Set>,
    /// INSERT, by expression.
    insertions: FxHashMap<usize, Vec<Edge>>,
    /// For an expression, an edge in its INSERT that can have no code.
    closed_edges: FxHashMap<usize, Edge>,
}

impl<'a> Sets<'a> {
    pub fn new(facts: Facts<'a>, sets: LazyCodeMotion) -> Result<Self, Unsolved> {
        let (func, mut seen) = (facts.func(), FxHashSet::default());
        let (mut insertions, mut closed_edges) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for &from in facts.dominators().reverse_postorder() {
            for &to in func.successors(from).iter().filter(|&&to| seen.insert((from, to))) {
                for expression in sets.insert(from, to).ones() {
                    insertions.entry(expression).or_default().push((from, to));
                    if !facts.is_splittable(from, to) {
                        closed_edges.entry(expression).or_insert((from, to));
                    }
                }
            }
        }
        Ok(Sets { facts, partly_available: sets.partly_available(func)?, sets, insertions, closed_edges })
    }

    pub fn expression_of(&self, inst: InstId) -> Option<usize> {
        self.sets.expression_of(inst)
    }

    pub fn insertions(&self, expression: usize) -> &[Edge] {
        self.insertions.get(&expression).map_or(&[], Vec::as_slice)
    }

    /// `inst` is the first computation of `expression` in its block.
    pub fn can_delete(&self, inst: InstId, expression: usize, checks: &mut Checklist) -> Result<(), Blocker> {
        let block = self.facts.func().block_of(inst);
        let is_redundant = self.partly_available.at_start(block).contains(expression)
            && !self.sets.availability.killed(block).contains(expression);
        Self::is_redundant(inst, is_redundant, checks)?;
        let in_delete = self.sets.deletes(block, expression).then_some(());
        checks.check(Condition::Anticipated, in_delete.ok_or_else(|| self.blame(inst, expression)))?;
        let closed = self.closed_edges.get(&expression);
        checks.check(
            Condition::EdgesOpen,
            closed.map_or(Ok(()), |&edge| Err(Blocker::ClosedEdge { inst, edge })),
        )
    }

    /// The first condition, which an expression that no path repeats fails without any sets.
    pub fn is_redundant(inst: InstId, holds: bool, checks: &mut Checklist) -> Result<(), Blocker> {
        checks.check(Condition::Redundant, require(holds, Blocker::NotRedundant { inst }))
    }

    /// Walks back along the paths that have the value, to the place past which it is not anticipated.
    fn blame(&self, inst: InstId, expression: usize) -> Blocker {
        let (func, sets) = (self.facts.func(), &self.sets);
        let stop =
            |at: InstId| Some(Blocker::Interrupted { inst, stop: Stop { at, why: self.facts.barrier(at)? } });
        let (own, dominators) = (func.block_of(inst), self.facts.dominators());
        let mut found = None;
        if !sets.anticipation.generated(own).contains(expression) {
            found = func.insts_before(inst).find_map(stop);
        }
        let (mut blocks, mut next) = (vec![own], 0);
        while let Some(&to) = blocks.get(next).filter(|_| found.is_none() && next < BLAME_BUDGET) {
            let has_value = |from: &&BlockId| {
                dominators.is_reachable(**from) && self.partly_available.at_end(**from).contains(expression)
            };
            for &from in func.predecessors(to).iter().filter(has_value).take(BLAME_BUDGET) {
                if !sets.earliest(from, to).contains(expression) {
                    blocks.extend((!blocks.contains(&from)).then_some(from));
                } else if sets.anticipation.killed(from).contains(expression) {
                    found = func.insts_backward(from).find_map(stop);
                } else {
                    let lacks = |it: &&BlockId| !sets.anticipated.at_start(**it).contains(expression);
                    let away = func.successors(from).iter().find(lacks).map(|&away| (from, away));
                    found = Some(Blocker::NotAnticipated { inst, away });
                }
            }
            next += 1;
        }
        found.unwrap_or(Blocker::NotAnticipated { inst, away: None })
    }
}
