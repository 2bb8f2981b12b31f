//! Rules that cut words apart and put them together, so that stored bytes load as the same term.

use super::super::arena::{Op, Operands, Term};

/// A longer concatenation is not taken apart, lest adding piece after piece take quadratic time.
const MAX_PIECES: usize = 64;

/// A mask with more runs of equal bits is not turned into pieces.
const MAX_RUNS: u32 = 3;

/// `(x, k)`, if `term` is `x << k`.
fn as_shifted(term: Term) -> Option<(Term, u32)> {
    let [inner, factor] = term.operands_of(Op::Mul)?;
    Some((inner, factor.as_power_of_two().filter(|&shift| shift > 0)?))
}

/// Terms, the highest first, whose concatenation is `term`.
pub fn pieces(term: Term) -> Operands {
    let operands = |term: Term| {
        let (inner, negated) = term.without_not();
        let node = inner.node();
        if node.op == Op::Concat && node.operands.len() <= MAX_PIECES {
            node.operands.iter().map(|piece| piece.negated_if(negated)).collect()
        } else {
            Operands::from_slice(&[term])
        }
    };
    let (inner, negated) = term.without_not();
    let Some((shifted, shift)) = as_shifted(inner) else { return operands(term) };
    let mut pieces = operands(shifted.extract(0, term.width() - shift).negated_if(negated));
    pieces.push(Term::zero(shift).negated_if(negated));
    pieces
}

/// How many of its highest bits are plainly zero.
pub fn known_leading_zeros(term: Term) -> u32 {
    let (inner, negated) = term.without_not();
    let highest = if inner.op() == Op::Concat { inner.node().operands[0] } else { inner };
    highest.as_constant().map_or(0, |value| if negated { value.not() } else { value }.leading_zeros())
}

/// How many of its lowest bits plainly give it by sign extension.
pub fn signed_width(term: Term) -> u32 {
    let (inner, width) = (term.without_not().0, term.width());
    match inner.operands_of(Op::SignExtend) {
        Some([narrow]) => narrow.width(),
        None => width + 1 - known_leading_zeros(term).max(known_leading_zeros(!term)).max(1),
    }
}

/// The matching parts of `a` and `b`, the highest first, between the places where either has a seam.
pub fn aligned_parts(a: Term, b: Term, more_seams: &[u32]) -> Vec<(Term, Term)> {
    let mut seams = [more_seams, &[a.width()]].concat();
    for term in [a, b] {
        let mut low = term.width();
        for piece in pieces(term) {
            low -= piece.width();
            seams.push(low);
        }
    }
    seams.sort_unstable();
    seams.dedup();
    let part = |term: Term, ends: &[u32]| term.extract(ends[0], ends[1] - ends[0]);
    seams.windows(2).rev().map(|ends| (part(a, ends), part(b, ends))).collect()
}

/// A bitwise operation done part by part, where constant parts make that simpler.
pub fn piecewise(op: Op, a: Term, b: Term) -> Option<Term> {
    let width = a.width();
    if width == 1 {
        return None;
    }
    let mut seams = Vec::new();
    if let Some(mask) = b.as_constant() {
        let changes = mask.xor(&mask.ashr(1));
        if changes.count_ones() >= MAX_RUNS {
            return None;
        }
        seams.extend((1..width).filter(|&index| changes.bit(index - 1)));
    } else if ![a, b].iter().all(|&term| pieces(term).iter().any(|piece| piece.is_constant())) {
        return None;
    }
    let parts: Operands = aligned_parts(a, b, &seams).into_iter().map(|(a, b)| a.binary(op, b)).collect();
    Some(Term::concat_all(&parts))
}

