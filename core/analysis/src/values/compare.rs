//! Decides conditions: from the tests on the way, from ranges and bits, and from how the operands are related.

use std::cmp::Ordering;

use passlens_ir::{ApInt, BinOp, FloatPredicate, IntPredicate, Op, TypeId, Value};

use super::ValueTracking;
use super::implication::{Comparison, Predicate};

impl ValueTracking<'_> {
    /// The value of an `i1`.
    pub fn truth(&self, condition: Value) -> Option<bool> {
        let (func, condition) = (self.facts.func, self.resolve(condition));
        if let Some(constant) = self.facts.module.constants.as_int(condition) {
            return Some(constant.is_one());
        }
        self.step(|| {
            if let Some(truth) = self.tested_truth(condition) {
                return Some(truth);
            }
            let inst = condition.as_inst()?;
            let either = |a: Value, b: Value, deciding: bool| match (self.truth(a), self.truth(b)) {
                (a, b) if a == Some(deciding) || b == Some(deciding) => Some(deciding),
                (a, b) => a.and(b),
            };
            match (func[inst].op, func.operands(inst)) {
                (Op::ICmp(predicate), &[left, right]) => self.compare(predicate, left, right),
                (Op::FCmp(predicate), &[left, right]) => self.compare_floats(predicate, left, right),
                (Op::Binary(BinOp::And), &[a, b]) => either(a, b, false),
                (Op::Binary(BinOp::Or), &[a, b]) => either(a, b, true),
                (Op::Binary(BinOp::Xor), &[a, b]) => Some(self.truth(a)? != self.truth(b)?),
                (Op::Select, &[test, yes, no]) => match self.truth(test) {
                    Some(test) => self.truth(if test { yes } else { no }),
                    None => self.truth(yes).filter(|&yes| self.truth(no) == Some(yes)),
                },
                _ => None,
            }
        })
    }

    /// The result of an `icmp`, if it is the same in every lane.
    pub fn compare(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let (left, right) = (self.resolve(left), self.resolve(right));
        if let (Some(left), Some(right)) = (self.constant(left), self.constant(right)) {
            return Some(predicate.holds(left, right));
        }
        if left == right {
            return Some(predicate.accepts(Ordering::Equal));
        }
        let types = &self.facts.module.types;
        let tested =
            self.step(|| self.tested_outcome(Comparison::new(Predicate::Int(predicate), left, right)));
        if types.address_space(self.facts.type_of(left)).is_some() {
            return tested.or_else(|| self.compare_addresses(predicate, left, right));
        }
        tested
            .or_else(|| self.step(|| self.known(left)?.compare(predicate, self.known(right)?)))
            .or_else(|| self.step(|| self.compare_sums(predicate, left, right)))
    }

    /// The result of an `fcmp`.
    pub fn compare_floats(&self, predicate: FloatPredicate, left: Value, right: Value) -> Option<bool> {
        self.tested_outcome(Comparison::new(
            Predicate::Float(predicate),
            self.resolve(left),
            self.resolve(right),
        ))
    }

    fn compare_addresses(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let facts = self.facts;
        for (pointer, null, order) in [(left, right, Ordering::Greater), (right, left, Ordering::Less)] {
            if facts.module.constants.is_zero(null) {
                return (!predicate.is_signed() && self.is_never_null(pointer))
                    .then(|| predicate.accepts(order));
            }
        }
        if !predicate.is_equality() || facts.type_of(left) != TypeId::PTR {
            return None;
        }
        // Pointers at constant offsets from one base are equal just if the offsets are.
        let [(left, from), (right, to)] = [left, right].map(|pointer| facts.constant_offset(pointer));
        let is_undefined = facts.module.constants.is_undef_or_poison(left);
        (self.resolve(left) == self.resolve(right) && !is_undefined).then(|| predicate.accepts(from.cmp(&to)))
    }

    /// Compares `x + a` with `x + b`, by `a` and `b` if neither sum can wrap.
    fn compare_sums(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let [first, second] = [left, right].map(|value| self.sum(value, true));
        if first.operand != second.operand {
            return None;
        }
        let (signed, base) = (predicate.is_signed(), self.range(first.operand)?);
        if predicate.is_equality() {
            let [a, b] = [first, second].map(|sum| ApInt::signed(base.width(), sum.addend as i64));
            return Some(predicate.holds(&a, &b));
        }
        let distance = |value: Value, addend: i128| {
            let promised =
                Some(self.sum(value, signed)).filter(|sum| sum.is_exact && sum.operand == first.operand);
            promised.map(|sum| sum.addend).or(base.has_room_for(addend, signed).then_some(addend))
        };
        Some(predicate.accepts(distance(left, first.addend)?.cmp(&distance(right, second.addend)?)))
    }
}
