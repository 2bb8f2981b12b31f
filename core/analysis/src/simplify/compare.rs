//! Comparisons whose outcome is known, and selections between two values.

use std::cmp::Ordering;

use passlens_ir::{ApInt, CastOp, Flag, Flags, FloatPredicate, IntPredicate, MdKind, Op, TypeId, Value};

use super::{Simplified, by};
use crate::Facts;

/// How many `getelementptr`s to look through for a pointer that is not null.
const DEEPEST_ADDRESS: usize = 6;

impl Facts<'_> {
    fn outcome(self, ty: TypeId, holds: bool, law: &'static str) -> Simplified {
        by(self.module.constants.int(ty, holds.into()), law)
    }

    pub(super) fn simplify_int_compare(
        self,
        predicate: IntPredicate,
        ty: TypeId,
        x: Value,
        y: Value,
    ) -> Simplified {
        if x.as_const().is_some() && y.as_const().is_none() {
            return self.simplify_int_compare(predicate.swapped(), ty, y, x);
        }
        let constants = &self.module.constants;
        if x == y || constants.is_undef_or_poison(y) {
            return self.outcome(ty, predicate.accepts(Ordering::Equal), "it compares a value with itself");
        }
        if constants.is_zero(y) && !predicate.is_signed() && self.is_never_null(x) {
            return self.outcome(ty, predicate.accepts(Ordering::Greater), "the pointer is never null");
        }
        if let Some(condition) =
            self.as_int(y).and_then(|bound| self.restated_condition(predicate, ty, x, bound))
        {
            return by(condition, "it asks again whether a condition is true");
        }
        let (left, right) = (self.known_bits(x)?, self.known_bits(y)?);
        if predicate.is_equality() && left.conflicts_with(right) {
            return self.outcome(
                ty,
                predicate == IntPredicate::Ne,
                "the operands are known to differ in one bit",
            );
        }
        let orders = if predicate.is_signed()
            || self.cast_source(x, CastOp::SExt).is_some() && predicate.is_equality()
        {
            possible_orders(self.narrowed(x, left.signed_bounds()), right.signed_bounds())
        } else {
            possible_orders((left.min(), left.max()), (right.min(), right.max()))
        };
        let holds = predicate.accepts(*orders.first()?);
        let is_settled = orders.iter().all(|&order| predicate.accepts(order) == holds);
        is_settled.then(|| {
            self.outcome(ty, holds, "it comes out the same for all values that the operands can have")
        })?
    }

    /// A value that was sign-extended stays within the bounds of its old type.
    fn narrowed(self, value: Value, (low, high): (i128, i128)) -> (i128, i128) {
        let source = self.cast_source(value, CastOp::SExt).map(|source| self.type_of(source));
        match source.and_then(|ty| self.module.types.int_width(self.module.types.scalar(ty))) {
            Some(width) => (low.max(-1 << (width - 1)), high.min((1 << (width - 1)) - 1)),
            None => (low, high),
        }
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

    /// Whether `pointer` is either poison or not null.
    fn is_never_null(self, mut pointer: Value) -> bool {
        let ty = self.type_of(pointer);
        let null_is_no_object = ty == TypeId::PTR && !self.attrs().function.has(Flag::NullPointerIsValid);
        let is_promised = |attrs: &passlens_ir::AttrSet| {
            attrs.has(Flag::NonNull) || null_is_no_object && attrs.dereferenceable() > 0
        };
        for _ in 0..DEEPEST_ADDRESS {
            let inst = match pointer {
                Value::Arg(arg) => return is_promised(self.attrs().param(arg.as_u32() as usize)),
                Value::Const(_) => return false,
                Value::Inst(inst) => inst,
            };
            match self.func[inst].op {
                Op::Gep { .. } if null_is_no_object && self.func[inst].flags.contains(Flags::INBOUNDS) => {
                    pointer = self.func.operands(inst)[0];
                }
                Op::Alloca { .. } => return null_is_no_object,
                Op::Load(_) => return self.metadata(inst, MdKind::Nonnull).is_some(),
                _ => {
                    return self
                        .call_site(inst)
                        .is_some_and(|site| site.ret_attrs().into_iter().any(is_promised));
                }
            }
        }
        false
    }

    pub(super) fn simplify_float_compare(
        self,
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
            None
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

/// How a value within the first bounds can compare with one within the second.
fn possible_orders<T: Ord>(left: (T, T), right: (T, T)) -> smallvec::SmallVec<[Ordering; 3]> {
    let overlap = left.0 <= right.1 && right.0 <= left.1;
    [(left.0 < right.1, Ordering::Less), (overlap, Ordering::Equal), (left.1 > right.0, Ordering::Greater)]
        .into_iter()
        .filter_map(|(is_possible, order)| is_possible.then_some(order))
        .collect()
}
