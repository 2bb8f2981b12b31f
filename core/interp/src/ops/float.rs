//! Floating point: what IEEE 754 leaves open, and what the fast-math flags allow.

use passlens_ir::float::{Float, Round as Rounding};
use passlens_ir::print::type_to_string;
use passlens_ir::{ApInt, BinOp, Flags, FloatKind, Intrinsic};
use smallvec::SmallVec;

use super::{Dependence, Evaluator, Lane, Operation, Rule};
use crate::ending::{Run, unsupported};
use crate::value::{Bits, Val};

/// The flags that let the result differ from the IEEE one by any amount.
const INEXACT: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);

pub(crate) fn from_bits(kind: FloatKind, bits: &ApInt) -> Float {
    Float::new(kind, bits.to_u128().expect("no format has more bits")).expect("the format is supported")
}

/// The nearest value in a supported format.
pub(crate) fn from_f64(kind: FloatKind, value: f64) -> Float {
    Float::from_f64(value).convert(kind).expect("the format is supported")
}

/// The bits that are set in every quiet NaN.
fn quiet_nan(kind: FloatKind) -> ApInt {
    ApInt::from_u128(kind.bits(), from_f64(kind, f64::from_bits(0x7ff8 << 48)).bits())
}

pub(super) fn is_surely_nan(bits: &Bits, kind: FloatKind) -> bool {
    let nan = quiet_nan(kind);
    !bits.unknown.is_zero() && bits.value.and(&bits.unknown.not()).and(&nan) == nan
}

/// The result of arithmetic. If it is a NaN, its sign and payload are open, and it may be
/// signaling if an operand was. It is given the sign that it has on x86.
pub(super) fn rounded(result: Float, operands: &[Float]) -> Lane {
    let lane = Lane::from(result);
    match lane {
        Lane::Value { .. } if !result.is_nan() => lane,
        _ if operands.iter().any(|operand| operand.is_signaling()) => lane.loosened(),
        _ => {
            let (kind, quiet) = (result.kind(), quiet_nan(result.kind()));
            let is_negative =
                operands.iter().find(|operand| operand.is_nan()).is_none_or(|nan| nan.is_negative());
            let value = ApInt::from_u128(kind.bits(), from_bits(kind, &quiet).with_sign(is_negative).bits());
            Lane::Value { value, open: quiet.not() }
        }
    }
}

/// The bit of the value's class in the mask of `llvm.is.fpclass` and `nofpclass`.
pub(crate) fn class(value: Float) -> u16 {
    if value.is_nan() {
        return if value.is_signaling() { 1 } else { 2 };
    }
    let classes = [value.is_zero(), value.is_subnormal(), !value.is_infinite(), true];
    let size = classes.iter().position(|&holds| holds).expect("the last holds");
    if value.is_negative() { 1 << (5 - size) } else { 1 << (6 + size) }
}

fn breaks(flags: Flags, value: Float) -> bool {
    flags.contains(Flags::NNAN) && value.is_nan() || flags.contains(Flags::NINF) && value.is_infinite()
}

/// Applies the flags to a result, which is a float if it has a `kind`.
fn with_flags(lane: Lane, kind: Option<FloatKind>, operands: &[Float], flags: Flags, widest: bool) -> Lane {
    let Lane::Value { value, open } = lane else { return lane };
    let floats = || operands.iter().copied().chain(kind.map(|kind| from_bits(kind, &value)));
    let inexact = kind.is_some() && flags.intersects(INEXACT);
    // Computed otherwise, the result might also have been the NaN or infinity that was ruled out.
    if floats().any(|float| breaks(flags, float)) || widest && inexact && flags.intersects(Flags::POISON) {
        Lane::Poison
    } else if inexact {
        Lane::from(value).loosened()
    } else if kind.is_some() && flags.contains(Flags::NSZ) && floats().any(Float::is_zero) {
        Lane::Value { open: open.or(&ApInt::signed_min(value.width())), value }
    } else {
        Lane::Value { value, open }
    }
}

