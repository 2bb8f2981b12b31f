//! Rules for sums, products and shifts.

use passlens_ir::ApInt;

use super::super::arena::{Node, Op, Term};
use super::super::model::shift_amount;
use super::plain;
use super::polynomial::Polynomial;
use super::slices::{known_leading_zeros, signed_width};

/// `a + b`, `a - b` or `a * b`.
pub fn ring(node: &Node, a: Term, b: Term) -> Option<Term> {
    let op = node.op;
    if node.width == 1 {
        return Some(if op == Op::Mul { a & b } else { a ^ b });
    }
    if b.is_constant()
        && let Some(term) = with_constant(op, a, b)
    {
        return Some(term);
    }
    let (left, right) = (Polynomial::of(a), Polynomial::of(b));
    let result = match op {
        Op::Add => left.plus(&right),
        Op::Sub => left.minus(&right),
        _ => left.times(&right)?,
    };
    if !result.is_small() {
        return None;
    }
    if let Some(term) = result.known_term() {
        return Some(term);
    }
    let mut given = left.unknowns().iter().chain(right.unknowns());
    let shrinks = (result.unknowns().len() == 1 && given.clone().count() > 1)
        || given.any(|summand| !result.has(&summand.0));
    let is_linear = op != Op::Mul || b.is_constant();
    Some(if is_linear && shrinks { result.to_term() } else { result.name(plain(node.clone())) })
}

fn with_constant(op: Op, a: Term, constant: Term) -> Option<Term> {
    match (op, a.operands_of(op)) {
        (Op::Sub, _) => Some(a + -constant),
        (Op::Add, _) if constant.is_all_zeros() => Some(a),
        (Op::Mul, _) if constant.as_power_of_two() == Some(0) => Some(a),
        (_, Some([inner, first])) if first.is_constant() => {
            Some(inner.binary(op, first.binary(op, constant)))
        }
        _ => a.map_constant_arms(|arm| arm.binary(op, constant)),
    }
}

pub fn shift(node: &Node, a: Term, amount: Term) -> Option<Term> {
    let (op, width, one) = (node.op, node.width, Term::int(node.width, 1));
    if a.is_all_zeros() {
        return Some(a);
    }
    if op == Op::Shl && !amount.is_constant() && a != one {
        return Polynomial::of(a).times(&Polynomial::of(one.shl(amount)))?.term_or(node);
    }
    let amount = shift_amount(&amount.as_constant()?);
    let above = |low: u32| a.extract(low, width - low);
    Some(match op {
        Op::AShr => above(amount.min(width - 1)).resize_signed(width),
        _ if amount == width => Term::zero(width),
        Op::LShr => above(amount).resize_unsigned(width),
        _ => a * Term::constant(ApInt::new(width, 1).shl(amount)),
    })
}

pub fn umul_overflows(a: Term, b: Term) -> Option<Term> {
    if known_leading_zeros(a) + known_leading_zeros(b) >= a.width() {
        return Some(Term::FALSE);
    }
    b.is_constant().then(|| Term::ones(a.width()).udiv(b).ult(a))
}

pub fn smul_overflows(a: Term, b: Term) -> Option<Term> {
    let width = a.width();
    if b.is_all_zeros() || signed_width(a) + signed_width(b) <= width {
        return Some(Term::FALSE);
    }
    let factor = b.as_constant()?;
    let [min, max] = [ApInt::signed_min(width), ApInt::signed_max(width)].map(Term::constant);
    if factor.is_all_ones() {
        return Some(a.equals(min));
    }
    let (least, most) = if factor.is_negative() { (max, min) } else { (min, max) };
    Some(a.slt(least.sdiv(b)) | most.sdiv(b).slt(a))
}
