//! Conversions between types.

use passlens_ir::{BinOp, CastOp, FloatPredicate, IntPredicate};

use super::Selector;
use super::shape::Kind;
use super::values::{Scalar, Word};
use crate::machine::{Arg, Op};

impl Selector<'_> {
    pub(super) fn cast(&mut self, op: CastOp, value: Scalar, to: Kind) -> Scalar {
        match op {
            CastOp::FpTrunc | CastOp::FpExt => self.convert_float(value, to),
            CastOp::FpToSi | CastOp::FpToUi => self.float_to_int(value, to.bits, op == CastOp::FpToSi),
            CastOp::SiToFp | CastOp::UiToFp => self.int_to_float(value, to, op == CastOp::SiToFp),
            _ => self.resize(value, to.bits, op == CastOp::SExt),
        }
    }

    fn float_to_int(&mut self, value: Scalar, bits: u32, signed: bool) -> Scalar {
        let value = self.promoted(value);
        if bits > 64 || value.kind.is_soft() {
            let names = if signed {
                ["__fixsfti", "__fixdfti", "__fixxfti", "__fixtfti"]
            } else {
                ["__fixunssfti", "__fixunsdfti", "__fixunsxfti", "__fixunstfti"]
            };
            return self.call_runtime(value.name_from(names), &[value], Kind::int(128)).truncated(bits);
        }
        if bits == 64 && !signed {
            // From 2^63 up the signed conversion gives just the top bit, and the rest comes from the excess.
            let direct = self.float_to_int(value, 64, true);
            let excess = self.float_binary(BinOp::FSub, value, Scalar::power_of_two(value.kind, 63));
            let excess = self.float_to_int(excess, 64, true);
            let is_large = self.sign_mask(direct);
            let rest = self.binary(BinOp::And, excess, is_large);
            return self.binary(BinOp::Or, direct, rest);
        }
        let (source, size) = (self.scalar_reg(value), Kind::int(bits + u32::from(!signed)).size());
        Scalar::int(bits, Word::Reg(self.unary(Op::FloatToInt(value.kind.size()), size, source)))
    }

    fn int_to_float(&mut self, value: Scalar, to: Kind, signed: bool) -> Scalar {
        if to == Kind::HALF {
            // An integer that a `float` must round is beyond the range of a `half` anyway.
            let single = self.int_to_float(value, Kind::float(32), signed);
            return self.convert_float(single, to);
        }
        if value.kind.is_wide() || to.is_soft() {
            let names = if signed {
                ["__floattisf", "__floattidf", "__floattixf", "__floattitf"]
            } else {
                ["__floatuntisf", "__floatuntidf", "__floatuntixf", "__floatuntitf"]
            };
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
        let factor = self.choose(is_large, Scalar::power_of_two(to, 1), Scalar::power_of_two(to, 0));
        let converted = self.int_to_float(source, to, true);
        self.float_binary(BinOp::FMul, converted, factor)
    }

    pub(super) fn saturating_float_to_int(&mut self, value: Scalar, bits: u32, signed: bool) -> Scalar {
        let mut result = self.float_to_int(value, bits, signed);
        let (limit, zero) = (Scalar::power_of_two(value.kind, bits - u32::from(signed)), value.like(0));
        let negated_limit = Scalar { kind: value.kind, ..self.binary(BinOp::Or, limit, limit.sign_bit()) };
        let (least, most) = if signed {
            (result.sign_bit(), result.all_but_sign())
        } else {
            (result.like(0), result.like(-1))
        };
        for (predicate, bound, saturated) in [
            (FloatPredicate::Oge, limit, most),
            (FloatPredicate::Ole, if signed { negated_limit } else { zero }, least),
            (FloatPredicate::Uno, zero, result.like(0)),
        ] {
            let applies = self.compare_floats(predicate, value, bound);
            result = self.choose(applies, saturated, result);
        }
        result
    }
}
