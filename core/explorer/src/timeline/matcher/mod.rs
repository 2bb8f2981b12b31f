//! Finds lineage between two versions of a function that share no ids.
//!
//! The surest evidence is used first: names, then equal operations on operands that are already paired,
//! then a diff of what is left, in which instructions look ever more alike. The two versions must share
//! their tables of types and constants. A wrong pair can only make a picture worse: no verdict reads it.

mod blocks;
mod insts;
mod pairs;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use passlens_ir::{BlockId, Counterparts, Function, InstId, Module};
use passlens_passes::Event;
use passlens_views::Pair;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Recipe, Record, Snapshot, Step, longest_rising};
use insts::Likeness;
use pairs::Pairs;

struct Matcher<'a> {
    before: &'a Function,
    after: &'a Function,
    insts: Pairs<InstId>,
    blocks: Pairs<BlockId>,
}

/// For each part of `after`, the part of `before` that it is. If passes made both from one `ancestor`,
/// they share its ids.
pub(crate) fn counterparts(before: &Function, after: &Function, ancestor: Option<&Function>) -> Counterparts {
    let mut matcher = Matcher { before, after, insts: Pairs::default(), blocks: Pairs::default() };
    matcher.pair_known_blocks(ancestor.map_or(0, Function::block_capacity));
    matcher.pair_known_insts(ancestor.map_or(0, Function::inst_capacity));
    for likeness in Likeness::FALLING {
        matcher.follow_operands();
        matcher.pair_in_order(likeness);
    }
    matcher.pair_blocks();
    Counterparts { insts: matcher.insts.into_earlier(), blocks: matcher.blocks.into_earlier() }
}

/// The function of `earlier`'s name in `module`, with the ids of `earlier`.
pub(super) fn adopt(earlier: &Snapshot, mut module: Module, ancestor: Option<&Function>) -> Rc<Snapshot> {
    let (old, function) = (&earlier.func, earlier.func.id());
    let own = module.take_body(function).expect("both sides define the function");
    module.set_body(own.with_ids_of(old, counterparts(old, &own, ancestor)).into());
    Snapshot::new(module, function).expect("it has just been given a body")
}

/// A step from `before` to the function of that name in `module`.
pub(super) fn step(
    name: &str,
    before: Rc<Snapshot>,
    module: Module,
    ancestor: Option<&Function>,
    recipe: Recipe,
) -> Step {
    let after = adopt(&before, module, ancestor);
    let (old, new) = (&before.func, &after.func);
    let lineage = moves(old, new).into_iter().map(Event::Moved).chain(replacements(old, &after)).collect();
    Step::new(name, Pair { before, after }, Record { changed: true, lineage, ..Record::default() }, recipe)
}

/// What is in another block, or out of order in its own. Splitting or merging blocks moves nothing.
fn moves(before: &Function, after: &Function) -> Vec<InstId> {
    let positions: FxHashMap<InstId, usize> = before.all_insts().zip(0..).collect();
    let mut moved = Vec::new();
    for block in after.blocks() {
        let old: Vec<InstId> = after.insts(block).filter(|&inst| before.has_inst(inst)).collect();
        let has_stayed = |inst: InstId| {
            let (home, end) = (before.block_of(inst), after.terminator(block));
            home == block
                || before.terminator(home) == end
                || !after.has_block(home) && is_whole_in(before, after, home, block)
        };
        let stayed = old.iter().enumerate().filter(|&(_, &inst)| has_stayed(inst));
        let order: Vec<_> = stayed.map(|(index, inst)| (index, positions[inst])).collect();
        let in_order: FxHashSet<usize> = longest_rising(&order).into_iter().map(|(index, _)| index).collect();
        moved.extend(
            old.iter().enumerate().filter(|(index, _)| !in_order.contains(index)).map(|(_, &inst)| inst),
        );
    }
    moved
}

/// Whether what is left of the block `home` starts and ends in `block`.
fn is_whole_in(before: &Function, after: &Function, home: BlockId, block: BlockId) -> bool {
    let is_left = |inst: &InstId| after.has_inst(*inst);
    let ends = [before.insts(home).find(is_left), before.insts_backward(home).find(is_left)];
    ends.into_iter().flatten().all(|inst| after.block_of(inst) == block)
}

/// Each instruction that is gone, and whose users that are left all use one other value in its place.
fn replacements<'a>(before: &'a Function, side: &'a Snapshot) -> impl Iterator<Item = Event> + 'a {
    let after = &*side.func;
    before.all_insts().filter(|&inst| !after.has_inst(inst)).filter_map(move |inst| {
        let left =
            before.uses(inst).filter(|site| after.has_inst(site.user) && !before[site.user].op.is_phi());
        let mut stand_ins = left.map(|site| {
            after.operands(site.user).get(site.index).filter(|_| before[site.user].op == after[site.user].op)
        });
        let by = *stand_ins.next()?.filter(|&&by| side.module.type_of(after, by) == before[inst].ty)?;
        stand_ins.all(|other| other == Some(&by)).then_some(Event::Replaced { inst, by })
    })
}
