//! Rules for quotients and remainders.

use super::super::arena::{Node, Op, Term};
use super::polynomial::Polynomial;
use super::slices::known_leading_zeros;

pub fn quotient(op: Op, a: Term, b: Term) -> Option<Term> {
    let width = a.width();
    let amount = |shift: u32| Term::int(width, shift.into());
    if op == Op::UDiv {
        let result = match (logarithm(b), a.operands_of(Op::UDiv)) {
            _ if a == b => Term::int(width, 1),
            (Some(shift), _) => a.lshr(shift),
            (_, Some([inner, first])) if first.is_constant() && b.is_constant() && !first.is_all_zeros() => {
                first.umul_overflows(b).select(Term::zero(width), inner.udiv(first * b))
            }
            _ => narrowed(op, a, b)?,
        };
        return Some(b.is_zero().select(Term::ones(width), result));
    }
    match b.as_power_of_two() {
        _ if b.is_all_ones() => Some(-a),
        Some(0) => Some(a),
        // A shift rounds down, so a negative dividend is first raised by the divisor less one.
        Some(shift) if shift < width - 1 => {
            let bias = a.is_negative().resize_signed(shift).resize_unsigned(width);
            Some((a + bias).ashr(amount(shift)))
        }
        _ => are_not_negative(a, b).then(|| a.udiv(b)),
    }
}

pub fn remainder(node: &Node, a: Term, b: Term) -> Option<Term> {
    let (is_signed, width) = (node.op == Op::SRem, node.width);
    if a == b || a.is_all_zeros() {
        return Some(Term::zero(width));
    }
    if is_signed && are_not_negative(a, b) {
        return Some(a.urem(b));
    }
    if !is_signed && logarithm(b).is_some() {
        return Some(a & (b + Term::ones(width)));
    }
    if !is_signed && let Some(term) = narrowed(Op::URem, a, b) {
        return Some(term);
    }
    // It is `a - a / b * b`, also where `b` is zero.
    let quotient = Polynomial::of(if is_signed { a.sdiv(b) } else { a.udiv(b) });
    Polynomial::of(a).minus(&quotient.times(&Polynomial::of(b))?).term_or(node)
}

/// `k`, if `term` is 2 to the `k`, or else zero with `k` at least the width.
fn logarithm(term: Term) -> Option<Term> {
    let width = term.width();
    match term.operands_of(Op::Shl) {
        Some([one, amount]) if one.as_power_of_two() == Some(0) => Some(amount),
        _ => term.as_power_of_two().map(|shift| Term::int(width, shift.into())),
    }
}

fn are_not_negative(a: Term, b: Term) -> bool {
    known_leading_zeros(a) > 0 && known_leading_zeros(b) > 0
}

/// An unsigned operation without the high bits that are zero in both operands.
fn narrowed(op: Op, a: Term, b: Term) -> Option<Term> {
    let width = a.width();
    let narrow = width - known_leading_zeros(a).min(known_leading_zeros(b));
    (1..width)
        .contains(&narrow)
        .then(|| a.extract(0, narrow).binary(op, b.extract(0, narrow)).resize_unsigned(width))
}
