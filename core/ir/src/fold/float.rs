//! Arithmetic and comparison on one floating-point lane.
//!
//! Nothing that takes or gives a subnormal number is folded, since a function may flush those to zero.

use super::Folder;
use crate::float::Float;
use crate::{BinOp, ConstId, ConstKind, Flags, FloatPredicate, TypeId};

impl Folder<'_> {
    pub(super) fn float(self, constant: ConstId) -> Option<Float> {
        let ConstKind::Float(bits) = *self.kind(self.picked(constant)) else { return None };
        Float::new(self.module.types.float_kind(self.type_of(constant))?, bits).filter(|f| !f.is_subnormal())
    }

    fn breaks_promise(self, value: Float) -> bool {
        self.flags.contains(Flags::NNAN) && value.is_nan()
            || self.flags.contains(Flags::NINF) && value.is_infinite()
    }

    /// Runs `compute`, unless an operand is poison or the fast-math flags make the result so.
    pub(super) fn float_op<const N: usize>(
        self,
        ty: TypeId,
        operands: [ConstId; N],
        compute: impl FnOnce([Float; N]) -> Option<Float>,
    ) -> Option<ConstId> {
        if operands.iter().any(|&operand| self.is_poison(operand)) {
            return Some(self.poison(ty));
        }
        let values: Vec<Float> =
            operands.iter().map(|&operand| self.float(operand)).collect::<Option<_>>()?;
        let result = compute(values[..].try_into().ok()?).filter(|result| !result.is_subnormal())?;
        let is_poison = values.into_iter().chain([result]).any(|value| self.breaks_promise(value));
        Some(if is_poison { self.poison(ty) } else { self.module.constants.float(ty, result.bits()) })
    }

    pub(super) fn float_binary(
        self,
        op: BinOp,
        ty: TypeId,
        left: ConstId,
        right: ConstId,
    ) -> Option<ConstId> {
        self.float_op(ty, [left, right], |[left, right]| Some(left.binary(op, right)))
    }

    pub(super) fn negate(self, ty: TypeId, value: ConstId) -> Option<ConstId> {
        self.float_op(ty, [value], |[value]| Some(value.negated()))
    }

    pub(super) fn float_compare(
        self,
        predicate: FloatPredicate,
        left: ConstId,
        right: ConstId,
    ) -> Option<ConstId> {
        if self.is_poison(left) || self.is_poison(right) {
            return Some(self.poison(TypeId::I1));
        }
        let (left, right) = (self.float(left)?, self.float(right)?);
        if self.breaks_promise(left) || self.breaks_promise(right) {
            return Some(self.poison(TypeId::I1));
        }
        Some(self.module.constants.bool(predicate.accepts(left.compare(right))))
    }
}
