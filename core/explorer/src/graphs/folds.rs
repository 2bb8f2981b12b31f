//! Sets of blocks that are drawn as one node: a loop that the user has folded, the cases of a wide
//! switch, and the cold paths. What holds the focus stays open.

use passlens_ir::{BlockId, Op};
use passlens_views::Side;
use passlens_views::graphs::{Choice, Control, Row};
use passlens_views::listing::Change;
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::is_large;
use super::sketch::{Sketch, block_item, count, window};
use crate::{Snapshot, Step};

/// A switch with more cases than this has one open at a time.
const MOST_CASES: usize = 8;
const LISTED_CASES: usize = 8;
/// Fewer are not worth a fold.
const LEAST_COLD_BLOCKS: usize = 3;
/// A block that more lead to is where the cases meet again.
const MOST_WAYS_INTO_CASE: usize = 3;

pub struct Fold {
    pub id: String,
    pub title: String,
    pub rows: Vec<Row>,
    /// Picking the fold goes to the first.
    pub blocks: Vec<BlockId>,
    /// The block after which it is drawn, in the same loops. Without one, it comes last.
    pub after: Option<BlockId>,
}

#[derive(Default)]
pub struct Folds {
    pub all: Vec<Fold>,
    pub of_block: FxHashMap<BlockId, usize>,
}

/// The menu that opens cold paths and cases, where a step has some to fold.
pub fn control(step: &Step) -> Option<Control> {
    let has_folds = |side: &Snapshot| {
        !cold_blocks(step, side).is_empty() || side.func.blocks().any(|block| !cases(side, block).is_empty())
    };
    let options = [(Choice::SidePaths(false), "folded"), (Choice::SidePaths(true), "shown")];
    Side::BOTH.into_iter().any(|side| has_folds(&step[side])).then(|| Control::new("Side paths", options))
}

impl Folds {
    /// `focus` has the blocks that the user has pointed at. A switch opens on `anchor` too.
    pub fn new(sketch: &Sketch, order: &[BlockId], focus: &[BlockId], anchor: BlockId) -> Folds {
        let (mut folds, folds_side_paths) = (Folds::default(), !sketch.settings.side_paths);
        let cold = cold_blocks(sketch.step, sketch.snapshot());
        if folds_side_paths && !focus.iter().any(|block| cold.contains(block)) {
            let blocks: Vec<_> = order.iter().copied().filter(|block| cold.contains(block)).collect();
            let title = count(blocks.len(), "cold block", "cold blocks");
            folds.add(Fold { id: "cold".into(), title, rows: Vec::new(), blocks, after: None });
        }
        for &block in order {
            folds.fold_loop(sketch, block, focus);
            if folds_side_paths && !folds.of_block.contains_key(&block) {
                folds.fold_cases(sketch, block, &[focus, &[anchor]].concat());
            }
        }
        folds
    }

    /// A block stays in the first fold that has it.
    fn add(&mut self, mut fold: Fold) {
        fold.blocks.retain(|block| !self.of_block.contains_key(block));
        if !fold.blocks.is_empty() {
            self.of_block.extend(fold.blocks.iter().map(|&block| (block, self.all.len())));
            self.all.push(fold);
        }
    }

    /// The header stands for the whole loop, so selecting it does not open the fold.
    fn fold_loop(&mut self, sketch: &Sketch, header: BlockId, focus: &[BlockId]) {
        let is_wanted = sketch.settings.folded.contains(&block_item(header));
        let Some(id) = sketch.loops.with_header(header).filter(|_| is_wanted) else { return };
        if !focus.iter().any(|&block| sketch.loops.contains(id, block)) {
            let blocks = sketch.loops.blocks(id).to_vec();
            let title =
                format!("loop {}: {}", sketch.block_name(header), count(blocks.len(), "block", "blocks"));
            self.add(Fold {
                id: format!("loop-{header}"),
                title,
                rows: Vec::new(),
                blocks,
                after: Some(header),
            });
        }
    }

