//! Puts a new block on some of the edges into a block.

use passlens_ir::{BlockId, InsertPoint, Inst, InstId, Op, Symbol, TypeId, Value, sort_by_key};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{Edit, Editor, Event};

impl Editor<'_> {
    /// An `indirectbr` jumps to an address, and only unwinding may enter a funclet.
    pub fn can_split_predecessors(&self, block: BlockId, sources: &[BlockId]) -> bool {
        let func = self.func();
        let first = func[func.first_non_phi(block)].op;
        (!first.is_pad() || matches!(first, Op::LandingPad { .. }))
            && sources.iter().all(|&source| func[func.terminator(source)].op != Op::IndirectBr)
    }

    /// Where the terminator of `from` names `to`, in order.
    pub fn edges_between(&self, from: BlockId, to: BlockId) -> SmallVec<[usize; 2]> {
        let (targets, sources) = (self.func.successors(from), self.func.predecessors(to));
        if targets.len() <= sources.len() {
            return (0..targets.len()).filter(|&index| targets[index] == to).collect();
        }
        // A pass takes the cases of a long switch in turn, so the search spreads out from the last one found.
        let (count, last) =
            (sources.iter().filter(|&&source| source == from).count(), self.last_edge_found.get());
        let last = last.min(targets.len());
        let outward =
            (0..targets.len()).flat_map(|distance| [Some(last + distance), last.checked_sub(distance + 1)]);
        let mut edges: SmallVec<[usize; 2]> =
            outward.flatten().filter(|&index| targets.get(index) == Some(&to)).take(count).collect();
        sort_by_key(&mut edges, |&index| index);
        self.last_edge_found.set(edges.first().copied().unwrap_or(last));
        edges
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
        let mut moved = sources.to_vec();
        moved.sort_unstable();
        let Some(pad) = pad else { return self.interpose(block, &moved, name, keep_phis, None) };

        // Only unwinding may enter a landing pad, so the other sources need a pad of their own.
        let mut others = self.func.predecessors(block).to_vec();
        others.retain(|source| moved.binary_search(source).is_err());
        others.sort_unstable();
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

    /// `sources` is sorted.
    fn interpose(
        &mut self,
        block: BlockId,
        sources: &[BlockId],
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

    fn split_phi(&mut self, phi: InstId, sources: &[BlockId], new: BlockId, keep_phis: bool) {
        let (all_blocks, all_values) = (self.func.named_blocks(phi), self.func.operands(phi));
        let replaced: Vec<usize> = (0..all_blocks.len())
            .filter(|&index| sources.binary_search(&all_blocks[index]).is_ok())
            .collect();
        let (blocks, values): (Vec<BlockId>, Vec<Value>) =
            replaced.iter().map(|&index| (all_blocks[index], all_values[index])).unzip();
        let is_uniform = values.iter().all(|&value| value == values[0]);
        let merged = if is_uniform && !(keep_phis && values[0].as_inst().is_some()) {
            values[0]
        } else {
            let name = self.derived_name(self.func[phi].name, ".ph");
            self.append(new, Inst { name, ..Inst::new(Op::Phi, self.func[phi].ty) }, &values, &blocks).into()
        };
        // The new pair takes the place of the first that it replaces, so the text changes least.
        let func = self.func_mut();
        func.set_operand(phi, replaced[0], merged);
        func.set_named_block(phi, replaced[0], new);
        for &index in replaced[1..].iter().rev() {
            func.swap_remove_pair(phi, index);
        }
        self.log(Event::Changed(phi));
    }

    fn redirect(&mut self, block: BlockId, sources: &[BlockId], new: BlockId) {
        let mut edges = self.func.predecessors(block).to_vec();
        edges.retain(|source| sources.binary_search(source).is_ok());
        let mut done = FxHashSet::default();
        for source in edges.into_iter().filter(|&source| done.insert(source)) {
            let branch = self.func.terminator(source);
            for index in self.edges_between(source, block) {
                self.func_mut().set_named_block(branch, index, new);
            }
            self.log(Event::Changed(branch));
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
