//! Edits that add, join and remove blocks. Each keeps the phis of the blocks around it right.

use passlens_ir::{BlockId, InsertPoint, Inst, InstId, Op, Symbol, TypeId, Value};
use rustc_hash::FxHashSet;

use crate::Editor;

impl Editor<'_> {
    /// An empty block, before another or at the end of the function.
    pub fn add_block(&mut self, name: Option<Symbol>, before: Option<BlockId>) -> BlockId {
        let func = self.func_mut();
        let block = func.create_block(name);
        func.place_block(block, before);
        block
    }

    /// Ends a block that has no terminator yet. The phis of `target` are left to the caller.
    pub fn append_jump(&mut self, block: BlockId, target: BlockId, like: InstId) -> InstId {
        let jump = Inst { location: self.func[like].location, ..Inst::new(Op::Br, TypeId::VOID) };
        self.insert_with_blocks(jump, &[], &[target], InsertPoint::End(block))
    }

    /// Makes `block` go straight to `target`, which is one of its successors.
    pub fn jump_to(&mut self, block: BlockId, target: BlockId) {
        let branch = self.func.terminator(block);
        for successor in self.distinct_successors(block) {
            for phi in self.func.phis(successor).collect::<Vec<_>>() {
                let kept =
                    self.func.named_blocks(phi).iter().position(|&from| from == block && successor == target);
                self.remove_pairs(phi, |index, from| from == block && Some(index) != kept);
            }
        }
        self.erase(branch);
        self.append_jump(block, target, branch);
    }

    /// Takes one case out of a switch. Other cases may go to the same block.
    pub fn remove_case(&mut self, switch: InstId, index: usize) {
        let (block, target) = (self.func.block_of(switch), self.func.named_blocks(switch)[index]);
        self.swap_remove_pair(switch, index);
        for phi in self.func.phis(target).collect::<Vec<_>>() {
            let edge = self.func.named_blocks(phi).iter().position(|&from| from == block);
            self.remove_pairs(phi, |index, _| Some(index) == edge);
        }
    }

    /// Takes the values that some blocks bring out of the phis of `block`.
    pub fn remove_incoming(&mut self, block: BlockId, is_gone: impl Fn(BlockId) -> bool) {
        for phi in self.func.phis(block).collect::<Vec<_>>() {
            self.remove_pairs(phi, |_, from| is_gone(from));
        }
    }

    fn remove_pairs(&mut self, phi: InstId, is_gone: impl Fn(usize, BlockId) -> bool) {
        for index in (0..self.func.operands(phi).len()).rev() {
            if is_gone(index, self.func.named_blocks(phi)[index]) {
                self.swap_remove_pair(phi, index);
            }
        }
        if self.func.operands(phi).is_empty() {
            self.discard(phi);
        }
    }

    /// Erases `inst`, whose users can never run.
    fn discard(&mut self, inst: InstId) {
        if !self.func.is_unused(inst) {
            self.replace_uses(inst, self.module.constants.poison(self.func[inst].ty).into());
        }
        self.erase(inst);
    }

    /// Puts `unreachable` in place of `first` and of all that follows it in its block.
    pub fn cut_off(&mut self, first: InstId) {
        let block = self.func.block_of(first);
        for successor in self.distinct_successors(block) {
            self.remove_incoming(successor, |source| source == block);
        }
        while self.func.has_inst(first) {
            self.discard(self.func.terminator(block));
        }
        self.insert(Inst::new(Op::Unreachable, TypeId::VOID), &[], InsertPoint::End(block));
    }

    /// Erases blocks that no other block leads to. One whose address is taken stays, but is emptied.
    pub fn erase_unreachable(&mut self, blocks: &[BlockId]) {
        let erased: FxHashSet<BlockId> = blocks.iter().copied().collect();
        let successors = blocks.iter().flat_map(|&block| self.func.successors(block)).copied();
        for survivor in distinct(successors.filter(|next| !erased.contains(next)).collect()) {
            self.remove_incoming(survivor, |source| erased.contains(&source));
        }
        for &block in blocks.iter().rev() {
            while let Some(inst) = self.func.last_inst(block) {
                self.discard(inst);
            }
            if self.func[block].address_taken {
                self.insert(Inst::new(Op::Unreachable, TypeId::VOID), &[], InsertPoint::End(block));
            } else {
                self.func_mut().erase_block(block);
            }
        }
    }

    /// Replaces each phi of a block that has one predecessor by the one value that it has.
    pub fn fold_phis(&mut self, block: BlockId) {
        for phi in self.func.phis(block).collect::<Vec<_>>() {
            match self.func.operands(phi)[0] {
                value if value == Value::Inst(phi) => self.discard(phi),
                value => self.replace(phi, value),
            }
        }
    }

    /// Joins `block` with the block that it jumps to, which has no other predecessor.
    pub fn absorb_successor(&mut self, block: BlockId) {
        let successor = self.func.successors(block)[0];
        self.fold_phis(successor);
        self.erase(self.func.terminator(block));
        self.move_tail(self.func.first_non_phi(successor), block);
        self.func_mut().erase_block(successor);
    }

    /// Moves all that follows `last` to a new block. The old one is left without a terminator.
    pub fn split_after(&mut self, last: InstId, name: Option<Symbol>) -> BlockId {
        self.split_before(self.func.next_inst(last).expect("a terminator follows"), name)
    }

    /// As [`Self::split_after`], given the first instruction that is to move.
    pub fn split_before(&mut self, first: InstId, name: Option<Symbol>) -> BlockId {
        let tail = self.add_block(name, self.func.next_block(self.func.block_of(first)));
        self.move_tail(first, tail);
        tail
    }

    /// The instructions run when they did before, so this is no event in their history.
    fn move_tail(&mut self, first: InstId, to: BlockId) {
        let from = self.func.block_of(first);
        for successor in self.distinct_successors(from) {
            self.rename_incoming(successor, from, to);
        }
        let func = self.func_mut();
        for inst in std::iter::once(first).chain(func.insts_after(first)).collect::<Vec<_>>() {
            let records = func.take_records(inst);
            func.place(inst, InsertPoint::End(to));
            records.into_iter().for_each(|record| func.add_record(inst, record));
        }
    }

    /// Makes the phis of `block` expect from `new` what they expected from `old`.
    pub fn rename_incoming(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        let mut places: Vec<usize> = Vec::new();
        for phi in self.func.phis(block).collect::<Vec<_>>() {
            let sources = self.func.named_blocks(phi);
            // Each phi names `old` as often as the last one did, and usually in the same places.
            if places.is_empty() || places.iter().any(|&place| sources.get(place) != Some(&old)) {
                places = (0..sources.len()).filter(|&place| sources[place] == old).collect();
            }
            places.iter().for_each(|&place| self.set_named_block(phi, place, new));
        }
    }

    fn distinct_successors(&self, block: BlockId) -> Vec<BlockId> {
        distinct(self.func.successors(block).to_vec())
    }
}

fn distinct(mut blocks: Vec<BlockId>) -> Vec<BlockId> {
    blocks.sort_unstable();
    blocks.dedup();
    blocks
}
