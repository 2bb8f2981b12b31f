//! Floating point: what IEEE 754 leaves open, and what the fast-math flags allow.

use passlens_ir::float::Round as Rounding;
use passlens_ir::{ApInt, BinOp, CastOp, Flags, FloatKind, FloatPredicate, Inst, Intrinsic, TypeId};

use super::{Encoder, Encoding, Lane, Lanes, Scalar, Term, uncovered};
use crate::prove::logic::FloatTerm;

/// The flags that let the result differ from the IEEE one by any amount.
const INEXACT: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);

/// Whether the value is in one of the classes of a mask of `llvm.is.fpclass` or `nofpclass`.
pub(in crate::prove::encode) fn class_test(value: FloatTerm, mask: Term) -> Term {
    let is_normal = !(value.is_nan() | value.is_infinite() | value.is_zero() | value.is_subnormal());
    let sizes = [value.is_zero(), value.is_subnormal(), is_normal, value.is_infinite()];
    let wanted = |size: u32| value.is_negative().select(mask.bit(5 - size), mask.bit(6 + size));
    value.is_nan() & value.is_signaling().select(mask.bit(0), mask.bit(1))
        | Term::any((0..).zip(sizes).map(|(size, holds)| holds & wanted(size)))
}

fn breaks(lane: Lane, value: FloatTerm) -> Term {
    lane.breaks(Flags::NNAN, || value.is_nan()) | lane.breaks(Flags::NINF, || value.is_infinite())
}

/// The quiet bit and the payload below it.
fn fraction(value: FloatTerm) -> Term {
    let preferred = FloatTerm::nan(value.kind).bits.as_constant().expect("it is a constant");
    value.bits.extract(0, preferred.trailing_zeros() + 1)
}

/// Whether arithmetic on `operands` may give this NaN: the preferred one or an operand, quieted or not.
fn is_allowed_nan(nan: FloatTerm, operands: &[FloatTerm]) -> Term {
    let (chosen, quiet) = (fraction(nan), fraction(FloatTerm::nan(nan.kind)));
    let width = chosen.width();
    let propagates = |&operand: &FloatTerm| {
        let copied = fraction(operand).concat(Term::zero(width));
        let copied = copied.extract(copied.width() - width, width);
        operand.is_nan() & (chosen.equals(copied) | chosen.equals(copied | quiet))
    };
    nan.is_nan() & (chosen.equals(quiet) | Term::any(operands.iter().map(propagates)))
}

impl Encoder<'_, '_> {
    fn float_kind(&self, ty: TypeId) -> Encoding<FloatKind> {
        self.module.types.float_kind(ty).map_or_else(|| uncovered!("this operation"), Ok)
    }

    /// With `nsz`, a zero may have either sign.
    fn either_zero(&mut self, lane: Lane, value: FloatTerm) -> FloatTerm {
        if !lane.flags.contains(Flags::NSZ) {
            return value;
        }
        let sign = self.world.choose_for_each(self.side, &[value.bits], value.is_negative());
        value.with_sign(value.is_zero().select(sign, value.is_negative()))
    }

    /// Outside the default mode, a subnormal value may be taken for anything.
    fn flushed(&mut self, value: FloatTerm, role: &str) -> FloatTerm {
        let Some(mode) = self.pair.denormal_mode(self.side, self.func()) else { return value };
        let taken =
            self.world.unknown(&format!("a subnormal {role} with {mode}"), value.bits.width(), &[value.bits]);
        FloatTerm { bits: value.is_subnormal().select(taken, value.bits), ..value }
    }

    fn floats(&self, lane: Lane) -> Encoding<Vec<FloatTerm>> {
        let kind = self.float_kind(lane.from)?;
        Ok(lane.operands.iter().map(|&bits| FloatTerm { kind, bits }).collect())
    }

    /// An operation that only changes the sign bit, so that a NaN keeps its payload.
    pub(super) fn on_signs(
        &mut self,
        lane: Lane,
        evaluate: impl FnOnce(&[FloatTerm]) -> FloatTerm,
    ) -> Encoding<Scalar> {
        self.with_flags(lane, |_, operands| evaluate(operands))
    }

