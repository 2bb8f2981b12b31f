//! The sets of lazy code motion (Knoop, Rüthing and Steffen), in Drechsler and Stadel's form on edges.
//!
//! ```text
//! EARLIEST(p, b) = (ANTIN(b) − AVOUT(p)) − (ANTOUT(p) − KILL(p))
//! LATER(p, b)    = EARLIEST(p, b) ∪ (LATERIN(p) − ANTLOC(p))
//! LATERIN(b)     = ⋂ LATER(p, b)
//! INSERT(p, b)   = LATER(p, b) − LATERIN(b)
//! DELETE(b)      = ANTLOC(b) − LATERIN(b)
//! ```
//!
//! Nothing is inserted where it is not anticipated, so no path computes anything new. The textbook takes it for
//! granted that a path goes on to its end. Here a [`Barrier`] kills anticipation where it may not.

use cranelift_entity::EntitySet;
use passlens_ir::{BlockId, Function, InstId, Op};
use rustc_hash::FxHashMap;

use super::expressions::Expressions;
use super::{Dataflow, Direction, GenKill, Paths, Set, Solution, Unsolved, Variables, solve};
use crate::{Facts, Interruption, Loops};

/// Edges times expressions. There are a dozen tables of about that size.
const MOST_BITS: u64 = 1 << 26;

/// Why what follows an instruction may never run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    Interruption(Interruption),
    /// It goes back round a cycle, which may never end.
    Cycle,
}

pub struct LazyCodeMotion {
    /// Its GEN is ANTLOC.
    pub anticipation: GenKill,
    pub anticipated: Solution<Set>,
    pub availability: GenKill,
    pub available: Solution<Set>,
    /// Its IN is LATERIN.
    pub postponement: GenKill,
    pub later: Solution<Set>,
    /// The expressions that may have undefined behaviour. Only these stop at every barrier.
    pub trapping: Set,
    numbers: FxHashMap<InstId, usize>,
}

impl LazyCodeMotion {
    pub fn new(facts: Facts) -> Result<Self, Unsolved> {
        Self::of(facts, Expressions::new(facts, Variables::none(facts)))
    }

    /// Only for the expressions that some path may compute twice, which are few.
    pub fn of_repeated(facts: Facts) -> Result<Self, Unsolved> {
        let (func, loops) = (facts.func, facts.get::<Loops>());
        let mut expressions = Expressions::new(facts, Variables::none(facts));
        expressions.drop_unrepeated(|inst| {
            let varies_in =
                |id| func.operands(inst).iter().any(|&operand| !loops.is_invariant(func, id, operand));
            loops.irreducible_edges().is_empty() && loops.innermost(func.block_of(inst)).is_none_or(varies_in)
        });
        Self::of(facts, expressions)
    }

    fn of(facts: Facts, expressions: Expressions) -> Result<Self, Unsolved> {
        let func = facts.func;
        let edges: usize = func.blocks().map(|block| func.successors(block).len()).sum();
        if edges as u64 * expressions.all.len() as u64 > MOST_BITS {
            return Err(Unsolved::TooLarge);
        }
        let mut trapping = Set::with_capacity(expressions.all.len());
        for (&inst, &fact) in &expressions.numbers {
            trapping.set(fact, matches!(func[inst].op, Op::Binary(op) if op.is_division()));
        }
        let ending = blocks_that_can_end(func);
        let anticipation = expressions.anticipated(|sets, block, inst| match facts.barrier(inst) {
            // All is anticipated in a cycle with no way out, even where its operands do not exist.
            Some(_) if !ending.contains(block) && inst == func.terminator(block) => {
                sets.kill_all(block, &sets.all_facts())
            }
            Some(_) => sets.kill_all(block, &trapping),
            None => {}
        })?;
        let availability = expressions.available()?;
        let (anticipated, available) = (solve(func, &anticipation)?, solve(func, &availability)?);

        let mut postponement = GenKill::new(func, Direction::Forward, Paths::All, expressions.all)?;
        postponement.boundary = anticipated.at_start(func.entry()).clone();
        for &from in facts.dominators().reverse_postorder() {
            postponement.kill_all(from, anticipation.generated(from));
            let mut could_be_earlier = anticipated.at_end(from).clone();
            could_be_earlier.difference_with(anticipation.killed(from));
            for &to in func.successors(from) {
                let mut earliest = anticipated.at_start(to).clone();
                earliest.difference_with(available.at_end(from));
                earliest.difference_with(&could_be_earlier);
                postponement.on_edges.insert((from, to), earliest);
            }
        }
        let (later, numbers) = (solve(func, &postponement)?, expressions.numbers);
        Ok(LazyCodeMotion {
            anticipation,
            anticipated,
            availability,
            available,
            postponement,
            later,
            trapping,
            numbers,
        })
    }

    /// What some path has computed, and not only what all have.
    pub fn partly_available(&self, func: &Function) -> Result<Solution<Set>, Unsolved> {
        let mut on_some_path = self.availability.clone();
        on_some_path.paths = Paths::Some;
        solve(func, &on_some_path)
    }

    pub fn expression_of(&self, inst: InstId) -> Option<usize> {
        self.numbers.get(&inst).copied()
    }

    /// For an edge out of a reachable block, as are the next two.
    pub fn earliest(&self, from: BlockId, to: BlockId) -> &Set {
        &self.postponement.on_edges[&(from, to)]
    }

    pub fn later_on(&self, from: BlockId, to: BlockId) -> Set {
        self.postponement.along(from, to, self.later.at_end(from)).expect("a union cannot fail")
    }

    pub fn insert(&self, from: BlockId, to: BlockId) -> Set {
        let mut insert = self.later_on(from, to);
        insert.difference_with(self.later.at_start(to));
        insert
    }

    /// Whether it is in the block's DELETE.
    pub fn deletes(&self, block: BlockId, expression: usize) -> bool {
        self.anticipation.generated(block).contains(expression)
            && !self.later.at_start(block).contains(expression)
    }
}

impl Facts<'_> {
    /// Whether a block can be put on the edge. Nothing may come between an unwinding or an address and its target.
    pub fn is_splittable(self, from: BlockId, to: BlockId) -> bool {
        !self.func.is_pad(to) && self.func[self.func.terminator(from)].op != Op::IndirectBr
    }

    pub fn barrier(self, inst: InstId) -> Option<Barrier> {
        let goes_back = || {
            let (block, dominators) = (self.func.block_of(inst), self.dominators());
            let is_earlier = |&to: &BlockId| dominators.rpo_index(to) <= dominators.rpo_index(block);
            dominators.is_reachable(block) && self.func.successors(block).iter().any(is_earlier)
        };
        let cycle = || (self.func[inst].op.is_terminator() && goes_back()).then_some(Barrier::Cycle);
        self.interruption(inst).map(Barrier::Interruption).or_else(cycle)
    }
}

fn blocks_that_can_end(func: &Function) -> EntitySet<BlockId> {
    let mut work: Vec<BlockId> = func.blocks().filter(|&block| func.successors(block).is_empty()).collect();
    let mut ending = EntitySet::new();
    while let Some(block) = work.pop() {
        if ending.insert(block) {
            work.extend(func.predecessors(block));
        }
    }
    ending
}
