//! The intrinsics that count and move bits, with the instructions that every x86-64 has.

use passlens_ir::{BinOp, IntPredicate};

use super::Selector;
use super::values::{Scalar, Word};
use crate::machine::{Arg, Cond, Op, Size};

/// The width of the register, or of the pair, that holds the value.
fn register_bits(value: Scalar) -> u32 {
    if value.kind.is_wide() { 128 } else { value.kind.size().bits() }
}

/// `width` ones, as many zeros, and so on.
fn stripes(width: u32) -> i128 {
    (u128::MAX / ((1 << width) + 1)) as i128
}

impl Selector<'_> {
    pub(super) fn count_ones(&mut self, value: Scalar) -> Scalar {
        let mut sums = self.resize(value, register_bits(value), false);
        // Neighbouring fields are added until each byte holds its count; the product adds up the bytes.
        for width in [1, 2, 4] {
            let upper = self.binary_imm(BinOp::LShr, sums, width);
            let [lower, upper] =
                [sums, upper].map(|fields| self.binary_imm(BinOp::And, fields, stripes(width)));
            sums = self.binary(BinOp::Add, lower, upper);
        }
        let total = self.binary_imm(BinOp::Mul, sums, (u128::MAX / 0xff) as i128);
        self.binary_imm(BinOp::LShr, total, total.bits() - 8).truncated(value.bits())
    }

    pub(super) fn count_leading_zeros(&mut self, value: Scalar, may_be_zero: bool) -> Scalar {
        let highest = self.scan(Op::Bsr, value, may_be_zero.then_some(-1));
        let count = self.binary(BinOp::Sub, highest.like((value.bits() - 1).into()), highest);
        self.resize(count, value.bits(), false)
    }

    pub(super) fn count_trailing_zeros(&mut self, value: Scalar, may_be_zero: bool) -> Scalar {
        let count = self.scan(Op::Bsf, value, may_be_zero.then_some(value.bits().into()));
        self.resize(count, value.bits(), false)
    }

    /// The position of the highest or the lowest bit that is set.
    fn scan(&mut self, op: Op, value: Scalar, if_zero: Option<i64>) -> Scalar {
        let value = self.resize(value, register_bits(value), false);
        if value.kind.is_wide() {
            let [low, high] = value.halves();
            let in_low = self.scan(op, low, if_zero);
            let in_high = self.scan(op, high, if_zero.map(|position| position - 64));
            let in_high = self.binary_imm(BinOp::Add, in_high, 64);
            let (first, found, otherwise) =
                if op == Op::Bsr { (high, in_high, in_low) } else { (low, in_low, in_high) };
            let is_found = self.compare(IntPredicate::Ne, first, first.like(0));
            return self.choose(is_found, found, otherwise);
        }
        let (size, source) = (value.kind.size(), self.scalar_reg(value));
        let mut position = self.unary(op, size, source);
        if let Some(if_zero) = if_zero {
            let if_zero = self.reg(Word::Imm(if_zero), size);
            position = self.tied(Op::Cmov(Cond::E), size, position, if_zero);
        }
        Scalar::in_reg(value.kind, position)
    }

    pub(super) fn swap_bytes(&mut self, value: Scalar) -> Scalar {
        let whole = value.truncated(register_bits(value));
        let swapped = if whole.kind.is_wide() {
            let [low, high] = whole.halves();
            whole.with_halves([self.swap_bytes(high), self.swap_bytes(low)])
        } else {
            let source = self.scalar_reg(whole);
            Scalar::in_reg(whole.kind, self.tied(Op::Bswap, whole.kind.size(), source, Arg::None))
        };
        self.binary_imm(BinOp::LShr, swapped, whole.bits() - value.bits()).truncated(value.bits())
    }

    pub(super) fn reverse_bits(&mut self, value: Scalar) -> Scalar {
        let mut whole = self.swap_bytes(value.truncated(register_bits(value)));
        for width in [4, 2, 1] {
            let upper = self.binary_imm(BinOp::LShr, whole, width);
            let [lower, upper] =
                [whole, upper].map(|fields| self.binary_imm(BinOp::And, fields, stripes(width)));
            let raised = self.binary_imm(BinOp::Shl, lower, width);
            whole = self.binary(BinOp::Or, raised, upper);
        }
        self.binary_imm(BinOp::LShr, whole, whole.bits() - value.bits()).truncated(value.bits())
    }

    /// Shifts the concatenation of `high` and `low`, and keeps the half that the bits move into.
    pub(super) fn funnel_shift(
        &mut self,
        leftward: bool,
        high: Scalar,
        low: Scalar,
        count: Scalar,
    ) -> Scalar {
        let bits = high.bits();
        if let Some(size) = Size::exactly(bits).filter(|_| high.low == low.low) {
            let (value, count) = (self.scalar_reg(high), self.rotation_count(count));
            return Scalar::in_reg(
                high.kind,
                self.tied(if leftward { Op::Rol } else { Op::Ror }, size, value, count),
            );
        }
        let count = match count.unsigned_value() {
            Some(constant) => count.like((constant % u128::from(bits)) as i128),
            None => self.divide(BinOp::URem, count, count.like(bits.into()), false),
        };
        let (kept, entering) = if leftward {
            (self.binary(BinOp::Shl, high, count), self.shift_by_complement(BinOp::LShr, low, count))
        } else {
            (self.binary(BinOp::LShr, low, count), self.shift_by_complement(BinOp::Shl, high, count))
        };
        self.binary(BinOp::Or, kept, entering)
    }

    fn rotation_count(&mut self, count: Scalar) -> Arg {
        match count.unsigned_value() {
            Some(constant) => Arg::Imm((constant % u128::from(count.bits())) as i64),
            None => self.scalar_reg(count).into(),
        }
    }
}
