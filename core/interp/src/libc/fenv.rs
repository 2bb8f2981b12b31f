//! `fenv.h`: the rounding mode and the exception flags of x86-64, for the programs that ask for them.

use num_bigint::{BigInt, BigUint, Sign};
use passlens_ir::float::Float;
use passlens_ir::{BinOp, CastOp, FloatKind, FloatPredicate, Op};

use super::digits::{decompose, divided, nearest};
use super::{Call, float_value, int};
use crate::Val;
use crate::ending::{Run, unsupported};

const INVALID: i32 = 0x01;
const DIVISION_BY_ZERO: i32 = 0x04;
const OVERFLOW: i32 = 0x08;
const UNDERFLOW: i32 = 0x10;
const INEXACT: i32 = 0x20;
const ALL: i32 = 0x3d;

const TO_NEAREST: i32 = 0;
const DOWNWARD: i32 = 0x400;
const UPWARD: i32 = 0x800;
const TOWARD_ZERO: i32 = 0xc00;

pub(crate) const FUNCTIONS: [&str; 2] = ["fetestexcept", "fesetround"];

#[derive(Clone, Copy, Default)]
pub(super) struct Environment {
    rounding: i32,
    raised: i32,
    /// The flags that an operation may have raised, which is not modelled.
    uncertain: i32,
}

/// `above / below * 2^twos`.
struct Exact {
    above: BigInt,
    below: BigUint,
    twos: i64,
}

impl Exact {
    fn of(value: Float) -> Self {
        let ((significand, twos), sign) =
            (decompose(value), if value.is_negative() { Sign::Minus } else { Sign::Plus });
        Self { above: BigInt::from_biguint(sign, significand.into()), below: 1u8.into(), twos }
    }

    /// Both operands have a denominator of one, and a divisor is not zero.
    fn binary(self, op: BinOp, other: Self) -> Self {
        let Self { above, below, twos } = self;
        if op == BinOp::FMul {
            return Self { above: above * other.above, below, twos: twos + other.twos };
        } else if op == BinOp::FDiv {
            let (sign, below) = other.above.into_parts();
            return Self {
                above: if sign == Sign::Minus { -above } else { above },
                below,
                twos: twos - other.twos,
            };
        }
        let least = twos.min(other.twos);
        let (left, right) = (above << (twos - least) as usize, other.above << (other.twos - least) as usize);
        Self { above: if op == BinOp::FAdd { left + right } else { left - right }, below, twos: least }
    }

    /// The magnitude in units of `2^unit`, rounded, and whether that has changed it.
    fn in_units(&self, unit: i64, rounding: i32) -> (BigUint, bool) {
        let above = self.above.magnitude() << (self.twos - unit).max(0) as usize;
        let below = &self.below << (unit - self.twos).max(0) as usize;
        let away = if self.above.sign() == Sign::Minus { DOWNWARD } else { UPWARD };
        divided(above, &below, (rounding != TO_NEAREST).then_some(rounding == away))
    }

    /// The result, which is not zero before rounding, and the flags that it raises.
    fn rounded(&self, kind: FloatKind, rounding: i32) -> Run<(Float, i32)> {
        let (precision, lowest) = match kind {
            FloatKind::Half => (11, -14),
            FloatKind::BFloat => (8, -126),
            FloatKind::Float => (24, -126),
            FloatKind::Double => (53, -1022),
            FloatKind::X86Fp80 => (64, -16_382),
            _ => (113, -16_382),
        };
        let estimate = self.twos + self.above.bits() as i64 - self.below.bits() as i64;
        let highest = estimate - 1 + self.in_units(estimate, TOWARD_ZERO).0.bits() as i64;
        let unit = highest.max(lowest) - precision + 1;
        let (units, is_inexact) = self.in_units(unit, rounding);
        // x86 asks whether the result is tiny after it has rounded it to the full precision.
        let carry = self.in_units(highest - precision + 1, rounding).0.bits() as i64 - precision;
        let result = nearest(kind, units, unit, 0).0.with_sign(self.above.sign() == Sign::Minus);
        match (result.is_infinite(), is_inexact) {
            (true, _) if rounding != TO_NEAREST => unsupported!("overflow in this rounding mode"),
            (true, _) => Ok((result, OVERFLOW | INEXACT)),
            (_, true) => Ok((result, INEXACT | if highest + carry < lowest { UNDERFLOW } else { 0 })),
            _ => Ok((result, 0)),
        }
    }
}

