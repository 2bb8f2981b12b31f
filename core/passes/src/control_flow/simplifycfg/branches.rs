//! Removes the edges that can never be taken.

use passlens_analysis::Facts;
use passlens_ir::{BlockId, ConstKind, Flag, InsertPoint, Inst, InstId, MdKind, Op, Tail, Value};

use super::Cleanup;
use crate::Editor;
use crate::dead_code::dce::erase_dead;

/// How many blocks up to look for a branch that settles a condition.
const FARTHEST_GUARD: usize = 6;

/// Where `branch` goes when its operand is `value`, if that is a constant that decides it.
pub(crate) fn target_for(facts: Facts, branch: InstId, value: Value) -> Option<BlockId> {
    let (func, targets) = (facts.func(), facts.func().named_blocks(branch));
    match (func[branch].op, facts.module().constants.kind_of(value)?) {
        (Op::CondBr, ConstKind::Int(truth)) => Some(targets[usize::from(truth.is_zero())]),
        (Op::Switch, ConstKind::Int(_)) => {
            let case = func.operands(branch).iter().skip(1).position(|&case| case == value);
            Some(targets[case.map_or(0, |case| case + 1)])
        }
        (Op::IndirectBr, &ConstKind::BlockAddress(function, target)) => {
            (function == func.id() && targets.contains(&target)).then_some(target)
        }
        _ => None,
    }
}

/// Turns the terminator into a jump if it can go only one way, and says whether it did.
pub(super) fn fold(editor: &mut Editor, block: BlockId) -> bool {
    let branch = editor.func().terminator(block);
    if matches!(editor.func()[branch].op, Op::Invoke(_)) {
        return call_without_unwinding(editor, branch).is_some();
    }
    let Some((target, reason)) = only_way(editor.facts(), branch) else { return false };
    if matches!(reason, Cleanup::ImpliedCondition { .. })
        && editor.switch("simplify-cond-branch") == Some(false)
    {
        return false;
    }
    let condition = editor.func().operands(branch)[0];
    let is_folded = editor.commit(branch, reason, |editor, _| editor.jump_to(block, target)).is_some();
    erase_dead(editor, [condition]);
    is_folded
}

fn only_way(facts: Facts, branch: InstId) -> Option<(BlockId, Cleanup)> {
    let (func, block) = (facts.func(), facts.func().block_of(branch));
    if !matches!(func[branch].op, Op::CondBr | Op::Switch | Op::IndirectBr) {
        return None;
    }
    let (condition, targets) = (func.operands(branch)[0], func.named_blocks(branch));
    if let Some(target) = target_for(facts, branch, condition) {
        return Some((target, Cleanup::ConstantCondition { block, target, condition }));
    }
    let first = *targets.first()?;
    if targets.iter().all(|&target| target == first) {
        return Some((first, Cleanup::SameTargets { block, target: first }));
    }
    let (guard, truth) =
        (func[branch].op == Op::CondBr).then(|| settled_above(facts, block, condition))??;
    let target = targets[usize::from(!truth)];
    Some((target, Cleanup::ImpliedCondition { block, target, condition, truth, guard }))
}

/// A block on the only way to `block` whose branch settles `condition`, and the outcome.
fn settled_above(facts: Facts, start: BlockId, condition: Value) -> Option<(BlockId, bool)> {
    let (func, mut block) = (facts.func(), start);
    for _ in 0..FARTHEST_GUARD {
        let &[above] = func.predecessors(block) else { return None };
        let guard = func.terminator(above);
        if func[guard].op == Op::CondBr
            && let Some(truth) =
                facts.values().implies(func.operands(guard)[0], func.successors(above)[0] == block, condition)
        {
            return Some((above, truth));
        }
        block = above;
    }
    None
}

/// Funclets are left alone: with them, a fault of the hardware may unwind out of any call.
fn call_without_unwinding(editor: &mut Editor, invoke: InstId) -> Option<()> {
    let (func, site) = (editor.func(), editor.facts().call_site(invoke)?);
    let &[normal, unwind] = func.named_blocks(invoke) else { return None };
    if !site.has(Flag::NoUnwind) || !matches!(func[func.first_non_phi(unwind)].op, Op::LandingPad { .. }) {
        return None;
    }
    let metadata = editor
        .module
        .metadata
        .filtered(func[invoke].metadata, |kind| !matches!(kind, MdKind::Prof | MdKind::Loop));
    let (call, operands) =
        (Inst { op: Op::Call(site.call), metadata, ..func[invoke] }, func.operands(invoke).to_vec());
    let block = func.block_of(invoke);
    editor.commit(invoke, Cleanup::NeverUnwinds(invoke), |editor, _| {
        let records = editor.take_records(invoke);
        let call = editor.insert(call, &operands, InsertPoint::Before(invoke));
        records.into_iter().for_each(|record| editor.add_record(call, record));
        editor.replace_uses(invoke, call.into());
        editor.jump_to(block, normal);
    })
}

/// Looks at `first` and the rest of its block.
pub(super) fn cut_after_noreturn(editor: &mut Editor, first: InstId) {
    let (func, facts) = (editor.func(), editor.facts());
    let never_returns = |&inst: &InstId| {
        matches!(func[inst].op, Op::Call(call) if call.tail != Tail::MustTail)
            && facts.call_site(inst).is_some_and(|site| site.has(Flag::NoReturn))
    };
    let call = std::iter::once(first).chain(func.insts_after(first)).find(never_returns);
    if let Some(call) = call
        && let Some(next) = func.next_inst(call).filter(|&next| func[next].op != Op::Unreachable)
    {
        editor.commit(call, Cleanup::NeverReturns(call), |editor, _| editor.cut_off(next));
    }
}
