//! Integer arithmetic on known bits.

use passlens_ir::{ApInt, BinOp, Flags, Intrinsic};

use super::Lane;
use crate::ending::{Run, undefined};

pub(super) fn binary(op: BinOp, flags: Flags, left: &ApInt, right: &ApInt) -> Run<Lane> {
    let wraps = |unsigned: fn(&ApInt, &ApInt) -> bool, signed: fn(&ApInt, &ApInt) -> bool| {
        flags.contains(Flags::NUW) && unsigned(left, right)
            || flags.contains(Flags::NSW) && signed(left, right)
    };
    Ok(match op {
        BinOp::Add => Lane::unless(wraps(ApInt::uadd_overflows, ApInt::sadd_overflows), left.add(right)),
        BinOp::Sub => Lane::unless(wraps(ApInt::usub_overflows, ApInt::ssub_overflows), left.sub(right)),
        BinOp::Mul => Lane::unless(wraps(ApInt::umul_overflows, ApInt::smul_overflows), left.mul(right)),
        BinOp::And => left.and(right).into(),
        BinOp::Or => {
            Lane::unless(flags.contains(Flags::DISJOINT) && !left.and(right).is_zero(), left.or(right))
        }
        BinOp::Xor => left.xor(right).into(),
        BinOp::Shl | BinOp::LShr | BinOp::AShr => shift(op, flags, left, right),
        _ => return divide(op, flags, left, right),
    })
}

fn shift_amount(amount: &ApInt) -> Option<u32> {
    amount.to_u64().filter(|&bits| bits < amount.width().into()).map(|bits| bits as u32)
}

fn shift(op: BinOp, flags: Flags, value: &ApInt, amount: &ApInt) -> Lane {
    let Some(amount) = shift_amount(amount) else { return Lane::Poison };
    let result = match op {
        BinOp::Shl => value.shl(amount),
        BinOp::LShr => value.lshr(amount),
        _ => value.ashr(amount),
    };
    let lost_bits = flags.contains(Flags::NUW) && result.lshr(amount) != *value
        || flags.contains(Flags::NSW) && result.ashr(amount) != *value
        || flags.contains(Flags::EXACT) && result.shl(amount) != *value;
    Lane::unless(lost_bits, result)
}

fn divide(op: BinOp, flags: Flags, left: &ApInt, right: &ApInt) -> Run<Lane> {
    let result = match op {
        BinOp::UDiv => left.udiv(right),
        BinOp::SDiv => left.sdiv(right),
        BinOp::URem => left.urem(right),
        _ => left.srem(right),
    };
    match result {
        Some(result) => Ok(Lane::unless(flags.contains(Flags::EXACT) && result.mul(right) != *left, result)),
        None if right.is_zero() => undefined!("division by zero"),
        None => undefined!("division of the smallest integer by -1, which overflows"),
    }
}

/// `trunc`, `zext` or `sext`.
pub(super) fn resize(value: &ApInt, width: u32, signed: bool, flags: Flags) -> Lane {
    let result = if signed { value.resize_signed(width) } else { value.resize_unsigned(width) };
    let broken = flags.contains(Flags::NNEG) && value.is_negative()
        || flags.contains(Flags::NUW) && result.resize_unsigned(value.width()) != *value
        || flags.contains(Flags::NSW) && result.resize_signed(value.width()) != *value;
    Lane::unless(broken, result)
}

