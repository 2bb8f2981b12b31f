//! A row of copies of a loop's body, each going on where the one before it ends.

use passlens_ir::{BlockId, InstId, MdKind, Op, Value};
use rustc_hash::FxHashSet;

use super::scopes::FreshScopes;
use crate::control_flow::simplifycfg::target_for;
use crate::loops::shape::{Shape, decide, fold_constants};
use crate::{Cloner, Editor};

/// Where the first iteration of the row gets the values of the header's phis.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum First {
    /// It is the loop itself, and the copies follow it.
    Original,
    /// It has phis of its own, since the row will be a loop before the old one.
    Looping,
    /// From the preheader, since the row runs once, before the loop.
    Once,
}

pub(super) struct Row<'a> {
    shape: &'a Shape,
    iterations: Vec<Cloner<FreshScopes>>,
    /// Each phi of the header, with what the last iteration hands on to it.
    pub handed_on: Vec<(InstId, Value)>,
}

impl<'a> Row<'a> {
    /// The back edge of the last copy is left for [`Self::lead_on`].
    pub fn new(editor: &mut Editor, shape: &'a Shape, copies: u64, first: First) -> Self {
        let func = editor.func();
        let before = if first == First::Original { shape.end(func) } else { Some(shape.header) };
        let next = |phi| (phi, func.incoming_from(phi, shape.latch).expect("the latch leads to the header"));
        let nexts: Vec<(InstId, Value)> = func.phis(shape.header).map(next).collect();
        let starts = nexts.iter().map(|&(phi, _)| (phi, shape.at_start(func, phi.into())));
        let mut row = Self {
            shape,
            iterations: Vec::new(),
            handed_on: starts.filter(|_| first == First::Once).collect(),
        };
        for number in 0..copies {
            let suffix = format!(".{}{number}", if first == First::Once { "peel" } else { "" });
            let mut cloner = Cloner::adapting(&suffix, FreshScopes::new(editor.facts(), shape));
            if number > 0 || first != First::Original {
                row.handed_on.iter().for_each(|&(phi, value)| cloner.map(phi, value));
                cloner.clone_blocks(editor, &shape.blocks, before);
                shape.join_exits(editor, &cloner);
            }
            row.handed_on = nexts.iter().map(|&(phi, next)| (phi, cloner.value(next))).collect();
            row.iterations.push(cloner);
        }
        if first == First::Original && copies > 1 {
            FreshScopes::new(editor.facts(), shape).renew_in_place(editor, shape);
        }
        for number in 1..copies {
            row.redirect(editor, number - 1, row.block(number, shape.header));
        }
        row
    }

    pub fn block(&self, copy: u64, original: BlockId) -> BlockId {
        self.iterations[copy as usize].block(original)
    }

    pub fn in_first(&self, phi: InstId) -> InstId {
        self.iterations[0].value(phi.into()).as_inst().expect("the first copy has phis")
    }

    fn redirect(&self, editor: &mut Editor, copy: u64, to: BlockId) -> BlockId {
        let (header, latch) = (self.block(copy, self.shape.header), self.block(copy, self.shape.latch));
        let edge = editor.func().successors(latch).iter().position(|&next| next == header);
        let branch = editor.func().terminator(latch);
        editor.set_named_block(branch, edge.expect("the latch leads to the header"), to);
        editor.set_metadata(branch, MdKind::Loop, None);
        latch
    }

    /// Sends the back edge of the last copy to `to`, and gives the block that it leaves.
    pub fn lead_on(&self, editor: &mut Editor, to: BlockId) -> BlockId {
        self.redirect(editor, self.iterations.len() as u64 - 1, to)
    }

    pub fn blocks(&self) -> Vec<BlockId> {
        self.iterations.iter().flat_map(|it| self.shape.blocks.iter().map(|&block| it.block(block))).collect()
    }
}

/// Folds what has become constant in `blocks`, drops what is dead, and joins what runs straight on.
/// The first block is the only way in.
pub(super) fn tidy(editor: &mut Editor, blocks: &[BlockId]) {
    for &block in blocks {
        if editor.func().predecessors(block).len() == 1 {
            editor.fold_phis(block);
        }
        fold_constants(editor, &[block]);
        let branch = editor.func().terminator(block);
        let target =
            editor.func().operands(branch).first().and_then(|&it| target_for(editor.facts(), branch, it));
        target.into_iter().for_each(|target| decide(editor, block, target));
    }
    let (mut dead, mut work): (FxHashSet<BlockId>, _) = (blocks.iter().copied().collect(), vec![blocks[0]]);
    let inside = dead.clone();
    while let Some(block) = work.pop() {
        if dead.remove(&block) {
            work.extend(editor.func().successors(block));
        }
    }
    editor
        .erase_unreachable(&blocks.iter().copied().filter(|block| dead.contains(block)).collect::<Vec<_>>());
    for &block in blocks {
        while editor.func().has_block(block)
            && editor.func()[editor.func().terminator(block)].op == Op::Br
            && let next = editor.func().successors(block)[0]
            && inside.contains(&next)
            && next != blocks[0]
            && editor.func().predecessors(next).len() == 1
        {
            editor.absorb_successor(block);
        }
    }
    for &block in blocks.iter().rev() {
        for inst in editor.func().insts_backward(block).collect::<Vec<_>>() {
            if editor.facts().is_dead(inst) {
                editor.erase(inst);
            }
        }
    }
}
