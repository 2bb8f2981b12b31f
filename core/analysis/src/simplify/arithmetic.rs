//! The algebra of binary operations, and of the intrinsics that are like them.

use passlens_ir::float::Float;
use passlens_ir::{ApInt, BinOp, ConstId, ConstKind, Flags, IntPredicate, Intrinsic, TypeId, Value};

use super::{Simplified, by};
use crate::Facts;
use crate::values::{ValueTracking, picking_order};

const NO_FLAGS: Flags = Flags::empty();

impl Facts<'_> {
    pub(super) fn simplify_binary(
        self,
        values: &ValueTracking,
        op: BinOp,
        flags: Flags,
        left: Value,
        right: Value,
    ) -> Simplified {
        let in_order = |x, y| match op {
            BinOp::Add => self.simplify_add(x, y),
            BinOp::Sub => self.simplify_sub(x, y),
            BinOp::Mul => self.simplify_mul(x, y),
            BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem => self.simplify_division(values, op, x, y),
            BinOp::Shl | BinOp::LShr | BinOp::AShr => self.simplify_shift(op, x, y),
            BinOp::And => self.simplify_and(x, y),
            BinOp::Or => self.simplify_or(x, y),
            BinOp::Xor => self.simplify_xor(x, y),
            _ => self.simplify_float(op, flags, x, y),
        };
        in_order(left, right)
            .or_else(|| op.is_commutative().then(|| in_order(right, left))?)
            .or_else(|| self.simplify_by_bits(values, op, left, right))
    }

    fn like(self, value: Value, number: i64) -> ConstId {
        self.module.constants.int(self.type_of(value), number)
    }

    fn is(self, value: Value, test: fn(&ApInt) -> bool) -> bool {
        self.as_int(value).is_some_and(test)
    }

    /// `undef` may be taken for zero.
    fn may_be_taken_for_zero(self, value: Value) -> bool {
        self.module.constants.is_zero(value) || self.module.constants.is_undef_or_poison(value)
    }

    fn simplify_add(self, x: Value, y: Value) -> Simplified {
        match self.binary(y, BinOp::Sub, NO_FLAGS) {
            _ if self.may_be_taken_for_zero(y) => by(x, "`x + 0` is `x`"),
            Some((minuend, subtrahend)) if subtrahend == x => by(minuend, "`x + (y - x)` is `y`"),
            _ if self.complemented(y) == Some(x) => by(self.like(x, -1), "`x + ~x` is -1"),
            _ => None,
        }
    }

    fn simplify_sub(self, x: Value, y: Value) -> Simplified {
        match self.binary(y, BinOp::Sub, NO_FLAGS) {
            _ if self.may_be_taken_for_zero(y) => by(x, "`x - 0` is `x`"),
            _ if x == y => by(self.like(x, 0), "`x - x` is 0"),
            Some((minuend, subtrahend)) if minuend == x => by(subtrahend, "`x - (x - y)` is `y`"),
            _ => by(self.other_operand(x, BinOp::Add, y)?, "`(x + y) - y` is `x`"),
        }
    }

    fn simplify_mul(self, x: Value, y: Value) -> Simplified {
        let exact = |op| self.binary(x, op, Flags::EXACT).filter(|&(_, divisor)| divisor == y);
        if self.may_be_taken_for_zero(y) {
            by(self.like(x, 0), "`x * 0` is 0")
        } else if self.is(y, ApInt::is_one) {
            by(x, "`x * 1` is `x`")
        } else {
            by(
                exact(BinOp::SDiv).or(exact(BinOp::UDiv))?.0,
                "`(x / y) * y` is `x` when the division is `exact`",
            )
        }
    }

    /// A program that divides by zero is undefined, so each law may assume that it does not.
    fn simplify_division(self, values: &ValueTracking, op: BinOp, x: Value, y: Value) -> Simplified {
        if self.may_be_taken_for_zero(y) {
            return None;
        }
        let (zero, is_signed) = (self.like(x, 0), matches!(op, BinOp::SDiv | BinOp::SRem));
        let no_wrap = if is_signed { Flags::NSW } else { Flags::NUW };
        let factor = self.binary(x, BinOp::Mul, no_wrap).and_then(|_| self.other_operand(x, BinOp::Mul, y));
        let is_smaller = || {
            values.compare(IntPredicate::Ult, x, y)?.then_some(())?;
            (!is_signed || values.known_bits(y)?.is_non_negative()).then_some(())
        };
        match op {
            _ if self.module.constants.is_zero(x) => {
                by(zero, "0 divided by anything is 0, with no remainder")
            }
            BinOp::UDiv | BinOp::SDiv if self.is(y, ApInt::is_one) => by(x, "`x / 1` is `x`"),
            BinOp::UDiv | BinOp::SDiv if x == y => by(self.like(x, 1), "`x / x` is 1, or else undefined"),
            BinOp::UDiv | BinOp::SDiv => match factor {
                Some(factor) => by(factor, "`(x * y) / y` is `x` when the product does not wrap"),
                None => is_smaller().and(by(zero, "the dividend is smaller than the divisor")),
            },
            _ if self.is(y, ApInt::is_one) || x == y || factor.is_some() => {
                by(zero, "the dividend is a multiple of the divisor")
            }
            _ if self.binary(x, op, NO_FLAGS).is_some_and(|(_, divisor)| divisor == y) => {
                by(x, "`(x % y) % y` is `x % y`")
            }
            _ => is_smaller().and(by(x, "the dividend is smaller than the divisor")),
        }
    }

    fn simplify_shift(self, op: BinOp, x: Value, amount: Value) -> Simplified {
        let undone = |inner, flags| self.binary(x, inner, flags).filter(|&(_, other)| other == amount);
        let is_too_far = |amount: &ApInt| amount.to_u64().is_none_or(|bits| bits >= amount.width().into());
        if self.may_be_taken_for_zero(amount) {
            by(x, "a shift by 0 changes nothing")
        } else if self.is(amount, is_too_far) {
            by(self.module.constants.poison(self.type_of(x)), "a shift by the width or more gives poison")
        } else if self.module.constants.is_zero(x) || op == BinOp::AShr && self.is(x, ApInt::is_all_ones) {
            by(x, "the bits shifted in are those that were there")
        } else {
            let (original, _) = match op {
                BinOp::Shl => undone(BinOp::LShr, Flags::EXACT).or(undone(BinOp::AShr, Flags::EXACT)),
                BinOp::LShr => undone(BinOp::Shl, Flags::NUW),
                _ => undone(BinOp::Shl, Flags::NSW),
            }?;
            by(original, "it undoes a shift that lost no bits")
        }
    }

    fn simplify_and(self, x: Value, y: Value) -> Simplified {
        if self.may_be_taken_for_zero(y) {
            by(self.like(x, 0), "`x & 0` is 0")
        } else if self.is(y, ApInt::is_all_ones) {
            by(x, "`x & -1` is `x`")
        } else if x == y || self.other_operand(x, BinOp::And, y).is_some() {
            by(x, "`x & x` is `x`")
        } else if self.complemented(y) == Some(x) {
            by(self.like(x, 0), "`x & ~x` is 0")
        } else if self.other_operand(y, BinOp::Or, x).is_some() {
            by(x, "`x & (x | y)` is `x`")
        } else {
            self.simplify_logic(x, y, true)
        }
    }

    fn simplify_or(self, x: Value, y: Value) -> Simplified {
        if self.may_be_taken_for_zero(y) {
            by(x, "`x | 0` is `x`")
        } else if self.is(y, ApInt::is_all_ones) {
            by(y, "`x | -1` is -1")
        } else if x == y || self.other_operand(x, BinOp::Or, y).is_some() {
            by(x, "`x | x` is `x`")
        } else if self.complemented(y) == Some(x) {
            by(self.like(x, -1), "`x | ~x` is -1")
        } else if self.other_operand(y, BinOp::And, x).is_some() {
            by(x, "`x | (x & y)` is `x`")
        } else {
            self.simplify_logic(x, y, false)
        }
    }

    /// `first && second`, or `first || second`, where `second` matters only if `first` is `goes_on`.
    pub(super) fn simplify_logic(self, first: Value, second: Value, goes_on: bool) -> Simplified {
        if self.type_of(first) != TypeId::I1 {
            return None;
        }
        if self.values().implies(first, goes_on, second)? == goes_on {
            by(first, "one condition adds nothing to the other")
        } else {
            by(self.module.constants.bool(!goes_on), "one condition settles the other")
        }
    }

    fn simplify_xor(self, x: Value, y: Value) -> Simplified {
        if self.may_be_taken_for_zero(y) {
            by(x, "`x ^ 0` is `x`")
        } else if x == y {
            by(self.like(x, 0), "`x ^ x` is 0")
        } else if self.complemented(y) == Some(x) {
            by(self.like(x, -1), "`x ^ ~x` is -1")
        } else {
            by(self.other_operand(x, BinOp::Xor, y)?, "`(x ^ y) ^ y` is `x`")
        }
    }

    fn simplify_by_bits(self, values: &ValueTracking, op: BinOp, left: Value, right: Value) -> Simplified {
        if !matches!(op, BinOp::And | BinOp::Or | BinOp::Shl | BinOp::LShr | BinOp::AShr) {
            return None;
        }
        let (a, b) = (values.known(left)?, values.known(right)?);
        if let Some(result) = a.binary(op, NO_FLAGS, b).bits().constant() {
            let constants = &self.module.constants;
            return by(
                constants.splat(self.type_of(left), constants.apint(result)),
                "each of its bits is known",
            );
        }
        let (a, b) = (a.bits(), b.bits());
        [(left, a, b), (right, b, a)].into_iter().find_map(|(value, bits, mask)| match op {
            BinOp::And if bits.max() & !mask.min() == 0 => {
                by(value, "it clears only bits that are already 0")
            }
            BinOp::Or if mask.max() & !bits.min() == 0 => by(value, "it sets only bits that are already 1"),
            _ => None,
        })
    }

    pub(super) fn as_float(self, value: Value) -> Option<Float> {
        let constants = &self.module.constants;
        let kind = self.module.types.float_kind(self.module.types.scalar(self.type_of(value)))?;
        match *constants.kind_of(value)? {
            ConstKind::Float(bits) => Float::new(kind, bits),
            ConstKind::Zero => Float::new(kind, 0),
            ConstKind::Splat(lane) => self.as_float(lane.into()),
            _ => None,
        }
    }

    fn simplify_float(self, op: BinOp, flags: Flags, x: Value, y: Value) -> Simplified {
        let zero = || self.module.constants.zero(self.type_of(x));
        if op == BinOp::FSub && x == y && flags.contains(Flags::NNAN) {
            return by(zero(), "`x - x` is 0.0 unless it is a NaN, which `nnan` rules out");
        }
        let number = self.as_float(y)?;
        let is_one = Float::from_f64(1.0).convert(number.kind()) == Some(number);
        let is_zero =
            |negative| number.is_zero() && (number.is_negative() == negative || flags.contains(Flags::NSZ));
        match op {
            BinOp::FAdd if is_zero(true) => by(x, "`x + -0.0` is `x`, and with `nsz` so is `x + 0.0`"),
            BinOp::FSub if is_zero(false) => by(x, "`x - 0.0` is `x`, and with `nsz` so is `x - -0.0`"),
            BinOp::FMul if is_one => by(x, "`x * 1.0` is `x`"),
            BinOp::FDiv if is_one => by(x, "`x / 1.0` is `x`"),
            BinOp::FMul if number.is_zero() && flags.contains(Flags::NNAN | Flags::NSZ) => {
                by(zero(), "`x * 0.0` is 0.0 with `nnan` and `nsz`")
            }
            _ => None,
        }
    }

    pub(super) fn simplify_intrinsic(
        self,
        values: &ValueTracking,
        intrinsic: Intrinsic,
        args: &[Value],
    ) -> Simplified {
        use Intrinsic::*;
        let inner = args.first()?.as_inst().filter(|&inner| self.intrinsic(inner) == Some(intrinsic));
        match (intrinsic, args) {
            (Smax | Smin | Umax | Umin, &[x, y]) if x == y => by(x, "both its operands are the same"),
            (Smax | Smin | Umax | Umin, &[x, y]) => {
                let picks =
                    |own, other| values.compare(picking_order(intrinsic)?, own, other)?.then_some(own);
                by(
                    picks(x, y).or_else(|| picks(y, x))?,
                    "it picks the same operand for all values that they can have",
                )
            }
            (Fabs | Floor | Ceil | Trunc | Round | Roundeven, _) => {
                by(inner?, "doing it again changes nothing")
            }
            (Bswap | Bitreverse, _) => {
                by(self.func.operands(inner?)[1], "doing it twice gives the value back")
            }
            (Abs, &[x, _]) if values.known_bits(x)?.is_non_negative() => {
                by(x, "its operand is never negative")
            }
            _ => None,
        }
    }
}
