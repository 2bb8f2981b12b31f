//! The pure intrinsics whose results are exact. `sin`, `pow` and their like differ between libraries.

use super::Folder;
use super::integer::shift_amount;
use crate::float::{Float, Round};
use crate::{ApInt, BinOp, ConstId, Intrinsic, TypeId};

impl Folder<'_> {
    pub(super) fn intrinsic(self, intrinsic: Intrinsic, ty: TypeId, args: &[ConstId]) -> Option<ConstId> {
        use Intrinsic::*;
        match (intrinsic, args) {
            (Expect | ExpectWithProbability, &[value, ..]) => Some(value),
            (IsConstant, &[value]) => self.bits(value).map(|_| self.module.constants.bool(true)),
            (SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow, &[left, right])
            | (SmulWithOverflow | UmulWithOverflow, &[left, right]) => {
                let (result, overflows) = with_overflow(intrinsic, self.int(left)?, self.int(right)?)?;
                let constants = &self.module.constants;
                Some(constants.aggregate(ty, &[constants.apint(result), constants.bool(overflows)]))
            }
            _ if self.module.types.float_kind(self.module.types.scalar(ty)).is_some() => {
                self.lanewise(ty, args, |ty, lane| self.float_intrinsic(intrinsic, ty, lane))
            }
            _ => self.lanewise(ty, args, |ty, lane| self.int_intrinsic(intrinsic, ty, lane)),
        }
    }

    fn int_intrinsic(self, intrinsic: Intrinsic, ty: TypeId, args: &[ConstId]) -> Option<ConstId> {
        use Intrinsic::*;
        let args: Vec<&ApInt> = args.iter().map(|&arg| self.int(arg)).collect::<Option<_>>()?;
        let width = self.module.types.int_width(ty)?;
        let count = |bits: u32| ApInt::new(width, bits.into());
        let result = match (intrinsic, &args[..]) {
            (Abs, [value, poisons]) if value.is_signed_min() && poisons.is_one() => {
                return Some(self.poison(ty));
            }
            (Ctlz | Cttz, [value, poisons]) if value.is_zero() && poisons.is_one() => {
                return Some(self.poison(ty));
            }
            (Abs, [value, _]) if value.is_negative() => value.neg(),
            (Abs, &[value, _]) => value.clone(),
            (Ctlz, [value, _]) => count(value.leading_zeros()),
            (Cttz, [value, _]) => count(value.trailing_zeros()),
            (Ctpop, [value]) => count(value.count_ones()),
            (Bswap, [value]) => reversed(value, 8)?,
            (Bitreverse, [value]) => reversed(value, 1)?,
            (Smax, &[a, b]) => std::cmp::max_by(a, b, |a, b| a.scmp(b)).clone(),
            (Smin, &[a, b]) => std::cmp::min_by(a, b, |a, b| a.scmp(b)).clone(),
            (Umax, &[a, b]) => std::cmp::max_by(a, b, |a, b| a.ucmp(b)).clone(),
            (Umin, &[a, b]) => std::cmp::min_by(a, b, |a, b| a.ucmp(b)).clone(),
            (Scmp, [a, b]) => ApInt::signed(width, a.scmp(b) as i64),
            (Ucmp, [a, b]) => ApInt::signed(width, a.ucmp(b) as i64),
            (SaddSat | UaddSat | SsubSat | UsubSat, [a, b]) => saturating(intrinsic, a, b)?,
            (Fshl | Fshr, [high, low, amount]) => {
                let amount = shift_amount(&amount.urem(&count(width))?);
                let left = if intrinsic == Fshl { amount } else { width - amount };
                high.shl(left).or(&low.lshr(width - left))
            }
            _ => return None,
        };
        Some(self.module.constants.apint(result))
    }

    fn float_intrinsic(self, intrinsic: Intrinsic, ty: TypeId, args: &[ConstId]) -> Option<ConstId> {
        use Intrinsic::*;
        match (intrinsic, args) {
            (Fabs, &[value]) => self.float_op(ty, [value], |[value]| Some(value.with_sign(false))),
            (Copysign, &[value, sign]) => {
                self.float_op(ty, [value, sign], |[value, sign]| Some(value.with_sign(sign.is_negative())))
            }
            (Fma, &[a, b, c]) => self.float_op(ty, [a, b, c], |[a, b, c]| Some(a.mul_add(b, c))),
            // It may round once or twice, so it is folded only where that makes no difference.
            (Fmuladd, &[a, b, c]) => self.float_op(ty, [a, b, c], |[a, b, c]| {
                Some(a.mul_add(b, c))
                    .filter(|&fused| fused == a.binary(BinOp::FMul, b).binary(BinOp::FAdd, c))
            }),
            (Minnum | Minimum | Maxnum | Maximum, &[a, b]) => {
                self.float_op(ty, [a, b], |[a, b]| extreme(a, b, matches!(intrinsic, Maxnum | Maximum)))
            }
            (_, &[value]) => {
                let mode = rounding(intrinsic)?;
                self.float_op(ty, [value], |[value]| Some(value.round(mode)))
            }
            _ => None,
        }
    }
}

fn with_overflow(intrinsic: Intrinsic, left: &ApInt, right: &ApInt) -> Option<(ApInt, bool)> {
    use Intrinsic::*;
    Some(match intrinsic {
        SaddWithOverflow | SaddSat => (left.add(right), left.sadd_overflows(right)),
        UaddWithOverflow | UaddSat => (left.add(right), left.uadd_overflows(right)),
        SsubWithOverflow | SsubSat => (left.sub(right), left.ssub_overflows(right)),
        UsubWithOverflow | UsubSat => (left.sub(right), left.usub_overflows(right)),
        SmulWithOverflow => (left.mul(right), left.smul_overflows(right)),
        UmulWithOverflow => (left.mul(right), left.umul_overflows(right)),
        _ => return None,
    })
}

fn saturating(intrinsic: Intrinsic, left: &ApInt, right: &ApInt) -> Option<ApInt> {
    let (result, overflows) = with_overflow(intrinsic, left, right)?;
    Some(match intrinsic {
        _ if !overflows => result,
        Intrinsic::UaddSat => ApInt::all_ones(left.width()),
        Intrinsic::UsubSat => ApInt::zero(left.width()),
        _ if left.is_negative() => ApInt::signed_min(left.width()),
        _ => ApInt::signed_max(left.width()),
    })
}

/// `value` with its groups of `group` bits in the opposite order.
fn reversed(value: &ApInt, group: u32) -> Option<ApInt> {
    let width = Some(value.width()).filter(|&width| u64::from(width) <= super::MOST_MEMBERS)?;
    let group_at = |index| value.lshr(index * group).resize_unsigned(group).resize_unsigned(width);
    Some((0..width / group).fold(ApInt::zero(width), |result, index| result.shl(group).or(&group_at(index))))
}

/// `None` for NaNs and for two zeros, on which the variants of minimum and maximum disagree.
fn extreme(a: Float, b: Float, greatest: bool) -> Option<Float> {
    let order = a.compare(b).filter(|order| order.is_ne() || a == b)?;
    Some(if order.is_gt() == greatest { a } else { b })
}

fn rounding(intrinsic: Intrinsic) -> Option<Round> {
    Some(match intrinsic {
        Intrinsic::Floor => Round::TowardNegative,
        Intrinsic::Ceil => Round::TowardPositive,
        Intrinsic::Trunc => Round::TowardZero,
        Intrinsic::Round => Round::NearestTiesToAway,
        Intrinsic::Roundeven | Intrinsic::Rint | Intrinsic::Nearbyint => Round::NearestTiesToEven,
        _ => return None,
    })
}
