//! Finds a value that already exists and may stand in place of an instruction.
//!
//! Nothing here makes an instruction. The value may be more defined than the instruction was:
//! `x - x` gives 0 even if `x` is poison. It is never less defined.

mod arithmetic;
mod compare;
mod shapes;

use passlens_ir::fold::{fold, fold_intrinsic, fold_load};
use passlens_ir::{ApInt, BinOp, CastOp, ConstId, ConstKind, Flag, Flags, Inst, InstId, Op, Value};
use smallvec::SmallVec;

use crate::Facts;
use crate::values::ValueTracking;

/// The law behind a simplification, as a sentence with code between backticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule(pub &'static str);

type Simplified = Option<(Value, Rule)>;

fn by(value: impl Into<Value>, law: &'static str) -> Simplified {
    Some((value.into(), Rule(law)))
}

impl<'a> Facts<'a> {
    /// The value is available wherever `inst` is. Side effects of `inst` still have to happen.
    pub fn simplify(self, inst: InstId) -> Option<(Value, Rule)> {
        let found = match self.func[inst].op {
            Op::Phi => self.simplify_phi(inst),
            _ => self.simplify_operation(&self.values_at(inst), inst, self.func.operands(inst)),
        };
        // Unreachable code may be defined in terms of itself.
        found.filter(|&(value, _)| value != inst.into())
    }

    /// What `inst` would give with other operands, wherever it stood. It says nothing of a phi.
    pub fn simplify_with(self, inst: InstId, operands: &[Value]) -> Option<(Value, Rule)> {
        self.simplify_operation(&self.values(), inst, operands)
    }

    fn simplify_operation(self, values: &ValueTracking, inst: InstId, operands: &[Value]) -> Simplified {
        let constants = operands.iter().map(|value| value.as_const());
        let Inst { op, ty, flags, .. } = self.func[inst];
        if constants.clone().all(|constant| constant.is_some())
            && let Some(folded) = self.fold(inst, &constants.flatten().collect::<SmallVec<[ConstId; 4]>>())
        {
            let is_load = matches!(op, Op::Load(_));
            return by(
                folded,
                if is_load { "it reads a constant global" } else { "all its operands are constants" },
            );
        }
        if propagates_poison(op) && operands.iter().any(|&operand| self.is_poison(operand)) {
            return by(self.module.constants.poison(ty), "an operation on poison gives poison");
        }
        match (op, operands) {
            (Op::Binary(op), &[left, right]) => self.simplify_binary(values, op, flags, left, right),
            (Op::ICmp(predicate), &[left, right]) => {
                self.simplify_int_compare(values, predicate, ty, left, right)
            }
            (Op::FCmp(predicate), &[left, right]) => {
                self.simplify_float_compare(values, predicate, ty, left, right)
            }
            (Op::Select, &[condition, yes, no]) => self.simplify_select(condition, yes, no),
            (Op::Cast(op), &[value]) => self.simplify_cast(op, ty, value),
            (Op::Freeze, &[value]) if self.is_never_undef_or_poison(value) => {
                by(value, "its operand is never `undef` or poison")
            }
            (Op::FNeg, &[value]) => by(self.operands_if(value, Op::FNeg)?[0], "`-(-x)` is `x`"),
            (Op::Call(_), &[_, ref args @ ..]) => {
                self.simplify_intrinsic(values, self.intrinsic(inst)?, args)
            }
            _ => self.simplify_shape(op, ty, operands),
        }
    }

    /// What `inst` would give with these constants as its operands.
    pub fn fold(self, inst: InstId, operands: &[ConstId]) -> Option<ConstId> {
        let Inst { op, ty, flags, .. } = self.func[inst];
        match op {
            Op::Load(access) if access.is_unordered() => fold_load(self.module, ty, operands[0]),
            Op::Call(_) => {
                let site = self.call_site(inst).filter(|site| !site.has(Flag::StrictFp))?;
                fold_intrinsic(self.module, site.intrinsic()?, ty, &operands[1..=site.args.len()])
            }
            _ => fold(self.module, op, flags, ty, operands),
        }
    }

    fn simplify_phi(self, phi: InstId) -> Simplified {
        let constants = &self.module.constants;
        let others = self.func.operands(phi).iter().copied().filter(|&value| value != phi.into());
        let mut defined = others.clone().filter(|&value| !constants.is_undef_or_poison(value));
        let has_undef = || others.clone().any(|value| constants.kind_of(value) == Some(&ConstKind::Undef));
        let Some(common) = defined.next() else {
            let ty = self.func[phi].ty;
            let nothing = if has_undef() { constants.undef(ty) } else { constants.poison(ty) };
            return by(nothing, "no path brings it a value");
        };
        if defined.any(|value| value != common) {
            return None;
        }
        if others.clone().all(|value| value == common) {
            return by(common, "every path brings the same value");
        }
        let is_available = common.as_inst().is_none_or(|def| {
            self.func.block_of(def) != self.func.block_of(phi)
                && self.dominators().is_available_at(self.func, common, phi)
        });
        let may_stand_in = is_available && (!has_undef() || self.is_never_poison(common));
        by(may_stand_in.then_some(common)?, "the other paths bring `undef` or poison, which may be any value")
    }

    fn is_poison(self, value: Value) -> bool {
        self.module.constants.kind_of(value) == Some(&ConstKind::Poison)
    }

    fn as_int(self, value: Value) -> Option<&'a ApInt> {
        self.module.constants.as_splat_int(value)
    }

    /// The operands of `value`, if it is an instruction that does `op`.
    fn operands_if(self, value: Value, op: Op) -> Option<&'a [Value]> {
        value.as_inst().filter(|&inst| self.func[inst].op == op).map(|inst| self.func.operands(inst))
    }

    /// The operands of `value`, if it does `op` with at least these flags.
    fn binary(self, value: Value, op: BinOp, flags: Flags) -> Option<(Value, Value)> {
        let operands = self.operands_if(value, Op::Binary(op))?;
        self.func[value.as_inst()?].flags.contains(flags).then(|| (operands[0], operands[1]))
    }

    /// `y`, if `value` is `x op y` or `y op x`.
    fn other_operand(self, value: Value, op: BinOp, x: Value) -> Option<Value> {
        let (left, right) = self.binary(value, op, Flags::empty())?;
        if left == x { Some(right) } else { (right == x).then_some(left) }
    }

    /// `x`, if `value` is `~x`.
    fn complemented(self, value: Value) -> Option<Value> {
        self.values().complemented(value)
    }

    fn cast_source(self, value: Value, op: CastOp) -> Option<Value> {
        Some(self.operands_if(value, Op::Cast(op))?[0])
    }
}

/// Division is left out: it is undefined behaviour, not poison, to divide by poison.
fn propagates_poison(op: Op) -> bool {
    match op {
        Op::Binary(op) => !op.is_division(),
        _ => matches!(op, Op::ICmp(_) | Op::FCmp(_) | Op::Gep { .. } | Op::ExtractElement),
    }
}
