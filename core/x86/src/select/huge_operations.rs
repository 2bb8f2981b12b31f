//! The instructions and intrinsics that take or give an integer of more than 128 bits.

use passlens_ir::{self as ir, BinOp, CastOp, IntPredicate, Intrinsic, TypeId, Value};
use smallvec::smallvec;

use super::Selector;
use super::huge::small_number;
use super::intrinsic::overflowing;
use super::shape::Kind;
use super::values::{Scalar, Scalars};
use crate::error::Result;

impl Selector<'_> {
    pub(super) fn is_huge(&self, ty: TypeId) -> bool {
        self.module.types.int_width(ty).is_some_and(|bits| bits > 128)
    }

    fn width(&self, ty: TypeId) -> u32 {
        self.module.types.int_width(ty).unwrap_or(0)
    }

    /// Extended to whole words, and to at least `bits`.
    fn operand_words(&mut self, value: Value, bits: u32, signed: bool) -> Result<Scalars> {
        let (pieces, bits) = (self.value(value)?, bits.max(self.width(self.facts.type_of(value))));
        Ok(self.words(&pieces, bits.div_ceil(64) as usize, signed))
    }

    pub(super) fn huge_operation(&mut self, op: ir::Op, ty: TypeId, operands: &[Value]) -> Result<Scalars> {
        use CastOp::*;
        self.leaves(ty)?;
        let signed = match op {
            ir::Op::ICmp(predicate) => predicate.is_signed(),
            ir::Op::Binary(op) => matches!(op, BinOp::SDiv | BinOp::SRem | BinOp::AShr),
            _ => matches!(op, ir::Op::Cast(SExt | SiToFp)),
        };
        let words = if let ir::Op::Cast(FpToSi | FpToUi) = op {
            let value = self.scalar(operands[0])?;
            self.float_to_words(value, self.width(ty).div_ceil(64) as usize)
        } else {
            let left = self.operand_words(operands[0], self.width(ty), signed)?;
            let right = operands.get(1).map(|&it| self.operand_words(it, 0, signed)).transpose()?;
            match (op, right) {
                (ir::Op::Binary(op), Some(right)) => self.huge_binary(op, &left, &right),
                (ir::Op::ICmp(predicate), Some(right)) => {
                    smallvec![self.huge_compare(predicate, &left, &right)]
                }
                (ir::Op::Cast(SiToFp | UiToFp), _) => {
                    smallvec![self.words_to_float(&left, self.kind(ty)?, signed)]
                }
                _ => left,
            }
        };
        self.regroup(&words, ty)
    }

    /// Every float is exact as an `fp128`, whose significand is then shifted into place.
    fn float_to_words(&mut self, value: Scalar, count: usize) -> Scalars {
        const FRACTION_BITS: i128 = 112;
        let quad = self.convert_float(value, Kind::FP128).truncated(128);
        let exponent = self.binary_imm(BinOp::LShr, quad, FRACTION_BITS).truncated(15);
        let exponent = self.resize(exponent, 64, false);
        let power = self.binary_imm(BinOp::Sub, exponent, 16383);
        let fraction = self.binary_imm(BinOp::And, quad, (1i128 << FRACTION_BITS) - 1);
        let significand = self.binary_imm(BinOp::Or, fraction, 1i128 << FRACTION_BITS);
        let words = self.words(&[significand], count + 2, false);
        let raised = self.huge_shift(BinOp::Shl, &words, power);
        let whole = self.huge_shift(BinOp::LShr, &raised, power.like(FRACTION_BITS));
        let is_fraction = self.compare(IntPredicate::Slt, power, power.like(0));
        let magnitude = self.choose_all(is_fraction, &small_number(power.like(0), &whole), &whole);
        self.negated_if(&magnitude, &quad.halves())
    }

    /// Converts the top 128 bits and scales them. Their lowest bit stands for all that were cut off.
    fn words_to_float(&mut self, value: &[Scalar], to: Kind, signed: bool) -> Scalar {
        let magnitude = if signed { self.negated_if(value, value) } else { value.into() };
        let zeros = self.count_zero_words(Intrinsic::Ctlz, &magnitude[2..]);
        let excess = self.binary(BinOp::Sub, zeros.like(64 * (value.len() as i128 - 2)), zeros);
        let top = self.huge_shift(BinOp::LShr, &magnitude, excess);
        let restored = self.huge_shift(BinOp::Shl, &top, excess);
        let is_cut = self.huge_compare(IntPredicate::Ne, &restored, &magnitude);
        let (top, is_cut) = (self.field(&top, 0, Kind::int(128)), self.resize(is_cut, 128, false));
        let top = self.binary(BinOp::Or, top, is_cut);
        let rounded = self.cast(CastOp::UiToFp, top, to);
        let scaled =
            self.call_math("ldexp", to, &[rounded, excess.truncated(32)]).expect("a function of C's");
        let (negated, highest) = (self.negate_float(scaled), value[value.len() - 1]);
        let is_negative = self.compare(IntPredicate::Slt, highest, highest.like(0));
        if signed { self.choose(is_negative, negated, scaled) } else { scaled }
    }

    /// The zero bits at the end that `ctlz` or `cttz` counts from.
    fn count_zero_words(&mut self, intrinsic: Intrinsic, words: &[Scalar]) -> Scalar {
        let mut count = words[0].like(0);
        for at in 0..words.len() {
            let is_leading = intrinsic == Intrinsic::Ctlz;
            let word = words[if is_leading { at } else { words.len() - 1 - at }];
            let own = if is_leading {
                self.count_leading_zeros(word, true)
            } else {
                self.count_trailing_zeros(word, true)
            };
            let is_zero = self.compare(IntPredicate::Eq, word, word.like(0));
            let beyond = self.choose(is_zero, count, word.like(0));
            count = self.binary(BinOp::Add, own, beyond);
        }
        count
    }

    /// `None` for an intrinsic that the backend knows only on narrower integers.
    pub(super) fn huge_intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Result<Option<Scalars>> {
        use {IntPredicate::*, Intrinsic::*};
        let ty = self.facts.type_of(args[0]);
        if let Some((op, signed)) = overflowing(intrinsic) {
            return self.huge_with_overflow(op, signed, ty, args).map(Some);
        }
        let (bits, signed) = (self.width(ty), matches!(intrinsic, Abs | Smax | Smin));
        let value = self.operand_words(args[0], 0, signed)?;
        let (zero, spare) = (value[0].like(0), 64 * value.len() as i128 - i128::from(bits));
        let words = match intrinsic {
            Abs => self.negated_if(&value, &value),
            Smax | Smin | Umax | Umin => {
                let other = self.operand_words(args[1], 0, signed)?;
                let is_above = self.huge_compare(if signed { Sgt } else { Ugt }, &value, &other);
                let (yes, no) =
                    if matches!(intrinsic, Smax | Umax) { (value, other) } else { (other, value) };
                self.choose_all(is_above, &yes, &no)
            }
            Ctpop => smallvec![value.into_iter().fold(zero, |sum, word| {
                let ones = self.count_ones(word);
                self.binary(BinOp::Add, sum, ones)
            })],
            Ctlz => {
                let zeros = self.count_zero_words(intrinsic, &value);
                smallvec![self.binary_imm(BinOp::Sub, zeros, spare)]
            }
            Cttz => {
                let zeros = self.count_zero_words(intrinsic, &value);
                smallvec![self.pick(Ult, zeros, zero.like(bits.into()))]
            }
            Fshl | Fshr => {
                let (low, count) =
                    (self.operand_words(args[1], 0, false)?, self.operand_words(args[2], 0, false)?);
                let width = zero.like(bits.into());
                let count = self.huge_binary(BinOp::URem, &count, &small_number(width, &count))[0];
                // The two stand side by side in twice the words, and the result is cut out of them.
                let [high, low] = [&value, &low].map(|half| self.words(half, 2 * value.len(), false));
                let raised = self.huge_shift(BinOp::Shl, &high, width);
                let both = self.huge_binary(BinOp::Or, &raised, &low);
                let start = if intrinsic == Fshl { self.binary(BinOp::Sub, width, count) } else { count };
                self.huge_shift(BinOp::LShr, &both, start)
            }
            Bswap | Bitreverse => {
                let turn = if intrinsic == Bswap { Self::swap_bytes } else { Self::reverse_bits };
                let turned: Scalars = value.into_iter().rev().map(|word| turn(self, word)).collect();
                self.huge_shift(BinOp::LShr, &turned, zero.like(spare))
            }
            _ => return Ok(None),
        };
        self.regroup(&words, ty).map(Some)
    }

    /// Computes the exact result, and sees whether it survives being cut to the type.
    fn huge_with_overflow(&mut self, op: BinOp, signed: bool, ty: TypeId, args: &[Value]) -> Result<Scalars> {
        let bits = if op == BinOp::Mul { 2 * self.width(ty) } else { self.width(ty) + 1 };
        let (left, right) =
            (self.operand_words(args[0], bits, signed)?, self.operand_words(args[1], bits, signed)?);
        let exact = self.huge_binary(op, &left, &right);
        let mut result = self.regroup(&exact, ty)?;
        let kept = self.words(&result, exact.len(), signed);
        result.push(self.huge_compare(IntPredicate::Ne, &kept, &exact));
        Ok(result)
    }
}
