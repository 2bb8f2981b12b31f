//! Arithmetic that reports overflow, or saturates.

use passlens_ir::{BinOp, IntPredicate};

use super::Selector;
use super::values::Scalar;
use crate::machine::{Cond, Op, Size};

impl Selector<'_> {
    /// The wrapped result of an addition, a subtraction or a multiplication, and whether it overflowed.
    pub(super) fn with_overflow(
        &mut self,
        op: BinOp,
        signed: bool,
        left: Scalar,
        right: Scalar,
    ) -> [Scalar; 2] {
        match left.bits() {
            32 | 64 => self.overflow_from_flags(op, signed, left, right),
            128 if op == BinOp::Mul && signed => self.signed_wide_product(left, right),
            128 if op == BinOp::Mul => self.unsigned_wide_product(left, right),
            128 => self.wide_sum(op, signed, left, right),
            bits => {
                // It overflows if it does so at the next width, or if that result does not fit.
                let wider = bits.next_power_of_two().max(32);
                let [left, right] = [left, right].map(|value| self.resize(value, wider, signed));
                let [result, overflows] = self.with_overflow(op, signed, left, right);
                let kept = self.resize(result.truncated(bits), wider, signed);
                let is_cut = self.compare(IntPredicate::Ne, kept, result);
                [result.truncated(bits), self.binary(BinOp::Or, overflows, is_cut)]
            }
        }
    }

    fn overflow_from_flags(&mut self, op: BinOp, signed: bool, left: Scalar, right: Scalar) -> [Scalar; 2] {
        let size = Size::holding(left.bits());
        let result = if op == BinOp::Mul && !signed {
            self.full_product(Op::Mul, left, right)[0]
        } else {
            let (op, source) = match op {
                BinOp::Add => (Op::Add, self.operand(right.low, size)),
                BinOp::Sub => (Op::Sub, self.operand(right.low, size)),
                _ => (Op::Imul, self.scalar_reg(right).into()),
            };
            let target = self.scalar_reg(left);
            Scalar::in_reg(left.kind, self.tied(op, size, target, source))
        };
        [result, self.flag(if signed { Cond::O } else { Cond::B })]
    }

    fn wide_sum(&mut self, op: BinOp, signed: bool, left: Scalar, right: Scalar) -> [Scalar; 2] {
        let ops = if op == BinOp::Add { [Op::Add, Op::Adc] } else { [Op::Sub, Op::Sbb] };
        [
            left.with_halves(self.with_carry(ops, left, right)),
            self.flag(if signed { Cond::O } else { Cond::B }),
        ]
    }

    fn unsigned_wide_product(&mut self, left: Scalar, right: Scalar) -> [Scalar; 2] {
        let ([left_low, left_high], [right_low, right_high]) = (left.halves(), right.halves());
        let [first, second] =
            [left_high, right_high].map(|high| self.compare(IntPredicate::Ne, high, high.like(0)));
        let mut overflows = self.binary(BinOp::And, first, second);
        let [low, mut high] = self.full_product(Op::Mul, left_low, right_low);
        for (first, second) in [(left_low, right_high), (left_high, right_low)] {
            let [cross, is_large] = self.with_overflow(BinOp::Mul, false, first, second);
            let [sum, carries] = self.with_overflow(BinOp::Add, false, high, cross);
            high = sum;
            overflows = self.binary(BinOp::Or, overflows, is_large);
            overflows = self.binary(BinOp::Or, overflows, carries);
        }
        [left.with_halves([low, high]), overflows]
    }

    fn signed_wide_product(&mut self, left: Scalar, right: Scalar) -> [Scalar; 2] {
        let magnitudes = [left, right].map(|value| self.magnitude(value));
        let [magnitude, overflows] = self.unsigned_wide_product(magnitudes[0], magnitudes[1]);
        let signs = self.binary(BinOp::Xor, left, right);
        // A negative product may go one further than a positive one.
        let is_negative = self.binary_imm(BinOp::LShr, signs, 127);
        let limit = self.binary(BinOp::Add, left.all_but_sign(), is_negative);
        let is_large = self.compare(IntPredicate::Ugt, magnitude, limit);
        [self.binary(BinOp::Mul, left, right), self.binary(BinOp::Or, overflows, is_large)]
    }

    pub(super) fn magnitude(&mut self, value: Scalar) -> Scalar {
        let negated = self.negate(value);
        self.pick(IntPredicate::Sgt, value, negated)
    }

    /// An addition, a subtraction or a left shift that stops at the end of the range.
    pub(super) fn saturating(&mut self, op: BinOp, signed: bool, left: Scalar, right: Scalar) -> Scalar {
        let [result, overflows] = if op == BinOp::Shl {
            let shifted = self.binary(op, left, right);
            let back = self.binary(if signed { BinOp::AShr } else { BinOp::LShr }, shifted, right);
            [shifted, self.compare(IntPredicate::Ne, back, left)]
        } else {
            self.with_overflow(op, signed, left, right)
        };
        // Each of them can only overflow towards the sign of its left operand.
        let limit = if signed {
            let sign = self.sign_mask(left);
            self.binary(BinOp::Xor, sign, left.all_but_sign())
        } else {
            left.like(if op == BinOp::Sub { 0 } else { -1 })
        };
        self.choose(overflows, limit, result)
    }
}
