//! The operations on floats in terms of integers: the special cases, then the exact result, rounded.

use passlens_ir::{ApInt, FloatKind};

use super::super::arena::Term;
use super::super::derived::bits_for;
use super::exact::{Exact, offset, saturated, scale_width, shift_right_sticky};
use super::op::{FloatOp, Operation, Rounding};
use super::{FloatTerm, field_widths};

/// Conditions, each with the result where it is the first that holds. They include every NaN.
pub fn special_cases(op: FloatOp, operands: &[Term]) -> Vec<(Term, FloatTerm)> {
    let kind = op.kind;
    if let Operation::FromInt { .. } = op.operation {
        return vec![(operands[0].is_zero(), FloatTerm::zero(kind, Term::FALSE))];
    }
    let [a, b, c] = op.floats(operands);
    let nan = |invalid: Term| (a.is_nan() | b.is_nan() | c.is_nan() | invalid, FloatTerm::nan(kind));
    let signs_differ = a.is_negative() ^ b.is_negative();
    let (infinity, zero) = (FloatTerm::infinity(kind, signs_differ), FloatTerm::zero(kind, signs_differ));
    let (either_infinite, either_zero) = (a.is_infinite() | b.is_infinite(), a.is_zero() | b.is_zero());
    let (both_infinite, both_zero) = (a.is_infinite() & b.is_infinite(), a.is_zero() & b.is_zero());
    match op.operation {
        Operation::Add => vec![
            nan(both_infinite & signs_differ),
            (a.magnitude().equals(b.magnitude()) & signs_differ, FloatTerm::zero(kind, Term::FALSE)),
            (a.is_infinite() | b.is_zero(), a),
            (b.is_infinite() | a.is_zero(), b),
        ],
        Operation::Mul => {
            vec![nan(either_infinite & either_zero), (either_infinite, infinity), (either_zero, zero)]
        }
        Operation::Div => vec![
            nan(both_infinite | both_zero),
            (a.is_infinite() | b.is_zero(), infinity),
            (a.is_zero() | b.is_infinite(), zero),
        ],
        Operation::Rem => vec![nan(a.is_infinite() | b.is_zero()), (a.magnitude().ult(b.magnitude()), a)],
        Operation::MulAdd => vec![
            nan(either_infinite & (either_zero | (c.is_infinite() & (signs_differ ^ c.is_negative())))),
            (either_infinite, infinity),
            (either_zero & c.is_zero(), FloatTerm::zero(kind, signs_differ & c.is_negative())),
            (either_zero | c.is_infinite(), c),
        ],
        Operation::Sqrt => vec![nan(a.is_negative() & !a.is_zero()), (a.is_zero() | a.is_infinite(), a)],
        Operation::Round(_) => {
            let is_integral = !Exact::of(a, scale_width(kind)).scale.is_negative();
            vec![nan(Term::FALSE), (a.is_zero() | is_integral, a)]
        }
        Operation::Convert(_) | Operation::FromInt { .. } => vec![
            nan(Term::FALSE),
            (a.is_infinite(), FloatTerm::infinity(kind, a.is_negative())),
            (a.is_zero(), FloatTerm::zero(kind, a.is_negative())),
        ],
    }
}

impl FloatOp {
    pub fn meaning(self, operands: &[Term]) -> Term {
        if let Operation::FromInt { signed } = self.operation {
            return from_int(self.kind, operands[0], signed).bits;
        }
        let floats = self.floats(operands);
        let scale_width = scale_width(self.kind).max(scale_width(self.operand_kind()));
        let [a, b, c] = floats.map(|float| Exact::of(float, scale_width));
        let exact = match self.operation {
            Operation::Add => a.plus(b, floats[0].magnitude().ult(floats[1].magnitude())),
            Operation::Mul => a.times(b),
            Operation::Div => quotient(a.normalized(), b.normalized()),
            Operation::Rem => remainder(a, b, self.kind),
            Operation::MulAdd => {
                let (product, addend) = (a.times(b).normalized(), c.padded(c.digits.width()).normalized());
                let same_scale = product.scale.equals(addend.scale);
                let is_less =
                    same_scale.select(product.digits.ult(addend.digits), product.scale.slt(addend.scale));
                product.plus(addend, is_less & !addend.digits.is_zero())
            }
            Operation::Sqrt => square_root(a.normalized()),
            Operation::Round(mode) => integral(a, mode),
            Operation::Convert(_) | Operation::FromInt { .. } => a,
        };
        let special = special_cases(self, operands).into_iter().rev();
        special.fold(exact.rounded(self.kind), |rest, (condition, value)| rest.unless(condition, value)).bits
    }
}

