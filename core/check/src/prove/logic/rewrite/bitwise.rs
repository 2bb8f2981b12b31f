//! Rules for `and`, `xor` and `select`. An `or` is the negated `and` of negations.

use smallvec::SmallVec;

use super::super::arena::{Op, Term};
use super::slices::piecewise;

/// What is known wherever a bit of some term is set: the same bit of each of a few others.
struct Known(Facts);

type Facts = SmallVec<[(Term, bool); Known::LIMIT + 2]>;

impl Known {
    const LIMIT: usize = 14;

    fn given(term: Term, is_set: bool) -> Self {
        let fact = |term: Term, is_set: bool| {
            let (atom, negated) = term.without_not();
            (atom, is_set != negated)
        };
        let mut facts = Facts::new();
        facts.push(fact(term, is_set));
        let mut next = 0;
        while next < facts.len() && facts.len() < Self::LIMIT {
            if let (atom, true) = facts[next]
                && let Some([a, b]) = atom.operands_of(Op::And)
            {
                facts.extend([fact(b, true), fact(a, true)]);
            }
            next += 1;
        }
        Self(facts)
    }

    fn decide(&self, term: Term) -> Option<bool> {
        self.decide_within(term, 2)
    }

    fn decide_within(&self, term: Term, depth: u32) -> Option<bool> {
        let (atom, negated) = term.without_not();
        let is_set = if let Some(&(_, is_set)) = self.0.iter().find(|fact| fact.0 == atom) {
            is_set
        } else if depth > 0
            && let Some(halves) = atom.operands_of(Op::And)
        {
            match halves.map(|half| self.decide_within(half, depth - 1)) {
                [Some(true), Some(true)] => true,
                [Some(false), _] | [_, Some(false)] => false,
                _ => return None,
            }
        } else {
            // What equals one constant equals no other.
            let (subject, value) = equation_with_constant(atom)?;
            let mut equations =
                self.0.iter().filter(|fact| fact.1).filter_map(|fact| equation_with_constant(fact.0));
            equations.find(|other| other.0 == subject)?.1 == value
        };
        Some(is_set != negated)
    }

    /// The arm that `term` takes, if it is a `select` whose condition is known.
    fn arm_of(&self, term: Term) -> Option<Term> {
        let (condition, a, b) = term.as_select()?;
        Some(if self.decide(condition)? { a } else { b })
    }
}

fn equation_with_constant(term: Term) -> Option<(Term, Term)> {
    term.operands_of(Op::Equals).filter(|[_, value]| value.is_constant()).map(Into::into)
}

/// `[p, q]`, if `term` is `!(p & q)`.
fn as_nand(term: Term) -> Option<[Term; 2]> {
    term.operands_of::<1>(Op::Not)?[0].operands_of(Op::And)
}

fn are_complements(a: Term, b: Term) -> bool {
    let ((a, a_negated), (b, b_negated)) = (a.without_not(), b.without_not());
    a == b && a_negated != b_negated
}

pub fn and(a: Term, b: Term) -> Option<Term> {
    if b.is_all_zeros() {
        return Some(b);
    }
    if b.is_all_ones() {
        return Some(a);
    }
    if b.is_constant() {
        return with_constant(Op::And, a, b);
    }
    // Where two paths meet: `(p & c) | (p & !c)` is `p`.
    if let (Some([p, q]), Some([r, s])) = (as_nand(a), as_nand(b)) {
        for (p, q, r, s) in [(p, q, r, s), (p, q, s, r), (q, p, r, s), (q, p, s, r)] {
            if p == r && are_complements(q, s) {
                return Some(!p);
            }
        }
    }
    let sides = [(a, b), (b, a)].map(|(given, other)| (given, Known::given(given, true), other));
    for (given, known, other) in &sides {
        if let Some(is_set) = known.decide(*other) {
            return Some(if is_set { *given } else { Term::zero(a.width()) });
        }
    }
    for (given, known, other) in &sides {
        let Some([p, q]) = as_nand(*other) else { continue };
        if let Some((_, rest)) = [(p, q), (q, p)].into_iter().find(|pair| known.decide(pair.0) == Some(true))
        {
            return Some(*given & !rest);
        }
    }
    piecewise(Op::And, a, b)
}

pub fn xor(a: Term, b: Term) -> Option<Term> {
    if b.is_all_zeros() || b.is_all_ones() {
        return Some(a.negated_if(b.is_all_ones()));
    }
    if a == b {
        return Some(Term::zero(a.width()));
    }
    let ((plain_a, a_negated), (plain_b, b_negated)) = (a.without_not(), b.without_not());
    if a_negated || b_negated {
        return Some((plain_a ^ plain_b).negated_if(a_negated != b_negated));
    }
    for (pair, other) in [(a, b), (b, a)] {
        match pair.operands_of(Op::Xor) {
            Some([p, q]) if p == other => return Some(q),
            Some([p, q]) if q == other => return Some(p),
            _ => {}
        }
    }
    if b.is_constant() { with_constant(Op::Xor, a, b) } else { piecewise(Op::Xor, a, b) }
}

fn with_constant(op: Op, a: Term, constant: Term) -> Option<Term> {
    match a.operands_of(op) {
        Some([inner, first]) if first.is_constant() => Some(inner.binary(op, first.binary(op, constant))),
        _ => a.map_constant_arms(|arm| arm.binary(op, constant)).or_else(|| piecewise(op, a, constant)),
    }
}

pub fn select(condition: Term, a: Term, b: Term) -> Option<Term> {
    if condition == Term::TRUE || a == b {
        return Some(a);
    }
    if condition == Term::FALSE {
        return Some(b);
    }
    if let Some([inner]) = condition.operands_of(Op::Not) {
        return Some(inner.select(b, a));
    }
    if condition.operands_of(Op::Equals).is_some_and(|sides| sides == [a, b] || sides == [b, a]) {
        return Some(b);
    }
    let (when_true, when_false) = (Known::given(condition, true), Known::given(condition, false));
    if let Some(a) = when_true.arm_of(a) {
        return Some(condition.select(a, b));
    }
    if let Some(b) = when_false.arm_of(b) {
        return Some(condition.select(a, b));
    }
    if a.width() == 1 {
        let decide =
            |known: &Known, arm: Term| arm.as_constant().map(|bit| bit.is_one()).or(known.decide(arm));
        match (decide(&when_true, a), decide(&when_false, b)) {
            (Some(true), _) => return Some(condition | b),
            (Some(false), _) => return Some(!condition & b),
            (_, Some(true)) => return Some(!condition | a),
            (_, Some(false)) => return Some(condition & a),
            _ if are_complements(a, b) => return Some(condition ^ b),
            _ => {}
        }
    }
    match (a.as_select(), b.as_select()) {
        (Some((inner, p, q)), _) if q == b => Some((condition & inner).select(p, b)),
        (Some((inner, p, q)), _) if p == b => Some((condition & !inner).select(q, b)),
        (_, Some((inner, p, q))) if p == a => Some((condition | inner).select(a, q)),
        (_, Some((inner, p, q))) if q == a => Some((condition | !inner).select(a, p)),
        _ => None,
    }
}