    fn with_flags(
        &mut self,
        lane: Lane,
        evaluate: impl FnOnce(&mut Self, &[FloatTerm]) -> FloatTerm,
    ) -> Encoding<Scalar> {
        let operands: Vec<_> = self.floats(lane)?.into_iter().map(|it| self.either_zero(lane, it)).collect();
        let result = evaluate(self, &operands);
        let poison = Term::any(operands.iter().chain([&result]).map(|&value| breaks(lane, value)));
        Ok(Scalar { bits: self.either_zero(lane, result).bits, poison })
    }

    /// An operation that may give any allowed NaN in place of the preferred one.
    fn arithmetic(
        &mut self,
        name: &str,
        lane: Lane,
        evaluate: impl FnOnce(&mut Self, &[FloatTerm]) -> FloatTerm,
    ) -> Encoding<Scalar> {
        self.with_flags(lane, |encoder, operands| {
            let operands = &operands.iter().map(|&it| encoder.flushed(it, "operand")).collect::<Vec<_>>();
            let exact = evaluate(encoder, operands);
            let exact = encoder.flushed(exact, name);
            let result = encoder.rewritten(name, lane, operands, exact).unwrap_or(exact);
            if lane.flags.contains(Flags::NNAN) || result.is_nan() == Term::FALSE {
                return result;
            }
            let chosen =
                FloatTerm { bits: encoder.world.choose_for_each(encoder.side, &[], result.bits), ..result };
            let is_taken = result.is_nan() & is_allowed_nan(chosen, operands);
            FloatTerm { bits: is_taken.select(chosen.bits, result.bits), ..result }
        })
    }

    /// The unknown result that flags such as `reassoc` allow. The source takes it only to follow the target.
    fn rewritten(
        &mut self,
        name: &str,
        lane: Lane,
        operands: &[FloatTerm],
        exact: FloatTerm,
    ) -> Option<FloatTerm> {
        let (allowed, plain) = ((lane.flags & INEXACT).bits(), self.world.undef.plain(exact.bits));
        let smaller = |&flags: &u16| flags.checked_sub(1).map(|less| less & allowed);
        let subsets = std::iter::successors(Some(allowed), smaller).take_while(|&flags| flags != 0);
        let mut titles = subsets.map(|flags| format!("{name} with flags {flags}, for {plain:?}"));
        let title = titles.find(|title| !self.is_source() || self.world.has_met(title))?;
        let mut arguments: Vec<Term> = operands.iter().map(|operand| operand.bits).collect();
        if matches!(name, "fadd" | "fmul") {
            arguments.sort_unstable();
        }
        Some(FloatTerm { bits: self.world.unknown(&title, exact.bits.width(), &arguments), ..exact })
    }

    pub(super) fn float_binary(&mut self, op: BinOp, lane: Lane) -> Encoding<Scalar> {
        self.arithmetic(op.into(), lane, |_, x| match op {
            BinOp::FAdd => x[0].add(x[1]),
            BinOp::FSub => x[0].sub(x[1]),
            BinOp::FMul => x[0].mul(x[1]),
            BinOp::FDiv => x[0].div(x[1]),
            _ => x[0].rem(x[1]),
        })
    }

    pub(super) fn float_compare(&mut self, predicate: FloatPredicate, lane: Lane) -> Encoding<Scalar> {
        use std::cmp::Ordering::*;
        let [a, b] = self.floats(lane)?[..] else { unreachable!() };
        let [a, b] = [a, b].map(|it| self.flushed(it, "operand"));
        let orders = [
            (Some(Less), a.less(b)),
            (Some(Equal), a.equal(b)),
            (Some(Greater), b.less(a)),
            (None, a.is_nan() | b.is_nan()),
        ];
        let accepted = orders.into_iter().filter(|&(order, _)| predicate.accepts(order));
        Ok(Scalar {
            bits: Term::any(accepted.map(|(_, holds)| holds)),
            poison: breaks(lane, a) | breaks(lane, b),
        })
    }

    pub(super) fn float_cast(&mut self, op: CastOp, lane: Lane) -> Encoding<Scalar> {
        if matches!(op, CastOp::FpToSi | CastOp::FpToUi) {
            let (bits, fits) = self.floats(lane)?[0].to_int(self.width(lane.to)?, op == CastOp::FpToSi);
            return Ok(Scalar { bits, poison: !fits });
        }
        let (kind, value) = (self.float_kind(lane.to)?, lane.operands[0]);
        if matches!(op, CastOp::FpExt | CastOp::FpTrunc) {
            return self.arithmetic(op.into(), lane, |_, x| x[0].convert(kind));
        }
        let poison = lane.breaks(Flags::NNEG, || value.is_negative());
        Ok(Scalar { bits: FloatTerm::from_int(kind, value, op == CastOp::SiToFp).bits, poison })
    }

