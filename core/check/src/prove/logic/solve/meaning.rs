//! What can be said of a deferred term: a few cheap facts, and at last its whole meaning.

use super::super::arena::{Op, Term};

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
