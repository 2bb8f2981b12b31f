//! The bits of an integer that are the same in every run, unless the integer is poison.

use passlens_ir::{ApInt, BinOp};

/// For a vector, what holds in every lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed(8))]
pub struct KnownBits {
    width: u32,
    zeros: u128,
    ones: u128,
}

fn low_bits(count: u32) -> u128 {
    u128::MAX.checked_shr(128u32.saturating_sub(count)).unwrap_or(0)
}

impl KnownBits {
    pub(super) fn new(width: u32, zeros: u128, ones: u128) -> Self {
        Self { width, zeros: zeros & low_bits(width), ones: ones & low_bits(width) }
    }

    /// The numbers from `low` to `high` share the bits above the first in which those two differ.
    pub(super) fn between(width: u32, low: u128, high: u128) -> Self {
        let shared = !low_bits(128 - (low ^ high).leading_zeros());
        Self::new(width, shared & !low, shared & low)
    }

    fn at_most(width: u32, max: u128) -> Self {
        Self::between(width, 0, max)
    }

    pub(super) fn width(self) -> u32 {
        self.width
    }

    pub(super) fn is_unknown(self) -> bool {
        self.zeros | self.ones == 0
    }

    /// Both hold. A contradiction means poison or dead code, so it changes nothing.
    pub(super) fn meet(self, other: Self) -> Self {
        if self.conflicts_with(other) {
            self
        } else {
            Self { zeros: self.zeros | other.zeros, ones: self.ones | other.ones, ..self }
        }
    }

    /// What is known of the bits in `mask`.
    pub(super) fn only(self, mask: u128) -> Self {
        Self::new(self.width, self.zeros & mask, self.ones & mask)
    }

    /// How many of the lowest 16 bits are known without a gap, and the number that they make.
    pub(crate) fn lowest(self) -> (u32, u16) {
        let count = (self.zeros | self.ones).trailing_ones().min(16);
        (count, (self.ones & low_bits(count)) as u16)
    }

    /// The mask of the low bits that are known to be zero.
    pub(super) fn low_zeros(self) -> u128 {
        low_bits(self.zeros.trailing_ones())
    }

    /// After `zext`, `sext` or `trunc`.
    pub(super) fn resized(self, width: u32, signed: bool) -> Self {
        match signed {
            true => Self::new(width, self.extended(self.zeros) as u128, self.extended(self.ones) as u128),
            false => Self::new(width, !self.max(), self.ones),
        }
    }

    /// The least unsigned value.
    pub fn min(self) -> u128 {
        self.ones
    }

    /// The greatest unsigned value.
    pub fn max(self) -> u128 {
        !self.zeros & low_bits(self.width)
    }

    pub fn is_non_negative(self) -> bool {
        self.zeros >> (self.width - 1) == 1
    }

    pub fn signed_bounds(self) -> (i128, i128) {
        let sign = 1 << (self.width - 1);
        (self.extended(self.min() | self.max() & sign), self.extended(self.max() & !sign | self.min() & sign))
    }

    pub fn constant(self) -> Option<ApInt> {
        (self.min() == self.max()).then(|| ApInt::from_u128(self.width, self.ones))
    }

    /// Whether no value fits both.
    pub fn conflicts_with(self, other: Self) -> bool {
        self.zeros & other.ones != 0 || self.ones & other.zeros != 0
    }

    fn extended(self, bits: u128) -> i128 {
        (bits as i128) << (128 - self.width) >> (128 - self.width)
    }

    pub(super) fn hull(self, other: Self) -> Self {
        Self::new(self.width, self.zeros & other.zeros, self.ones & other.ones)
    }

    fn flipped(self) -> Self {
        Self::new(self.width, self.ones, self.zeros)
    }

    /// A bit of a sum is known if both its inputs are, and the least and greatest sums carry alike into it.
    fn plus(self, other: Self, carry: u128) -> Self {
        let least = self.min().wrapping_add(other.min()).wrapping_add(carry);
        let greatest = self.max().wrapping_add(other.max()).wrapping_add(carry);
        let inputs_known = (self.zeros | self.ones) & (other.zeros | other.ones);
        let known = inputs_known & !(least ^ greatest);
        Self::new(self.width, !least & known, least & known)
    }

    pub(super) fn binary(self, op: BinOp, other: Self) -> Self {
        let Self { width, zeros, ones } = self;
        let new = |zeros, ones| Self::new(width, zeros, ones);
        let shift = other.min().min(u128::from(width - 1)) as u32;
        let is_fixed = other.min() == other.max();
        match op {
            BinOp::And => new(zeros | other.zeros, ones & other.ones),
            BinOp::Or => new(zeros & other.zeros, ones | other.ones),
            BinOp::Xor => {
                new(zeros & other.zeros | ones & other.ones, zeros & other.ones | ones & other.zeros)
            }
            BinOp::Add => self.plus(other, 0),
            BinOp::Sub => self.plus(other.flipped(), 1),
            BinOp::Mul => {
                let high = Self::at_most(width, self.max().saturating_mul(other.max())).zeros;
                new(high | low_bits(zeros.trailing_ones() + other.zeros.trailing_ones()), 0)
            }
            BinOp::Shl if is_fixed => new(zeros << shift | low_bits(shift), ones << shift),
            BinOp::Shl => new(low_bits(zeros.trailing_ones() + shift), 0),
            BinOp::LShr if is_fixed => new(!(self.max() >> shift), ones >> shift),
            BinOp::AShr if is_fixed => {
                new((self.extended(zeros) >> shift) as u128, (self.extended(ones) >> shift) as u128)
            }
            BinOp::LShr => Self::at_most(width, self.max() >> shift),
            BinOp::UDiv => Self::at_most(width, self.max() / other.min().max(1)),
            BinOp::URem => Self::at_most(width, self.max().min(other.max().saturating_sub(1))),
            BinOp::AShr | BinOp::SRem if self.is_non_negative() => Self::at_most(width, self.max()),
            _ => new(0, 0),
        }
    }
}

#[cfg(test)]
mod tests {
    use passlens_ir::fold::fold;
    use passlens_ir::{Flags, Module, Op};

    use super::*;

    #[test]
    fn every_result_fits_the_bits_known_of_it() {
        use BinOp::*;
        let module = Module::default();
        let ty = module.types.int(3);
        let all: Vec<_> = (0..64)
            .map(|n| KnownBits::new(3, n >> 3, n))
            .filter(|bits| bits.zeros & bits.ones == 0)
            .collect();
        let exactly = |n: u128| KnownBits::new(3, !n, n);
        let values = |bits: KnownBits| (0..8).filter(move |&n| !bits.conflicts_with(exactly(n)));
        for op in [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor] {
            for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
                for pair in values(a).flat_map(|x| values(b).map(move |y| [x, y])) {
                    let operands = pair.map(|n| module.constants.int(ty, n as i64));
                    let result = fold(&module, Op::Binary(op), Flags::empty(), ty, &operands);
                    if let Some(result) = result.and_then(|result| module.constants.as_int(result)?.to_u128())
                    {
                        assert!(!a.binary(op, b).conflicts_with(exactly(result)), "{op:?} {a:?} {b:?}");
                    }
                }
            }
        }
    }
}
