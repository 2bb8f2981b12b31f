//! What the outcome of one condition says about another.

use std::cmp::Ordering;

use passlens_ir::{ApInt, BinOp, CastOp, FloatPredicate, IntPredicate, Intrinsic, Op, TypeId, Value};

use super::ValueTracking;
use super::known::unanimous;

/// How many levels of `and`, `or` and `not` to look through.
const DEEPEST: u32 = 4;

#[derive(Clone, Copy)]
pub(super) enum Predicate {
    Int(IntPredicate),
    Float(FloatPredicate),
}

impl Predicate {
    pub(super) fn of(op: Op) -> Option<Self> {
        match op {
            Op::ICmp(predicate) => Some(Self::Int(predicate)),
            Op::FCmp(predicate) => Some(Self::Float(predicate)),
            _ => None,
        }
    }

    /// The one that holds when this one gives `truth`.
    pub(super) fn given(self, truth: bool) -> Self {
        match self {
            _ if truth => self,
            Self::Int(predicate) => Self::Int(predicate.inverse()),
            Self::Float(predicate) => Self::Float(predicate.inverse()),
        }
    }

    pub(super) fn swapped(self) -> Self {
        match self {
            Self::Int(predicate) => Self::Int(predicate.swapped()),
            Self::Float(predicate) => Self::Float(predicate.swapped()),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub predicate: Predicate,
    pub left: Value,
    pub right: Value,
}

impl Comparison {
    /// With a constant operand on the right.
    pub(super) fn new(predicate: Predicate, left: Value, right: Value) -> Self {
        match left.as_const() {
            Some(_) => Self { predicate: predicate.swapped(), left: right, right: left },
            None => Self { predicate, left, right },
        }
    }
}

impl ValueTracking<'_> {
    /// The value of `other`, unless it is poison, wherever the `i1` called `known` is `truth`.
    pub fn implies(&self, known: Value, truth: bool, other: Value) -> Option<bool> {
        self.implies_within(known, truth, other, DEEPEST)
    }

    fn implies_within(&self, known: Value, truth: bool, other: Value, depth: u32) -> Option<bool> {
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
        let given = self.comparison(known)?;
        self.implied(Comparison { predicate: given.predicate.given(truth), ..given }, self.comparison(other)?)
    }

    /// The outcome of `asked` wherever `given` holds.
    pub(super) fn implied(&self, given: Comparison, asked: Comparison) -> Option<bool> {
        let is_swapped = given.left != asked.left;
        let (left, right) = if is_swapped { (asked.right, asked.left) } else { (asked.left, asked.right) };
        match (given.predicate, if is_swapped { asked.predicate.swapped() } else { asked.predicate }) {
            _ if given.left != left => None,
            (Predicate::Int(holds), Predicate::Int(asked)) if given.right == right => {
                by_predicates(holds, asked)
            }
            (Predicate::Int(holds), Predicate::Int(asked)) => {
                by_bounds((holds, self.constant(given.right)?), (asked, self.constant(right)?))
            }
            (Predicate::Float(holds), Predicate::Float(asked)) if given.right == right => {
                let orders = [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None];
                unanimous(
                    orders
                        .into_iter()
                        .filter(|&order| holds.accepts(order))
                        .map(|order| asked.accepts(order)),
                )
            }
            _ => None,
        }
    }

    /// The two parts of a conjunction if `truth`, or else of a disjunction: both are then `truth` too.
    pub fn logical_parts(&self, condition: Value, truth: bool) -> Option<[Value; 2]> {
        let (func, inst) = (self.facts.func, condition.as_inst()?);
        match (func[inst].op, func.operands(inst), truth) {
            (Op::Select, &[first, second, shortcut], true)
            | (Op::Select, &[first, shortcut, second], false) => {
                (shortcut == self.facts.module.constants.bool(!truth).into()).then_some([first, second])
            }
            (Op::Binary(BinOp::And), &[a, b], true) | (Op::Binary(BinOp::Or), &[a, b], false) => Some([a, b]),
            _ => None,
        }
    }

    /// The condition that `condition` only restates, and whether it negates it.
    pub fn restated(&self, condition: Value) -> Option<(Value, bool)> {
        let (func, inst) = (self.facts.func, condition.as_inst()?);
        let unhinted = |value: Value| {
            let hint = value.as_inst().filter(|&call| self.facts.intrinsic(call) == Some(Intrinsic::Expect));
            hint.map(|call| func.operands(call)[1])
        };
        match (func[inst].op, func.operands(inst)) {
            // This is how C's `__builtin_expect` wraps a condition.
            (Op::ICmp(predicate), &[wide, zero])
                if predicate.is_equality() && self.constant(zero)?.is_zero() =>
            {
                let cast =
                    unhinted(wide)?.as_inst().filter(|&cast| func[cast].op == Op::Cast(CastOp::ZExt))?;
                let inner =
                    Some(func.operands(cast)[0]).filter(|&inner| self.facts.type_of(inner) == TypeId::I1)?;
                Some((inner, predicate == IntPredicate::Eq))
            }
            _ => self
                .complemented(condition)
                .map(|inner| (inner, true))
                .or_else(|| Some((unhinted(condition)?, false))),
        }
    }

    /// `x`, if `value` is `~x`.
    pub(crate) fn complemented(&self, value: Value) -> Option<Value> {
        let (func, inst) = (self.facts.func, value.as_inst()?);
        match (func[inst].op, func.operands(inst)) {
            (Op::Binary(BinOp::Xor), &[x, ones] | &[ones, x])
                if self.constant(ones).is_some_and(ApInt::is_all_ones) =>
            {
                Some(x)
            }
            _ => None,
        }
    }

    fn comparison(&self, condition: Value) -> Option<Comparison> {
        let (func, inst) = (self.facts.func, condition.as_inst()?);
        Some(Comparison::new(Predicate::of(func[inst].op)?, func.operands(inst)[0], func.operands(inst)[1]))
    }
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
