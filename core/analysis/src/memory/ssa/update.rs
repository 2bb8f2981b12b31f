//! Keeps MemorySSA equal to a rebuilt one through edits.
//!
//! Other blocks notice only when a block gains its first def or loses its last. The new version
//! then flows forward until it meets a def or a phi, so the work is local to the edit.

use std::rc::Rc;

use passlens_ir::{BlockId, Function, InstId};
use rustc_hash::FxHashSet;

use super::{AccessKind, MemorySsa, Source};
use crate::Facts;

/// An edit that has just been made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    /// `inst` was inserted, moved, changed or erased. Before, it stood in `from`.
    Inst { inst: InstId, from: Option<BlockId> },
    /// Some edges into `block` now go through `new`, which accesses no memory.
    SplitPredecessors { block: BlockId, new: BlockId },
    /// No access and no edge changed.
    Nothing,
}

impl Facts<'_> {
    /// Follows an edit that began at `epoch_before`, and tells whether MemorySSA was live to do so.
    pub fn update_memory_ssa(self, epoch_before: u64, update: Update) -> bool {
        let live = self.live_memory_ssa();
        let mut current = live.current.borrow_mut();
        let Some((epoch, ssa)) = current.as_mut().filter(|(epoch, _)| *epoch == epoch_before) else {
            return false;
        };
        let ssa = Rc::make_mut(ssa);
        match update {
            _ if !ssa.is_followable(self.func, update) => return false,
            Update::Inst { inst, from } => ssa.update_inst(self, inst, from),
            Update::SplitPredecessors { block, new } => ssa.split(self, block, new),
            Update::Nothing => {}
        }
        ssa.cfg_epoch = self.func.cfg_epoch();
        *epoch = self.func.epoch();
        true
    }

    /// Compares MemorySSA with a rebuilt one, and gives the first block in which they differ.
    pub fn verify_memory_ssa(self) -> Result<(), BlockId> {
        let (kept, rebuilt) = (self.memory_ssa(), MemorySsa::build(self));
        let differs = |&block: &BlockId| {
            kept.defs[block] != rebuilt.defs[block]
                || kept.entering[block] != rebuilt.entering[block]
                || self.func.insts(block).any(|inst| kept.kinds[inst] != rebuilt.kinds[inst])
        };
        self.func.blocks().find(differs).map_or(Ok(()), Err)
    }
}

impl MemorySsa {
    /// Of all changes to the CFG, only a split is followed.
    fn is_followable(&self, func: &Function, update: Update) -> bool {
        self.cfg_epoch == func.cfg_epoch() || matches!(update, Update::SplitPredecessors { .. })
    }

    fn update_inst(&mut self, facts: Facts, inst: InstId, from: Option<BlockId>) {
        let func = facts.func;
        let kind = if func.has_inst(inst) { facts.access_kind(inst) } else { None };
        let was_def = std::mem::replace(&mut self.kinds[inst], kind) == Some(AccessKind::Def);
        if was_def || kind == Some(AccessKind::Def) {
            self.searched_loops.take();
        }
        let from = from.filter(|_| was_def);
        let to = (kind == Some(AccessKind::Def)).then(|| func.block_of(inst));
        if let Some(block) = from.filter(|_| from == to) {
            if self.unlist(func, block, inst) != self.list(func, inst) {
                self.rows.remove(&block);
            }
            return;
        }
        // Adding before removing spares the phis that both places need.
        if let Some(block) = to {
            let before = self.leaving(block);
            self.list(func, inst);
            self.rows.remove(&block);
            if self.leaving(block) != before {
                self.add_definition(facts, block);
            }
        }
        if let Some(block) = from {
            let before = self.leaving(block);
            self.unlist(func, block, inst);
            if self.leaving(block) != before {
                let touched = self.flow(func, block);
                self.remove_needless_phis(facts, touched);
            }
        }
    }

