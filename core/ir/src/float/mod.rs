//! IEEE 754 arithmetic in software, so that results are the same on every host.

use std::cmp::Ordering;
use std::fmt;

pub use rustc_apfloat::{Category, Round};
use rustc_apfloat::{Float as _, FloatConvert, Status, ieee};

use crate::{ApInt, BinOp, FloatKind};

/// A number in one of LLVM's formats. Both operands of an operation must have the same format,
/// and results are rounded to the nearest, ties to even. `==` compares bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Float {
    kind: FloatKind,
    bits: u128,
}

/// Evaluates `$body` with `$format` naming the implementation of `$kind`.
macro_rules! with_format {
    ($kind:expr, $format:ident => $body:expr) => {
        with_format!($kind, $format => $body;
            Half: Half, BFloat: BFloat, Float: Single, Double: Double, X86Fp80: X87DoubleExtended, Fp128: Quad)
    };
    ($kind:expr, $format:ident => $body:expr; $($variant:ident: $implementation:ident),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = ieee::$implementation;
                $body
            })*
            FloatKind::PpcFp128 => unreachable!("no constructor accepts ppc_fp128"),
        }
    };
}

impl Float {
    /// `None` for `ppc_fp128`, a pair of doubles whose arithmetic no standard fixes.
    pub fn new(kind: FloatKind, bits: u128) -> Option<Self> {
        (kind != FloatKind::PpcFp128).then_some(Self { kind, bits })
    }

    pub fn from_f64(value: f64) -> Self {
        Self { kind: FloatKind::Double, bits: value.to_bits().into() }
    }

    /// `sitofp` or `uitofp`. `None` for `ppc_fp128`, and for a value that needs more than 128 bits.
    pub fn from_int(kind: FloatKind, value: &ApInt, signed: bool) -> Option<Self> {
        let negative = signed && value.is_negative();
        let magnitude = if negative { value.neg() } else { value.clone() }.to_u128()?;
        let zero = Self::new(kind, 0)?;
        let result = zero.with_bits(with_format!(kind, F => F::from_u128(magnitude).value.to_bits()));
        Some(if negative { result.negated() } else { result })
    }

    pub fn kind(self) -> FloatKind {
        self.kind
    }

    pub fn bits(self) -> u128 {
        self.bits
    }

    fn with_bits(self, bits: u128) -> Self {
        Self { bits, ..self }
    }

    fn sign_bit(self) -> u128 {
        1 << (self.kind.bits() - 1)
    }

    /// `Normal` includes the subnormal numbers.
    pub fn category(self) -> Category {
        with_format!(self.kind, F => F::from_bits(self.bits).category())
    }

    pub fn is_nan(self) -> bool {
        self.category() == Category::NaN
    }

    pub fn is_infinite(self) -> bool {
        self.category() == Category::Infinity
    }

    pub fn is_zero(self) -> bool {
        self.category() == Category::Zero
    }

    pub fn is_subnormal(self) -> bool {
        with_format!(self.kind, F => F::from_bits(self.bits).is_denormal())
    }

    pub fn is_signaling(self) -> bool {
        with_format!(self.kind, F => F::from_bits(self.bits).is_signaling())
    }

    /// Whether the sign bit is set, as it is in -0.0 and may be in a NaN.
    pub fn is_negative(self) -> bool {
        self.bits & self.sign_bit() != 0
    }

    /// Changes only the sign bit.
    pub fn with_sign(self, negative: bool) -> Self {
        self.with_bits(if negative { self.bits | self.sign_bit() } else { self.bits & !self.sign_bit() })
    }

    /// `fneg`.
    pub fn negated(self) -> Self {
        self.with_sign(!self.is_negative())
    }

    /// # Panics
    /// If `op` is an integer operation.
    pub fn binary(self, op: BinOp, other: Self) -> Self {
        self.with_bits(with_format!(self.kind, F => {
            let (left, right) = (F::from_bits(self.bits), F::from_bits(other.bits));
            let result = match op {
                BinOp::FAdd => left + right,
                BinOp::FSub => left - right,
                BinOp::FMul => left * right,
                BinOp::FDiv => left / right,
                BinOp::FRem => left % right,
                _ => panic!("{op:?} is not a floating-point operation"),
            };
            result.value.to_bits()
        }))
    }

