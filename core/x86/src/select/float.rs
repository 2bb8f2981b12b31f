//! Arithmetic on `float` and `double`.

use passlens_ir::BinOp;

use super::Selector;
use super::shape::Kind;
use super::values::{Scalar, ones};
use crate::machine::Op;

impl Scalar {
    /// `value` must be exact in the type.
    pub(super) fn float(kind: Kind, value: f64) -> Self {
        Self::constant(
            kind,
            if kind.bits == 32 { (value as f32).to_bits().into() } else { value.to_bits().into() },
        )
    }

    /// Of a pair of names for `float` and `double`, the one for this type.
    pub(super) fn name_from(self, [single, double]: [&'static str; 2]) -> &'static str {
        if self.bits() == 32 { single } else { double }
    }

    pub(super) fn sign_bit(self) -> Self {
        Self::constant(self.kind, 1 << (self.bits() - 1))
    }

    /// For an integer, the largest signed value.
    pub(super) fn all_but_sign(self) -> Self {
        Self::constant(self.kind, ones(self.bits() - 1))
    }
}

impl Selector<'_> {
    pub(super) fn float_binary(&mut self, op: BinOp, left: Scalar, right: Scalar) -> Scalar {
        let op = match op {
            BinOp::FAdd => Op::FloatAdd,
            BinOp::FSub => Op::FloatSub,
            BinOp::FMul => Op::FloatMul,
            BinOp::FDiv => Op::FloatDiv,
            _ => return self.call_runtime(left.name_from(["fmodf", "fmod"]), &[left, right], left.kind),
        };
        self.sse_binary(op, left, right)
    }

    fn sse_binary(&mut self, op: Op, left: Scalar, right: Scalar) -> Scalar {
        let (first, second) = (self.scalar_reg(left), self.scalar_reg(right));
        Scalar::in_reg(left.kind, self.tied(op, left.kind.size(), first, second))
    }

    pub(super) fn negate_float(&mut self, value: Scalar) -> Scalar {
        self.sse_binary(Op::Xorps, value, value.sign_bit())
    }

    pub(super) fn float_magnitude(&mut self, value: Scalar) -> Scalar {
        self.sse_binary(Op::Andps, value, value.all_but_sign())
    }

    pub(super) fn copy_sign(&mut self, value: Scalar, sign: Scalar) -> Scalar {
        let magnitude = self.float_magnitude(value);
        let sign = self.sse_binary(Op::Andps, sign, sign.sign_bit());
        self.sse_binary(Op::Orps, magnitude, sign)
    }

    pub(super) fn square_root(&mut self, value: Scalar) -> Scalar {
        let source = self.scalar_reg(value);
        Scalar::in_reg(value.kind, self.sse_unary(Op::Sqrt, value.kind.size(), source))
    }
}
