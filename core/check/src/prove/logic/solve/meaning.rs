//! What can be said of a deferred term: a few cheap facts, and at last its whole meaning.

use super::super::arena::{Node, Op, Operands, Term, with_arena};
use super::super::rewrite::{known_leading_zeros, signed_width};

/// Formulas that always hold, and need no multiplier.
pub fn facts(term: Term) -> Vec<Term> {
    let node = term.node();
    if let Op::Float(op) = node.op {
        return op.facts(&node.operands, term);
    }
    let &[a, b] = &node.operands[..] else { return Vec::new() };
    let (zero, one, ones) = (Term::zero(a.width()), Term::int(a.width(), 1), Term::ones(a.width()));
    let gives = |condition: Term, value: Term| condition.implies(term.equals(value));
    match node.op {
        Op::Mul => {
            let by = |a: Term, b: Term| {
                // A product has at least the trailing zeros of a factor.
                let keeps_zeros = (term & !(a | -a)).is_zero();
                [gives(a.is_zero(), zero), gives(a.equals(one), b), gives(a.equals(ones), -b), keeps_zeros]
            };
            [by(a, b), by(b, a)].concat()
        }
        Op::UDiv => vec![
            gives(b.is_zero(), ones),
            gives(b.equals(one), a),
            a.ult(b).equals(term.is_zero()),
            b.is_zero() | term.ule(a),
            one.ult(b).implies(term.ule(a.lshr(one))),
        ],
        Op::URem => vec![gives(b.is_zero() | a.ult(b), a), b.is_zero() | term.ult(b), term.ule(a)],
        Op::UMulOverflows | Op::SMulOverflows => vec![gives(a.is_zero() | b.is_zero(), Term::FALSE)],
        _ => Vec::new(),
    }
}

/// Formulas that always hold and relate `term` to other deferred terms: what a SAT solver cannot find out.
pub fn theorems(term: Term) -> Vec<Term> {
    let node = term.node();
    match (node.op, &node.operands[..]) {
        (Op::Float(op), operands) => op.theorem(operands, term).into_iter().collect(),
        (Op::Mul, &[a, b]) => {
            [false, true].into_iter().flat_map(|signed| wide_product(term, a, b, signed)).collect()
        }
        (Op::UDiv | Op::URem | Op::SDiv | Op::SRem, &[a, b]) => {
            division_of_product(term, a, b).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn overflows(a: Term, b: Term, signed: bool) -> Term {
    if signed { a.smul_overflows(b) } else { a.umul_overflows(b) }
}

/// The product of two extended numbers is their own product, extended, unless that overflows.
fn wide_product(product: Term, a: Term, b: Term, signed: bool) -> Vec<Term> {
    let width = product.width();
    let needed = |term: Term| if signed { signed_width(term) } else { width - known_leading_zeros(term) };
    let narrow = needed(a).max(needed(b));
    if !(2..width).contains(&narrow) {
        return Vec::new();
    }
    let (a, b) = (a.extract(0, narrow), b.extract(0, narrow));
    // The rewriter would take these very bits for the narrow product, and the lemma for a truism.
    let low = Node { op: Op::Extract(0), width: narrow, operands: Operands::from_slice(&[product]) };
    let low = with_arena(|arena| arena.push(low));
    let extension = if signed { low.is_negative() } else { Term::FALSE }.resize_signed(width - narrow);
    let (fits, is_extended) =
        (!overflows(a, b, signed), product.extract(narrow, width - narrow).equals(extension));
    vec![
        low.equals(a * b),
        if width >= 2 * narrow { fits.equals(is_extended) } else { fits.implies(is_extended) },
    ]
}

/// `x * y / b` is `x * (y / b)`, if `b` divides `y` and nothing overflows.
fn division_of_product(term: Term, product: Term, b: Term) -> Option<Term> {
    let (op, [p, q]) = (term.op(), product.operands_of(Op::Mul)?);
    let signed = matches!(op, Op::SDiv | Op::SRem);
    let (x, y) = if p == b { (q, p) } else { (p, q) };
    let (quotient, remainder) = match () {
        _ if y == b => (Term::int(b.width(), 1), Term::zero(b.width())),
        _ if !(y.is_constant() && b.is_constant()) => return None,
        _ if signed => (y.sdiv(b), y.srem(b)),
        _ => (y.udiv(b), y.urem(b)),
    };
    let result = if matches!(op, Op::UDiv | Op::SDiv) { x * quotient } else { remainder };
    Some((!b.is_zero() & remainder.is_zero() & !overflows(x, y, signed)).implies(term.equals(result)))
}

/// The same value by simpler operations. `None` for those that have a circuit of their own.
pub fn meaning(term: Term) -> Option<Term> {
    let node = term.node();
    let negated_if = |condition: Term, value: Term| condition.select(-value, value);
    match (node.op, &node.operands[..]) {
        (Op::Float(op), operands) => Some(op.meaning(operands)),
        (Op::SDiv, &[a, b]) => {
            Some(negated_if(a.is_negative() ^ b.is_negative(), a.magnitude().udiv(b.magnitude())))
        }
        (Op::SRem, &[a, b]) => Some(negated_if(a.is_negative(), a.magnitude().urem(b.magnitude()))),
        // Either the factors are plainly too long, or one more bit holds their product.
        (Op::UMulOverflows, &[a, b]) => {
            let width = a.width();
            let product = a.resize_unsigned(width + 1) * b.resize_unsigned(width + 1);
            Some(has_bits_that_reach(a, b, width) | product.bit(width))
        }
        (Op::SMulOverflows, &[a, b]) => {
            let width = a.width();
            let product = a.resize_signed(width + 1) * b.resize_signed(width + 1);
            let unsigned = |value: Term| value ^ value.is_negative().resize_signed(width);
            let too_long = has_bits_that_reach(unsigned(a), unsigned(b), width - 1);
            Some(too_long | (product.bit(width) ^ product.bit(width - 1)))
        }
        _ => None,
    }
}

/// Whether some bit `i` of `a` and some bit `j` of `b` are set, with `i + j >= limit` and both below it.
fn has_bits_that_reach(a: Term, b: Term, limit: u32) -> Term {
    let mut high_in_a = Term::FALSE;
    Term::any((1..limit).map(|index| {
        high_in_a |= a.bit(limit - index);
        high_in_a & b.bit(index)
    }))
}
