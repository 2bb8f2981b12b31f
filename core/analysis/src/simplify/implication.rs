//! What the outcome of one condition says about another.

use std::cmp::Ordering;

use passlens_ir::{ApInt, BinOp, Flags, IntPredicate, Op, Value};

use crate::Facts;

/// How many levels of `and`, `or` and `not` to look through.
const DEEPEST: u32 = 4;

impl Facts<'_> {
    /// The value of `other`, unless it is poison, wherever the `i1` called `known` is `truth`.
    pub fn implies(self, known: Value, truth: bool, other: Value) -> Option<bool> {
        self.implies_within(known, truth, other, DEEPEST)
    }

    fn implies_within(self, known: Value, truth: bool, other: Value, depth: u32) -> Option<bool> {
        if known == other {
            return Some(truth);
        }
        let depth = depth.checked_sub(1)?;
        if let Some(known) = self.complemented(known) {
            return self.implies_within(known, !truth, other, depth);
        }
        if let Some(other) = self.complemented(other) {
            return self.implies_within(known, truth, other, depth).map(|holds| !holds);
        }
        if let Some(parts) = self.logical_parts(known, truth) {
            return parts.into_iter().find_map(|part| self.implies_within(part, truth, other, depth));
        }
        let ((given, a, b), (asked, c, d)) = (self.comparison(known)?, self.comparison(other)?);
        let given = if truth { given } else { given.inverse() };
        if (a, b) == (c, d) {
            by_predicates(given, asked)
        } else if (a, b) == (d, c) {
            by_predicates(given, asked.swapped())
        } else if a == c {
            by_bounds((given, self.as_int(b)?), (asked, self.as_int(d)?))
        } else {
            None
        }
    }

    /// The two parts of a conjunction if `truth`, or else of a disjunction: both are then `truth` too.
    pub fn logical_parts(self, condition: Value, truth: bool) -> Option<[Value; 2]> {
        if let Some(&[first, yes, no]) = self.operands_if(condition, Op::Select) {
            let (second, shortcut) = if truth { (yes, no) } else { (no, yes) };
            return (shortcut == self.module.constants.bool(!truth).into()).then_some([first, second]);
        }
        self.binary(condition, if truth { BinOp::And } else { BinOp::Or }, Flags::empty()).map(Into::into)
    }

    /// An integer comparison, with a constant operand on the right.
    fn comparison(self, condition: Value) -> Option<(IntPredicate, Value, Value)> {
        let inst = condition.as_inst()?;
        let (Op::ICmp(predicate), &[left, right]) = (self.func[inst].op, self.func.operands(inst)) else {
            return None;
        };
        Some(if left.as_const().is_some() {
            (predicate.swapped(), right, left)
        } else {
            (predicate, left, right)
        })
    }
}

fn unanimous(mut outcomes: impl Iterator<Item = bool>) -> Option<bool> {
    let first = outcomes.next()?;
    outcomes.all(|outcome| outcome == first).then_some(first)
}

/// Two values are equal, or have one order as signed and one as unsigned numbers: five cases to try.
fn by_predicates(given: IntPredicate, asked: IntPredicate) -> Option<bool> {
    use Ordering::*;
    let cases = [(Equal, Equal), (Less, Less), (Less, Greater), (Greater, Less), (Greater, Greater)];
    let holds = |predicate: IntPredicate, (signed, unsigned)| {
        predicate.accepts(if predicate.is_signed() { signed } else { unsigned })
    };
    unanimous(cases.into_iter().filter(|&case| holds(given, case)).map(|case| holds(asked, case)))
}

/// An outcome changes only next to a bound or where numbers wrap, so those values stand for all.
fn by_bounds(given: (IntPredicate, &ApInt), asked: (IntPredicate, &ApInt)) -> Option<bool> {
    let width = given.1.width();
    let one = ApInt::new(width, 1);
    let edges = [given.1.clone(), asked.1.clone(), ApInt::zero(width), ApInt::signed_min(width)];
    let samples = edges.into_iter().flat_map(|edge| [edge.sub(&one), edge.add(&one), edge]);
    unanimous(samples.filter(|x| given.0.holds(x, given.1)).map(|x| asked.0.holds(&x, asked.1)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use IntPredicate::*;

    #[test]
    fn a_few_samples_decide_as_all_values_do() {
        let numbers = || (0..16).map(|number| ApInt::new(4, number));
        let tests: Vec<_> = [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
            .into_iter()
            .flat_map(|predicate| numbers().map(move |bound| (predicate, bound)))
            .collect();
        for ((given, a), (asked, b)) in tests.iter().flat_map(|x| tests.iter().map(move |y| (x, y))) {
            let all = unanimous(numbers().filter(|x| given.holds(x, a)).map(|x| asked.holds(&x, b)));
            assert_eq!(by_bounds((*given, a), (*asked, b)), all);
        }
    }
}