    /// `self * factor + addend`, rounded once.
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        self.with_bits(with_format!(self.kind, F => {
            F::from_bits(self.bits).mul_add(F::from_bits(factor.bits), F::from_bits(addend.bits)).value.to_bits()
        }))
    }

    /// The integral value next to it: `floor`, `ceil`, `trunc`, `round` or `roundeven`.
    pub fn round(self, mode: Round) -> Self {
        self.with_bits(
            with_format!(self.kind, F => F::from_bits(self.bits).round_to_integral(mode).value.to_bits()),
        )
    }

    /// `None` when either is a NaN. [`FloatPredicate::accepts`](crate::FloatPredicate::accepts) takes it.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        with_format!(self.kind, F => F::from_bits(self.bits).partial_cmp(&F::from_bits(other.bits)))
    }

    /// `fpext` or `fptrunc`. `None` for `ppc_fp128`.
    pub fn convert(self, kind: FloatKind) -> Option<Self> {
        let zero = Self::new(kind, 0)?;
        Some(zero.with_bits(with_format!(self.kind, From => with_format!(kind, To => {
            FloatConvert::<To>::convert(From::from_bits(self.bits), &mut false).value.to_bits()
        }))))
    }

    /// The nearest double.
    pub fn to_f64(self) -> f64 {
        let double = self.convert(FloatKind::Double).expect("double is an IEEE format");
        f64::from_bits(double.bits as u64)
    }

    /// `fptosi` or `fptoui`, which round toward zero. `None` where the result is poison: for a
    /// NaN, an infinity and a value that does not fit.
    pub fn to_int(self, width: u32, signed: bool) -> Option<ApInt> {
        let (magnitude, shift) = with_format!(self.kind, F => {
            let value = F::from_bits(self.bits).abs();
            // Beyond 128 bits the low bits are zero, so they can be shifted out and in again.
            let shift = if value.is_finite_non_zero() { (value.ilogb() - 127).max(0) } else { 0 };
            (value.scalbn(-shift).to_u128(128), shift as u32)
        });
        let length = 128 - magnitude.value.leading_zeros() + shift;
        if magnitude.status.contains(Status::INVALID_OP) || length > width {
            return None;
        }
        let magnitude = ApInt::from_u128(width, magnitude.value).shl(shift);
        if self.is_negative() && !magnitude.is_zero() {
            Some(magnitude.neg()).filter(|result| signed && result.is_negative())
        } else {
            Some(magnitude).filter(|result| !(signed && result.is_negative()))
        }
    }
}

/// Decimal digits that tell it from its neighbours, for people rather than for the parser.
impl fmt::Display for Float {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            FloatKind::X86Fp80 | FloatKind::Fp128 => {
                with_format!(self.kind, F => write!(out, "{}", F::from_bits(self.bits)))
            }
            FloatKind::Double => write!(out, "{:?}", self.to_f64()),
            _ => write!(out, "{:?}", self.to_f64() as f32),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_agree_with_the_host() {
        let values = [0.0, -0.0, 0.1, -1.5, 3.0, 1e308, 5e-324, f64::INFINITY];
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            let (left, right) = (Float::from_f64(a), Float::from_f64(b));
            assert_eq!(left.compare(right), a.partial_cmp(&b));
            assert_eq!(left.convert(FloatKind::Float).unwrap().bits(), (a as f32).to_bits().into());
            for (op, host) in [(BinOp::FAdd, a + b), (BinOp::FDiv, a / b), (BinOp::FRem, a % b)] {
                let result = left.binary(op, right);
                assert!(result == Float::from_f64(host) || result.is_nan() && host.is_nan());
            }
        }
    }

    #[test]
    fn conversion_to_an_integer_fails_where_it_is_poison() {
        let to_int = |value, width, signed| Float::from_f64(value).to_int(width, signed);
        assert_eq!(to_int(-128.9, 8, true), Some(ApInt::signed(8, -128)));
        assert_eq!(to_int(-0.9, 8, false), Some(ApInt::zero(8)));
        assert_eq!(to_int(2f64.powi(150), 200, true), Some(ApInt::new(200, 1).shl(150)));
        for (value, signed) in
            [(128.0, true), (-129.0, true), (256.0, false), (-1.0, false), (f64::NAN, true)]
        {
            assert_eq!(to_int(value, 8, signed), None);
        }
    }

    #[test]
    fn the_sign_of_an_integer_depends_on_the_instruction() {
        let from_int =
            |signed| Float::from_int(FloatKind::Half, &ApInt::new(8, 128), signed).unwrap().to_f64();
        assert_eq!((from_int(true), from_int(false)), (-128.0, 128.0));
    }
}
