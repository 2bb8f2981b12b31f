//! The worklist algorithm, one visit at a time.
//!
//! The worklist starts with every block, and is taken in sweeps: the next block is the first one on it
//! that comes after the last in the chosen order.

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use passlens_ir::{BlockId, Function, cfg};

use super::{Dataflow, Direction, Unsolved};

/// A monotone analysis in a good order needs a few visits for each block.
const VISITS_PER_BLOCK: usize = 100;
const SPARE_VISITS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    ReversePostorder,
    Postorder,
    Text,
}

impl Order {
    /// The one in which a block comes after those that flow into it, cycles aside.
    pub fn best_for(direction: Direction) -> Order {
        if direction == Direction::Forward { Order::ReversePostorder } else { Order::Postorder }
    }

    /// Nothing flows forward into a block that the entry does not reach, so that keeps its initial value.
    fn blocks(self, func: &Function, direction: Direction) -> Vec<BlockId> {
        let mut blocks = cfg::reverse_postorder(func);
        let mut reachable = EntitySet::new();
        reachable.extend(blocks.iter().copied());
        let takes_part = |block: &BlockId| direction == Direction::Backward || reachable.contains(*block);
        match self {
            Order::ReversePostorder => {}
            Order::Postorder => blocks.reverse(),
            Order::Text => return func.blocks().filter(takes_part).collect(),
        }
        blocks.extend(func.blocks().filter(|block| takes_part(block) && !reachable.contains(*block)));
        blocks
    }
}

impl Direction {
    /// The blocks that flow into `block`.
    pub fn sources(self, func: &Function, block: BlockId) -> &[BlockId] {
        if self == Direction::Forward { func.predecessors(block) } else { func.successors(block) }
    }

    /// The blocks that `block` flows into.
    pub fn targets(self, func: &Function, block: BlockId) -> &[BlockId] {
        if self == Direction::Forward { func.successors(block) } else { func.predecessors(block) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    pub block: BlockId,
    /// Whether what flows out of the block changed.
    pub changed: bool,
}

pub struct Solution<V> {
    pub direction: Direction,
    /// The trace of the worklist so far.
    pub visits: Vec<Visit>,
    inputs: Vec<V>,
    outputs: Vec<V>,
}

impl<V> Solution<V> {
    /// IN.
    pub fn at_start(&self, block: BlockId) -> &V {
        &(if self.direction == Direction::Forward { &self.inputs } else { &self.outputs })[block.index()]
    }

    /// OUT.
    pub fn at_end(&self, block: BlockId) -> &V {
        &(if self.direction == Direction::Forward { &self.outputs } else { &self.inputs })[block.index()]
    }
}

pub struct Solver<'a, A: Dataflow> {
    func: &'a Function,
    analysis: &'a A,
    order: Vec<BlockId>,
    position: SecondaryMap<BlockId, Option<usize>>,
    /// Positions in `order`.
    worklist: BTreeSet<usize>,
    /// The blocks at which the flow closes a cycle.
    widens: SecondaryMap<BlockId, bool>,
    is_visited: SecondaryMap<BlockId, bool>,
    pub solution: Solution<A::Value>,
}

/// The fixed point, found in the best order.
pub fn solve<A: Dataflow>(func: &Function, analysis: &A) -> Result<Solution<A::Value>, Unsolved> {
    let mut solver = Solver::new(func, analysis, Order::best_for(analysis.direction()))?;
    while solver.visit()?.is_some() {}
    Ok(solver.solution)
}

impl<'a, A: Dataflow> Solver<'a, A> {
    pub fn new(func: &'a Function, analysis: &'a A, order: Order) -> Result<Self, Unsolved> {
        let direction = analysis.direction();
        let order = order.blocks(func, direction);
        let mut position = SecondaryMap::new();
        let outputs = vec![analysis.initial()?; func.block_capacity()];
        let mut inputs = outputs.clone();
        for (at, &block) in order.iter().enumerate() {
            position[block] = Some(at);
            if direction.sources(func, block).is_empty() {
                inputs[block.index()] = analysis.boundary()?;
            }
        }
        Ok(Solver {
            func,
            analysis,
            worklist: (0..order.len()).collect(),
            order,
            position,
            widens: cycle_heads(func, direction),
            is_visited: SecondaryMap::new(),
            solution: Solution { direction, visits: Vec::new(), inputs, outputs },
        })
    }

    /// The waiting blocks, the next one first.
    pub fn worklist(&self) -> impl Iterator<Item = BlockId> {
        let last = self.solution.visits.last().and_then(|visit| self.position[visit.block]);
        let next = last.map_or(0, |last| last + 1);
        self.worklist.range(next..).chain(self.worklist.range(..next)).map(|&at| self.order[at])
    }

    /// Applies the equations to the next block. `None` at the fixed point.
    pub fn visit(&mut self) -> Result<Option<Visit>, Unsolved> {
        let Some(block) = self.worklist().next() else { return Ok(None) };
        if self.solution.visits.len() == SPARE_VISITS + VISITS_PER_BLOCK * self.order.len() {
            return Err(Unsolved::Unsettled(self.solution.visits.len()));
        }
        let input = self.input_of(block)?;
        let output = self.analysis.transfer(block, &input)?;
        let changed = output != self.solution.outputs[block.index()];
        (self.solution.inputs[block.index()], self.solution.outputs[block.index()]) = (input, output);
        self.is_visited[block] = true;
        self.worklist.remove(&self.position[block].expect("it was on the worklist"));
        if changed {
            let targets = self.solution.direction.targets(self.func, block);
            self.worklist.extend(targets.iter().filter_map(|&target| self.position[target]));
        }
        self.solution.visits.push(Visit { block, changed });
        Ok(Some(Visit { block, changed }))
    }

    fn input_of(&self, block: BlockId) -> Result<A::Value, Unsolved> {
        let (analysis, Solution { direction, inputs, outputs, .. }) = (self.analysis, &self.solution);
        let mut merged = None;
        for &source in direction.sources(self.func, block).iter().filter(|&&it| self.position[it].is_some()) {
            let arriving = analysis.along(source, block, &outputs[source.index()])?;
            merged = Some(match merged {
                Some(merged) => analysis.merge(merged, &arriving)?,
                None => arriving,
            });
        }
        let old = &inputs[block.index()];
        match merged {
            Some(new) if self.widens[block] && self.is_visited[block] => analysis.widen(old, new),
            Some(new) => Ok(new),
            None => Ok(old.clone()),
        }
    }
}

/// At least one block of each cycle: those that a later block in the best order flows into.
fn cycle_heads(func: &Function, direction: Direction) -> SecondaryMap<BlockId, bool> {
    let (mut is_passed, mut heads) = (SecondaryMap::<_, bool>::new(), SecondaryMap::new());
    for block in Order::best_for(direction).blocks(func, direction) {
        is_passed[block] = true;
        for &target in direction.targets(func, block) {
            heads[target] |= is_passed[target];
        }
    }
    heads
}
