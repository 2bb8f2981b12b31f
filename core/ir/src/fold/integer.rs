//! Arithmetic and comparison on one integer lane.

use super::Folder;
use crate::{ApInt, BinOp, ConstId, Flags, IntPredicate, TypeId};

impl Folder<'_> {
    pub(super) fn int_binary(self, op: BinOp, ty: TypeId, left: ConstId, right: ConstId) -> Option<ConstId> {
        if op.is_division() {
            // A poison dividend may stand for the minimum, which must not be divided by -1.
            let divisor = self.module.constants.as_int(right).filter(|divisor| !divisor.is_zero())?;
            let is_signed = matches!(op, BinOp::SDiv | BinOp::SRem);
            if is_signed && divisor.is_all_ones() && self.module.constants.is_undef_or_poison(left) {
                return None;
            }
        }
        if self.is_poison(left) || self.is_poison(right) {
            return Some(self.poison(ty));
        }
        if matches!(op, BinOp::Add | BinOp::Sub | BinOp::Xor) && self.is_undef(left) != self.is_undef(right) {
            return Some(self.module.constants.undef(ty));
        }
        let result = integer_binary(op, self.flags, self.int(left)?, self.int(right)?).ok()?;
        Some(result.map_or(self.poison(ty), |result| self.module.constants.apint(result)))
    }

    pub(super) fn int_compare(
        self,
        predicate: IntPredicate,
        left: ConstId,
        right: ConstId,
    ) -> Option<ConstId> {
        let constants = &self.module.constants;
        if self.is_poison(left) || self.is_poison(right) {
            return Some(self.poison(TypeId::I1));
        }
        if self.is_undef(left) || self.is_undef(right) {
            // Pick the other operand for `undef`, which works even if that is an address.
            return Some(constants.bool(predicate.accepts(std::cmp::Ordering::Equal)));
        }
        if self.module.types.is_pointer(self.type_of(left)) {
            return Some(constants.bool(self.compare_addresses(predicate, left, right)?));
        }
        let (left, right) = (self.int(left)?, self.int(right)?);
        if self.flags.contains(Flags::SAMESIGN) && left.is_negative() != right.is_negative() {
            return Some(self.poison(TypeId::I1));
        }
        Some(constants.bool(predicate.holds(left, right)))
    }
}

pub(super) fn shift_amount(amount: &ApInt) -> u32 {
    amount.to_u64().and_then(|amount| u32::try_from(amount).ok()).unwrap_or(u32::MAX)
}

/// A division by zero, or of the smallest integer by -1.
pub struct UndefinedDivision;

/// The meaning of an integer operation, which the interpreter shares. `None` is poison.
pub fn integer_binary(
    op: BinOp,
    flags: Flags,
    left: &ApInt,
    right: &ApInt,
) -> Result<Option<ApInt>, UndefinedDivision> {
    let result = wrapping(op, left, right).ok_or(UndefinedDivision)?;
    Ok((!is_poison(op, flags, left, right, &result)).then_some(result))
}

/// The meaning of `trunc`, `zext` and `sext`, which the interpreter shares. `None` is poison.
pub fn integer_resize(value: &ApInt, width: u32, signed: bool, flags: Flags) -> Option<ApInt> {
    let result = if signed { value.resize_signed(width) } else { value.resize_unsigned(width) };
    let is_poison = flags.contains(Flags::NNEG) && value.is_negative()
        || flags.contains(Flags::NUW) && result.resize_unsigned(value.width()) != *value
        || flags.contains(Flags::NSW) && result.resize_signed(value.width()) != *value;
    (!is_poison).then_some(result)
}

/// `None` for a division that is undefined behaviour.
fn wrapping(op: BinOp, left: &ApInt, right: &ApInt) -> Option<ApInt> {
    Some(match op {
        BinOp::Add => left.add(right),
        BinOp::Sub => left.sub(right),
        BinOp::Mul => left.mul(right),
        BinOp::UDiv => left.udiv(right)?,
        BinOp::SDiv => left.sdiv(right)?,
        BinOp::URem => left.urem(right)?,
        BinOp::SRem => left.srem(right)?,
        BinOp::Shl => left.shl(shift_amount(right)),
        BinOp::LShr => left.lshr(shift_amount(right)),
        BinOp::AShr => left.ashr(shift_amount(right)),
        BinOp::And => left.and(right),
        BinOp::Or => left.or(right),
        BinOp::Xor => left.xor(right),
        _ => return None,
    })
}

fn is_poison(op: BinOp, flags: Flags, left: &ApInt, right: &ApInt, result: &ApInt) -> bool {
    let (nuw, nsw) = (flags.contains(Flags::NUW), flags.contains(Flags::NSW));
    let (exact, shift) = (flags.contains(Flags::EXACT), shift_amount(right));
    match op {
        BinOp::Add => nuw && left.uadd_overflows(right) || nsw && left.sadd_overflows(right),
        BinOp::Sub => nuw && left.usub_overflows(right) || nsw && left.ssub_overflows(right),
        BinOp::Mul => nuw && left.umul_overflows(right) || nsw && left.smul_overflows(right),
        BinOp::UDiv | BinOp::SDiv => exact && result.mul(right) != *left,
        BinOp::Shl | BinOp::LShr | BinOp::AShr if shift >= left.width() => true,
        BinOp::Shl => nuw && result.lshr(shift) != *left || nsw && result.ashr(shift) != *left,
        BinOp::LShr | BinOp::AShr => exact && result.shl(shift) != *left,
        BinOp::Or => flags.contains(Flags::DISJOINT) && !left.and(right).is_zero(),
        _ => false,
    }
}