pub fn extract(term: Term, low: u32, width: u32) -> Option<Term> {
    let (node, end) = (term.node(), low + width);
    let cut = |term: Term| term.extract(low, width);
    if let Some((inner, shift)) = as_shifted(term).filter(|_| low > 0) {
        return Some(match shift {
            _ if shift <= low => inner.extract(low - shift, width),
            _ if shift >= end => Term::zero(width),
            _ => inner.extract(0, end - shift).concat(Term::zero(shift - low)),
        });
    }
    match (node.op, &node.operands[..]) {
        (Op::Not, &[inner]) => Some(!cut(inner)),
        (Op::Extract(base), &[inner]) => Some(inner.extract(base + low, width)),
        (Op::Concat, pieces) => {
            let (mut parts, mut top) = (Operands::new(), node.width);
            for piece in pieces {
                let bottom = top - piece.width();
                let (from, to) = (low.max(bottom), end.min(top));
                parts.extend((from < to).then(|| piece.extract(from - bottom, to - from)));
                top = bottom;
            }
            Some(Term::concat_all(&parts))
        }
        (Op::SignExtend, &[inner]) => {
            let from = low.min(inner.width() - 1);
            Some(inner.extract(from, end.min(inner.width()) - from).resize_signed(width))
        }
        // The low bits of a sum or a product depend on the low bits alone.
        (Op::Add | Op::Sub | Op::Mul, &[a, b]) if low == 0 => Some(cut(a).binary(node.op, cut(b))),
        // A choice between records is a record of choices.
        (Op::Select, &[condition, a, b]) if [a, b].iter().any(|arm| has_parts(*arm)) => {
            Some(condition.select(cut(a), cut(b)))
        }
        _ => None,
    }
}

fn has_parts(term: Term) -> bool {
    matches!(term.op(), Op::Constant(_) | Op::Concat | Op::Select)
}

pub fn sign_extend(term: Term, width: u32) -> Option<Term> {
    match (term.op(), term.node().operands.first()) {
        (Op::SignExtend, Some(inner)) => Some(inner.resize_signed(width)),
        (Op::Not, Some(inner)) => Some(!inner.resize_signed(width)),
        _ if known_leading_zeros(term) > 0 => Some(term.resize_unsigned(width)),
        _ => term.map_constant_arms(|arm| arm.resize_signed(width)),
    }
}

pub fn concat(operands: &[Term]) -> Option<Term> {
    // Whole operands are tried first, since taking one apart can hide where it came from.
    let whole = joined(operands.iter().copied());
    let flat = if whole.len() == 1 { whole } else { joined(whole.into_iter().flat_map(pieces)) };
    if flat[..] != *operands {
        return Some(Term::concat_all(&flat));
    }
    if flat.iter().find(|piece| !piece.is_constant())?.op() == Op::Not {
        return Some(!Term::concat_all(&flat.iter().map(|&piece| !piece).collect::<Operands>()));
    }
    let &[high, low] = operands else { return None };
    let ([source], width) = (high.operands_of(Op::Extract(0))?, high.width() + low.width());
    let is_shift = low.is_all_zeros() && source.width() >= width;
    is_shift.then(|| source.extract(0, width).shl(Term::int(width, low.width().into())))
}

fn joined(pieces: impl Iterator<Item = Term>) -> Operands {
    let mut result = Operands::new();
    for mut piece in pieces {
        while let Some(both) = result.last().and_then(|&high| join(high, piece)) {
            result.pop();
            piece = both;
        }
        result.push(piece);
    }
    result
}

/// One term for two neighbours, if there is one that is no concatenation of them.
fn join(high: Term, low: Term) -> Option<Term> {
    let (node, low_width) = (high.node(), low.width());
    let width = node.width + low_width;
    match (node.op, &node.operands[..]) {
        (Op::Constant(_), _) if low.is_constant() => Some(high.concat(low)),
        (Op::Not, &[inner]) => join(inner, !low).map(|both| !both),
        (Op::Extract(from), &[source]) if from >= low_width => {
            let from = from - low_width;
            let follows = match low.op() {
                Op::Extract(_) => low.operands_of(Op::Extract(from)) == Some([source]),
                _ => from == 0 && source.extract(0, low_width) == low,
            };
            follows.then(|| source.extract(from, width))
        }
        (Op::SignExtend, &[inner]) if inner.width() == 1 && inner == low.is_negative() => {
            Some(low.resize_signed(width))
        }
        (Op::SignExtend, &[inner]) if matches!(inner.op(), Op::Extract(_)) => {
            join(inner, low).map(|both| both.resize_signed(width))
        }
        (Op::Select, &[condition, a, b]) => {
            let (_, c, d) = low.as_select().filter(|select| select.0 == condition)?;
            Some(condition.select(a.concat(c), b.concat(d)))
        }
        _ => None,
    }
}