/// The intrinsics on integers that have one result of `width` bits; `None` for any other.
pub(super) fn intrinsic(intrinsic: Intrinsic, values: &[ApInt], width: u32) -> Option<Lane> {
    use Intrinsic::*;
    let (a, b) = (values.first()?, values.get(1).unwrap_or(&values[0]));
    let count = |bits: u32| ApInt::new(width, bits.into());
    let pick = |first: bool| if first { a } else { b }.clone().into();
    let saturate =
        |overflows: bool, result: ApInt, limit: ApInt| if overflows { limit } else { result }.into();
    let signed_limit = || if a.is_negative() { ApInt::signed_min(width) } else { ApInt::signed_max(width) };
    Some(match intrinsic {
        Abs => {
            Lane::unless(b.is_one() && a.is_signed_min(), if a.is_negative() { a.neg() } else { a.clone() })
        }
        Smax => pick(a.scmp(b).is_ge()),
        Smin => pick(a.scmp(b).is_le()),
        Umax => pick(a.ucmp(b).is_ge()),
        Umin => pick(a.ucmp(b).is_le()),
        Scmp => ApInt::signed(width, a.scmp(b) as i64).into(),
        Ucmp => ApInt::signed(width, a.ucmp(b) as i64).into(),
        Ctpop => count(a.count_ones()).into(),
        Ctlz => Lane::unless(b.is_one() && a.is_zero(), count(a.leading_zeros())),
        Cttz => Lane::unless(b.is_one() && a.is_zero(), count(a.trailing_zeros())),
        Bswap => reverse(a, 8).into(),
        Bitreverse => reverse(a, 1).into(),
        Fshl | Fshr => {
            let amount = values
                .get(2)?
                .resize_unsigned(width.max(32))
                .urem(&ApInt::new(width.max(32), width.into()))?;
            let amount = amount.to_u64()? as u32;
            let left = if intrinsic == Fshl { amount } else { width - amount };
            a.shl(left).or(&b.lshr(width - left)).into()
        }
        UaddSat => saturate(a.uadd_overflows(b), a.add(b), ApInt::all_ones(width)),
        UsubSat => saturate(a.usub_overflows(b), a.sub(b), ApInt::zero(width)),
        SaddSat => saturate(a.sadd_overflows(b), a.add(b), signed_limit()),
        SsubSat => saturate(a.ssub_overflows(b), a.sub(b), signed_limit()),
        UshlSat => shift_amount(b)
            .map_or(Lane::Poison, |by| saturate(a.shl(by).lshr(by) != *a, a.shl(by), ApInt::all_ones(width))),
        SshlSat => shift_amount(b)
            .map_or(Lane::Poison, |by| saturate(a.shl(by).ashr(by) != *a, a.shl(by), signed_limit())),
        _ => return None,
    })
}

/// The groups of `group` bits in the opposite order.
fn reverse(value: &ApInt, group: u32) -> ApInt {
    let width = value.width();
    let mask = ApInt::new(width, (1 << group) - 1);
    (0..width / group)
        .fold(ApInt::zero(width), |result, index| result.shl(group).or(&value.lshr(index * group).and(&mask)))
}

/// The usual case of [`binary`], without its generality: `None` where that has to decide.
#[inline]
pub(crate) fn on_words(op: BinOp, flags: Flags, width: u32, left: u64, right: u64) -> Option<u64> {
    // With the operands in the highest bits, the machine's own overflow is that of the width.
    let spare = 64 - width;
    let (high_left, high_right) = (left << spare, right << spare);
    let (signed_left, signed_right) = (high_left as i64, high_right as i64);
    let (nuw, nsw) = (flags.contains(Flags::NUW), flags.contains(Flags::NSW));
    let checked = |(result, unsigned): (u64, bool), signed: Option<i64>| {
        (!(nuw && unsigned || nsw && signed.is_none())).then_some(result)
    };
    let high = match op {
        BinOp::Add => checked(high_left.overflowing_add(high_right), signed_left.checked_add(signed_right))?,
        BinOp::Sub => checked(high_left.overflowing_sub(high_right), signed_left.checked_sub(signed_right))?,
        BinOp::Mul => {
            checked(high_left.overflowing_mul(right), signed_left.checked_mul(signed_right >> spare))?
        }
        _ if !flags.is_empty() => return None,
        BinOp::And => return Some(left & right),
        BinOp::Or => return Some(left | right),
        BinOp::Xor => return Some(left ^ right),
        BinOp::UDiv => return left.checked_div(right),
        BinOp::URem => return left.checked_rem(right),
        BinOp::SDiv => {
            (signed_left.checked_div(signed_right >> spare).map(|_| signed_left / signed_right)? as u64)
                << spare
        }
        BinOp::SRem => {
            signed_left.checked_rem(signed_right >> spare).map(|_| signed_left % signed_right)? as u64
        }
        _ if right >= width.into() => return None,
        BinOp::Shl => high_left << right,
        BinOp::LShr => high_left >> right,
        BinOp::AShr => (signed_left >> right) as u64,
        _ => return None,
    };
    Some(high >> spare)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_agrees_with_the_general_case() {
        use BinOp::*;
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..40_000 {
            let width = random.choice([1, 5, 8, 32, 63, 64]).unwrap();
            let mut pick = || match random.u8(..3) {
                0 => ApInt::signed(width, random.i64(-3..9)),
                1 => ApInt::signed_min(width),
                _ => ApInt::new(width, random.u64(..)),
            };
            let (left, right) = (pick(), pick());
            let op = random
                .choice([Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor])
                .unwrap();
            let flags = random.choice([Flags::empty(), Flags::NUW, Flags::NSW]).unwrap();
            let quick = on_words(op, flags, width, left.to_u64().unwrap(), right.to_u64().unwrap());
            let general = match binary(op, flags, &left, &right) {
                Ok(Lane::Value { value, .. }) => value.to_u64(),
                _ => None,
            };
            assert!(
                quick == general || quick.is_none() && !flags.is_empty(),
                "{op:?} {flags:?} {left:?} {right:?}"
            );
        }
    }
}
