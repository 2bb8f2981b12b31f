//! The body of a function, as flat arenas that are cheap to copy.
//!
//! This file says what each instruction is, `layout` where it is, `operands` what it uses and
//! `edges` which blocks it names. The methods that change a function keep use lists and
//! predecessor lists right, and nothing more: passes call them through their editor.

mod adopt;
mod debug_records;
mod edges;
mod layout;
mod numbers;
mod operands;

use std::ops::Index;

use cranelift_entity::{EntityRef, PrimaryMap};

pub use adopt::Counterparts;
pub use debug_records::{DebugRecord, RecordKind, RecordOperand};
pub use layout::InsertPoint;
pub(crate) use numbers::{Numbered, Numbers};
pub use operands::Use;

use crate::{ArgId, Attachments, BlockId, Flags, GlobalId, InstId, MdId, Op, Symbol, TypeId, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inst {
    pub op: Op,
    pub ty: TypeId,
    pub flags: Flags,
    /// Only a wish: the printer numbers unnamed values and tells equal names apart.
    pub name: Option<Symbol>,
    /// The `!dbg` attachment.
    pub location: Option<MdId>,
    pub metadata: Attachments,
}

impl Inst {
    pub fn new(op: Op, ty: TypeId) -> Self {
        Self { op, ty, flags: Flags::empty(), name: None, location: None, metadata: Attachments::NONE }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Block {
    pub name: Option<Symbol>,
    /// Whether a `blockaddress` names it.
    pub address_taken: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arg {
    pub ty: TypeId,
    pub name: Option<Symbol>,
}

#[derive(Clone)]
pub struct Function {
    id: GlobalId,
    args: PrimaryMap<ArgId, Arg>,
    insts: PrimaryMap<InstId, Inst>,
    blocks: PrimaryMap<BlockId, Block>,
    layout: layout::Layout,
    operands: operands::Operands,
    edges: edges::Edges,
    records: debug_records::Records,
    numbers: Option<Box<Numbers>>,
    epoch: u64,
    cfg_epoch: u64,
}

impl Function {
    pub fn new(id: GlobalId, args: impl IntoIterator<Item = Arg>) -> Self {
        Self {
            id,
            args: args.into_iter().collect(),
            insts: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            layout: Default::default(),
            operands: Default::default(),
            edges: Default::default(),
            records: Default::default(),
            numbers: None,
            epoch: 0,
            cfg_epoch: 0,
        }
    }

    /// The global that holds this function's name, type and attributes.
    pub fn id(&self) -> GlobalId {
        self.id
    }

    /// A copy that is the body of another global.
    pub fn with_id(&self, id: GlobalId) -> Self {
        Self { id, ..self.clone() }
    }

    /// Grows with every change.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Grows with every change to the blocks or the edges between them.
    pub fn cfg_epoch(&self) -> u64 {
        self.cfg_epoch
    }

    fn touch_cfg(&mut self) {
        self.epoch += 1;
        self.cfg_epoch += 1;
    }

    pub fn args(&self) -> impl ExactSizeIterator<Item = ArgId> + use<> {
        (0..self.args.len()).map(ArgId::new)
    }

    /// How many instruction ids have been given out, erased ones included.
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    /// How many block ids have been given out, erased ones included.
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// A new instruction, in no block until it is [placed](Self::place).
    pub fn create(&mut self, inst: Inst, operands: &[Value], blocks: &[BlockId]) -> InstId {
        self.epoch += 1;
        let id = self.insts.push(inst);
        self.layout.add_inst();
        self.operands.add_inst(id, operands);
        self.edges.add_inst(id, blocks);
        if inst.name.is_none() && inst.ty != TypeId::VOID {
            self.give_number(Numbered::Inst(id));
        }
        id
    }

    /// A new block, outside the function until it is [placed](Self::place_block).
    pub fn create_block(&mut self, name: Option<Symbol>) -> BlockId {
        self.layout.add_block();
        let id = self.blocks.push(Block { name, address_taken: false });
        if name.is_none() {
            self.give_number(Numbered::Block(id));
        }
        id
    }

    /// A terminator must stay a terminator, and nothing else may become one.
    pub fn inst_mut(&mut self, inst: InstId) -> &mut Inst {
        self.epoch += 1;
        &mut self.insts[inst]
    }

    pub fn block_mut(&mut self, block: BlockId) -> &mut Block {
        self.epoch += 1;
        &mut self.blocks[block]
    }

    /// Takes `inst` out of its block and out of use lists. It stays readable, operands included.
    pub fn erase(&mut self, inst: InstId) {
        self.unplace(inst);
        self.operands.release(inst);
    }

    /// Erases the block and all that is in it.
    pub fn erase_block(&mut self, block: BlockId) {
        while let Some(inst) = self.last_inst(block) {
            self.erase(inst);
        }
        self.unplace_block(block);
    }

    /// Makes room for about so many more instructions, and for the blocks that they usually fill.
    pub fn reserve(&mut self, insts: usize) {
        let blocks = insts / 6;
        self.insts.reserve(insts);
        self.blocks.reserve(blocks);
        self.layout.reserve(insts, blocks);
        self.operands.reserve(insts);
        self.edges.reserve(insts, blocks);
    }

    /// Returns spare capacity, for a body that is complete.
    pub fn shrink_to_fit(&mut self) {
        self.insts.shrink_to_fit();
        self.blocks.shrink_to_fit();
        self.layout.shrink_to_fit();
        self.operands.shrink_to_fit();
    }
}

impl Index<InstId> for Function {
    type Output = Inst;

    fn index(&self, inst: InstId) -> &Inst {
        &self.insts[inst]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block]
    }
}

impl Index<ArgId> for Function {
    type Output = Arg;

    fn index(&self, arg: ArgId) -> &Arg {
        &self.args[arg]
    }
}
