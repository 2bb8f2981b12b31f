//! Puts a new block on some of the edges into a block.

use passlens_ir::{BlockId, InsertPoint, Inst, InstId, Op, Symbol, TypeId, Value};
use rustc_hash::FxHashSet;

use crate::{Edit, Editor, Event};

impl Editor<'_> {
    /// An `indirectbr` jumps to an address, and only unwinding may enter a funclet.
    pub fn can_split_predecessors(&self, block: BlockId, sources: &[BlockId]) -> bool {
        let func = self.func();
        let first = func[func.first_non_phi(block)].op;
        (!first.is_pad() || matches!(first, Op::LandingPad { .. }))
            && sources.iter().all(|&source| func[func.terminator(source)].op != Op::IndirectBr)
    }

    /// Sends every edge from `sources` to `block` through a new block, which is returned.
    ///
    /// The new block gets a phi wherever the sources bring different values. With `keep_phis` it
    /// gets one for every instruction that they bring, as the exit of a loop in LCSSA form needs.
    pub fn split_predecessors(
        &mut self,
        block: BlockId,
        sources: &[BlockId],
        name: Option<Symbol>,
        keep_phis: bool,
    ) -> BlockId {
        let pad = Some(self.func.first_non_phi(block)).filter(|&first| self.func[first].op.is_pad());
        let moved: FxHashSet<BlockId> = sources.iter().copied().collect();
        let Some(pad) = pad else { return self.interpose(block, &moved, name, keep_phis, None) };

        // Only unwinding may enter a landing pad, so the other sources need a pad of their own.
        let others: FxHashSet<BlockId> =
            self.func.predecessors(block).iter().copied().filter(|source| !moved.contains(source)).collect();
        let new = self.interpose(block, &moved, name, keep_phis, Some(pad));
        if !others.is_empty() {
            let name = self.derived_name(self.func[block].name, ".split-lp");
            self.interpose(block, &others, name, true, Some(pad));
        }
        let exception =
            self.insert_phi(block, self.func[pad].ty, self.derived_name(self.func[pad].name, ".phi"));
        for source in self.func.predecessors(block).to_vec() {
            self.push_pair(exception, self.func.first_non_phi(source).into(), source);
        }
        self.replace(pad, exception.into());
        new
    }

    /// Changes only the order of the text.
    pub fn move_block_after(&mut self, block: BlockId, earlier: BlockId) {
        let before = self.func.next_block(earlier);
        self.func_mut().place_block(block, before);
    }

    fn interpose(
        &mut self,
        block: BlockId,
        sources: &FxHashSet<BlockId>,
        name: Option<Symbol>,
        keep_phis: bool,
        pad: Option<InstId>,
    ) -> BlockId {
        let new = self.func_mut().create_block(name);
        self.edit(|editor| {
            editor.func_mut().place_block(new, Some(block));
            for phi in editor.func.phis(block).collect::<Vec<_>>() {
                editor.split_phi(phi, sources, new, keep_phis);
            }
            if let Some(pad) = pad {
                let clauses = editor.func.operands(pad).to_vec();
                editor.append(new, editor.func[pad], &clauses, &[]);
            }
            editor.redirect(block, sources, new);
            let location = editor.func[editor.func.first_non_phi(block)].location;
            editor.append(new, Inst { location, ..Inst::new(Op::Br, TypeId::VOID) }, &[], &[block]);
            Edit::SplitPredecessors { block, new }
        });
        new
    }

    fn split_phi(&mut self, phi: InstId, sources: &FxHashSet<BlockId>, new: BlockId, keep_phis: bool) {
        let (blocks, values): (Vec<BlockId>, Vec<Value>) =
            self.func.incoming(phi).filter(|(source, _)| sources.contains(source)).unzip();
        let is_uniform = values.iter().all(|&value| value == values[0]);
        let merged = if is_uniform && !(keep_phis && values[0].as_inst().is_some()) {
            values[0]
        } else {
            let name = self.derived_name(self.func[phi].name, ".ph");
            self.append(new, Inst { name, ..Inst::new(Op::Phi, self.func[phi].ty) }, &values, &blocks).into()
        };
        // The new pair takes the place of the first that it replaces, so the text changes least.
        let func = self.func_mut();
        let replaced: Vec<usize> = (0..func.operands(phi).len())
            .filter(|&index| sources.contains(&func.named_blocks(phi)[index]))
            .collect();
        func.set_operand(phi, replaced[0], merged);
        func.set_named_block(phi, replaced[0], new);
        for &index in replaced[1..].iter().rev() {
            func.swap_remove_pair(phi, index);
        }
        self.log(Event::Changed(phi));
    }

    fn redirect(&mut self, block: BlockId, sources: &FxHashSet<BlockId>, new: BlockId) {
        let mut done = FxHashSet::default();
        for source in self.func.predecessors(block).to_vec() {
            if sources.contains(&source) && done.insert(source) {
                let func = self.func_mut();
                let branch = func.terminator(source);
                for index in 0..func.named_blocks(branch).len() {
                    if func.named_blocks(branch)[index] == block {
                        func.set_named_block(branch, index, new);
                    }
                }
                self.log(Event::Changed(branch));
            }
        }
    }

    fn append(&mut self, block: BlockId, inst: Inst, operands: &[Value], blocks: &[BlockId]) -> InstId {
        let func = self.func_mut();
        let new = func.create(inst, operands, blocks);
        func.place(new, InsertPoint::End(block));
        self.log(Event::Added(new));
        new
    }
}
