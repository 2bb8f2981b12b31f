//! Tidies the control-flow graph with small rewrites, until none applies.
//!
//! A sweep down the graph folds branches and joins blocks. A sweep up it takes edges past blocks
//! that do nothing. Each goes in the direction in which one rewrite prepares the next.

mod branches;
mod bypass;
mod reasons;
mod select;
mod switches;

pub(crate) use branches::target_for;
use cranelift_entity::EntitySet;
use passlens_ir::{BlockId, Function, Op};
pub(crate) use reasons::{Cleanup, Kept};
use smallvec::SmallVec;

use crate::Editor;
use crate::dead_code::dce::erase_unreachable;

/// Real code settles in a few rounds. The limit keeps the work linear on code that is built not to.
const MOST_ROUNDS: u32 = 24;

/// Those with no twin name what this pass never does. Nor does it copy an instruction to merge two branches,
/// so it keeps to any `bonus-inst-threshold`.
pub(crate) const OPTIONS: &[&str] = &[
    "speculate-blocks",
    "no-speculate-blocks",
    "simplify-cond-branch",
    "no-simplify-cond-branch",
    "keep-loops",
    "no-keep-loops",
    "switch-range-to-icmp",
    "no-switch-range-to-icmp",
    "bonus-inst-threshold=N",
    "no-forward-switch-cond",
    "no-switch-to-arithmetic",
    "no-switch-to-lookup",
    "no-hoist-common-insts",
    "no-hoist-loads-stores-with-cond-faulting",
    "no-sink-common-insts",
    "no-speculate-unpredictables",
];

pub(crate) fn run(editor: &mut Editor) {
    let mut rounds = 0;
    editor.repeat_until_stable(|editor| {
        let before = editor.func().epoch();
        erase_unreachable(editor, Cleanup::Unreachable);
        sweep_down(editor);
        erase_unreachable(editor, Cleanup::Unreachable);
        sweep_up(editor);
        rounds += 1;
        editor.func().epoch() != before && rounds < MOST_ROUNDS
    });
}

fn sweep_down(editor: &mut Editor) {
    for &block in editor.facts().reverse_postorder().iter() {
        if !editor.func().has_block(block) || erase_if_orphaned(editor, block) {
            continue;
        }
        fold_trivial_phis(editor, block);
        let mut unseen = editor.func().first_inst(block);
        while let Some(first) = unseen {
            branches::cut_after_noreturn(editor, first);
            switches::simplify(editor, block);
            let targets = SmallVec::<[BlockId; 4]>::from_slice(editor.func().successors(block));
            if branches::fold(editor, block) {
                targets.into_iter().for_each(|target| _ = erase_if_orphaned(editor, target));
            }
            // A loop that nothing enters any more is orphaned by the loss of its own back edge.
            unseen = editor.func().has_block(block).then(|| absorb_successor(editor, block)).flatten();
        }
    }
}

/// The pad of a funclet waits for the end of the sweep, since it must go together with its users.
fn erase_if_orphaned(editor: &mut Editor, block: BlockId) -> bool {
    let func = editor.func();
    let is_orphaned = func.has_block(block) && block != func.entry() && func.predecessors(block).is_empty();
    if is_orphaned && !func.is_pad(block) && !func[block].address_taken {
        editor
            .commit(block, Cleanup::Unreachable(vec![block]), |editor, _| editor.erase_unreachable(&[block]));
    }
    is_orphaned
}

fn fold_trivial_phis(editor: &mut Editor, block: BlockId) {
    for phi in editor.func().phis(block).collect::<SmallVec<[_; 8]>>() {
        let mut values = editor.func().operands(phi).iter().copied().filter(|&value| value != phi.into());
        if let Some(value) = values.next().filter(|&first| values.all(|value| value == first)) {
            editor.commit(phi, Cleanup::TrivialPhi { phi, value }, |editor, _| editor.replace(phi, value));
        }
    }
}

/// Gives the first of the instructions that came over.
fn absorb_successor(editor: &mut Editor, block: BlockId) -> Option<passlens_ir::InstId> {
    let func = editor.func();
    let successor = jump_target(func, block).filter(|&next| next != block && !func[next].address_taken)?;
    let first = (func.predecessors(successor).len() == 1).then(|| func.first_non_phi(successor))?;
    editor.commit(successor, Cleanup::Joined { block, successor }, |editor, _| {
        editor.absorb_successor(block)
    })?;
    Some(first)
}

fn sweep_up(editor: &mut Editor) {
    let order = editor.facts().reverse_postorder();
    let headers = cycle_headers(editor.func(), &order);
    let on_conditions = editor.switch("simplify-cond-branch") != Some(false);
    let speculates = on_conditions && editor.switch("speculate-blocks") != Some(false);
    let keeps_loops = editor.switch("keep-loops") != Some(false);
    for &block in order.iter().filter(|_| speculates) {
        if editor.func().has_block(block) {
            select::convert(editor, block, &headers);
        }
    }
    for &block in order.iter().rev() {
        if editor.func().has_block(block) {
            if on_conditions {
                bypass::thread_known_branch(editor, block, &headers);
            }
            bypass::remove_if_empty(editor, block, &headers, keeps_loops);
        }
    }
}

/// The blocks that an edge goes back to.
pub(super) fn cycle_headers(func: &Function, reverse_postorder: &[BlockId]) -> EntitySet<BlockId> {
    let (mut earlier, mut headers) = (EntitySet::with_capacity(func.block_capacity()), EntitySet::new());
    for &block in reverse_postorder {
        earlier.insert(block);
        headers.extend(func.successors(block).iter().copied().filter(|&next| earlier.contains(next)));
    }
    headers
}

/// Where `block` goes, if it ends in an unconditional branch.
fn jump_target(func: &Function, block: BlockId) -> Option<BlockId> {
    (func[func.terminator(block)].op == Op::Br).then(|| func.successors(block)[0])
}
