//! Pairs blocks: by name, then by the instructions that they share, then by their neighbours.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cranelift_entity::EntityRef;
use passlens_ir::{BlockId, Function};

use super::Matcher;

impl Matcher<'_> {
    /// The first `shared` ids mean the same on both sides.
    pub(super) fn pair_known_blocks(&mut self, shared: usize) {
        let (before, after) = (self.before, self.after);
        for block in after.blocks() {
            if after[block].address_taken || block.index() < shared && before.has_block(block) {
                self.blocks.add(block, block);
            }
        }
        let names = |func: &Function| -> Vec<_> {
            func.blocks().filter_map(|it| Some((it, func[it].name?))).collect()
        };
        self.blocks.add_unique(names(before).into_iter(), names(after).into_iter());
        self.blocks.add(before.entry(), after.entry());
    }

    pub(super) fn pair_blocks(&mut self) {
        let (before, after) = (self.before, self.after);
        let mut votes = BTreeMap::<(BlockId, BlockId), usize>::new();
        for (old, new) in after.all_insts().filter_map(|new| Some((self.insts.earlier(new)?, new))) {
            // A merged or split block goes on under the name of its first part.
            let is_first =
                before.first_inst(before.block_of(old)) == Some(old) && after.prev_inst(new).is_none();
            *votes.entry((before.block_of(old), after.block_of(new))).or_default() +=
                if is_first { 4 } else { 1 };
        }
        let mut votes = Vec::from_iter(votes);
        votes.sort_by_key(|&(_, count)| Reverse(count));
        votes.into_iter().for_each(|((old, new), _)| _ = self.blocks.add(old, new));

        for new in after.blocks() {
            let Some(old) = self.blocks.earlier(new).filter(|&old| before.has_block(old)) else { continue };
            let [from, to] = [before.successors(old), after.successors(new)];
            if from.len() == to.len() {
                from.iter().zip(to).for_each(|(&old, &new)| _ = self.blocks.add(old, new));
                self.insts.add(before.terminator(old), after.terminator(new));
            }
        }
    }
}
