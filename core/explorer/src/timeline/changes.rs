//! What a step did to each instruction and block, by identity and lineage. No text is compared.

use std::rc::Rc;
use std::sync::Arc;

use passlens_ir::{Attachments, BlockId, Function, GlobalId, Inst, InstId, MdId, Module};
use passlens_passes::Event;
use passlens_views::Pair;
use passlens_views::listing::Change;
use passlens_views::overview::Tally;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scaffolding::Scaffolding;
use super::{Record, Snapshot};

pub struct Changes {
    before: Arc<Function>,
    after: Arc<Function>,
    /// Both sides have their metadata in its table.
    tables: Rc<Snapshot>,
    moved: FxHashSet<InstId>,
    origins: FxHashMap<InstId, Origin>,
    pub(crate) scaffolding: Rc<Scaffolding>,
}

/// What a new instruction is a copy of, through any number of copies in between.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// An instruction of the before side.
    Here(InstId),
    Callee(GlobalId, InstId),
}

impl Changes {
    pub(crate) fn new(Pair { before, after }: Pair<Rc<Snapshot>>, record: &Record) -> Self {
        let (mut moved, mut origins) = (FxHashSet::default(), FxHashMap::default());
        for &event in &record.lineage {
            match event {
                Event::Moved(inst) => _ = moved.insert(inst),
                Event::Inlined { callee, from, to } => _ = origins.insert(to, Origin::Callee(callee, from)),
                Event::Cloned { from, to } if before.func.has_inst(from) => {
                    _ = origins.insert(to, Origin::Here(from))
                }
                Event::Cloned { from, to } => origins.extend(origins.get(&from).map(|&origin| (to, origin))),
                _ => {}
            }
        }
        Changes {
            scaffolding: Scaffolding::new(&before.func, &after.func, record).into(),
            before: before.func.clone(),
            after: after.func.clone(),
            tables: after,
            moved,
            origins,
        }
    }

    pub(crate) fn origin(&self, inst: InstId) -> Option<Origin> {
        self.origins.get(&inst).copied()
    }

    /// What only the scaffolding of a loop pass has added or changed counts as the same.
    pub fn of_inst(&self, inst: InstId) -> Change {
        match (self.before.has_inst(inst), self.after.has_inst(inst)) {
            _ if self.scaffolding.has_inst(inst) => Change::Same,
            (false, _) => Change::Added,
            (true, false) => Change::Removed,
            _ if self.moved.contains(&inst) => Change::Moved,
            _ if self.differs(inst) => Change::Changed,
            _ => Change::Same,
        }
    }

    pub fn of_block(&self, block: BlockId) -> Change {
        match (self.before.has_block(block), self.after.has_block(block)) {
            _ if self.scaffolding.has_block(block) => Change::Same,
            (false, _) => Change::Added,
            (true, false) => Change::Removed,
            (true, true) => Change::Same,
        }
    }

    /// A new name or debug location does not change what an instruction does.
    fn differs(&self, inst: InstId) -> bool {
        let essence =
            |func: &Function| Inst { name: None, location: None, metadata: Attachments::NONE, ..func[inst] };
        essence(&self.before) != essence(&self.after)
            || !say_the_same(&self.tables.module, self.before[inst].metadata, self.after[inst].metadata)
            || self.before.operands(inst) != self.after.operands(inst)
            || self.before.named_blocks(inst) != self.after.named_blocks(inst)
    }

    pub(crate) fn tally(&self) -> Tally {
        let added = self
            .after
            .all_insts()
            .filter(|&inst| !self.before.has_inst(inst) && !self.scaffolding.has_inst(inst))
            .count();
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

/// A `distinct` node is a new one each time that it is read, so any two of them count as the same.
fn say_the_same(module: &Module, one: Attachments, other: Attachments) -> bool {
    let metadata = &module.metadata;
    let holds_distinct = |node: MdId| {
        let parts = metadata[node].operands().iter().filter_map(|operand| operand.as_node());
        parts.chain([node]).any(|part| metadata[part].is_distinct())
    };
    let are_alike = |old: MdId, new: MdId| {
        let length = |node: MdId| metadata[node].operands().len();
        old == new || holds_distinct(old) && holds_distinct(new) && length(old) == length(new)
    };
    metadata[one].len() == metadata[other].len()
        && metadata[one]
            .iter()
            .all(|&(kind, old)| metadata.get(other, kind).is_some_and(|new| are_alike(old, new)))
}

/// A longest subsequence in which the second numbers rise, by patience sorting.
pub(crate) fn longest_rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, pair) in pairs.iter().enumerate() {
        let length = tails.partition_point(|&tail| pairs[tail].1 < pair.1);
        previous.push(tails[..length].last().copied());
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let mut chain: Vec<_> =
        std::iter::successors(tails.last().copied(), |&at| previous[at]).map(|at| pairs[at]).collect();
    chain.reverse();
    chain
}
