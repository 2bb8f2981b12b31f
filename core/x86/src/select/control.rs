//! Terminators, and the phis on the edges that leave them.

use cranelift_entity::EntitySet;
use passlens_ir::{self as ir, BlockId, InstId, IntPredicate, Value};
use rustc_hash::FxHashMap;

use super::shape::Kind;
use super::values::{Scalar, Scalars, Word};
use super::{Selector, refuse_funclets};
use crate::error::{Result, refuse};
use crate::machine::{Arg, Base, Inst, Label, Op, Size};

/// A phi with more entries than this is looked up in a table, not searched.
const LONGEST_SEARCH: usize = 8;

#[derive(Default)]
pub struct Edges {
    /// Blocks that the current terminator goes to, each of which must pass the phis' values to an IR block.
    landings: Vec<(Label, BlockId)>,
    incoming: FxHashMap<(InstId, BlockId), Value>,
    addressed: EntitySet<BlockId>,
    several_indirect: Option<bool>,
}

impl Selector<'_> {
    fn has_parameters(&self, block: BlockId) -> bool {
        self.func.predecessors(block).len() > 1 && self.func.phis(block).next().is_some()
    }

    pub(super) fn create_parameters(&mut self, block: BlockId, label: Label) -> Result<()> {
        let has_parameters = self.has_parameters(block);
        for phi in self.func.phis(block).filter(|_| has_parameters) {
            let leaves = self.leaves(self.func[phi].ty)?;
            let scalars: Scalars = leaves.iter().map(|leaf| self.parameter(label, leaf.kind)).collect();
            self.define(phi.into(), &scalars);
            if self.func.operands(phi).len() > LONGEST_SEARCH {
                self.edges.incoming.extend(self.func.incoming(phi).map(|(from, value)| ((phi, from), value)));
            }
        }
        let first = self.func.first_non_phi(block);
        match self.func[first].op {
            ir::Op::LandingPad { .. } => self.receive_exception(first, label),
            _ => Ok(()),
        }
    }

    /// Passes the values of the block's phis, and then the exception if it is a landing pad.
    pub(super) fn jump_to(&mut self, block: BlockId, exception: &[Scalar]) -> Result<()> {
        let mut args = Scalars::new();
        if self.has_parameters(block) {
            for phi in self.func.phis(block) {
                let listed = self.edges.incoming.get(&(phi, self.block)).copied();
                let value = listed.or_else(|| self.func.incoming_from(phi, self.block));
                args.extend(self.value(value.expect("a phi has an entry for each predecessor"))?);
            }
        }
        args.extend_from_slice(exception);
        self.jump(self.label(block), &args);
        Ok(())
    }

    /// A new block that goes on to `block`.
    fn landing(&mut self, block: BlockId) -> Label {
        let label = self.new_block_towards(self.label(block));
        self.edges.landings.push((label, block));
        label
    }

    /// Where a branch must go to reach `block`.
    pub(super) fn target(&mut self, block: BlockId) -> Label {
        if self.has_parameters(block) { self.landing(block) } else { self.label(block) }
    }

    pub(super) fn terminator(&mut self, inst: InstId) -> Result<()> {
        let (operands, successors) = (self.func.operands(inst), self.func.named_blocks(inst));
        match self.func[inst].op {
            ir::Op::Ret => self.return_value(operands.first().copied())?,
            ir::Op::Br => self.jump_to(successors[0], &[])?,
            ir::Op::CondBr => {
                let condition = self.scalar(operands[0])?;
                let targets = [self.target(successors[0]), self.target(successors[1])];
                self.branch_on(condition, targets, self.frequencies.probability(self.block, 0));
            }
            ir::Op::Switch => self.switch(operands, successors)?,
            ir::Op::IndirectBr => self.indirect_branch(operands[0], successors)?,
            ir::Op::Unreachable => self.unreachable(),
            ir::Op::Invoke(_) => self.invoke(inst, successors[0], successors[1])?,
            ir::Op::Resume => self.resume(operands[0])?,
            ir::Op::CallBr(_) => return refuse("inline assembly that jumps (`callbr`)"),
            op => return refuse_funclets(op),
        }
        for (label, block) in std::mem::take(&mut self.edges.landings) {
            self.start(label);
            if self.func[inst].op == ir::Op::IndirectBr && self.has_several_indirect_branches() {
                // Addresses will be compared, so the landing must not vanish into its successor.
                self.push(Inst::bare(Op::Nop).pin(true));
            }
            self.jump_to(block, &[])?;
        }
        Ok(())
    }

    fn has_several_indirect_branches(&mut self) -> bool {
        let func = self.func;
        let is_indirect = |&block: &BlockId| func[func.terminator(block)].op == ir::Op::IndirectBr;
        *self.edges.several_indirect.get_or_insert_with(|| func.blocks().filter(is_indirect).count() > 1)
    }

    pub(super) fn unreachable(&mut self) {
        self.push(Inst::bare(Op::Unreachable));
        self.finish(&[]);
    }

    /// The address of a block is that of a landing, where the allocator can put the moves of one edge.
    /// So only the first `indirectbr` that names a block jumps there. A later one compares and branches.
    fn indirect_branch(&mut self, address: Value, successors: &[BlockId]) -> Result<()> {
        let address = self.scalar(address)?;
        let (mut seen, mut landings) = (EntitySet::new(), Vec::new());
        let share = 1.0 / successors.len() as f64;
        for &block in successors.iter().filter(|&&block| seen.insert(block)) {
            if self.edges.addressed.insert(block) {
                let landing = self.landing(block);
                self.code.addressed.push((block, landing));
                landings.push((landing, share));
            } else {
                let candidate = Word::Address(Base::BlockAddress(self.func.id(), block), 0);
                let matches = self.compare(IntPredicate::Eq, address, Scalar::new(Kind::POINTER, candidate));
                let (target, next) = (self.target(block), self.new_block());
                self.branch_on(matches, [target, next], share);
                self.start(next);
            }
        }
        if landings.is_empty() {
            self.unreachable();
        } else {
            let address = self.scalar_reg(address);
            self.push(Inst::effect(Op::IndirectJump, Size::Quad, address, Arg::None));
            self.finish(&landings);
        }
        Ok(())
    }
}
