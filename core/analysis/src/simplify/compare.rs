//! Comparisons whose outcome is known, and selections between two values.

use std::cmp::Ordering;

use passlens_ir::{ApInt, CastOp, FloatPredicate, IntPredicate, Op, TypeId, Value};

use super::{Simplified, by};
use crate::Facts;
use crate::values::ValueTracking;

const ALL_VALUES: &str = "it comes out the same for all values that the operands can have";
const TESTED: &str = "the branches and assumes on the way to it leave only one outcome";

impl Facts<'_> {
    fn outcome(self, ty: TypeId, holds: bool, law: &'static str) -> Simplified {
        by(self.module.constants.int(ty, holds.into()), law)
    }

    pub(super) fn simplify_int_compare(
        self,
        values: &ValueTracking,
        predicate: IntPredicate,
        ty: TypeId,
        x: Value,
        y: Value,
    ) -> Simplified {
        if x.as_const().is_some() && y.as_const().is_none() {
            return self.simplify_int_compare(values, predicate.swapped(), ty, y, x);
        }
        let constants = &self.module.constants;
        if x == y || constants.is_undef_or_poison(y) {
            return self.outcome(ty, predicate.accepts(Ordering::Equal), "it compares a value with itself");
        }
        if constants.is_zero(y) && !predicate.is_signed() && values.is_never_null(x) {
            return self.outcome(ty, predicate.accepts(Ordering::Greater), "the pointer is never null");
        }
        if let Some(condition) =
            self.as_int(y).and_then(|bound| self.restated_condition(predicate, ty, x, bound))
        {
            return by(condition, "it asks again whether a condition is true");
        }
        let holds = values.compare(predicate, x, y)?;
        let is_tested = values.grounds().into_iter().any(|ground| self.func[ground].ty == TypeId::VOID);
        self.outcome(ty, holds, if is_tested { TESTED } else { ALL_VALUES })
    }

    /// `c`, if `x` is `c` or its extension and the comparison holds exactly when `c` does.
    fn restated_condition(
        self,
        predicate: IntPredicate,
        ty: TypeId,
        x: Value,
        bound: &ApInt,
    ) -> Option<Value> {
        let width = bound.width();
        let (condition, when_true) =
            match (self.cast_source(x, CastOp::ZExt), self.cast_source(x, CastOp::SExt)) {
                (Some(condition), _) => (condition, ApInt::new(width, 1)),
                (_, condition) => (condition.unwrap_or(x), ApInt::all_ones(width)),
            };
        if self.type_of(condition) != ty {
            return None;
        }
        match (predicate.holds(&when_true, bound), predicate.holds(&ApInt::zero(width), bound)) {
            (true, false) => Some(condition),
            (false, true) => self.complemented(condition),
            _ => None,
        }
    }

    pub(super) fn simplify_float_compare(
        self,
        values: &ValueTracking,
        predicate: FloatPredicate,
        ty: TypeId,
        x: Value,
        y: Value,
    ) -> Simplified {
        let if_unordered = predicate.accepts(None);
        if matches!(predicate, FloatPredicate::False | FloatPredicate::True) {
            self.outcome(ty, if_unordered, "its predicate ignores the operands")
        } else if [x, y]
            .into_iter()
            .any(|operand| self.as_float(operand).is_some_and(|number| number.is_nan()))
        {
            self.outcome(ty, if_unordered, "a NaN is unordered with everything")
        } else if x == y && predicate.accepts(Some(Ordering::Equal)) == if_unordered {
            self.outcome(ty, if_unordered, "a value is equal to itself or is a NaN, and both give the same")
        } else {
            self.outcome(ty, values.compare_floats(predicate, x, y)?, TESTED)
        }
    }

    pub(super) fn simplify_select(self, condition: Value, yes: Value, no: Value) -> Simplified {
        let constants = &self.module.constants;
        let stands_in = |value, other| {
            self.is_poison(other) || constants.is_undef_or_poison(other) && self.is_never_poison(value)
        };
        if let Some(known) = self.as_int(condition) {
            by(if known.is_one() { yes } else { no }, "its condition is a constant")
        } else if yes == no {
            by(yes, "both its choices are the same")
        } else if constants.is_undef_or_poison(condition) || stands_in(no, yes) {
            by(no, "`undef` and poison may be any value")
        } else if stands_in(yes, no) {
            by(yes, "`undef` and poison may be any value")
        } else if self.type_of(condition) == self.type_of(yes) {
            self.simplify_boolean_select(condition, yes, no)
        } else {
            self.select_of_equals(condition, yes, no)
        }
    }

    fn simplify_boolean_select(self, condition: Value, yes: Value, no: Value) -> Simplified {
        let is_true = yes == condition || self.as_int(yes).is_some_and(ApInt::is_one);
        let is_false = no == condition || self.module.constants.is_zero(no);
        match (is_true, is_false) {
            (true, true) => by(condition, "`c ? true : false` is `c`"),
            (false, true) => self.simplify_logic(condition, yes, true),
            (true, false) => self.simplify_logic(condition, no, false),
            (false, false) => None,
        }
    }

    /// Pointers are left out: two that are equal may still point into different objects.
    fn select_of_equals(self, condition: Value, yes: Value, no: Value) -> Simplified {
        let test = condition.as_inst()?;
        let Op::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)) = self.func[test].op else {
            return None;
        };
        let compared = self.func.operands(test);
        let applies = (compared == [yes, no] || compared == [no, yes])
            && self.module.types.address_space(self.type_of(yes)).is_none();
        by(
            applies.then_some(if predicate == IntPredicate::Eq { no } else { yes })?,
            "`x == y ? x : y` is `y`",
        )
    }
}