/// The call's operation is not modelled here, so it may raise any flag.
pub(crate) fn lose_track(call: &mut Call) -> Run<()> {
    let environment = &mut call.state().floats;
    environment.uncertain = ALL;
    if environment.rounding == TO_NEAREST {
        Ok(())
    } else {
        unsupported!("this operation in another rounding mode")
    }
}

/// Raises the flags of an instruction, whose `result` was rounded to the nearest, and rounds it anew.
pub(crate) fn observe(call: &mut Call, op: Op, result: Val) -> Run<Val> {
    use BinOp::*;
    use CastOp::*;
    let (operation, rounding) = (call.operation, call.state().floats.rounding);
    let is_arithmetic = matches!(op, Op::Binary(op) if op.is_float())
        || matches!(op, Op::FCmp(_) | Op::Cast(FpTrunc | FpExt | SiToFp | UiToFp | FpToSi | FpToUi));
    if !is_arithmetic {
        return Ok(result);
    }
    let operands = operation.operands.iter().zip(operation.types);
    let floats: Vec<Float> = operands.filter_map(|(value, &ty)| call.float(value, ty).ok()).collect();
    let (nearest, has_nan) =
        (call.float(&result, operation.result).ok(), floats.iter().any(|it| it.is_nan()));
    let mut raised = if floats.iter().any(|it| it.is_signaling()) { INVALID } else { 0 };
    let is_finite = !has_nan && floats.iter().all(|it| !it.is_infinite());
    let exact = match (op, &floats[..], nearest) {
        (Op::FCmp(predicate), [_, _], _) => {
            // Whether an ordering of NaNs raises the flag depends on the instruction that is selected.
            let is_quiet =
                matches!(predicate, FloatPredicate::Oeq | FloatPredicate::Une | FloatPredicate::Uno);
            call.state().floats.uncertain |= if has_nan && !is_quiet { INVALID } else { 0 };
            None
        }
        (Op::Binary(FAdd | FSub | FMul | FDiv), [_, _], Some(nearest)) if nearest.is_nan() || !is_finite => {
            raised |= if nearest.is_nan() && !has_nan { INVALID } else { 0 };
            None
        }
        (Op::Binary(FDiv), [_, divisor], Some(_)) if divisor.is_zero() => {
            raised |= DIVISION_BY_ZERO;
            None
        }
        (Op::Binary(op @ (FAdd | FSub | FMul | FDiv)), &[left, right], Some(_)) => {
            Some(Exact::of(left).binary(op, Exact::of(right)))
        }
        (Op::Cast(FpTrunc | FpExt), &[value], Some(_)) => is_finite.then(|| Exact::of(value)),
        (Op::Cast(cast @ (SiToFp | UiToFp)), _, Some(_)) => {
            let value = call.integer(0)?;
            let above = if cast == SiToFp { value.to_signed() } else { value.to_unsigned() };
            Some(Exact { above, below: 1u8.into(), twos: 0 })
        }
        _ => return lose_track(call).map(|()| result),
    };
    let (result, flags) = match exact.zip(nearest) {
        Some((exact, nearest)) if exact.above.bits() > 0 => {
            exact.rounded(nearest.kind(), rounding).map(|(result, flags)| (float_value(result), flags))?
        }
        Some(_) if rounding == DOWNWARD && matches!(op, Op::Binary(FAdd | FSub)) => {
            return unsupported!("a sum of zero in this rounding mode");
        }
        _ => (result, 0),
    };
    call.state().floats.raised |= raised | flags;
    Ok(result)
}

pub(super) fn fetestexcept(call: &mut Call) -> Run<Val> {
    let (asked, Environment { raised, uncertain, .. }) = (call.int(0)?, call.state().floats);
    if asked & uncertain & !raised != 0 {
        return unsupported!(
            "the floating-point exceptions of library functions, vectors and some instructions"
        );
    }
    Ok(int(asked & raised))
}

/// Also `feraiseexcept`.
pub(super) fn feclearexcept(call: &mut Call) -> Run<Val> {
    let (flags, raises, environment) =
        (call.int(0)? & ALL, call.name == "feraiseexcept", &mut call.state().floats);
    environment.uncertain &= !flags;
    environment.raised = environment.raised & !flags | if raises { flags } else { 0 };
    Ok(int(0))
}

pub(super) fn fegetround(call: &mut Call) -> Run<Val> {
    Ok(int(call.state().floats.rounding))
}

pub(super) fn fesetround(call: &mut Call) -> Run<Val> {
    let mode = call.int(0)?;
    let is_known = mode & !TOWARD_ZERO == 0;
    if is_known {
        call.state().floats.rounding = mode;
    }
    Ok(int(!is_known))
}
