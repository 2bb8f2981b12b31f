//! One function on the two sides of a step: what every view is built from.

use std::ops::Index;
use std::rc::Rc;

use passlens_analysis::{Analyses, Facts};
use passlens_ir::{BlockId, Function, GlobalId, InstId, Module};
use passlens_passes::Event;
use passlens_views::listing::Line;
use passlens_views::{Item, Pair, Side};

use crate::Printer;
use crate::changes::Changes;

pub struct Snapshot {
    pub module: Module,
    pub func: Rc<Function>,
    analyses: Analyses,
}

impl Snapshot {
    fn new(module: Module, function: GlobalId) -> Option<Self> {
        Some(Snapshot { func: module.body(function)?.clone(), module, analyses: Analyses::default() })
    }

    pub fn facts(&self) -> Facts<'_> {
        Facts::new(&self.module, &self.func, &self.analyses)
    }

    /// Without `metadata`, debug and TBAA attachments are left out.
    pub fn printer(&self, metadata: bool) -> Printer<'_> {
        Printer::new(&self.module, &self.func, metadata)
    }

    /// The instruction that `item` names, if it is in the function on this side. A link can name anything.
    pub fn inst(&self, item: Item) -> Option<InstId> {
        let Item::Inst(id) = item else { return None };
        ((id as usize) < self.func.inst_capacity())
            .then(|| InstId::from_u32(id))
            .filter(|&inst| self.func.has_inst(inst))
    }

    /// The block that `item` names, if it is in the function on this side.
    pub fn block(&self, item: Item) -> Option<BlockId> {
        let Item::Block(id) = item else { return None };
        let block = ((id as usize) < self.func.block_capacity()).then(|| BlockId::from_u32(id));
        block.filter(|&block| self.func.has_block(block))
    }
}

pub struct Sides {
    snapshots: Pair<Snapshot>,
    pub(crate) lineage: Vec<Event>,
    pub changes: Changes,
}

impl Index<Side> for Sides {
    type Output = Snapshot;

    fn index(&self, side: Side) -> &Snapshot {
        &self.snapshots[side]
    }
}

impl Sides {
    /// There are none if a side lacks the function.
    pub(crate) fn new(modules: Pair<Module>, function: GlobalId, lineage: Vec<Event>) -> Option<Self> {
        let (before, after) =
            (Snapshot::new(modules.before, function)?, Snapshot::new(modules.after, function)?);
        let changes = Changes::new(before.func.clone(), after.func.clone(), &lineage);
        Some(Sides { snapshots: Pair { before, after }, lineage, changes })
    }

    /// An instruction as the printer's side has it, with what the step did to it.
    pub fn line(&self, printer: &Printer, inst: InstId) -> Line {
        Line { item: Item::Inst(inst.as_u32()), text: printer.inst(inst), change: self.changes.of_inst(inst) }
    }
}
