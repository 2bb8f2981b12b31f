//! Whether a value is sure to be neither `undef` nor poison.

use passlens_ir::{AttrSet, BinOp, CastOp, ConstId, ConstKind, Flag, Flags, InstId, MdKind, Op, Value};

use crate::Facts;

/// How many values one question may look at.
const BUDGET: u32 = 32;

struct Search<'a> {
    facts: Facts<'a>,
    accepts_undef: bool,
    budget: u32,
}

impl Facts<'_> {
    pub fn is_never_undef_or_poison(self, value: Value) -> bool {
        Search { facts: self, accepts_undef: false, budget: BUDGET }.is_defined(value)
    }

    /// It may still be `undef`.
    pub fn is_never_poison(self, value: Value) -> bool {
        Search { facts: self, accepts_undef: true, budget: BUDGET }.is_defined(value)
    }
}

impl Search<'_> {
    fn is_defined(&mut self, value: Value) -> bool {
        let Some(budget) = self.budget.checked_sub(1) else { return false };
        self.budget = budget;
        match value {
            Value::Const(constant) => self.is_defined_constant(constant),
            Value::Arg(arg) => is_promised(self.facts.attrs().param(arg.as_u32() as usize)),
            Value::Inst(inst) => self.is_defined_inst(inst),
        }
    }

    fn is_defined_constant(&mut self, constant: ConstId) -> bool {
        match &self.facts.module.constants[constant].kind {
            ConstKind::Undef => self.accepts_undef,
            ConstKind::Poison => false,
            ConstKind::Splat(lane) => self.is_defined((*lane).into()),
            ConstKind::Aggregate(members) => members.iter().all(|&member| self.is_defined(member.into())),
            ConstKind::Expr(expr) => {
                expr.flags.is_empty()
                    && expr.inrange.is_none()
                    && is_total(expr.op)
                    && expr.operands.iter().all(|&operand| self.is_defined(operand.into()))
            }
            _ => true,
        }
    }

    fn is_defined_inst(&mut self, inst: InstId) -> bool {
        let facts = self.facts;
        let operands = facts.func.operands(inst);
        let passes_on = match facts.func[inst].op {
            Op::Freeze | Op::Alloca { .. } => return true,
            Op::Load(_) => return facts.metadata(inst, MdKind::Noundef).is_some(),
            Op::Call(_) | Op::Invoke(_) => {
                return facts
                    .call_site(inst)
                    .is_some_and(|site| site.ret_attrs().into_iter().any(is_promised));
            }
            Op::Binary(BinOp::Shl | BinOp::LShr | BinOp::AShr) => facts
                .module
                .constants
                .as_splat_int(operands[1])
                .is_some_and(|amount| amount.to_u64().is_some_and(|bits| bits < amount.width().into())),
            op => is_total(op),
        };
        passes_on
            && !facts.func[inst].flags.intersects(Flags::POISON)
            && operands.iter().all(|&operand| self.is_defined(operand))
    }
}

fn is_promised(attrs: &AttrSet) -> bool {
    attrs.has(Flag::NoUndef) || attrs.dereferenceable() > 0 || attrs.dereferenceable_or_null() > 0
}

/// Whether, without flags, it gives a defined value for all defined operands.
fn is_total(op: Op) -> bool {
    match op {
        Op::Binary(op) => !matches!(op, BinOp::Shl | BinOp::LShr | BinOp::AShr),
        Op::Cast(op) => !matches!(op, CastOp::FpToSi | CastOp::FpToUi | CastOp::AddrSpaceCast),
        Op::Phi | Op::Select | Op::FNeg | Op::ICmp(_) | Op::FCmp(_) | Op::Gep { .. } => true,
        _ => matches!(op, Op::ExtractValue(_) | Op::InsertValue(_)),
    }
}