    fn fold_cases(&mut self, sketch: &Sketch, switch: BlockId, open: &[BlockId]) {
        let (cases, dominators) = (cases(sketch.snapshot(), switch), sketch.facts.dominators());
        let is_open = |head: BlockId| open.iter().any(|&block| dominators.dominates(head, block));
        let closed: Vec<_> = cases.iter().copied().filter(|&(_, head)| !is_open(head)).collect();
        let shown = window(closed.len(), LISTED_CASES, cases.iter().position(|&(_, head)| is_open(head)));
        let row = |text, &(_, head): &(usize, BlockId)| Row {
            item: Some(block_item(head)),
            text,
            is_fold: true,
            ..Row::default()
        };
        let case = |case @ &(index, head): &(usize, BlockId)| {
            let (_, label) = super::cfg::branch(sketch, sketch.facts.func().terminator(switch), index);
            let text = label.map(|it| it + ": ").unwrap_or_default() + &sketch.block_name(head);
            Row { change: change_in(sketch, dominators.subtree(head)), ..row(text, case) }
        };
        let earlier = closed[..shown.start].last().map(|it| row(format!("… {} more", shown.start), it));
        let later = closed.get(shown.end).map(|it| row(format!("… {} more", closed.len() - shown.end), it));
        self.add(Fold {
            id: format!("cases-{switch}"),
            title: count(closed.len(), "folded case", "folded cases"),
            rows: earlier.into_iter().chain(closed[shown].iter().map(case)).chain(later).collect(),
            blocks: closed.iter().flat_map(|&(_, head)| dominators.subtree(head)).copied().collect(),
            after: Some(switch),
        });
    }
}

/// Whether the step has changed anything in `blocks`.
pub fn change_in(sketch: &Sketch, blocks: &[BlockId]) -> Change {
    let mut insts = blocks.iter().flat_map(|&block| sketch.facts.func().insts(block));
    if insts.all(|inst| sketch.step.changes.of_inst(inst) == Change::Same) {
        Change::Same
    } else {
        Change::Changed
    }
}

/// The first block of each case, with its index among the successors. Nothing, unless there are many.
fn cases(side: &Snapshot, switch: BlockId) -> Vec<(usize, BlockId)> {
    let (func, mut seen) = (&side.func, FxHashSet::default());
    if func.successors(switch).len() <= MOST_CASES {
        return Vec::new();
    }
    let dominators = side.facts().dominators();
    let is_case = |&(_, head): &(usize, BlockId)| {
        seen.insert(head)
            && dominators.parent(head) == Some(switch)
            && func.predecessors(head).iter().filter(|&&from| from != switch).count() < MOST_WAYS_INTO_CASE
    };
    let cases: Vec<_> = func.successors(switch).iter().copied().enumerate().filter(is_case).collect();
    if cases.len() > MOST_CASES { cases } else { Vec::new() }
}

/// In a large function, the blocks that only an exception reaches, or from which it can only fail.
fn cold_blocks(step: &Step, side: &Snapshot) -> FxHashSet<BlockId> {
    if !is_large(step) {
        return FxHashSet::default();
    }
    let (func, dominators) = (&side.func, side.facts().dominators());
    let (order, end) = (dominators.reverse_postorder(), |block| func[func.terminator(block)].op);
    let normal_successors = |block| {
        func.successors(block).iter().take(if matches!(end(block), Op::Invoke(_)) { 1 } else { usize::MAX })
    };
    let mut cold = FxHashSet::default();
    let (mut warm, mut waiting) = (FxHashSet::default(), vec![func.entry()]);
    while let Some(block) = waiting.pop() {
        if warm.insert(block) {
            waiting.extend(normal_successors(block));
        }
    }
    // One that never returns ends in `exit`, say, and that is no failure.
    if order.iter().any(|block| end(*block) == Op::Ret && warm.contains(block)) {
        for &block in order.iter().rev() {
            if end(block) != Op::Ret && normal_successors(block).all(|next| cold.contains(next)) {
                cold.insert(block);
            }
        }
    }
    cold.extend(order.iter().filter(|block| !warm.contains(block)));
    if cold.len() >= LEAST_COLD_BLOCKS { cold } else { FxHashSet::default() }
}
