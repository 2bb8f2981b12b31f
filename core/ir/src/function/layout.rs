//! Where each instruction and block stands: doubly linked lists over ids.

use std::iter::successors;

use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::{BlockId, Function, InstId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertPoint {
    Before(InstId),
    After(InstId),
    /// Before everything in the block, where phis go.
    Start(BlockId),
    /// After everything in the block, its terminator included.
    End(BlockId),
}

#[derive(Clone, Default)]
pub(super) struct Layout {
    insts: PrimaryMap<InstId, InstNode>,
    blocks: PrimaryMap<BlockId, BlockNode>,
    first_block: PackedOption<BlockId>,
    last_block: PackedOption<BlockId>,
}

#[derive(Clone, Copy, Default)]
#[repr(Rust, packed(4))]
struct InstNode {
    block: PackedOption<BlockId>,
    prev: PackedOption<InstId>,
    next: PackedOption<InstId>,
    /// Grows along the block, with gaps so that an insertion seldom renumbers its neighbours.
    rank: i64,
}

#[derive(Clone, Copy, Default)]
struct BlockNode {
    placed: bool,
    prev: PackedOption<BlockId>,
    next: PackedOption<BlockId>,
    first: PackedOption<InstId>,
    last: PackedOption<InstId>,
}

const WIDE_GAP: i64 = 1 << 36;
const NARROW_GAP: i64 = 1 << 20;

impl Layout {
    pub(super) fn add_inst(&mut self) {
        self.insts.push(InstNode::default());
    }

    pub(super) fn add_block(&mut self) {
        self.blocks.push(BlockNode::default());
    }

    pub(super) fn reserve(&mut self, insts: usize, blocks: usize) {
        self.insts.reserve(insts);
        self.blocks.reserve(blocks);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.insts.shrink_to_fit();
        self.blocks.shrink_to_fit();
    }

    /// Makes `prev` and `next` neighbours; `None` stands for an end of the block.
    fn join(&mut self, block: BlockId, prev: Option<InstId>, next: Option<InstId>) {
        *prev.map_or(&mut self.blocks[block].first, |prev| &mut self.insts[prev].next) = next.into();
        *next.map_or(&mut self.blocks[block].last, |next| &mut self.insts[next].prev) = prev.into();
    }

    fn join_blocks(&mut self, prev: Option<BlockId>, next: Option<BlockId>) {
        *prev.map_or(&mut self.first_block, |prev| &mut self.blocks[prev].next) = next.into();
        *next.map_or(&mut self.last_block, |next| &mut self.blocks[next].prev) = prev.into();
    }

    fn assign_rank(&mut self, inst: InstId) {
        let InstNode { prev, next, .. } = self.insts[inst];
        let [before, after] = [prev, next].map(|neighbour| neighbour.map(|id| self.insts[id].rank));
        match (before, after) {
            (None, after) => self.insts[inst].rank = after.map_or(0, |rank| rank - WIDE_GAP),
            (Some(before), None) => self.insts[inst].rank = before + WIDE_GAP,
            (Some(before), Some(after)) if after - before > 1 => {
                self.insts[inst].rank = before + NARROW_GAP.min((after - before) / 2);
            }
            (Some(before), Some(_)) => self.push_ranks_along(inst, before),
        }
    }

    fn push_ranks_along(&mut self, mut inst: InstId, mut rank: i64) {
        loop {
            rank += NARROW_GAP;
            self.insts[inst].rank = rank;
            match self.insts[inst].next.expand() {
                Some(next) if self.insts[next].rank <= rank => inst = next,
                _ => return,
            }
        }
    }
}

impl Function {
    pub fn entry(&self) -> BlockId {
        self.layout.first_block.expect("a function has a block")
    }

    /// The blocks in the order of the text.
    pub fn blocks(&self) -> impl Iterator<Item = BlockId> + Clone {
        successors(self.layout.first_block.expand(), |&block| self.next_block(block))
    }

    pub fn next_block(&self, block: BlockId) -> Option<BlockId> {
        self.layout.blocks[block].next.expand()
    }

    /// Whether the block is in the function now. Ids from a later snapshot may be asked about.
    pub fn has_block(&self, block: BlockId) -> bool {
        self.layout.blocks.get(block).is_some_and(|node| node.placed)
    }

    /// Whether the instruction is in a block now. Ids from a later snapshot may be asked about.
    pub fn has_inst(&self, inst: InstId) -> bool {
        self.layout.insts.get(inst).is_some_and(|node| node.block.is_some())
    }

    /// # Panics
    /// If the instruction is in no block.
    pub fn block_of(&self, inst: InstId) -> BlockId {
        self.layout.insts[inst].block.expect("the instruction is in a block")
    }

    pub fn insts(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    pub fn insts_backward(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.last_inst(block), |&inst| self.prev_inst(inst))
    }

    /// The instructions after `inst` in its block.
    pub fn insts_after(&self, inst: InstId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.next_inst(inst), |&inst| self.next_inst(inst))
    }

    /// The instructions before `inst` in its block, nearest first.
    pub fn insts_before(&self, inst: InstId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.prev_inst(inst), |&inst| self.prev_inst(inst))
    }

    pub fn all_insts(&self) -> impl Iterator<Item = InstId> + Clone {
        self.blocks().flat_map(|block| self.insts(block))
    }

    pub fn first_inst(&self, block: BlockId) -> Option<InstId> {
        self.layout.blocks[block].first.expand()
    }

    pub fn last_inst(&self, block: BlockId) -> Option<InstId> {
        self.layout.blocks[block].last.expand()
    }

    pub fn next_inst(&self, inst: InstId) -> Option<InstId> {
        self.layout.insts[inst].next.expand()
    }

    pub fn prev_inst(&self, inst: InstId) -> Option<InstId> {
        self.layout.insts[inst].prev.expand()
    }

    /// # Panics
    /// If the block is empty.
    pub fn terminator(&self, block: BlockId) -> InstId {
        self.last_inst(block).expect("a block ends in a terminator")
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        self.insts(block).take_while(|&inst| self[inst].op.is_phi())
    }

    /// # Panics
    /// If the block has no terminator.
    pub fn first_non_phi(&self, block: BlockId) -> InstId {
        self.insts(block).find(|&inst| !self[inst].op.is_phi()).expect("a block ends in a terminator")
    }

    /// Whether the block is entered by unwinding.
    pub fn is_pad(&self, block: BlockId) -> bool {
        self[self.first_non_phi(block)].op.is_pad()
    }

    /// The first place for ordinary code, after phis and pad. A `catchswitch` block has none.
    pub fn insertion_point(&self, block: BlockId) -> Option<InsertPoint> {
        self.insts(block)
            .find(|&inst| !self[inst].op.is_phi() && !self[inst].op.is_pad())
            .map(InsertPoint::Before)
    }

    /// Whether `first` stands before `second` in the block that holds both. Takes constant time.
    pub fn comes_before(&self, first: InstId, second: InstId) -> bool {
        self.rank(first) < self.rank(second)
    }

    /// A number that grows along the block, and that any insertion may change. An erased instruction keeps its last.
    pub fn rank(&self, inst: InstId) -> i64 {
        self.layout.insts[inst].rank
    }

    pub fn block_at(&self, place: InsertPoint) -> BlockId {
        match place {
            InsertPoint::Before(inst) | InsertPoint::After(inst) => self.block_of(inst),
            InsertPoint::Start(block) | InsertPoint::End(block) => block,
        }
    }

    /// Inserts `inst` at `place`, or moves it there.
    pub fn place(&mut self, inst: InstId, place: InsertPoint) {
        if place == InsertPoint::Before(inst) || place == InsertPoint::After(inst) {
            return;
        }
        self.unplace(inst);
        let block = self.block_at(place);
        let (prev, next) = match place {
            InsertPoint::Before(next) => (self.prev_inst(next), Some(next)),
            InsertPoint::After(prev) => (Some(prev), self.next_inst(prev)),
            InsertPoint::Start(_) => (None, self.first_inst(block)),
            InsertPoint::End(_) => (self.last_inst(block), None),
        };
        self.layout.insts[inst].block = block.into();
        self.layout.join(block, prev, Some(inst));
        self.layout.join(block, Some(inst), next);
        self.layout.assign_rank(inst);
        self.adopt_trailing_records(inst);
        self.link_edges(inst);
    }

    /// As placing a new instruction at the end of a block that has no records waiting there.
    pub(crate) fn append(&mut self, inst: InstId, block: BlockId) {
        let layout = &mut self.layout;
        let prev = layout.blocks[block].last;
        let rank = prev.map(|prev| layout.insts[prev].rank + WIDE_GAP).unwrap_or(0);
        layout.insts[inst] = InstNode { block: block.into(), prev, next: None.into(), rank };
        layout.join(block, prev.expand(), Some(inst));
        layout.blocks[block].last = inst.into();
        self.link_edges(inst);
    }

    pub(super) fn unplace(&mut self, inst: InstId) {
        self.epoch += 1;
        let InstNode { block, prev, next, rank } = self.layout.insts[inst];
        let Some(block) = block.expand() else { return };
        self.unlink_edges(inst);
        self.leave_records_behind(inst);
        self.layout.join(block, prev.expand(), next.expand());
        self.layout.insts[inst] = InstNode { rank, ..InstNode::default() };
    }

    /// Inserts `block` before another or, given `None`, at the end; or moves it there.
    pub fn place_block(&mut self, block: BlockId, before: Option<BlockId>) {
        if before == Some(block) {
            return;
        }
        self.unplace_block(block);
        let prev = before.map_or(self.layout.last_block, |next| self.layout.blocks[next].prev);
        self.layout.blocks[block].placed = true;
        self.layout.join_blocks(prev.expand(), Some(block));
        self.layout.join_blocks(Some(block), before);
    }

    pub(super) fn unplace_block(&mut self, block: BlockId) {
        self.touch_cfg();
        let BlockNode { placed, prev, next, .. } = self.layout.blocks[block];
        if placed {
            self.layout.join_blocks(prev.expand(), next.expand());
            self.layout.blocks[block].placed = false;
        }
    }
}
