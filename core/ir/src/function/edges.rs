//! The blocks that terminators and phis name, and the predecessor lists that follow from them.

use cranelift_entity::{EntityList, ListPool, SecondaryMap};

use crate::{BlockId, Function, InstId, Use, Value};

#[derive(Clone, Default)]
pub(super) struct Edges {
    pool: ListPool<BlockId>,
    named_by: SecondaryMap<InstId, EntityList<BlockId>>,
    predecessors: SecondaryMap<BlockId, EntityList<BlockId>>,
}

impl Edges {
    pub(super) fn reserve(&mut self, insts: usize, blocks: usize) {
        self.predecessors.resize(self.predecessors.values().len() + blocks);
        self.named_by.resize(self.named_by.values().len() + insts);
    }

    pub(super) fn add_inst(&mut self, inst: InstId, blocks: &[BlockId]) {
        if !blocks.is_empty() {
            self.named_by[inst] = EntityList::from_slice(blocks, &mut self.pool);
        }
    }
}

impl Function {
    /// The successors of a terminator, or the incoming blocks of a phi.
    pub fn named_blocks(&self, inst: InstId) -> &[BlockId] {
        self.edges.named_by[inst].as_slice(&self.edges.pool)
    }

    /// One entry for each edge, so a block may come several times.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        match self.last_inst(block) {
            Some(last) if !self[last].op.is_phi() => self.named_blocks(last),
            _ => &[],
        }
    }

    /// One entry for each edge, unreachable blocks included.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.edges.predecessors[block].as_slice(&self.edges.pool)
    }

    /// Looks at the end of the edge that has fewer.
    pub fn has_edge(&self, from: BlockId, to: BlockId) -> bool {
        let (targets, sources) = (self.successors(from), self.predecessors(to));
        if targets.len() < sources.len() { targets.contains(&to) } else { sources.contains(&from) }
    }

    /// The pairs of a phi.
    pub fn incoming(&self, phi: InstId) -> impl DoubleEndedIterator<Item = (BlockId, Value)> + Clone {
        self.named_blocks(phi).iter().copied().zip(self.operands(phi).iter().copied())
    }

    pub fn incoming_from(&self, phi: InstId, predecessor: BlockId) -> Option<Value> {
        self.incoming(phi).find(|(block, _)| *block == predecessor).map(|(_, value)| value)
    }

    /// Where the value is needed: a phi needs it at the end of the predecessor.
    pub fn block_of_use(&self, site: Use) -> BlockId {
        if self[site.user].op.is_phi() {
            self.named_blocks(site.user)[site.index]
        } else {
            self.block_of(site.user)
        }
    }

    /// Redirects an edge of a terminator, or renames an incoming block of a phi.
    pub fn set_named_block(&mut self, inst: InstId, index: usize, block: BlockId) {
        self.unlink_edge(inst, self.named_blocks(inst)[index]);
        self.edges.named_by[inst].as_mut_slice(&mut self.edges.pool)[index] = block;
        self.link_edge(inst, block);
    }

    /// Adds an incoming value to a phi, or a case to a switch.
    pub fn push_pair(&mut self, inst: InstId, value: Value, block: BlockId) {
        self.push_operand(inst, value);
        self.edges.named_by[inst].push(block, &mut self.edges.pool);
        self.link_edge(inst, block);
    }

    /// Removes an incoming value of a phi or a case of a switch, and puts the last in its place.
    pub fn swap_remove_pair(&mut self, inst: InstId, index: usize) {
        self.swap_remove_operand(inst, index);
        self.unlink_edge(inst, self.named_blocks(inst)[index]);
        self.edges.named_by[inst].swap_remove(index, &mut self.edges.pool);
    }

    pub(super) fn link_edges(&mut self, inst: InstId) {
        if self[inst].op.is_terminator() {
            self.touch_cfg();
            for index in 0..self.named_blocks(inst).len() {
                self.link_edge(inst, self.named_blocks(inst)[index]);
            }
        }
    }

    pub(super) fn unlink_edges(&mut self, inst: InstId) {
        if self[inst].op.is_terminator() {
            self.touch_cfg();
            for index in 0..self.named_blocks(inst).len() {
                self.unlink_edge(inst, self.named_blocks(inst)[index]);
            }
        }
    }

    /// The block that edges named by `inst` leave, if they are edges of the CFG.
    fn edge_source(&mut self, inst: InstId) -> Option<BlockId> {
        self.epoch += 1;
        let source = (self[inst].op.is_terminator() && self.has_inst(inst)).then(|| self.block_of(inst))?;
        self.touch_cfg();
        Some(source)
    }

    fn link_edge(&mut self, inst: InstId, target: BlockId) {
        if let Some(source) = self.edge_source(inst) {
            self.edges.predecessors[target].push(source, &mut self.edges.pool);
        }
    }

    fn unlink_edge(&mut self, inst: InstId, target: BlockId) {
        if let Some(source) = self.edge_source(inst) {
            let position = self.predecessors(target).iter().rposition(|&block| block == source);
            self.edges.predecessors[target]
                .remove(position.expect("the edge is listed"), &mut self.edges.pool);
        }
    }
}
