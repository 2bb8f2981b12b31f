//! What the branches on the way to a block have established.

use passlens_analysis::Facts;
use passlens_analysis::memory::ObjectKind;
use passlens_ir::{BlockId, InstId, IntPredicate, Op, TypeId, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::reasons::Redundant;
use crate::Editor;

/// How many of the nearest conditions are tried on a comparison, and how many one branch may give.
const MOST_CONDITIONS: usize = 8;

/// In `block` and all that it dominates, `value` equals `constant`, because of `branch`.
#[derive(Clone, Copy)]
struct Equality {
    value: Value,
    constant: Value,
    block: BlockId,
    branch: InstId,
}

#[derive(Default)]
pub(super) struct Conditions {
    /// Those that hold in the current block, the nearest last.
    stack: Vec<Equality>,
    by_value: FxHashMap<Value, Equality>,
}

impl Conditions {
    /// Blocks must come in the preorder of the dominator tree.
    pub fn enter(&mut self, editor: &Editor, block: BlockId) {
        let facts = editor.facts();
        let (func, dominators) = (facts.func(), facts.dominators());
        while let Some(stale) = self.stack.pop_if(|known| !dominators.dominates(known.block, block)) {
            self.by_value.remove(&stale.value);
        }
        let &[from] = func.predecessors(block) else { return };
        let branch = func.terminator(from);
        let constant = match (func[branch].op, func.operands(branch)) {
            (Op::CondBr, _) => {
                Some(facts.module().constants.bool(func.named_blocks(branch)[0] == block).into())
            }
            (Op::Switch, cases) => editor
                .edges_between(from, block)
                .first()
                .filter(|&&index| index > 0)
                .map(|&index| cases[index]),
            _ => None,
        };
        if let Some(constant) = constant {
            self.learn(facts, Equality { value: func.operands(branch)[0], constant, block, branch });
        }
    }

    fn learn(&mut self, facts: Facts, first: Equality) {
        let mut pending: SmallVec<[_; MOST_CONDITIONS]> = smallvec![first];
        for _ in 0..MOST_CONDITIONS {
            let Some(known) = pending.pop() else { return };
            if known.value.as_const().is_some() || self.by_value.contains_key(&known.value) {
                continue;
            }
            self.stack.push(known);
            self.by_value.insert(known.value, known);
            if facts.type_of(known.value) == TypeId::I1 {
                let truth = !facts.module().constants.is_zero(known.constant);
                let parts = facts.values().logical_parts(known.value, truth).into_iter().flatten();
                pending.extend(parts.map(|value| Equality { value, ..known }));
                let equal = compared_with_constant(facts, known.value, truth);
                pending.extend(equal.map(|(value, constant)| Equality { value, constant, ..known }));
            }
        }
    }

    /// Gives `inst` the constants that its operands are known to equal.
    pub fn substitute_operands(&self, editor: &mut Editor, inst: InstId) {
        // A phi reads its operands in other blocks, and an alloca's size is best left as written.
        if self.stack.is_empty() || matches!(editor.func()[inst].op, Op::Phi | Op::Alloca { .. }) {
            return;
        }
        for index in 0..editor.func().operands(inst).len() {
            if let Some(&Equality { value, constant, branch, .. }) =
                self.by_value.get(&editor.func().operands(inst)[index])
            {
                let reason = Redundant::KnownOperand { inst, value, constant, branch };
                editor.commit(inst, reason, |editor, _| editor.set_operand(inst, index, constant));
            }
        }
    }

    /// The result of a comparison, with the branch that settles it.
    pub fn decide(&self, facts: Facts, inst: InstId) -> Option<(bool, InstId)> {
        if !matches!(facts.func()[inst].op, Op::ICmp(_) | Op::FCmp(_)) || facts.func()[inst].ty != TypeId::I1
        {
            return None;
        }
        let conditions = self.stack.iter().rev().take(MOST_CONDITIONS);
        conditions.filter(|known| facts.type_of(known.value) == TypeId::I1).find_map(|known| {
            let truth = !facts.module().constants.is_zero(known.constant);
            Some((facts.values().implies(known.value, truth, inst.into())?, known.branch))
        })
    }
}

/// Equal pointers may belong to different objects, so of those only null is substituted.
fn compared_with_constant(facts: Facts, condition: Value, truth: bool) -> Option<(Value, Value)> {
    let inst = condition.as_inst()?;
    let predicate = if truth { IntPredicate::Eq } else { IntPredicate::Ne };
    let &[left, right] = facts.func().operands(inst) else { return None };
    let (value, constant) = if left.as_const().is_some() { (right, left) } else { (left, right) };
    let constants = &facts.module().constants;
    let is_null = facts.type_of(value) == TypeId::PTR
        && constants.is_zero(constant)
        && facts.object_kind(constant) == ObjectKind::Null
        && facts.object_kind(value) != ObjectKind::Alloca;
    (facts.func()[inst].op == Op::ICmp(predicate) && (is_null || constants.as_int(constant).is_some()))
        .then_some((value, constant))
}