impl Evaluator<'_> {
    /// An operation whose operands are all floats of one format.
    pub(super) fn on_floats(
        &mut self,
        operation: Operation,
        evaluate: impl Fn(&[Float]) -> Lane,
    ) -> Run<Val> {
        let kind = self.float_kind(operation.types[0])?;
        self.on_floats_by(Dependence::Numeric(kind), operation, &evaluate)
    }

    /// An operation that only changes the sign bit, so that a NaN keeps its payload.
    pub(super) fn on_signs(
        &mut self,
        operation: Operation,
        evaluate: impl Fn(&[Float]) -> Float,
    ) -> Run<Val> {
        self.on_floats_by(Dependence::Bitwise, operation, &|floats| evaluate(floats).into())
    }

    fn on_floats_by(
        &mut self,
        dependence: Dependence,
        operation: Operation,
        evaluate: &dyn Fn(&[Float]) -> Lane,
    ) -> Run<Val> {
        let Operation { flags, types, result, .. } = operation;
        let (kind, result_kind) = (self.float_kind(types[0])?, self.float_kind(result).ok());
        let widest = self.reading() == crate::Reading::Widest;
        let flips_zero = flags.contains(Flags::NSZ) && self.toss();
        let flipped = |lane| match (lane, result_kind) {
            (Lane::Value { value, open }, Some(kind)) if flips_zero && from_bits(kind, &value).is_zero() => {
                Lane::Value { value: value.xor(&ApInt::signed_min(value.width())), open }
            }
            (lane, _) => lane,
        };
        self.lanewise(
            operation,
            Rule { dependence, may_poison: flags.intersects(Flags::POISON) },
            &|values| {
                let floats: SmallVec<[Float; 3]> = values.iter().map(|bits| from_bits(kind, bits)).collect();
                Ok(with_flags(flipped(evaluate(&floats)), result_kind, &floats, flags, widest))
            },
        )
    }

    /// The fast-math flags of a `select`, a `phi` or a call, which concern only the result.
    pub(crate) fn obey_fast_math(&mut self, value: Val, operation: Operation) -> Run<Val> {
        let flags = operation.flags & (Flags::NNAN | Flags::NINF | Flags::NSZ);
        if flags.is_empty() || self.float_kind(operation.result).is_err() {
            return Ok(value);
        }
        let operation = Operation { flags, operands: &[value], types: &[operation.result], ..operation };
        self.on_signs(operation, |floats| floats[0])
    }

    /// The intrinsics whose operands are all floats; `None` for any other.
    pub(super) fn float_intrinsic(&mut self, intrinsic: Intrinsic, operation: Operation) -> Option<Run<Val>> {
        use Intrinsic::*;
        let mode = match intrinsic {
            Floor => Rounding::TowardNegative,
            Ceil => Rounding::TowardPositive,
            Trunc => Rounding::TowardZero,
            Round | Lround | Llround => Rounding::NearestTiesToAway,
            _ => Rounding::NearestTiesToEven,
        };
        let width = self.width(operation.result).ok()?;
        Some(match intrinsic {
            Fabs => self.on_signs(operation, |x| x[0].with_sign(false)),
            Copysign => self.on_signs(operation, |x| x[0].with_sign(x[1].is_negative())),
            Canonicalize => self.on_floats(operation, |x| rounded(x[0], &[])),
            Floor | Ceil | Trunc | Round | Roundeven | Rint | Nearbyint => {
                self.on_floats(operation, |x| rounded(x[0].round(mode), x))
            }
            Lround | Llround | Lrint | Llrint => self.on_floats(operation, |x| {
                x[0].round(mode)
                    .to_int(width, true)
                    .map_or(Lane::from(ApInt::zero(width)).loosened(), Lane::from)
            }),
            FptosiSat | FptouiSat => {
                self.on_floats(operation, |x| saturate(x[0], width, intrinsic == FptosiSat))
            }
            Fma => self.on_floats(operation, |x| rounded(x[0].mul_add(x[1], x[2]), x)),
            Fmuladd => self.on_floats(operation, |x| {
                let apart = x[0].binary(BinOp::FMul, x[1]).binary(BinOp::FAdd, x[2]);
                if apart == x[0].mul_add(x[1], x[2]) {
                    rounded(apart, x)
                } else {
                    Lane::from(apart).loosened()
                }
            }),
            Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum => {
                self.on_floats(operation, |x| extremum(intrinsic, x))
            }
            Sqrt => self.through_double(operation, true, |x| libm::sqrt(x[0])),
            Sin | Cos | Tan | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Pow => {
                let function = crate::libc::math_function(intrinsic.into())?;
                self.through_double(operation, false, function)
            }
            _ => return None,
        })
    }

    /// A function of the math library. Unless it is `exact`, libraries differ in its last digits.
    pub(crate) fn through_double(
        &mut self,
        operation: Operation,
        exact: bool,
        function: impl Fn(&[f64]) -> f64,
    ) -> Run<Val> {
        let kind = self.float_kind(operation.result)?;
        if kind.bits() > 64 {
            return unsupported!("math functions on {}", type_to_string(self.module(), operation.result));
        }
        if !exact {
            self.doubt("math libraries differ in their last digits");
        }
        self.on_floats(operation, |floats| {
            let doubles: SmallVec<[f64; 2]> = floats.iter().map(|float| float.to_f64()).collect();
            rounded(from_f64(kind, function(&doubles)), floats)
        })
    }
}

fn saturate(value: Float, width: u32, signed: bool) -> Lane {
    let limit = || match (signed, value.is_negative()) {
        _ if value.is_nan() => ApInt::zero(width),
        (true, true) => ApInt::signed_min(width),
        (true, false) => ApInt::signed_max(width),
        (false, true) => ApInt::zero(width),
        (false, false) => ApInt::all_ones(width),
    };
    value.to_int(width, signed).unwrap_or_else(limit).into()
}

fn extremum(intrinsic: Intrinsic, operands: &[Float]) -> Lane {
    use Intrinsic::*;
    let (a, b) = (operands[0], operands[1]);
    let chosen = match a.compare(b) {
        Some(order) => {
            let smaller = order.then(b.is_negative().cmp(&a.is_negative())).is_lt();
            if smaller == matches!(intrinsic, Minnum | Minimum | Minimumnum) { a } else { b }
        }
        None if a.is_nan() == matches!(intrinsic, Minimum | Maximum) => a,
        None => b,
    };
    // Implementations of `minnum` disagree about signaling NaNs and about the order of zeros.
    let disputed = a.is_signaling() || b.is_signaling() || a.is_zero() && b == a.negated();
    let lane = rounded(chosen, operands);
    if disputed && matches!(intrinsic, Minnum | Maxnum) { lane.loosened() } else { lane }
}