    /// Gives its position among the defs of its block.
    fn list(&mut self, func: &Function, def: InstId) -> usize {
        let position = self.defs_before(func, def).len();
        self.defs[func.block_of(def)].insert(position, def);
        position
    }

    fn unlist(&mut self, func: &Function, block: BlockId, def: InstId) -> usize {
        // Unless it has moved, its rank still tells where it is.
        let defs = &self.defs[block];
        let by_rank = Some(defs.partition_point(|&other| func.comes_before(other, def)))
            .filter(|&at| defs.get(at) == Some(&def));
        let position =
            by_rank.or_else(|| defs.iter().position(|&other| other == def)).expect("a def is listed");
        self.defs[block].remove(position);
        position
    }

    /// Places phis on the iterated dominance frontier of `block`, which has gained its first def.
    /// Beyond an older def or phi the frontier has its phis already, so the search stops there.
    fn add_definition(&mut self, facts: Facts, block: BlockId) {
        let (func, dominators) = (facts.func, facts.dominators());
        let mut definitions = vec![block];
        let mut searched = 0;
        while let Some(&root) = definitions.get(searched) {
            searched += 1;
            let (mut stack, mut seen) = (vec![root], FxHashSet::default());
            while let Some(from) = stack.pop() {
                for &next in func.successors(from) {
                    if self.has_phi(next) {
                        continue;
                    }
                    if !dominators.strictly_dominates(root, next) {
                        self.entering[next] = Source::Phi(next);
                        definitions.push(next);
                    } else if self.defs[next].is_empty() && seen.insert(next) {
                        stack.push(next);
                    }
                }
            }
        }
        for definition in definitions {
            self.flow(func, definition);
        }
    }

    /// Carries the version that leaves `start` forward, and gives the blocks whose phis it reaches.
    fn flow(&mut self, func: &Function, start: BlockId) -> Vec<BlockId> {
        let version = self.leaving(start);
        let (mut stack, mut phis) = (vec![start], Vec::new());
        while let Some(block) = stack.pop() {
            for &next in func.successors(block) {
                if self.has_phi(next) {
                    phis.push(next);
                } else if std::mem::replace(&mut self.entering[next], version) != version
                    && self.defs[next].is_empty()
                {
                    stack.push(next);
                }
            }
        }
        phis
    }

    fn remove_needless_phis(&mut self, facts: Facts, mut suspects: Vec<BlockId>) {
        let dominators = facts.dominators();
        suspects.sort_unstable();
        suspects.dedup();
        while let Some(block) = suspects.pop() {
            let Some(parent) = dominators.parent(block).filter(|_| self.has_phi(block)) else { continue };
            let inherited = self.leaving(parent);
            if self.merges_only(facts.func, block, inherited) {
                self.entering[block] = inherited;
                suspects.extend(self.flow(facts.func, block));
            }
        }
    }

    /// Whether all that reaches the phi of `block` is `version`. Other phis are looked through,
    /// since in a cycle several may keep each other alive.
    fn merges_only(&self, func: &Function, block: BlockId, version: Source) -> bool {
        let (mut stack, mut seen) = (vec![block], FxHashSet::from_iter([block]));
        while let Some(phi) = stack.pop() {
            for &from in func.predecessors(phi) {
                match self.leaving(from) {
                    source if source == version || source == Source::Unreachable => {}
                    Source::Phi(other) => stack.extend(seen.insert(other).then_some(other)),
                    _ => return false,
                }
            }
        }
        true
    }

    fn split(&mut self, facts: Facts, block: BlockId, new: BlockId) {
        let sources = facts.func.predecessors(new).iter().map(|&from| self.leaving(from));
        let mut versions = sources.filter(|&source| source != Source::Unreachable);
        let first = versions.next().unwrap_or_default();
        if versions.all(|version| version == first) {
            self.entering[new] = first;
        } else {
            self.entering[new] = Source::Phi(new);
            self.remove_needless_phis(facts, vec![block]);
        }
    }
}
