//! Finite numbers with as many digits as an operation needs, and how they are rounded.

use passlens_ir::{ApInt, FloatKind};

use super::super::arena::Term;
use super::super::derived::bits_for;
use super::op::bias;
use super::{FloatTerm, field_widths};

/// `digits` times 2 to the `scale`, which is signed.
///
/// The last digit may be *sticky*: set to say that something follows. It must then lie at least two
/// places below the last digit that rounding keeps.
#[derive(Clone, Copy)]
pub struct Exact {
    pub negative: Term,
    pub digits: Term,
    pub scale: Term,
}

/// Enough bits for the scale of any product or quotient of `kind`.
pub fn scale_width(kind: FloatKind) -> u32 {
    field_widths(kind).0 + 4
}

/// `value + amount`.
pub fn offset(value: Term, amount: i64) -> Term {
    value + Term::constant(ApInt::signed(value.width(), amount))
}

/// An unsigned `amount` in `width` bits, or the most that they hold.
pub fn saturated(amount: Term, width: u32) -> Term {
    let narrow = amount.resize_unsigned(width);
    narrow.resize_unsigned(amount.width()).equals(amount).select(narrow, Term::ones(width))
}

/// `digits >> amount`, whose last digit is sticky.
pub fn shift_right_sticky(digits: Term, amount: Term) -> Term {
    let width = digits.width();
    let amount = saturated(amount, width);
    let lost = digits & !Term::ones(width).shl(amount);
    digits.lshr(amount) | (!lost.is_zero()).resize_unsigned(width)
}

impl Exact {
    pub fn of(float: FloatTerm, scale_width: u32) -> Self {
        let (exponent, fraction) = (float.exponent(), float.fraction());
        let is_normal = !exponent.is_zero();
        let biased = is_normal.select(exponent, Term::int(exponent.width(), 1)).resize_unsigned(scale_width);
        let scale = offset(biased, -bias(float.kind) - i64::from(fraction.width()));
        Self { negative: float.is_negative(), digits: is_normal.concat(fraction), scale }
    }

    /// The same number with `more` zeros behind its digits.
    pub fn padded(self, more: u32) -> Self {
        Self {
            digits: self.digits.concat(Term::zero(more)),
            scale: offset(self.scale, -i64::from(more)),
            ..self
        }
    }

    /// The same number with its first digit set, unless it is zero.
    pub fn normalized(self) -> Self {
        let (mut digits, width) = (self.digits, self.digits.width());
        let mut shift = vec![Term::FALSE];
        for step in (0..bits_for(width - 1)).rev().map(|stage| 1 << stage) {
            let is_empty = digits.extract(width - step, step).is_zero();
            digits = is_empty.select(digits.extract(0, width - step).concat(Term::zero(step)), digits);
            shift.push(is_empty);
        }
        Self {
            digits,
            scale: self.scale - Term::concat_all(&shift).resize_unsigned(self.scale.width()),
            ..self
        }
    }

    pub fn times(self, other: Self) -> Self {
        let width = self.digits.width() + other.digits.width();
        let digits = self.digits.resize_unsigned(width) * other.digits.resize_unsigned(width);
        Self { negative: self.negative ^ other.negative, digits, scale: self.scale + other.scale }
    }

    /// Both have as many digits. If their scales differ, the larger number has its first digit set.
    pub fn plus(self, other: Self, other_is_larger: Term) -> Self {
        let pick = |a: Self, b: Self| Self {
            negative: other_is_larger.select(a.negative, b.negative),
            digits: other_is_larger.select(a.digits, b.digits),
            scale: other_is_larger.select(a.scale, b.scale),
        };
        let (large, small) = (pick(other, self).padded(3), pick(self, other).padded(3));
        let aligned = Term::FALSE.concat(shift_right_sticky(small.digits, large.scale - small.scale));
        let base = Term::FALSE.concat(large.digits);
        let digits = (self.negative ^ other.negative).select(base - aligned, base + aligned);
        let negative = digits.is_zero().select(self.negative & other.negative, large.negative);
        Self { negative, digits, scale: large.scale }
    }

    /// The nearest number of `kind`, ties to even.
    pub fn rounded(self, kind: FloatKind) -> FloatTerm {
        let (exponent_width, fraction_width) = field_widths(kind);
        let (precision, scale_width) = (fraction_width + 1, self.scale.width());
        let mut number = self.normalized();
        if number.digits.width() < precision + 2 {
            number = number.padded(precision + 2 - number.digits.width());
        }
        // The digits that are kept, the one that is worth half of the last, and a sticky one.
        let rest = number.digits.width() - precision - 1;
        let digits =
            number.digits.extract(rest, precision + 1).concat(!number.digits.extract(0, rest).is_zero());
        // The first digit is added to the exponent's field, which is therefore one too small here.
        let field = offset(number.scale, i64::from(number.digits.width()) + bias(kind) - 2);
        let is_subnormal = field.is_negative();
        let digits = shift_right_sticky(digits, is_subnormal.select(-field, Term::zero(scale_width)));
        let field_bits = is_subnormal.select(Term::zero(exponent_width), field.extract(0, exponent_width));
        let rounds_up = digits.bit(1) & (digits.bit(0) | digits.bit(2));
        let widened = |value: Term| value.resize_unsigned(kind.bits() - 1);
        let magnitude = field_bits.concat(Term::zero(fraction_width))
            + widened(digits.extract(2, precision))
            + widened(rounds_up);
        let overflows = Term::int(scale_width, 2 * bias(kind) as u64).sle(field);
        FloatTerm { kind, bits: self.negative.concat(magnitude) }
            .unless(overflows, FloatTerm::infinity(kind, self.negative))
            .unless(self.digits.is_zero(), FloatTerm::zero(kind, self.negative))
    }
}
