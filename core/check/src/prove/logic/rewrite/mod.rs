//! Simplifies each term as it is made.
//!
//! A rule gives a term that equals the node for all values of its operands, or `None`. The operands
//! are simplified already, and of two that commute a constant is the second.

mod arithmetic;
mod bitwise;
mod compare;
mod division;
mod polynomial;
mod slices;

pub(super) use polynomial::Polynomials;
pub(super) use slices::{known_leading_zeros, signed_width};

use super::arena::{Node, Op, Operands, Term, with_arena};
use super::derived::ordered;
use super::model::{Values, compute};

/// Rules make terms, and so call each other. Below this depth a node stays as it is.
const MAX_DEPTH: u32 = 40;

pub(super) fn build(op: Op, width: u32, operands: &[Term]) -> Term {
    if op == Op::Not {
        return negate(operands[0]);
    }
    let mut node = Node { op, width, operands: Operands::from_slice(operands) };
    if op.commutes() {
        (node.operands[0], node.operands[1]) = ordered(operands[0], operands[1]);
    }
    if let Some(term) = with_arena(|arena| arena.built.get(&node).copied()) {
        return term;
    }
    let depth = with_arena(|arena| arena.depth);
    with_arena(|arena| arena.depth = depth + 1);
    let simpler = fold(&node)
        .or_else(|| if depth < MAX_DEPTH { split_cases(&node).or_else(|| rewrite(&node)) } else { None });
    with_arena(|arena| arena.depth = depth);
    match simpler {
        Some(term) => with_arena(|arena| *arena.built.entry(node).insert_entry(term).get()),
        None => plain(node),
    }
}

/// The term for `node`, with no rule applied.
fn plain(node: Node) -> Term {
    with_arena(|arena| {
        arena.built.get(&node).copied().unwrap_or_else(|| {
            let term = arena.push(node.clone());
            arena.built.insert(node, term);
            term
        })
    })
}

/// Never the `Not` of a `Not` or of a constant, at any depth.
pub(super) fn negate(term: Term) -> Term {
    match (term.operands_of(Op::Not), term.as_constant()) {
        (Some([inner]), _) => inner,
        (_, Some(value)) => Term::constant(value.not()),
        _ => plain(Node { op: Op::Not, width: term.width(), operands: Operands::from_slice(&[term]) }),
    }
}

fn fold(node: &Node) -> Option<Term> {
    if matches!(node.op, Op::Apply(_)) {
        return None;
    }
    let values: Values = node.operands.iter().map(|operand| operand.as_constant()).collect::<Option<_>>()?;
    Some(Term::constant(compute(node.op, node.width, &values)))
}

/// A product or a division of which an operand has only two values is a choice between two cheaper ones.
fn split_cases(node: &Node) -> Option<Term> {
    let (Op::Mul | Op::UDiv | Op::URem | Op::SDiv | Op::SRem, &[a, b]) = (node.op, &node.operands[..]) else {
        return None;
    };
    if let Some((condition, then, otherwise)) = b.as_two_values() {
        return Some(condition.select(a.binary(node.op, then), a.binary(node.op, otherwise)));
    }
    let (condition, then, otherwise) =
        a.as_two_values().filter(|_| (node.op == Op::Mul) != b.is_constant())?;
    Some(condition.select(then.binary(node.op, b), otherwise.binary(node.op, b)))
}

fn rewrite(node: &Node) -> Option<Term> {
    match (node.op, &node.operands[..]) {
        (Op::And, &[a, b]) => bitwise::and(a, b),
        (Op::Xor, &[a, b]) => bitwise::xor(a, b),
        (Op::Select, &[condition, a, b]) => bitwise::select(condition, a, b),
        (Op::Concat, pieces) => slices::concat(pieces),
        (Op::Extract(low), &[a]) => slices::extract(a, low, node.width),
        (Op::SignExtend, &[a]) => slices::sign_extend(a, node.width),
        (Op::Add | Op::Sub | Op::Mul, &[a, b]) => arithmetic::ring(node, a, b),
        (Op::Shl | Op::LShr | Op::AShr, &[a, b]) => arithmetic::shift(node, a, b),
        (Op::UMulOverflows, &[a, b]) => arithmetic::umul_overflows(a, b),
        (Op::SMulOverflows, &[a, b]) => arithmetic::smul_overflows(a, b),
        (Op::UDiv | Op::SDiv, &[a, b]) => division::quotient(node.op, a, b),
        (Op::URem | Op::SRem, &[a, b]) => division::remainder(node, a, b),
        (Op::Equals, &[a, b]) => compare::equals(node, a, b),
        (Op::Ult, &[a, b]) => compare::unsigned_less(a, b),
        (Op::Slt, &[a, b]) => compare::signed_less(a, b),
        (Op::Float(op), operands) => op.rewrite(operands),
        _ => None,
    }
}

impl Term {
    fn is_all_zeros(self) -> bool {
        self.as_constant().is_some_and(|value| value.is_zero())
    }

    fn is_all_ones(self) -> bool {
        self.as_constant().is_some_and(|value| value.is_all_ones())
    }

    /// `k`, if it is the constant 2 to the `k`.
    fn as_power_of_two(self) -> Option<u32> {
        self.as_constant().filter(|value| value.count_ones() == 1).map(|value| value.trailing_zeros())
    }

    /// What is under its `Not`, if it has one, and whether it has.
    pub(super) fn without_not(self) -> (Term, bool) {
        self.operands_of(Op::Not).map_or((self, false), |[inner]| (inner, true))
    }

    fn negated_if(self, negated: bool) -> Term {
        if negated { !self } else { self }
    }

    /// A condition and two constants, if it is a choice between them or an extended bit.
    fn as_two_values(self) -> Option<(Term, Term, Term)> {
        let width = self.width();
        match self.as_select() {
            Some(choice) => Some(choice).filter(|(_, a, b)| a.is_constant() && b.is_constant()),
            None if width == 1 || self.is_constant() => None,
            None if known_leading_zeros(self) == width - 1 => {
                Some((self.bit(0), Term::int(width, 1), Term::zero(width)))
            }
            None => (signed_width(self) == 1).then(|| (self.bit(0), Term::ones(width), Term::zero(width))),
        }
    }

    /// `apply` on each arm, if this is a choice between constants, so that both fold.
    fn map_constant_arms(self, apply: impl Fn(Term) -> Term) -> Option<Term> {
        let (condition, a, b) = self.as_select()?;
        (a.is_constant() && b.is_constant()).then(|| condition.select(apply(a), apply(b)))
    }
}
