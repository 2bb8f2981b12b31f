//! Machine code. One form serves before register allocation, when it is in SSA form with block
//! parameters for phis, and after it.

mod exceptions;
mod inst;
mod op;
mod packed;
mod reg;

use std::ops::Range;

use cranelift_entity::PrimaryMap;
pub use exceptions::Handlers;
pub use inst::{Address, Arg, Base, Implicit, Inst};
pub use op::{Cond, Op, X87};
pub use packed::Packed;
use passlens_ir::{BlockId, Value, id};
pub use reg::{Reg, RegSet, Size};
use smallvec::SmallVec;

id!(Label, "label");
id!(SlotId, "slot");

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: Label,
    pub frequency: f64,
}

/// The flags are never live from one block to the next.
#[derive(Clone, Debug)]
pub struct Block {
    pub insts: Range<usize>,
    pub params: SmallVec<[Reg; 2]>,
    pub successors: SmallVec<[Edge; 2]>,
    /// What a block that ends in a plain jump passes to its successor's parameters.
    pub args: SmallVec<[Reg; 2]>,
    pub frequency: f64,
    /// Whether only a failure or an unlikely branch leads here.
    pub is_rare: bool,
    /// How many loops it is in.
    pub depth: u32,
    /// The frequency of the header of its innermost loop, or else of the entry.
    pub loop_frequency: f64,
    pub origin: BlockId,
}

impl Block {
    pub fn new(origin: BlockId) -> Self {
        let (params, successors, args) = Default::default();
        Self {
            insts: 0..0,
            params,
            successors,
            args,
            frequency: 0.0,
            is_rare: false,
            depth: 0,
            loop_frequency: 1.0,
            origin,
        }
    }

    /// An empty block for an edge from this one to `target`.
    pub fn towards(&self, target: &Block) -> Self {
        Self {
            is_rare: self.is_rare || target.is_rare,
            depth: self.depth.min(target.depth),
            loop_frequency: self.loop_frequency,
            ..Self::new(self.origin)
        }
    }
}

/// A piece of the stack frame.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub size: u64,
    /// At most [`STACK_ALIGN`].
    pub align: u64,
}

/// What the stack pointer is a multiple of at every call.
pub const STACK_ALIGN: u64 = 16;

/// The code of one function.
#[derive(Default)]
pub struct Code {
    pub insts: Vec<Inst>,
    pub implicit: Vec<Implicit>,
    pub blocks: PrimaryMap<Label, Block>,
    /// The blocks in use, the entry first and each after those that dominate it.
    pub order: Vec<Label>,
    /// For each register number, the IR value that it was made for.
    pub reg_values: Vec<Option<Value>>,
    pub slots: PrimaryMap<SlotId, Slot>,
    /// The most bytes that a call passes on the stack.
    pub outgoing_bytes: u64,
    pub needs_frame_pointer: bool,
    /// How far the stack may grow untouched, if that is limited.
    pub probe_step: Option<u32>,
    /// The stack protector's slot, which lies above all others.
    pub canary: Option<SlotId>,
    /// Whether some value fills more than the low half of an SSE register.
    pub has_vectors: bool,
    pub handlers: Handlers,
    /// The text of each [`Op::Assembly`], in AT&T syntax.
    pub assemblies: Vec<String>,
    /// The bits of floats and vectors.
    pub constants: Vec<u128>,
    pub jump_tables: Vec<Vec<Label>>,
    /// Where `blockaddress` points, for the blocks that an `indirectbr` may go to.
    pub addressed: Vec<(BlockId, Label)>,
}

impl Code {
    /// Starts a new function, keeping the largest buffers.
    pub fn reset(&mut self) {
        let (mut insts, mut blocks) = (std::mem::take(&mut self.insts), std::mem::take(&mut self.blocks));
        insts.clear();
        blocks.clear();
        *self = Self { insts, blocks, reg_values: vec![None; Reg::FIRST_VIRTUAL], ..Self::default() };
    }

    pub fn new_reg(&mut self, is_sse: bool) -> Reg {
        self.reg_values.push(None);
        Reg::new(self.reg_count() - 1, is_sse)
    }

    pub fn reg_count(&self) -> usize {
        self.reg_values.len()
    }

    pub fn insts_of(&self, block: Label) -> &[Inst] {
        &self.insts[self.blocks[block].insts.clone()]
    }

    pub fn terminator(&self, block: Label) -> &Inst {
        &self.insts[self.blocks[block].insts.end - 1]
    }

    pub fn implicit_of(&self, inst: &Inst) -> &[Implicit] {
        &self.implicit[inst.implicit.0 as usize..inst.implicit.1 as usize]
    }

    /// Visits the registers that `inst` reads.
    pub fn for_each_read(&self, inst: &Inst, mut visit: impl FnMut(Reg)) {
        for mut arg in inst.args {
            arg.regs_mut().for_each(|reg| visit(*reg));
        }
        self.implicit_of(inst).iter().filter(|it| !it.is_written).for_each(|it| visit(it.value));
    }

    /// The registers that `inst` gives a value.
    pub fn written_by(&self, inst: &Inst) -> impl Iterator<Item = Reg> {
        let implicit = self.implicit_of(inst).iter().filter(|it| it.is_written);
        inst.result.into_iter().chain(implicit.map(|it| it.value))
    }
}
