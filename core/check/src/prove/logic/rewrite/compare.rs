//! Rules for equations and orderings.

use passlens_ir::ApInt;

use super::super::arena::{Node, Op, Term, with_arena};
use super::plain;
use super::polynomial::Polynomial;
use super::slices::{aligned_parts, known_leading_zeros, signed_width};

pub fn equals(node: &Node, a: Term, b: Term) -> Option<Term> {
    if a == b {
        return Some(Term::TRUE);
    }
    if a.width() == 1 {
        return Some(!(a ^ b));
    }
    let (left, right) = (Polynomial::of(a), Polynomial::of(b));
    let mut difference = left.minus(&right);
    let Some((_, leading)) = difference.unknowns().first() else {
        return Some(difference.constant().is_zero().into());
    };
    if leading.is_negative() {
        difference = difference.negated();
    }
    if let Some(known) = with_arena(|arena| arena.polynomials.equations.get(&difference).copied()) {
        return Some(known);
    }
    let cancels = difference.unknowns().len() < left.unknowns().len() + right.unknowns().len();
    let result = solved(&difference, cancels, [a, b])
        .or_else(|| equal_structures(a, b))
        .unwrap_or_else(|| plain(node.clone()));
    with_arena(|arena| arena.polynomials.equations.insert(difference, result));
    Some(result)
}

/// A simpler way than `sides[0] == sides[1]` to say that `difference` is zero.
fn solved(difference: &Polynomial, cancels: bool, sides: [Term; 2]) -> Option<Term> {
    let (unknowns, constant) = (difference.unknowns(), difference.constant());
    let shift = unknowns.iter().map(|summand| summand.1.trailing_zeros()).min()?;
    if constant.trailing_zeros() < shift {
        return Some(Term::FALSE);
    }
    let is_linear = unknowns.iter().all(|summand| summand.0.len() == 1);
    // `4 * i == 4 * j` says that all but the two highest bits of `i` and `j` agree.
    if shift > 0 && is_linear {
        let width = constant.width() - shift;
        let reduce = |value: &ApInt| Term::constant(value.lshr(shift).resize_unsigned(width));
        let summands =
            unknowns.iter().map(|(monomial, factor)| monomial[0].extract(0, width) * reduce(factor));
        return Some(summands.fold(reduce(&constant), |sum, summand| sum + summand).is_zero());
    }
    let (left, right) = match unknowns {
        [(monomial, factor)] if is_linear => {
            (monomial[0], Term::constant(constant.neg().mul(&inverse(factor))))
        }
        _ if cancels || (is_linear && unknowns.len() == 2) => {
            let (added, subtracted) = difference.sides();
            (added, subtracted - Term::constant(constant))
        }
        _ => return None,
    };
    // The new sides may be the old ones in another shape, so they are not solved again.
    if sides == [left, right] || sides == [right, left] {
        return None;
    }
    Some(equal_structures(left, right).unwrap_or_else(|| {
        let operands = <[Term; 2]>::from(super::ordered(left, right)).into_iter().collect();
        plain(Node { op: Op::Equals, width: 1, operands })
    }))
}

/// The number whose product with `odd` is 1. Each of Newton's steps doubles the bits that are right.
fn inverse(odd: &ApInt) -> ApInt {
    let two = ApInt::new(odd.width(), 2);
    let mut guess = odd.clone();
    while !guess.mul(odd).is_one() {
        guess = guess.mul(&two.sub(&guess.mul(odd)));
    }
    guess
}

fn equal_structures(a: Term, b: Term) -> Option<Term> {
    let is_in_pieces = |term: Term| term.is_constant() || term.without_not().0.op() == Op::Concat;
    if is_in_pieces(a) && is_in_pieces(b) {
        let parts = aligned_parts(a, b, &[]);
        return (parts.len() > 1).then(|| Term::all(parts.into_iter().map(|(a, b)| a.equals(b))));
    }
    if let Some((a, b)) = without_sign_extension(a, b) {
        return Some(a.equals(b));
    }
    match a.operands_of(Op::Xor) {
        Some([p, q]) if b.is_all_zeros() || (b.is_constant() && q.is_constant()) => {
            return Some(p.equals(q ^ b));
        }
        _ => {}
    }
    for (choice, other) in [(a, b), (b, a)] {
        let Some((condition, p, q)) = choice.as_select() else { continue };
        if let Some((_, r, s)) = other.as_select().filter(|select| select.0 == condition) {
            return Some(condition.select(p.equals(r), q.equals(s)));
        }
        if p == other || q == other || (other.is_constant() && (p.is_constant() || q.is_constant())) {
            return Some(condition.select(p.equals(other), q.equals(other)));
        }
    }
    None
}

/// Both in fewer bits, if they are sign extensions. That keeps their order, signed and unsigned.
fn without_sign_extension(a: Term, b: Term) -> Option<(Term, Term)> {
    let narrow = signed_width(a).max(signed_width(b));
    (narrow < a.width()).then(|| (a.extract(0, narrow), b.extract(0, narrow)))
}

/// What holds of both orderings.
fn less(op: Op, a: Term, b: Term, least: ApInt) -> Option<Term> {
    let (low, high) = (a.as_constant(), b.as_constant());
    let (most, one) = (least.not(), ApInt::new(a.width(), 1));
    if a == b || high.as_ref() == Some(&least) || low.as_ref() == Some(&most) {
        return Some(Term::FALSE);
    }
    if low.as_ref() == Some(&least) || high.as_ref() == Some(&most) {
        return Some(a.differs(b));
    }
    if high == Some(least.add(&one)) {
        return Some(a.equals(Term::constant(least)));
    }
    // `k < b` is `!(b < k + 1)`, so that a bound has one form.
    if let Some(low) = low {
        return Some(!b.test(op, Term::constant(low.add(&one))));
    }
    if let (Some([a]), Some([b])) = (a.operands_of(Op::Not), b.operands_of(Op::Not)) {
        return Some(b.test(op, a));
    }
    high.and_then(|_| a.map_constant_arms(|arm| arm.test(op, b)))
}

pub fn unsigned_less(a: Term, b: Term) -> Option<Term> {
    let width = a.width();
    if width == 1 {
        return Some(!a & b);
    }
    less(Op::Ult, a, b, ApInt::zero(width)).or_else(|| {
        let (a_zeros, b_zeros) = (known_leading_zeros(a), known_leading_zeros(b));
        if b.is_constant() && b_zeros < a_zeros {
            return Some(Term::TRUE);
        }
        let narrow = width - a_zeros.min(b_zeros);
        let narrowed = (1..width).contains(&narrow).then(|| (a.extract(0, narrow), b.extract(0, narrow)));
        narrowed.or_else(|| without_sign_extension(a, b)).map(|(a, b)| a.ult(b))
    })
}

pub fn signed_less(a: Term, b: Term) -> Option<Term> {
    let width = a.width();
    if width == 1 {
        return Some(a & !b);
    }
    if b.is_all_zeros() {
        return Some(a.is_negative());
    }
    if known_leading_zeros(a) > 0 && known_leading_zeros(b) > 0 {
        return Some(a.ult(b));
    }
    less(Op::Slt, a, b, ApInt::signed_min(width))
        .or_else(|| without_sign_extension(a, b).map(|(a, b)| a.slt(b)))
}
