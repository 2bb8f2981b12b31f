//! Integer arithmetic on known bits.

use passlens_ir::fold::{UndefinedDivision, integer_binary};
use passlens_ir::{ApInt, BinOp, Flags, Intrinsic};

use super::Lane;
use crate::ending::{Run, undefined};

pub(super) fn binary(op: BinOp, flags: Flags, left: &ApInt, right: &ApInt) -> Run<Lane> {
    match integer_binary(op, flags, left, right) {
        Ok(result) => Ok(result.map_or(Lane::Poison, Lane::from)),
        Err(UndefinedDivision) if right.is_zero() => undefined!("division by zero"),
        Err(UndefinedDivision) => undefined!("division of the smallest integer by -1, which overflows"),
    }
}

fn shift_amount(amount: &ApInt) -> Option<u32> {
    amount.to_u64().filter(|&bits| bits < amount.width().into()).map(|bits| bits as u32)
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

/// [`binary`] on machine words; `None` where that is poison or undefined. It shares no code with it, and so judges it.
#[inline]
pub(crate) fn on_words(op: BinOp, flags: Flags, width: u32, left: u64, right: u64) -> Option<u64> {
    // With the operands in the highest bits, the machine's own overflow is that of the width.
    let spare = 64 - width;
    let (high_left, high_right) = (left << spare, right << spare);
    let (signed_left, signed_right) = (high_left as i64, high_right as i64);
    let (nuw, nsw, exact) =
        (flags.contains(Flags::NUW), flags.contains(Flags::NSW), flags.contains(Flags::EXACT));
    let checked = |(result, unsigned): (u64, bool), signed: Option<i64>| {
        (!(nuw && unsigned || nsw && signed.is_none())).then_some(result)
    };
    let high = match op {
        BinOp::Add => checked(high_left.overflowing_add(high_right), signed_left.checked_add(signed_right))?,
        BinOp::Sub => checked(high_left.overflowing_sub(high_right), signed_left.checked_sub(signed_right))?,
        BinOp::Mul => {
            checked(high_left.overflowing_mul(right), signed_left.checked_mul(signed_right >> spare))?
        }
        BinOp::And => return Some(left & right),
        BinOp::Or => {
            return Some(left | right).filter(|_| left & right == 0 || !flags.contains(Flags::DISJOINT));
        }
        BinOp::Xor => return Some(left ^ right),
        BinOp::UDiv => return left.checked_div(right).filter(|_| !exact || left.is_multiple_of(right)),
        BinOp::URem => return left.checked_rem(right),
        BinOp::SDiv | BinOp::SRem => {
            signed_left.checked_div(signed_right >> spare)?;
            match (op, signed_left % signed_right) {
                (BinOp::SRem, remainder) => remainder as u64,
                (_, remainder) if exact && remainder != 0 => return None,
                _ => ((signed_left / signed_right) as u64) << spare,
            }
        }
        _ if right >= width.into() || exact && left.trailing_zeros() < right as u32 => return None,
        BinOp::Shl if nuw && high_left.leading_zeros() < right as u32 => return None,
        BinOp::Shl if nsw && signed_left << right >> right != signed_left => return None,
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
    fn words_agree_with_the_general_case() {
        use BinOp::*;
        let wrapping = [Flags::NUW, Flags::NSW, Flags::NUW | Flags::NSW];
        let operations: [(&[BinOp], &[Flags]); 4] = [
            (&[Add, Sub, Mul, Shl], &wrapping),
            (&[UDiv, SDiv, LShr, AShr], &[Flags::EXACT]),
            (&[Or], &[Flags::DISJOINT]),
            (&[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor], &[Flags::empty()]),
        ];
        let mut random = fastrand::Rng::with_seed(5);
        for width in [1, 2, 3, 4, 5, 8, 32, 63, 64] {
            // Up to five bits, these are all values.
            let small = (-16..16).map(|value| ApInt::signed(width, value));
            let any = (0..16).map(|_| ApInt::new(width, random.u64(..) >> random.u32(..64)));
            let values: Vec<_> =
                small.chain(any).chain([ApInt::signed_min(width), ApInt::signed_max(width)]).collect();
            let pairs = values.iter().flat_map(|left| values.iter().map(move |right| (left, right)));
            for ((left, right), (ops, flags)) in pairs.flat_map(|pair| operations.map(|it| (pair, it))) {
                for (&op, &flags) in ops.iter().flat_map(|op| flags.iter().map(move |flags| (op, flags))) {
                    let quick = on_words(op, flags, width, left.to_u64().unwrap(), right.to_u64().unwrap());
                    let general =
                        integer_binary(op, flags, left, right).ok().flatten().and_then(|it| it.to_u64());
                    assert_eq!(quick, general, "{op:?} {flags:?} {left:?} {right:?}");
                }
            }
        }
    }
}