fn quotient(a: Exact, b: Exact) -> Exact {
    let precision = a.digits.width();
    let dividend = a.padded(precision + 2);
    let divisor = b.digits.resize_unsigned(dividend.digits.width());
    let digits = dividend.digits.udiv(divisor).extract(0, precision + 3);
    let sticky = !dividend.digits.urem(divisor).is_zero();
    Exact {
        negative: a.negative ^ b.negative,
        digits: digits.concat(sticky),
        scale: offset(dividend.scale - b.scale, -1),
    }
}

/// `a` is at least as large as `b`.
fn remainder(a: Exact, b: Exact, kind: FloatKind) -> Exact {
    let (precision, exponent_width) = (a.digits.width(), field_widths(kind).0);
    let widened = |value: Term| value.resize_unsigned(precision + (1 << exponent_width));
    let dividend = widened(a.digits).shl(widened((a.scale - b.scale).extract(0, exponent_width)));
    Exact {
        negative: a.negative,
        digits: dividend.urem(widened(b.digits)).extract(0, precision),
        scale: b.scale,
    }
}

/// Digit by digit, as by hand.
fn square_root(a: Exact) -> Exact {
    let length = a.digits.width() + 2;
    let padded = a.padded(length + 1);
    // The scale must be even, to be halved.
    let radicand =
        padded.scale.bit(0).select(padded.digits.concat(Term::FALSE), Term::FALSE.concat(padded.digits));
    let (mut root, mut rest) = (Term::FALSE, Term::zero(2));
    for pair in (0..length).rev() {
        let current = rest.concat(radicand.extract(2 * pair, 2));
        let trial = root.concat(Term::int(2, 1)).resize_unsigned(current.width());
        let fits = trial.ule(current);
        root = root.concat(fits);
        rest = fits.select(current - trial, current).extract(0, root.width() + 1);
    }
    let scale = offset(padded.scale.ashr(Term::int(a.scale.width(), 1)), -1);
    Exact { negative: Term::FALSE, digits: root.concat(!rest.is_zero()), scale }
}

/// The scale of `a` is negative.
fn integral(a: Exact, mode: Rounding) -> Exact {
    let shifted = shift_right_sticky(a.padded(2).digits, -a.scale);
    let (odd, half, more) = (shifted.bit(2), shifted.bit(1), shifted.bit(0));
    let grows = match mode {
        Rounding::Even => half & (more | odd),
        Rounding::Away => half,
        Rounding::Up => (half | more) & !a.negative,
        Rounding::Down => (half | more) & a.negative,
        Rounding::TowardZero => Term::FALSE,
    };
    let width = a.digits.width();
    Exact {
        digits: shifted.extract(2, width) + grows.resize_unsigned(width),
        scale: Term::zero(a.scale.width()),
        ..a
    }
}

pub fn from_int(kind: FloatKind, value: Term, signed: bool) -> FloatTerm {
    let scale = Term::zero(scale_width(kind).max(bits_for(value.width()) + 3));
    let (negative, digits) =
        if signed { (value.is_negative(), value.magnitude()) } else { (Term::FALSE, value) };
    Exact { negative, digits, scale }.rounded(kind)
}

pub fn to_int(float: FloatTerm, width: u32, signed: bool) -> (Term, Term) {
    let Exact { negative, digits, scale } =
        Exact::of(float, scale_width(float.kind).max(bits_for(width) + 3));
    let (precision, wide) = (digits.width(), digits.width() + width);
    // How far the digits lie below the top of `width` bits. Above it, the number is too large.
    let room = offset(-scale, i64::from(width) - i64::from(precision));
    let magnitude = digits.concat(Term::zero(width)).lshr(saturated(room, wide)).extract(precision, width);
    let limit = Term::constant(ApInt::signed_min(width));
    let in_range = match signed {
        true => negative.select(magnitude.ule(limit), magnitude.ult(limit)),
        false => !negative | magnitude.is_zero(),
    };
    (negative.select(-magnitude, magnitude), float.is_finite() & !room.is_negative() & in_range)
}
