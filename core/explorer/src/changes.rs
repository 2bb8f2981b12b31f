//! What a step did to each instruction and block, by identity and lineage. No text is compared.

use std::rc::Rc;

use passlens_ir::{BlockId, Function, Inst, InstId};
use passlens_passes::Event;
use passlens_views::listing::Change;
use passlens_views::overview::Tally;
use rustc_hash::FxHashSet;

pub struct Changes {
    before: Rc<Function>,
    after: Rc<Function>,
    moved: FxHashSet<InstId>,
}

impl Changes {
    pub(crate) fn new<'a>(
        before: Rc<Function>,
        after: Rc<Function>,
        lineage: impl IntoIterator<Item = &'a Event>,
    ) -> Self {
        let moves = lineage
            .into_iter()
            .filter_map(|event| if let Event::Moved(inst) = event { Some(*inst) } else { None });
        Changes { before, after, moved: moves.collect() }
    }

    pub fn of_inst(&self, inst: InstId) -> Change {
        match (self.before.has_inst(inst), self.after.has_inst(inst)) {
            (false, _) => Change::Added,
            (true, false) => Change::Removed,
            _ if self.moved.contains(&inst) => Change::Moved,
            _ if self.differs(inst) => Change::Changed,
            _ => Change::Same,
        }
    }

    pub fn of_block(&self, block: BlockId) -> Change {
        match (self.before.has_block(block), self.after.has_block(block)) {
            (false, _) => Change::Added,
            (true, false) => Change::Removed,
            (true, true) => Change::Same,
        }
    }

    /// A new name or debug location does not change what an instruction does.
    fn differs(&self, inst: InstId) -> bool {
        let essence = |func: &Function| Inst { name: None, location: None, ..func[inst] };
        essence(&self.before) != essence(&self.after)
            || self.before.operands(inst) != self.after.operands(inst)
            || self.before.named_blocks(inst) != self.after.named_blocks(inst)
    }

    pub(crate) fn tally(&self) -> Tally {
        let added = self.after.all_insts().filter(|&inst| !self.before.has_inst(inst)).count();
        let mut tally = Tally { added, ..Tally::default() };
        for inst in self.before.all_insts() {
            match self.of_inst(inst) {
                Change::Moved => tally.moved += 1,
                Change::Removed => tally.removed += 1,
                Change::Changed => tally.changed += 1,
                Change::Same | Change::Added => {}
            }
        }
        tally
    }
}
