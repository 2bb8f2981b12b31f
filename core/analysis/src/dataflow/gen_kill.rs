//! The analyses whose values are sets, and whose transfer function is `GEN ∪ (input − KILL)`.

use cranelift_entity::EntityRef;
use passlens_ir::{BlockId, Function, InstId, Value};
use rustc_hash::FxHashMap;

use super::{Dataflow, Direction, Unsolved};

/// Of positions in [`GenKill::facts`].
pub type Set = fixedbitset::FixedBitSet;

/// Blocks times facts. A table of one set for each block then takes 32 MB.
const MOST_BITS: u64 = 1 << 28;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    /// An SSA value, or the variable that this is the slot of.
    Value(Value),
    Store(InstId),
    /// What `first` computes. An operand that is the slot of a variable stands for the variable.
    Expression {
        first: InstId,
        operands: Vec<Value>,
    },
    Block(BlockId),
}

/// On how many paths a fact must hold to count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paths {
    /// The merge is union, and the sets start empty.
    Some,
    /// The merge is intersection, and the sets start full.
    All,
}

#[derive(Clone)]
pub struct GenKill {
    pub facts: Vec<Fact>,
    pub paths: Paths,
    direction: Direction,
    generated: Vec<Set>,
    killed: Vec<Set>,
    /// The instruction that puts a fact into a block's GEN.
    makers: FxHashMap<(BlockId, usize), InstId>,
    pub(super) boundary: Set,
    /// What an edge adds to the flow.
    pub(super) on_edges: FxHashMap<(BlockId, BlockId), Set>,
}

impl GenKill {
    /// With GEN and KILL empty. Go through each block in the direction of the flow to fill them.
    pub(super) fn new(
        func: &Function,
        direction: Direction,
        paths: Paths,
        facts: Vec<Fact>,
    ) -> Result<Self, Unsolved> {
        if func.block_capacity() as u64 * facts.len() as u64 > MOST_BITS {
            return Err(Unsolved::TooLarge);
        }
        let boundary = Set::with_capacity(facts.len());
        let killed = vec![boundary.clone(); func.block_capacity()];
        let (generated, (makers, on_edges)) = (killed.clone(), Default::default());
        Ok(GenKill { facts, paths, direction, generated, killed, makers, boundary, on_edges })
    }

    pub(super) fn generate(&mut self, block: BlockId, fact: usize, maker: Option<InstId>) {
        self.generated[block.index()].insert(fact);
        self.makers.extend(maker.map(|maker| ((block, fact), maker)));
    }

    pub(super) fn kill(&mut self, block: BlockId, fact: usize) {
        self.generated[block.index()].remove(fact);
        self.killed[block.index()].insert(fact);
    }

    pub(super) fn kill_all(&mut self, block: BlockId, facts: &Set) {
        self.generated[block.index()].difference_with(facts);
        self.killed[block.index()].union_with(facts);
    }

    pub fn generated(&self, block: BlockId) -> &Set {
        &self.generated[block.index()]
    }

    pub fn killed(&self, block: BlockId) -> &Set {
        &self.killed[block.index()]
    }

    /// For a fact in the block's GEN.
    pub fn maker(&self, block: BlockId, fact: usize) -> Option<InstId> {
        self.makers.get(&(block, fact)).copied()
    }

    pub(super) fn no_facts(&self) -> Set {
        Set::with_capacity(self.facts.len())
    }

    pub(super) fn all_facts(&self) -> Set {
        let mut all = self.no_facts();
        all.insert_range(..);
        all
    }
}

impl Dataflow for GenKill {
    type Value = Set;

    fn direction(&self) -> Direction {
        self.direction
    }

    fn initial(&self) -> Result<Set, Unsolved> {
        Ok(if self.paths == Paths::All { self.all_facts() } else { self.no_facts() })
    }

    fn boundary(&self) -> Result<Set, Unsolved> {
        Ok(self.boundary.clone())
    }

    fn merge(&self, mut one: Set, other: &Set) -> Result<Set, Unsolved> {
        match self.paths {
            Paths::Some => one.union_with(other),
            Paths::All => one.intersect_with(other),
        }
        Ok(one)
    }

    fn transfer(&self, block: BlockId, input: &Set) -> Result<Set, Unsolved> {
        let mut output = input.clone();
        output.difference_with(self.killed(block));
        output.union_with(self.generated(block));
        Ok(output)
    }

    fn along(&self, from: BlockId, to: BlockId, value: &Set) -> Result<Set, Unsolved> {
        let mut value = value.clone();
        self.on_edges.get(&(from, to)).into_iter().for_each(|added| value.union_with(added));
        Ok(value)
    }
}