    /// The fast-math flags of a `select`, a `phi` or a call, which concern only the result.
    pub(in crate::prove::encode) fn obey_fast_math(
        &mut self,
        inst: &Inst,
        mut lanes: Lanes,
    ) -> Encoding<Lanes> {
        if inst.flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
            for (scalar, ty) in lanes.iter_mut().zip(self.scalar_types(inst.ty)?) {
                let lane = Lane { operands: &[scalar.bits], flags: inst.flags, from: ty, to: ty };
                let value = self.floats(lane)?[0];
                *scalar = Scalar {
                    bits: self.either_zero(lane, value).bits,
                    ..scalar.poison_if(breaks(lane, value))
                };
            }
        }
        Ok(lanes)
    }

    pub(super) fn float_intrinsic(&mut self, intrinsic: Intrinsic, lane: Lane) -> Encoding<Scalar> {
        use Intrinsic::*;
        let first = FloatTerm { kind: self.float_kind(lane.from)?, bits: lane.operands[0] };
        match intrinsic {
            Fabs => self.on_signs(lane, |x| x[0].with_sign(Term::FALSE)),
            Copysign => self.on_signs(lane, |x| x[0].with_sign(x[1].is_negative())),
            IsFpclass => Ok(Scalar::defined(class_test(first, lane.operands[1]))),
            FptosiSat | FptouiSat => {
                Ok(Scalar::defined(saturate(first, self.width(lane.to)?, intrinsic == FptosiSat)))
            }
            Canonicalize => uncovered!("llvm.canonicalize"),
            _ => self.arithmetic(intrinsic.into(), lane, |encoder, x| match intrinsic {
                Floor => x[0].round(Rounding::TowardNegative),
                Ceil => x[0].round(Rounding::TowardPositive),
                Trunc => x[0].round(Rounding::TowardZero),
                Round => x[0].round(Rounding::NearestTiesToAway),
                Roundeven | Rint | Nearbyint => x[0].round(Rounding::NearestTiesToEven),
                Sqrt => x[0].sqrt(),
                Fma => x[0].mul_add(x[1], x[2]),
                Fmuladd => {
                    let (fused, apart) = (x[0].mul_add(x[1], x[2]), x[0].mul(x[1]).add(x[2]));
                    let is_fused = encoder.world.choose_for_each(encoder.side, &[fused.bits], Term::FALSE);
                    FloatTerm { bits: is_fused.select(fused.bits, apart.bits), ..fused }
                }
                _ => encoder.extremum(intrinsic, x[0], x[1]),
            }),
        }
    }

    fn extremum(&mut self, intrinsic: Intrinsic, a: FloatTerm, b: FloatTerm) -> FloatTerm {
        use Intrinsic::*;
        let is_below = a.less(b) | a.equal(b) & a.is_negative();
        let takes_first =
            if matches!(intrinsic, Minnum | Minimum | Minimumnum) { is_below } else { !is_below };
        let number = a.is_nan().select(b.bits, (b.is_nan() | takes_first).select(a.bits, b.bits));
        let is_nan = match intrinsic {
            Minimum | Maximum => a.is_nan() | b.is_nan(),
            Minimumnum | Maximumnum => a.is_nan() & b.is_nan(),
            // Any operation may treat a signaling NaN as a quiet one.
            _ => {
                let heeds_signal = self.world.choose_for_each(self.side, &[number], Term::FALSE);
                a.is_nan() & b.is_nan() | heeds_signal & (a.is_signaling() | b.is_signaling())
            }
        };
        FloatTerm { bits: is_nan.select(FloatTerm::nan(a.kind).bits, number), ..a }
    }
}

fn saturate(value: FloatTerm, width: u32, signed: bool) -> Term {
    let least = if signed { Term::constant(ApInt::signed_min(width)) } else { Term::zero(width) };
    let (bits, fits) = value.to_int(width, signed);
    value.is_nan().select(Term::zero(width), fits.select(bits, value.is_negative().select(least, !least)))
}
