//! What a loop pass adds only to put loops in their canonical forms. Views fold it away, so that
//! the pass's own work is what one sees.

use passlens_ir::{BlockId, Function, InstId};
use passlens_passes::{Decision, Event};
use rustc_hash::FxHashSet;

use super::Record;

#[derive(Default)]
pub(crate) struct Scaffolding {
    /// The instructions that nothing else has added or changed.
    insts: FxHashSet<InstId>,
    /// Those of them that only hand a value on.
    phis: FxHashSet<InstId>,
    /// The new blocks that hold nothing but such phis and a jump.
    blocks: FxHashSet<BlockId>,
}

impl Scaffolding {
    pub fn new(before: &Function, after: &Function, record: &Record) -> Self {
        let mut it = Scaffolding::default();
        let (own, others): (Vec<&Decision>, _) =
            record.decisions.iter().partition(|it| record.is_scaffolding(it));
        if own.is_empty() {
            return it;
        }
        let edited = |event: &Event| match *event {
            Event::Added(inst) | Event::Changed(inst) | Event::Moved(inst) => Some(inst),
            Event::Cloned { to, .. } => Some(to),
            _ => None,
        };
        it.insts = own.into_iter().flat_map(|it| record.events_of(it)).filter_map(edited).collect();
        let is_plain_phi = |inst: InstId| {
            let values = after.operands(inst);
            !before.has_inst(inst)
                && after[inst].op.is_phi()
                && values.iter().all(|&value| value == values[0])
        };
        for inst in others.into_iter().flat_map(|it| record.events_of(it)).filter_map(edited) {
            if !is_plain_phi(inst) {
                it.insts.remove(&inst);
            }
        }
        it.insts.retain(|&inst| after.has_inst(inst));
        it.phis = it.insts.iter().copied().filter(|&inst| is_plain_phi(inst)).collect();
        let is_bare = |&block: &BlockId| {
            let jump = after.terminator(block);
            !before.has_block(block)
                && !before.has_inst(jump)
                && it.insts.contains(&jump)
                && after.insts_before(jump).all(|inst| it.phis.contains(&inst))
        };
        it.blocks = after.blocks().filter(is_bare).collect();
        it
    }

    pub fn has_inst(&self, inst: InstId) -> bool {
        self.insts.contains(&inst)
    }

    pub fn has_phi(&self, inst: InstId) -> bool {
        self.phis.contains(&inst)
    }

    pub fn has_block(&self, block: BlockId) -> bool {
        self.blocks.contains(&block)
    }
}
