//! Works out the condition of a block's branch for one way into the block.

use passlens_analysis::Facts;
use passlens_analysis::values::ValueTracking;
use passlens_ir::{BlockId, Op, TypeId, Value};
use smallvec::SmallVec;

use crate::control_flow::simplifycfg::target_for;

/// How many instructions of the block may stand between a phi and the branch.
const DEEPEST: u32 = 4;

struct Edge<'a> {
    facts: Facts<'a>,
    source: BlockId,
    block: BlockId,
    values: ValueTracking<'a>,
}

/// Where `block` goes whenever it is entered from `source`.
pub(super) fn target_from(facts: Facts, source: BlockId, block: BlockId) -> Option<BlockId> {
    let (func, branch) = (facts.func(), facts.func().terminator(block));
    let edge = Edge { facts, source, block, values: facts.values_on_edge(source, block) };
    let condition = edge.value(func.operands(branch)[0], DEEPEST)?;
    target_for(facts, branch, edge.constant(condition).unwrap_or(condition))
}

impl Edge<'_> {
    fn is_inside(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.facts.func().block_of(inst) == self.block)
    }

    /// A value from before the block that equals `value` on this way in.
    fn value(&self, value: Value, depth: u32) -> Option<Value> {
        let (facts, func) = (self.facts, self.facts.func());
        let Some(inst) = value.as_inst().filter(|_| self.is_inside(value)) else { return Some(value) };
        let op = func[inst].op;
        if op.is_phi() {
            return func.incoming_from(inst, self.source).filter(|&value| !self.is_inside(value));
        } else if !op.is_computation() || depth == 0 {
            return None;
        }
        let operand = |&operand: &Value| {
            let value = self.value(operand, depth - 1).unwrap_or(operand);
            let is_test = facts.type_of(value) == TypeId::I1 && !self.is_inside(value);
            is_test.then(|| self.constant(value)).flatten().unwrap_or(value)
        };
        let operands: SmallVec<[Value; 4]> = func.operands(inst).iter().map(operand).collect();
        let is_outside = |&value: &Value| !self.is_inside(value);
        if let (Op::ICmp(predicate), &[left, right], TypeId::I1) = (op, &operands[..], func[inst].ty)
            && operands.iter().all(|it| is_outside(it) && !facts.module().constants.is_undef_or_poison(*it))
            && let Some(truth) = self.values.compare(predicate, left, right)
        {
            return Some(facts.module().constants.bool(truth).into());
        }
        let is_new = operands[..] != *func.operands(inst);
        // Over a back edge, a phi's value is made from the last iteration's, which must not meet this one's.
        let is_mixed =
            !operands.iter().all(is_outside) && facts.dominators().dominates(self.block, self.source);
        (is_new && !is_mixed)
            .then(|| facts.simplify_with(inst, &operands))?
            .map(|(value, _)| value)
            .filter(is_outside)
    }

    /// By the branches on the way to the edge.
    fn constant(&self, value: Value) -> Option<Value> {
        let constants = &self.facts.module().constants;
        Some(Value::Const(match self.facts.type_of(value) {
            TypeId::I1 => constants.bool(self.values.truth(value)?),
            _ => constants.apint(self.values.known_bits(value)?.constant()?),
        }))
    }
}
