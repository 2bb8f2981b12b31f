//! Integers of 65 to 128 bits, as pairs of registers.

use passlens_ir::{BinOp, IntPredicate};

use super::Selector;
use super::values::Scalar;
use crate::machine::{Arg, Implicit, Inst, Op, Reg};

impl Scalar {
    /// The low and the high word, each as an `i64`.
    pub(super) fn halves(self) -> [Scalar; 2] {
        [Scalar::int(64, self.low), Scalar::int(64, self.high)]
    }

    pub(super) fn with_halves(self, [low, high]: [Scalar; 2]) -> Scalar {
        Scalar { low: low.low, high: high.low, ..self }
    }
}

impl Selector<'_> {
    pub(super) fn wide_binary(&mut self, op: BinOp, left: Scalar, right: Scalar) -> Scalar {
        let ([left_low, left_high], [right_low, right_high]) = (left.halves(), right.halves());
        left.with_halves(match op {
            BinOp::Add => self.with_carry([Op::Add, Op::Adc], left, right),
            BinOp::Sub => self.with_carry([Op::Sub, Op::Sbb], left, right),
            BinOp::Mul => {
                let [low, mut high] = self.full_product(Op::Mul, left_low, right_low);
                for (first, second) in [(left_low, right_high), (left_high, right_low)] {
                    let cross = self.binary(BinOp::Mul, first, second);
                    high = self.binary(BinOp::Add, high, cross);
                }
                [low, high]
            }
            BinOp::And | BinOp::Or | BinOp::Xor => {
                [self.binary(op, left_low, right_low), self.binary(op, left_high, right_high)]
            }
            _ => self.wide_shift(op, left, right),
        })
    }

    /// Leaves the flags as a 128-bit operation would, the zero flag aside.
    pub(super) fn with_carry(&mut self, ops: [Op; 2], left: Scalar, right: Scalar) -> [Scalar; 2] {
        let words = self.carry_chain(ops, &left.halves(), &right.halves());
        [words[0], words[1]]
    }

    /// The low and the high half of the product of two `i32` or two `i64`.
    pub(super) fn full_product(&mut self, op: Op, left: Scalar, right: Scalar) -> [Scalar; 2] {
        let (first, second) = (self.scalar_reg(right), self.scalar_reg(left));
        let (low, high) = (self.new_reg(false), self.new_reg(false));
        let implicit = [
            Implicit::read(first, Reg::RAX),
            Implicit::written(low, Reg::RAX),
            Implicit::written(high, Reg::RDX),
        ];
        self.push_with(Inst::effect(op, left.kind.size(), second, Arg::None), &implicit);
        [low, high].map(|half| Scalar::in_reg(left.kind, half))
    }

    fn wide_shift(&mut self, op: BinOp, value: Scalar, count: Scalar) -> [Scalar; 2] {
        let value = if op == BinOp::Shl { value } else { self.resize(value, 128, op == BinOp::AShr) };
        let ([low, high], [count, _]) = (value.halves(), count.halves());
        // Bits leave the giving word and enter the taking one.
        let (giver, taker, onward, back) = match op {
            BinOp::Shl => (low, high, BinOp::Shl, BinOp::LShr),
            _ => (high, low, BinOp::LShr, BinOp::Shl),
        };
        let within = self.binary_imm(BinOp::And, count, 63);
        let given = self.binary(op, giver, within);
        let crossing = self.shift_by_complement(back, giver, within);
        let kept = self.binary(onward, taker, within);
        let taken = self.binary(BinOp::Or, kept, crossing);
        let fill = if op == BinOp::AShr { self.sign_mask(high) } else { low.like(0) };
        let whole_word = self.binary_imm(BinOp::And, count, 64);
        let is_far = self.compare(IntPredicate::Ne, whole_word, count.like(0));
        let (giver, taker) = (self.choose(is_far, fill, given), self.choose(is_far, given, taken));
        if op == BinOp::Shl { [giver, taker] } else { [taker, giver] }
    }

    /// Shifts by the width less `count`, so that a count of zero leaves nothing.
    pub(super) fn shift_by_complement(&mut self, op: BinOp, value: Scalar, count: Scalar) -> Scalar {
        if let Some(count) = count.signed_value() {
            return self.binary_imm(op, value, i128::from(value.bits()) - count);
        }
        let rest = self.binary(BinOp::Sub, count.like((value.bits() - 1).into()), count);
        let once = self.binary_imm(op, value, 1);
        self.binary(op, once, rest)
    }

    pub(super) fn compare_wide(&mut self, predicate: IntPredicate, left: Scalar, right: Scalar) -> Scalar {
        let [left, right] = [left, right].map(|value| self.resize(value, 128, predicate.is_signed()));
        self.huge_compare(predicate, &left.halves(), &right.halves())
    }
}
