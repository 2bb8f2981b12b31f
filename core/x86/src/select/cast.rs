//! Conversions between types.

use passlens_ir::{BinOp, CastOp, FloatPredicate, IntPredicate};

use super::Selector;
use super::shape::Kind;
use super::values::{Scalar, Word};
use crate::machine::{Arg, Op};

impl Selector<'_> {
    pub(super) fn cast(&mut self, op: CastOp, value: Scalar, to: Kind) -> Scalar {
        match op {
            CastOp::FpTrunc | CastOp::FpExt => {
                let source = self.scalar_reg(value);
                Scalar::in_reg(to, self.sse_unary(Op::FloatToFloat, to.size(), source))
            }
            CastOp::FpToSi | CastOp::FpToUi => self.float_to_int(value, to.bits, op == CastOp::FpToSi),
            CastOp::SiToFp | CastOp::UiToFp => self.int_to_float(value, to, op == CastOp::SiToFp),
            _ => self.resize(value, to.bits, op == CastOp::SExt),
        }
    }

    /// The same bits as another type of the same width.
    pub(super) fn reinterpret(&mut self, value: Scalar, to: Kind) -> Scalar {
        if value.kind.is_float() == to.is_float() || value.low.as_imm().is_some() {
            return Scalar { kind: to, ..value };
        }
        let source = self.scalar_reg(value);
        let transfer = if to.is_float() { Self::sse_unary } else { Self::unary };
        Scalar::in_reg(to, transfer(self, Op::Transfer, to.size(), source))
    }

    fn float_to_int(&mut self, value: Scalar, bits: u32, signed: bool) -> Scalar {
        if bits > 64 {
            let names = if signed { ["__fixsfti", "__fixdfti"] } else { ["__fixunssfti", "__fixunsdfti"] };
            return self.call_runtime(value.name_from(names), &[value], Kind::int(128)).truncated(bits);
        }
        if bits == 64 && !signed {
            // From 2^63 up the signed conversion gives just the top bit, and the rest comes from the excess.
            let direct = self.float_to_int(value, 64, true);
            let excess = self.float_binary(BinOp::FSub, value, Scalar::float(value.kind, power_of_two(63)));
            let excess = self.float_to_int(excess, 64, true);
            let is_large = self.sign_mask(direct);
            let rest = self.binary(BinOp::And, excess, is_large);
            return self.binary(BinOp::Or, direct, rest);
        }
        let (source, size) = (self.scalar_reg(value), Kind::int(bits + u32::from(!signed)).size());
        Scalar::int(bits, Word::Reg(self.unary(Op::FloatToInt(value.kind.size()), size, source)))
    }

    fn int_to_float(&mut self, value: Scalar, to: Kind, signed: bool) -> Scalar {
        if value.kind.is_wide() {
            let names =
                if signed { ["__floattisf", "__floattidf"] } else { ["__floatuntisf", "__floatuntidf"] };
            let value = self.resize(value, 128, signed);
            return self.call_runtime(Scalar::constant(to, 0).name_from(names), &[value], to);
        }
        if value.bits() == 64 && !signed {
            return self.u64_to_float(value, to);
        }
        let size = Kind::int(value.bits() + u32::from(!signed)).size();
        let value = self.resize(value, size.bits(), signed);
        let source = self.scalar_reg(value);
        // The conversion keeps the upper lanes, and would wait for whatever last wrote them.
        let cleared = self.sse_unary(Op::Clear, to.size(), Arg::None);
        Scalar::in_reg(to, self.tied(Op::IntToFloat(size), to.size(), cleared, source))
    }

    /// A value with its top bit set is halved, keeping the lost bit so that it rounds the same way.
    fn u64_to_float(&mut self, value: Scalar, to: Kind) -> Scalar {
        let half = self.binary_imm(BinOp::LShr, value, 1);
        let lost = self.binary_imm(BinOp::And, value, 1);
        let half = self.binary(BinOp::Or, half, lost);
        let is_large = self.compare(IntPredicate::Slt, value, value.like(0));
        let source = self.choose(is_large, half, value);
        let factor = self.choose(is_large, Scalar::float(to, 2.0), Scalar::float(to, 1.0));
        let converted = self.int_to_float(source, to, true);
        self.float_binary(BinOp::FMul, converted, factor)
    }

    pub(super) fn saturating_float_to_int(&mut self, value: Scalar, bits: u32, signed: bool) -> Scalar {
        let mut result = self.float_to_int(value, bits, signed);
        let limit = power_of_two(bits - u32::from(signed));
        let (least, most) = if signed {
            (result.sign_bit(), result.all_but_sign())
        } else {
            (result.like(0), result.like(-1))
        };
        for (predicate, bound, saturated) in [
            (FloatPredicate::Oge, limit, most),
            (FloatPredicate::Ole, if signed { -limit } else { 0.0 }, least),
            (FloatPredicate::Uno, 0.0, result.like(0)),
        ] {
            let applies = self.compare_floats(predicate, value, Scalar::float(value.kind, bound));
            result = self.choose(applies, saturated, result);
        }
        result
    }
}

fn power_of_two(exponent: u32) -> f64 {
    f64::from_bits(u64::from(1023 + exponent) << 52)
}
