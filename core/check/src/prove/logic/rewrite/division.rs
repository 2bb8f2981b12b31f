//! Rules for quotients and remainders.

use super::super::arena::{Node, Op, Term};
use super::plain;
use super::polynomial::Polynomial;
use super::slices::known_leading_zeros;

pub fn quotient(op: Op, a: Term, b: Term) -> Option<Term> {
    let width = a.width();
    let amount = |shift: u32| Term::int(width, shift.into());
    if op == Op::UDiv {
        if let Some(shift) = b.as_power_of_two() {
            return Some(a.lshr(amount(shift)));
        }
        let result = if a == b { Term::int(width, 1) } else { narrowed(op, a, b)? };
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
    if !is_signed && b.as_power_of_two().is_some() {
        return Some(a & (b + Term::ones(width)));
    }
    if !is_signed && let Some(term) = narrowed(Op::URem, a, b) {
        return Some(term);
    }
    // It is `a - a / b * b`, also where `b` is zero.
    let quotient = Polynomial::of(if is_signed { a.sdiv(b) } else { a.udiv(b) });
    let result = Polynomial::of(a).minus(&quotient.times(&Polynomial::of(b))?);
    result.is_small().then(|| result.known_term().unwrap_or_else(|| result.name(plain(node.clone()))))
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
