//! IEEE 754 numbers as their bits.

mod exact;
mod meaning;
mod op;

use passlens_ir::FloatKind;
use passlens_ir::float::Round;

pub(super) use self::op::{FloatOp, Operation};
use super::arena::{Op, Term};
use super::derived::ordered;
use super::rewrite::build;

/// Results are rounded to the nearest, ties to even. A result that is a NaN is the preferred one:
/// positive, quiet, and with no payload.
#[derive(Clone, Copy, Debug)]
pub struct FloatTerm {
    pub kind: FloatKind,
    pub bits: Term,
}

/// How many bits the exponent takes, and how many the fraction.
pub(super) fn field_widths(kind: FloatKind) -> (u32, u32) {
    let exponent = match kind {
        FloatKind::Half => 5,
        FloatKind::BFloat | FloatKind::Float => 8,
        FloatKind::Double => 11,
        FloatKind::Fp128 => 15,
        FloatKind::X86Fp80 | FloatKind::PpcFp128 => panic!("{kind:?} is not supported"),
    };
    (exponent, kind.bits() - 1 - exponent)
}

#[expect(clippy::should_implement_trait, reason = "an operator would hide that these round")]
impl FloatTerm {
    pub fn supports(kind: FloatKind) -> bool {
        !matches!(kind, FloatKind::X86Fp80 | FloatKind::PpcFp128)
    }

    /// The preferred NaN.
    pub fn nan(kind: FloatKind) -> Self {
        let (exponent, fraction) = field_widths(kind);
        Self {
            kind,
            bits: Term::concat_all(&[Term::FALSE, Term::ones(exponent + 1), Term::zero(fraction - 1)]),
        }
    }

    fn infinity(kind: FloatKind, negative: Term) -> Self {
        let (exponent, fraction) = field_widths(kind);
        Self { kind, bits: Term::concat_all(&[negative, Term::ones(exponent), Term::zero(fraction)]) }
    }

    fn zero(kind: FloatKind, negative: Term) -> Self {
        Self { kind, bits: negative.concat(Term::zero(kind.bits() - 1)) }
    }

    fn exponent(self) -> Term {
        let (exponent, fraction) = field_widths(self.kind);
        self.bits.extract(fraction, exponent)
    }

    fn fraction(self) -> Term {
        self.bits.extract(0, field_widths(self.kind).1)
    }

    /// All but the sign. As an unsigned number, it is ordered as the absolute values are.
    fn magnitude(self) -> Term {
        self.bits.extract(0, self.kind.bits() - 1)
    }

    /// Changes only the sign bit.
    pub fn with_sign(self, negative: Term) -> Self {
        Self { bits: negative.concat(self.magnitude()), ..self }
    }

    pub fn negated(self) -> Self {
        self.with_sign(!self.is_negative())
    }

    /// `other` where `condition` holds.
    fn unless(self, condition: Term, other: Self) -> Self {
        Self { bits: condition.select(other.bits, self.bits), ..self }
    }

    fn is_finite(self) -> Term {
        !(!self.exponent()).is_zero()
    }

    pub fn is_nan(self) -> Term {
        !self.is_finite() & !self.fraction().is_zero()
    }

    pub fn is_signaling(self) -> Term {
        self.is_nan() & !self.fraction().is_negative()
    }

    pub fn is_infinite(self) -> Term {
        !self.is_finite() & self.fraction().is_zero()
    }

    pub fn is_zero(self) -> Term {
        self.exponent().is_zero() & self.fraction().is_zero()
    }

    pub fn is_subnormal(self) -> Term {
        self.exponent().is_zero() & !self.fraction().is_zero()
    }

    /// The sign bit.
    pub fn is_negative(self) -> Term {
        self.bits.is_negative()
    }

    /// False if either is a NaN.
    pub fn less(self, other: Self) -> Term {
        let (a, b) = (self.magnitude(), other.magnitude());
        let by_sign =
            self.is_negative().select(!other.is_negative() | b.ult(a), !other.is_negative() & a.ult(b));
        !(self.is_nan() | other.is_nan()) & !(self.is_zero() & other.is_zero()) & by_sign
    }

    /// False if either is a NaN.
    pub fn equal(self, other: Self) -> Term {
        !(self.is_nan() | other.is_nan())
            & (self.bits.equals(other.bits) | (self.is_zero() & other.is_zero()))
    }

    fn apply(kind: FloatKind, operation: Operation, operands: &[Term]) -> Self {
        Self { kind, bits: build(Op::Float(FloatOp { operation, kind }), kind.bits(), operands) }
    }

    pub fn add(self, other: Self) -> Self {
        Self::apply(self.kind, Operation::Add, &[self.bits, other.bits])
    }

    pub fn sub(self, other: Self) -> Self {
        self.add(other.negated())
    }

    pub fn mul(self, other: Self) -> Self {
        self.on_magnitudes(Operation::Mul, other, self.is_negative() ^ other.is_negative())
    }

    pub fn div(self, other: Self) -> Self {
        self.on_magnitudes(Operation::Div, other, self.is_negative() ^ other.is_negative())
    }

    /// C's `fmod`.
    pub fn rem(self, other: Self) -> Self {
        self.on_magnitudes(Operation::Rem, other, self.is_negative())
    }

    /// With the signs kept outside, moving a negation does not change the deferred term.
    fn on_magnitudes(self, operation: Operation, other: Self, negative: Term) -> Self {
        let result = Self::apply(self.kind, operation, &[self, other].map(|x| x.with_sign(Term::FALSE).bits));
        result.with_sign(negative & !result.is_nan())
    }

    /// `self * factor + addend`, rounded once.
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        // The product's sign goes to one factor, whichever had it.
        let (a, b) = ordered(self.magnitude(), factor.magnitude());
        let sign = self.is_negative() ^ factor.is_negative();
        Self::apply(self.kind, Operation::MulAdd, &[sign.concat(a), Term::FALSE.concat(b), addend.bits])
    }

    pub fn sqrt(self) -> Self {
        Self::apply(self.kind, Operation::Sqrt, &[self.bits])
    }

    /// The integral value next to it.
    pub fn round(self, mode: Round) -> Self {
        Self::apply(self.kind, Operation::Round(mode.into()), &[self.bits])
    }

    pub fn convert(self, kind: FloatKind) -> Self {
        let result = Self::apply(kind, Operation::Convert(self.kind), &[self.with_sign(Term::FALSE).bits]);
        result.with_sign(self.is_negative() & !self.is_nan())
    }

    pub fn from_int(kind: FloatKind, value: Term, signed: bool) -> Self {
        // The evaluator's numbers convert from at most 128 bits.
        if value.width() > 128 {
            return meaning::from_int(kind, value, signed);
        }
        Self::apply(kind, Operation::FromInt { signed }, &[value])
    }

    /// The integer next to it toward zero, and whether there is one that fits.
    pub fn to_int(self, width: u32, signed: bool) -> (Term, Term) {
        meaning::to_int(self, width, signed)
    }
}
