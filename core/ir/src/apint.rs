//! Integers of any fixed width, with wrapping two's-complement arithmetic.

use std::cmp::Ordering;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint, Sign};

/// Both operands of an operation must have the same width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ApInt {
    width: u32,
    bits: Bits,
}

/// The unsigned value: `Small` exactly when the width is at most 64.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Bits {
    Small(u64),
    Big(Arc<BigUint>),
}

impl ApInt {
    /// `value`, cut to `width` bits.
    pub fn new(width: u32, value: u64) -> Self {
        let bits = match width {
            0..64 => Bits::Small(value & ((1 << width) - 1)),
            64 => Bits::Small(value),
            _ => Bits::Big(Arc::new(value.into())),
        };
        Self { width, bits }
    }

    pub fn signed(width: u32, value: i64) -> Self {
        if width <= 64 { Self::new(width, value as u64) } else { Self::from_bigint(width, &value.into()) }
    }

    /// `value` modulo 2 to the `width`.
    pub fn from_bigint(width: u32, value: &BigInt) -> Self {
        let (_, unsigned) = (value & ((BigInt::from(1) << width) - 1u8)).into_parts();
        if width <= 64 {
            Self::new(width, unsigned.iter_u64_digits().next().unwrap_or(0))
        } else {
            Self { width, bits: Bits::Big(Arc::new(unsigned)) }
        }
    }

    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 { Self::new(width, value as u64) } else { Self::from_bigint(width, &value.into()) }
    }

    pub fn zero(width: u32) -> Self {
        Self::new(width, 0)
    }

    pub fn all_ones(width: u32) -> Self {
        Self::signed(width, -1)
    }

    pub fn signed_min(width: u32) -> Self {
        Self::new(width, 1).shl(width - 1)
    }

    pub fn signed_max(width: u32) -> Self {
        Self::signed_min(width).not()
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        match &self.bits {
            Bits::Small(value) => Some(*value),
            Bits::Big(value) => u64::try_from(&**value).ok(),
        }
    }

    /// The signed value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.bits {
            Bits::Small(value) => Some((value as i64) << (64 - self.width) >> (64 - self.width)),
            Bits::Big(_) => i64::try_from(self.to_signed()).ok(),
        }
    }

    pub fn to_u128(&self) -> Option<u128> {
        match &self.bits {
            Bits::Small(value) => Some(u128::from(*value)),
            Bits::Big(value) => u128::try_from(&**value).ok(),
        }
    }

    pub fn to_unsigned(&self) -> BigInt {
        match &self.bits {
            Bits::Small(value) => (*value).into(),
            Bits::Big(value) => BigInt::from_biguint(Sign::Plus, (**value).clone()),
        }
    }

    pub fn to_signed(&self) -> BigInt {
        let unsigned = self.to_unsigned();
        if self.is_negative() { unsigned - (BigInt::from(1) << self.width) } else { unsigned }
    }

    pub fn bit(&self, index: u32) -> bool {
        match &self.bits {
            Bits::Small(value) => value.checked_shr(index).is_some_and(|shifted| shifted & 1 == 1),
            Bits::Big(value) => value.bit(index.into()),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.width - 1)
    }

    pub fn is_signed_min(&self) -> bool {
        self.trailing_zeros() == self.width - 1
    }

    pub fn count_ones(&self) -> u32 {
        match &self.bits {
            Bits::Small(value) => value.count_ones(),
            Bits::Big(value) => value.count_ones() as u32,
        }
    }

    pub fn leading_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Small(value) => value.leading_zeros() - (64 - self.width),
            Bits::Big(value) => self.width - value.bits() as u32,
        }
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Small(value) => value.trailing_zeros().min(self.width),
            Bits::Big(value) => value.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    /// Zero-extends or truncates.
    pub fn resize_unsigned(&self, width: u32) -> Self {
        self.to_u64().map_or_else(|| Self::from_bigint(width, &self.to_unsigned()), |v| Self::new(width, v))
    }

    /// Sign-extends or truncates.
    pub fn resize_signed(&self, width: u32) -> Self {
        self.to_i64().map_or_else(|| Self::from_bigint(width, &self.to_signed()), |v| Self::signed(width, v))
    }

    #[inline]
    fn unsigned_op(
        &self,
        other: &Self,
        small: fn(u64, u64) -> u64,
        big: fn(BigInt, BigInt) -> BigInt,
    ) -> Self {
        match (&self.bits, &other.bits) {
            (Bits::Small(a), Bits::Small(b)) => Self::new(self.width, small(*a, *b)),
            _ => Self::from_bigint(self.width, &big(self.to_unsigned(), other.to_unsigned())),
        }
    }

    #[inline]
    fn signed_op(&self, other: &Self, small: fn(i64, i64) -> i64, big: fn(BigInt, BigInt) -> BigInt) -> Self {
        match (self.width <= 64, self.to_i64(), other.to_i64()) {
            (true, Some(a), Some(b)) => Self::signed(self.width, small(a, b)),
            _ => Self::from_bigint(self.width, &big(self.to_signed(), other.to_signed())),
        }
    }

    pub fn add(&self, other: &Self) -> Self {
        self.unsigned_op(other, u64::wrapping_add, |a, b| a + b)
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.unsigned_op(other, u64::wrapping_sub, |a, b| a - b)
    }

    pub fn mul(&self, other: &Self) -> Self {
        self.unsigned_op(other, u64::wrapping_mul, |a, b| a * b)
    }

    pub fn and(&self, other: &Self) -> Self {
        self.unsigned_op(other, |a, b| a & b, |a, b| a & b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.unsigned_op(other, |a, b| a | b, |a, b| a | b)
    }

    pub fn xor(&self, other: &Self) -> Self {
        self.unsigned_op(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    pub fn not(&self) -> Self {
        self.xor(&Self::all_ones(self.width))
    }

    pub fn neg(&self) -> Self {
        Self::zero(self.width).sub(self)
    }

    /// `None` when dividing by zero.
    pub fn udiv(&self, other: &Self) -> Option<Self> {
        (!other.is_zero()).then(|| self.unsigned_op(other, |a, b| a / b, |a, b| a / b))
    }

    pub fn urem(&self, other: &Self) -> Option<Self> {
        (!other.is_zero()).then(|| self.unsigned_op(other, |a, b| a % b, |a, b| a % b))
    }

    /// `None` when dividing by zero, or the minimum by -1.
    pub fn sdiv(&self, other: &Self) -> Option<Self> {
        self.divides_signed(other).then(|| self.signed_op(other, |a, b| a / b, |a, b| a / b))
    }

    pub fn srem(&self, other: &Self) -> Option<Self> {
        self.divides_signed(other).then(|| self.signed_op(other, |a, b| a % b, |a, b| a % b))
    }

    fn divides_signed(&self, divisor: &Self) -> bool {
        !(divisor.is_zero() || self.is_signed_min() && divisor.is_all_ones())
    }

    /// Shifts by the width or more shift every bit out.
    pub fn shl(&self, amount: u32) -> Self {
        match self.bits {
            Bits::Small(value) => Self::new(self.width, value.checked_shl(amount).unwrap_or(0)),
            Bits::Big(_) => Self::from_bigint(self.width, &(self.to_unsigned() << amount.min(self.width))),
        }
    }

    pub fn lshr(&self, amount: u32) -> Self {
        match self.bits {
            Bits::Small(value) => Self::new(self.width, value.checked_shr(amount).unwrap_or(0)),
            Bits::Big(_) => Self::from_bigint(self.width, &(self.to_unsigned() >> amount)),
        }
    }

    pub fn ashr(&self, amount: u32) -> Self {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    pub fn ucmp(&self, other: &Self) -> Ordering {
        match (&self.bits, &other.bits) {
            (Bits::Small(a), Bits::Small(b)) => a.cmp(b),
            _ => self.to_unsigned().cmp(&other.to_unsigned()),
        }
    }

    pub fn scmp(&self, other: &Self) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.ucmp(other))
    }

    pub fn uadd_overflows(&self, other: &Self) -> bool {
        self.add(other).ucmp(self).is_lt()
    }

    pub fn sadd_overflows(&self, other: &Self) -> bool {
        self.is_negative() == other.is_negative() && self.add(other).is_negative() != self.is_negative()
    }

    pub fn usub_overflows(&self, other: &Self) -> bool {
        self.ucmp(other).is_lt()
    }

    pub fn ssub_overflows(&self, other: &Self) -> bool {
        self.is_negative() != other.is_negative() && self.sub(other).is_negative() != self.is_negative()
    }

    pub fn umul_overflows(&self, other: &Self) -> bool {
        self.mul(other).udiv(other).is_some_and(|back| back != *self)
    }

    pub fn smul_overflows(&self, other: &Self) -> bool {
        !other.is_zero() && self.mul(other).sdiv(other).is_none_or(|back| back != *self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_agrees_with_unbounded_integers() {
        let mut random = fastrand::Rng::with_seed(1);
        for width in [1, 3, 8, 63, 64, 65, 128, 200] {
            let mut pick = || match random.u8(..4) {
                0 => ApInt::signed(width, random.i64(-2..3)),
                1 => ApInt::signed_min(width),
                _ => ApInt::from_u128(width, random.u128(..)).shl(random.u32(..width)),
            };
            for _ in 0..300 {
                let (a, b) = (pick(), pick());
                let (sa, sb, ua, ub) = (a.to_signed(), b.to_signed(), a.to_unsigned(), b.to_unsigned());
                assert_eq!(a.mul(&b), ApInt::from_bigint(width, &(&sa * &sb)));
                assert_eq!(a.scmp(&b), sa.cmp(&sb));
                assert_eq!(a.ashr(2), ApInt::from_bigint(width, &(&sa >> 2)));
                assert_eq!(a.resize_signed(300).to_signed(), sa);
                assert_eq!(a.sadd_overflows(&b), a.add(&b).to_signed() != &sa + &sb);
                assert_eq!(a.ssub_overflows(&b), a.sub(&b).to_signed() != &sa - &sb);
                assert_eq!(a.smul_overflows(&b), a.mul(&b).to_signed() != &sa * &sb);
                assert_eq!(a.uadd_overflows(&b), a.add(&b).to_unsigned() != &ua + &ub);
                assert_eq!(a.umul_overflows(&b), a.mul(&b).to_unsigned() != &ua * &ub);
            }
        }
    }
}
