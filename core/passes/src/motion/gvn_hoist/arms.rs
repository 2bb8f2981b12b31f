//! The code that control is bound for once it takes one edge of a branch.

use std::cell::OnceCell;

use passlens_analysis::{Facts, Interruption};
use passlens_ir::{BlockId, DomTree, Function, InstId, sort_by_key};
use smallvec::{SmallVec, smallvec};

/// How many blocks are looked at after each edge.
const LONGEST_ARM: usize = 12;

pub(super) struct Arm {
    pub entry: BlockId,
    /// In reverse postorder, each with whether every path through the arm passes it.
    blocks: SmallVec<[(BlockId, bool); 4]>,
    first_interruption: OnceCell<Option<(InstId, Interruption)>>,
}

impl Arm {
    /// One arm for each successor of `block`, in preorder. `None` if it does not branch, or if some
    /// successor can be reached without it, so that nothing there may be taken away.
    pub fn all_of(func: &Function, dominators: &DomTree, block: BlockId) -> Option<Vec<Self>> {
        let mut entries: SmallVec<[BlockId; 4]> = func.successors(block).into();
        sort_by_key(&mut entries, |&entry| dominators.preorder_index(entry));
        entries.dedup();
        let is_branch = entries.len() > 1 && !func[func.terminator(block)].op.is_pad();
        (is_branch && entries.iter().all(|&entry| dominators.strictly_dominates(block, entry)))
            .then(|| entries.into_iter().map(|entry| Self::new(func, dominators, entry)).collect())
    }

    /// Follows all paths at once, until one leaves the function or the arm, or goes round a loop.
    fn new(func: &Function, dominators: &DomTree, entry: BlockId) -> Self {
        let mut blocks = SmallVec::new();
        let mut frontier: SmallVec<[BlockId; 4]> = smallvec![entry];
        while let Some(block) = frontier.pop() {
            blocks.push((block, frontier.is_empty()));
            let successors = func.successors(block);
            let leads_on = |&next: &BlockId| {
                dominators.dominates(entry, next) && dominators.rpo_index(next) > dominators.rpo_index(block)
            };
            if successors.is_empty()
                || blocks.len() + successors.len() > LONGEST_ARM
                || !successors.iter().all(leads_on)
            {
                break;
            }
            frontier.extend_from_slice(successors);
            sort_by_key(&mut frontier, |&next| std::cmp::Reverse(dominators.rpo_index(next)));
            frontier.dedup();
        }
        Self { entry, blocks, first_interruption: OnceCell::new() }
    }

    /// To be called once instructions may have moved in or out.
    pub fn forget_contents(&mut self) {
        self.first_interruption.take();
    }

    /// The instructions that every path through the arm passes.
    pub fn insts(&self, func: &Function) -> impl Iterator<Item = InstId> {
        self.blocks.iter().filter(|(_, certain)| *certain).flat_map(|&(block, _)| func.insts(block))
    }

    pub fn holds(&self, func: &Function, inst: InstId) -> bool {
        func.has_inst(inst) && self.blocks.contains(&(func.block_of(inst), true))
    }

    pub fn holding(arms: &[Self], facts: Facts, inst: InstId) -> Option<usize> {
        let dominators = facts.dominators();
        let place = dominators.preorder_index(facts.func().block_of(inst));
        let index =
            arms.partition_point(|arm| dominators.preorder_index(arm.entry) <= place).checked_sub(1)?;
        arms[index].holds(facts.func(), inst).then_some(index)
    }

    /// What may keep control from getting from the start of the arm to `inst`.
    pub fn interruption_before(&self, facts: Facts, inst: InstId) -> Option<(InstId, Interruption)> {
        let (func, dominators) = (facts.func(), facts.dominators());
        let first = self.first_interruption.get_or_init(|| {
            let mut insts = self.blocks.iter().flat_map(|&(block, _)| func.insts(block));
            insts.find_map(|inst| Some((inst, facts.interruption(inst)?)))
        });
        first.filter(|&(first, _)| match func.has_inst(first).then(|| func.block_of(first)) {
            Some(block) if block == func.block_of(inst) => func.comes_before(first, inst),
            block => {
                block.is_none_or(|b| dominators.rpo_index(b) < dominators.rpo_index(func.block_of(inst)))
            }
        })
    }
}
