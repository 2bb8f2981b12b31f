//! Which blocks of a function are drawn, and in what order.

use std::collections::VecDeque;

use passlens_ir::BlockId;
use passlens_views::graphs::Extent;
use passlens_views::listing::Change;
use passlens_views::{Item, Side};
use rustc_hash::FxHashSet;

use super::folds::{Fold, Folds};
use super::sketch::{Sketch, block_item};

/// The most nodes of one graph that the page draws at once.
pub const MOST_NODES: usize = 120;

pub struct Region {
    /// All blocks, from the top of the drawing down.
    pub order: Vec<BlockId>,
    pub folds: Folds,
    /// Those that are drawn, or would be if they were in no fold.
    near: FxHashSet<BlockId>,
}

impl Region {
    /// The whole function if it fits, once it is folded. Otherwise the largest loop around the focus that
    /// fits, with the blocks next to it, or else the blocks nearest to the focus. `cost` counts a block's nodes.
    pub fn new(sketch: &mut Sketch, extent: Extent, cost: impl Fn(BlockId) -> usize) -> Region {
        let order = top_down(sketch);
        let mut region = Region { near: order.iter().copied().collect(), order, folds: Folds::default() };
        let Extent::Around(focus) = extent else { return region };
        let (anchor, focused) = (anchor(sketch, focus), focused(sketch, focus));
        region.folds = Folds::new(sketch, &region.order, &focused, anchor);
        let Folds { all, of_block } = &region.folds;
        let cost = |block| {
            of_block.get(&block).map_or_else(|| cost(block), |&it| usize::from(all[it].blocks[0] == block))
        };
        let fits = |blocks: &[BlockId]| {
            blocks.iter().try_fold(MOST_NODES, |left, &block| left.checked_sub(cost(block))).is_some()
        };
        let (total, loops) = (region.order.len(), &sketch.loops);
        if fits(&region.order) {
            sketch.folded |= !all.is_empty();
            sketch.caveat =
                (!all.is_empty()).then(|| format!("{} of {total} blocks are folded.", of_block.len()));
            return region;
        }
        let (start, reach, place) = match loops.around(anchor).take_while(|&id| fits(loops.blocks(id))).last()
        {
            Some(id) => (loops.blocks(id), 1, format!("the loop {}", sketch.block_name(loops.header(id)))),
            None => (&[anchor][..], usize::MAX, sketch.block_name(anchor)),
        };
        let start = [start, &focused].concat();
        region.near = surroundings(sketch, &region.folds, &start, reach, cost);
        let shown = region.blocks().count();
        sketch.folded = true;
        sketch.caveat = Some(format!(
            "Showing {shown} of {total} blocks, around {place}. At most {MOST_NODES} nodes are drawn at once."
        ));
        region
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.near.contains(&block) && !self.folds.of_block.contains_key(&block)
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        self.order.iter().copied().filter(|&block| self.contains(block))
    }

    /// The folds that belong among the drawn blocks.
    pub fn near_folds(&self) -> impl Iterator<Item = &Fold> {
        let is_near = |block: &BlockId| self.near.contains(block);
        self.folds.all.iter().filter(move |it| it.after.iter().all(is_near) && it.blocks.iter().any(is_near))
    }
}

/// Where the focus is on either side, so that a move is seen from both its ends. The header of a folded
/// loop stands for the fold.
fn focused(sketch: &Sketch, focus: Option<Item>) -> Vec<BlockId> {
    let focus = focus.filter(|item| !sketch.settings.folded.contains(item));
    let blocks = Side::BOTH.into_iter().filter_map(|side| sketch.step[side].block_at(focus?));
    blocks.filter_map(|block| sketch.block_at(block_item(block))).collect()
}

/// Reverse postorder, but with each loop in one piece. Unreachable blocks stand beside the entry.
fn top_down(sketch: &Sketch) -> Vec<BlockId> {
    let (func, loops, dominators) = (sketch.facts.func(), &sketch.loops, sketch.facts.dominators());
    let mut order = vec![func.entry()];
    order.extend(func.blocks().filter(|&block| !dominators.is_reachable(block)));
    for &block in &dominators.reverse_postorder()[1..] {
        match loops.with_header(block) {
            Some(id) if loops.depth(block) == 1 => order.extend(loops.blocks(id)),
            _ if loops.depth(block) == 0 => order.push(block),
            _ => {}
        }
    }
    order
}

/// The block to draw around. Where this side lacks the focus, it follows the other side.
fn anchor(sketch: &Sketch, focus: Option<Item>) -> BlockId {
    let other = sketch.other_side();
    let in_other = |item| {
        let block = other.block_at(item)?;
        other.facts().dominators().ancestors(block).find_map(|above| sketch.block_at(block_item(above)))
    };
    let first_change = || {
        let changed_block = |side: Side| {
            let func = &sketch.step[side].func;
            let inst = func.all_insts().find(|&inst| sketch.step.changes.of_inst(inst) != Change::Same)?;
            Some(block_item(func.block_of(inst)))
        };
        Side::BOTH.into_iter().find_map(changed_block)
    };
    // Both sides go by where a moved instruction was, or they would show different parts.
    let before = &sketch.step[Side::Before];
    let origin = |item| before.inst(item).map(|inst| block_item(before.func.block_of(inst)));
    let found = |item| sketch.block_at(item).or_else(|| in_other(item));
    let of_focus =
        focus.and_then(|item| origin(item).and_then(|it| sketch.block_at(it)).or_else(|| found(item)));
    of_focus.or_else(|| found(first_change()?)).unwrap_or(sketch.facts.func().entry())
}

/// `start`, and the blocks within `reach` edges of it for which there is room, nearest first.
fn surroundings(
    sketch: &Sketch,
    folds: &Folds,
    start: &[BlockId],
    reach: usize,
    cost: impl Fn(BlockId) -> usize,
) -> FxHashSet<BlockId> {
    let func = sketch.facts.func();
    let mut drawn: FxHashSet<BlockId> = start.iter().copied().collect();
    let mut room = MOST_NODES.saturating_sub(drawn.iter().map(|&block| cost(block)).sum());
    // With no loop to show, a smaller neighbourhood is easier to find one's way in.
    if reach > 1 {
        room /= 4;
    }
    let mut queue: VecDeque<_> = start.iter().map(|&block| (block, 0)).collect();
    while let Some((block, distance)) = queue.pop_front().filter(|&(_, distance)| distance < reach) {
        // Cold paths are shared, and would lead back to blocks all over the function.
        let goes_back = distance == 0 || !folds.of_block.contains_key(&block);
        for &next in func.predecessors(block).iter().filter(|_| goes_back).chain(func.successors(block)) {
            if !drawn.contains(&next) {
                let Some(left) = room.checked_sub(cost(next)) else { return drawn };
                room = left;
                drawn.insert(next);
                queue.push_back((next, distance + 1));
            }
        }
    }
    drawn
}
