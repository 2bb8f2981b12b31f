//! Takes edges past a block that holds only phis and a branch.

use std::collections::BTreeMap;

use cranelift_entity::EntitySet;
use passlens_analysis::Facts;
use passlens_ir::{BlockId, Function, InstId, MdKind, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cleanup, Kept, jump_target, target_for};
use crate::Editor;

pub(super) fn remove_if_empty(
    editor: &mut Editor,
    block: BlockId,
    headers: &EntitySet<BlockId>,
    keeps_loops: bool,
) {
    let func = editor.func();
    let Some(target) = jump_target(func, block).filter(|&target| target != block && is_passable(func, block))
    else {
        return;
    };
    let sources = distinct_sources(func, block);
    if sources.is_empty() || !sources.iter().all(|&source| can_be_redirected(func, source)) {
        return;
    }
    let is_in_loop_shape =
        headers.contains(block) || headers.contains(target) && func.predecessors(block).len() > 1;
    if keeps_loops && is_in_loop_shape || is_marked_latch(editor.facts(), block) {
        return editor.refuse(block, Kept::LoopShape(block));
    }
    if let Some(&(source, phi)) = conflicts(func, block, &sources, target).first() {
        return editor.refuse(block, Kept::PhiNeedsEdge { block, source, phi });
    }
    editor.commit(block, Cleanup::Empty { block, target }, |editor, _| {
        redirect(editor, block, &sources, target);
        editor.erase_unreachable(&[block]);
    });
}

/// Where a block branches on its own phi, a predecessor that brings a constant knows the way on.
///
/// A loop header is left alone, since a way past it would be a second way into the loop.
pub(super) fn thread_known_branch(editor: &mut Editor, block: BlockId, headers: &EntitySet<BlockId>) {
    let (func, facts) = (editor.func(), editor.facts());
    let branch = func.terminator(block);
    let Some(&Value::Inst(phi)) = func.operands(branch).first() else { return };
    let is_candidate = matches!(func[branch].op, Op::CondBr | Op::Switch) && func.block_of(phi) == block;
    if !is_candidate || headers.contains(block) || is_marked_latch(facts, block) || !is_passable(func, block)
    {
        return;
    }
    let mut known: BTreeMap<BlockId, Vec<BlockId>> = BTreeMap::new();
    let mut seen = FxHashSet::default();
    for (source, value) in func.incoming(phi).rev().filter(|&(source, _)| seen.insert(source)) {
        if let Some(target) = target_for(facts, branch, value).filter(|_| can_be_redirected(func, source)) {
            known.entry(target).or_default().push(source);
        }
    }
    for (target, mut sources) in known {
        let refused: FxHashMap<_, _> =
            conflicts(editor.func(), block, &sources, target).into_iter().collect();
        sources.retain(|source| !refused.contains_key(source));
        if !sources.is_empty() {
            let reason = Cleanup::Threaded { block, phi, sources: sources.clone(), target };
            editor.commit(block, reason, |editor, _| redirect(editor, block, &sources, target));
        }
    }
}

/// Last first, the order in which edges are cheapest to remove.
fn distinct_sources(func: &Function, block: BlockId) -> Vec<BlockId> {
    let mut seen = FxHashSet::default();
    func.predecessors(block).iter().rev().copied().filter(|&source| seen.insert(source)).collect()
}

/// Whether it holds only phis and a branch, and its phis are needed only on the way out of it.
fn is_passable(func: &Function, block: BlockId) -> bool {
    let is_local = |phi: InstId| {
        func.uses(phi).all(|site| {
            func.block_of_use(site) == block
                && (!func[site.user].op.is_phi() || func.block_of(site.user) != block)
        })
    };
    !func[block].address_taken
        && func.first_non_phi(block) == func.terminator(block)
        && func.phis(block).all(is_local)
}

fn can_be_redirected(func: &Function, source: BlockId) -> bool {
    matches!(func[func.terminator(source)].op, Op::Br | Op::CondBr | Op::Switch | Op::Invoke(_))
}

fn is_marked_latch(facts: Facts, block: BlockId) -> bool {
    facts.metadata(facts.func().terminator(block), MdKind::Loop).is_some()
}

/// For each source, the value that `phi` gets when control comes from there through `block`.
fn value_through(func: &Function, block: BlockId, phi: InstId) -> impl Fn(BlockId) -> Value + use<> {
    let value = func.incoming_from(phi, block).expect("a phi has a value for each edge");
    let inner = value.as_inst().filter(|&inner| func.block_of(inner) == block);
    let by_source: FxHashMap<BlockId, Value> =
        inner.into_iter().flat_map(|inner| func.incoming(inner)).collect();
    move |source| by_source.get(&source).copied().unwrap_or(value)
}

/// The sources that already have an edge to `target`, on which one of its phis takes another value.
fn conflicts(
    func: &Function,
    block: BlockId,
    sources: &[BlockId],
    target: BlockId,
) -> Vec<(BlockId, InstId)> {
    let direct: Vec<BlockId> =
        sources.iter().copied().filter(|&source| func.has_edge(source, target)).collect();
    let mut conflicts = Vec::new();
    for phi in func.phis(target).filter(|_| !direct.is_empty()) {
        let through = value_through(func, block, phi);
        let differs = |&&source: &&BlockId| func.incoming_from(phi, source) != Some(through(source));
        conflicts.extend(direct.iter().filter(differs).map(|&source| (source, phi)));
    }
    conflicts
}

fn redirect(editor: &mut Editor, block: BlockId, sources: &[BlockId], target: BlockId) {
    let func = editor.func();
    let phis: Vec<_> = func.phis(target).map(|phi| (phi, value_through(func, block, phi))).collect();
    let mut edges = Vec::new();
    for &source in sources {
        edges.extend(editor.edges_between(source, block).into_iter().map(|index| (source, index)));
    }
    for &(source, index) in &edges {
        editor.set_named_block(editor.func().terminator(source), index, target);
    }
    for (phi, through) in phis {
        edges.iter().rev().for_each(|&(source, _)| editor.push_pair(phi, through(source), source));
    }
    let moved: FxHashSet<BlockId> = sources.iter().copied().collect();
    editor.remove_incoming(block, |source| moved.contains(&source));
}
