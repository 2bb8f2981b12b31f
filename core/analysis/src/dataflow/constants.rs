//! Kildall's constant propagation. Unlike `sccp`, it takes every edge, whatever the branch's condition is.

use passlens_ir::fold::fold;
use passlens_ir::{ConstId, ConstKind, InstId, Value};

use super::Domain;
use crate::Facts;

pub struct Constants;

impl Domain for Constants {
    type Known = ConstId;

    fn constant(facts: Facts, constant: Value) -> Option<ConstId> {
        let kind = facts.module.constants.kind_of(constant)?;
        constant.as_const().filter(|_| matches!(kind, ConstKind::Int(_) | ConstKind::Float(_)))
    }

    fn result(facts: Facts, inst: InstId, operands: &[Option<ConstId>]) -> Option<ConstId> {
        let data = Some(facts.func[inst]).filter(|data| data.op.is_computation())?;
        let operands: Vec<ConstId> = operands.iter().copied().collect::<Option<_>>()?;
        Self::constant(facts, fold(facts.module, data.op, data.flags, data.ty, &operands)?.into())
    }

    fn join(one: ConstId, other: ConstId) -> Option<ConstId> {
        (one == other).then_some(one)
    }
}
