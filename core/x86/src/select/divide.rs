//! Division and remainder. A constant divisor becomes a multiplication by its reciprocal in fixed
//! point, after Granlund and Montgomery.

use passlens_ir::BinOp;

use super::Selector;
use super::values::{Scalar, Word};
use crate::machine::{Arg, Implicit, Inst, Op, Reg};

/// The smallest `shift`, and its `factor`, for which `x * factor >> shift` is `x / divisor` whenever `x`
/// is below `2^bits`. The factor has at most `bits + 1` bits. The divisor is not a power of two, and
/// `bits` and the divisor's own bits add up to less than 128.
fn reciprocal(divisor: u64, bits: u32, least_shift: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let candidates = (least_shift..128).map(|shift| ((1u128 << shift).div_ceil(divisor), shift));
    let mut accurate =
        candidates.filter(|&(factor, shift)| factor * divisor - (1 << shift) <= 1 << (shift - bits));
    accurate.next().expect("the rounding error is below the divisor")
}

/// The number that gives 1 when multiplied by `odd`, modulo 2^64. Each step doubles the bits that are right.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

impl Selector<'_> {
    pub(super) fn divide(&mut self, op: BinOp, left: Scalar, right: Scalar, is_exact: bool) -> Scalar {
        let signed = matches!(op, BinOp::SDiv | BinOp::SRem);
        let wants_remainder = matches!(op, BinOp::SRem | BinOp::URem);
        let bits = if left.kind.is_wide() { 128 } else { left.kind.size().bits() };
        let [dividend, divisor] = [left, right].map(|value| self.resize(value, bits, signed));
        let result = if left.kind.is_wide() {
            let names = [["__udivti3", "__umodti3"], ["__divti3", "__modti3"]];
            self.call_runtime(
                names[signed as usize][wants_remainder as usize],
                &[dividend, divisor],
                dividend.kind,
            )
        } else if let Some(mask) =
            divisor.unsigned_value().filter(|it| op == BinOp::URem && it.is_power_of_two())
        {
            self.binary_imm(BinOp::And, dividend, mask as i128 - 1)
        } else {
            match self.quotient_by_constant(dividend, divisor, signed, is_exact) {
                Some(quotient) if wants_remainder => {
                    let product = self.binary(BinOp::Mul, quotient, divisor);
                    self.binary(BinOp::Sub, dividend, product)
                }
                Some(quotient) => quotient,
                None => self.divide_in_hardware(dividend, divisor, signed)[wants_remainder as usize],
            }
        };
        result.truncated(left.bits())
    }

    /// The quotient and the remainder.
    fn divide_in_hardware(&mut self, dividend: Scalar, divisor: Scalar, signed: bool) -> [Scalar; 2] {
        let size = dividend.kind.size();
        let (divisor, low) = (self.scalar_reg(divisor), self.scalar_reg(dividend));
        let high = if signed { self.new_reg(false) } else { self.reg(Word::ZERO, size) };
        if signed {
            let implicit = [Implicit::read(low, Reg::RAX), Implicit::written(high, Reg::RDX)];
            self.push_with(Inst::effect(Op::SignFill, size, Arg::None, Arg::None), &implicit);
        }
        let results = [self.new_reg(false), self.new_reg(false)];
        let implicit = [
            Implicit::read(low, Reg::RAX),
            Implicit::read(high, Reg::RDX),
            Implicit::written(results[0], Reg::RAX),
            Implicit::written(results[1], Reg::RDX),
        ];
        self.push_with(
            Inst::effect(if signed { Op::Idiv } else { Op::Div }, size, divisor, Arg::None),
            &implicit,
        );
        results.map(|reg| Scalar::in_reg(dividend.kind, reg))
    }

    fn quotient_by_constant(
        &mut self,
        value: Scalar,
        divisor: Scalar,
        signed: bool,
        is_exact: bool,
    ) -> Option<Scalar> {
        let divisor = if signed { divisor.signed_value()? } else { divisor.unsigned_value()? as i128 };
        let magnitude = u64::try_from(divisor.unsigned_abs()).ok().filter(|it| (1..=1 << 63).contains(it))?;
        let (zeros, shift) = (magnitude.trailing_zeros(), if signed { BinOp::AShr } else { BinOp::LShr });
        let quotient = if is_exact || magnitude == 1 || !signed && magnitude.is_power_of_two() {
            let shifted = self.binary_imm(shift, value, zeros);
            self.binary_imm(BinOp::Mul, shifted, inverse(magnitude >> zeros))
        } else if magnitude.is_power_of_two() {
            // A shift rounds down, so a negative dividend first moves up by just under the divisor.
            let sign = self.sign_mask(value);
            let bias = self.binary_imm(BinOp::LShr, sign, value.bits() - zeros);
            let biased = self.binary(BinOp::Add, value, bias);
            self.binary_imm(shift, biased, zeros)
        } else if signed {
            self.signed_quotient(value, magnitude)
        } else {
            self.unsigned_quotient(value, magnitude)
        };
        Some(if divisor < 0 { self.negate(quotient) } else { quotient })
    }

    fn unsigned_quotient(&mut self, value: Scalar, divisor: u64) -> Scalar {
        let bits = value.bits();
        let value = self.resize(value, 64, false);
        if let (factor @ ..=0xffff_ffff, shift @ ..64) = reciprocal(divisor, bits, bits) {
            let product = self.binary_imm(BinOp::Mul, value, factor as u64);
            return self.binary_imm(BinOp::LShr, product, shift).truncated(bits);
        }
        let (factor, shift) = reciprocal(divisor, bits, 64);
        let [_, high] = self.full_product(Op::Mul, value, value.like(factor as i128));
        if factor >> 64 == 0 {
            return self.binary_imm(BinOp::LShr, high, shift - 64).truncated(bits);
        }
        // The factor's 65th bit adds the value once more. Halving first keeps the sum in range.
        let difference = self.binary(BinOp::Sub, value, high);
        let half = self.binary_imm(BinOp::LShr, difference, 1);
        let sum = self.binary(BinOp::Add, half, high);
        self.binary_imm(BinOp::LShr, sum, shift - 65)
    }

    fn signed_quotient(&mut self, value: Scalar, divisor: u64) -> Scalar {
        let bits = value.bits();
        let (factor, shift) = reciprocal(divisor, bits - 1, bits);
        let rounded_down = if bits == 32 {
            let extended = self.resize(value, 64, true);
            let product = self.binary_imm(BinOp::Mul, extended, factor as u64);
            self.binary_imm(BinOp::AShr, product, shift).truncated(bits)
        } else {
            let [_, high] = self.full_product(Op::SignedMul, value, value.like(factor as i128));
            // The multiplication reads a factor with its top bit set as 2^64 less than it is.
            let high = if factor >> 63 == 0 { high } else { self.binary(BinOp::Add, high, value) };
            self.binary_imm(BinOp::AShr, high, shift - 64)
        };
        let is_negative = self.binary_imm(BinOp::LShr, value, bits - 1);
        self.binary(BinOp::Add, rounded_down, is_negative)
    }
}
