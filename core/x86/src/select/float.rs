//! Arithmetic on floats.

use passlens_ir::BinOp;

use super::Selector;
use super::shape::Kind;
use super::values::{Scalar, ones};
use crate::machine::{Op, X87};

impl Kind {
    /// How many bits of a float lie below its exponent.
    pub(super) fn significand_bits(self) -> u32 {
        match self.bits {
            16 => 10,
            32 => 23,
            64 => 52,
            80 => 64,
            _ => 112,
        }
    }
}

impl Scalar {
    /// Infinity, if the type has no such number.
    pub(super) fn power_of_two(kind: Kind, exponent: u32) -> Self {
        let infinite = ones(kind.bits - 1 - kind.significand_bits());
        let biased = infinite.min(infinite / 2 + u128::from(exponent));
        // Only this format stores the leading one.
        let leading = u128::from(kind == Kind::X87) << 63;
        Self::constant(kind, biased << kind.significand_bits() | leading)
    }

    /// Of the names for `float`, `double`, `x86_fp80` and `fp128`, the one for this type.
    pub(super) fn name_from<const N: usize>(self, names: [&'static str; N]) -> &'static str {
        names[[32, 64, 80].into_iter().filter(|&bits| bits < self.bits()).count()]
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
            BinOp::FRem => {
                return self.call_math("fmod", left.kind, &[left, right]).expect("a function of C's");
            }
            _ if left.kind.is_soft() => return self.soft_binary(op, left, right),
            BinOp::FAdd => Op::FloatAdd,
            BinOp::FSub => Op::FloatSub,
            BinOp::FMul => Op::FloatMul,
            _ => Op::FloatDiv,
        };
        self.sse_binary(op, left, right)
    }

    fn sse_binary(&mut self, op: Op, left: Scalar, right: Scalar) -> Scalar {
        let (first, second) = (self.scalar_reg(left), self.scalar_reg(right));
        Scalar::in_reg(left.kind, self.tied(op, left.kind.size(), first, second))
    }

    /// `and`, `or` or `xor` on the bits of floats.
    fn float_logic(&mut self, op: BinOp, left: Scalar, right: Scalar) -> Scalar {
        match op {
            _ if left.kind.is_soft() => Scalar { kind: left.kind, ..self.binary(op, left, right) },
            BinOp::And => self.sse_binary(Op::Andps, left, right),
            BinOp::Or => self.sse_binary(Op::Orps, left, right),
            _ => self.sse_binary(Op::Xorps, left, right),
        }
    }

    pub(super) fn negate_float(&mut self, value: Scalar) -> Scalar {
        self.float_logic(BinOp::Xor, value, value.sign_bit())
    }

    pub(super) fn float_magnitude(&mut self, value: Scalar) -> Scalar {
        self.float_logic(BinOp::And, value, value.all_but_sign())
    }

    pub(super) fn copy_sign(&mut self, value: Scalar, sign: Scalar) -> Scalar {
        let magnitude = self.float_magnitude(value);
        let sign = self.float_logic(BinOp::And, sign, sign.sign_bit());
        self.float_logic(BinOp::Or, magnitude, sign)
    }

    pub(super) fn square_root(&mut self, value: Scalar) -> Scalar {
        if value.kind == Kind::X87 {
            return self.in_x87(X87::Sqrt, &[value]);
        }
        if value.kind.is_soft() {
            return self.call_math("sqrt", value.kind, &[value]).expect("a function of C's");
        }
        let source = self.scalar_reg(value);
        Scalar::in_reg(value.kind, self.sse_unary(Op::Sqrt, value.kind.size(), source))
    }
}
