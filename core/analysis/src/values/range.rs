//! Intervals of integers up to 64 bits wide, read both as unsigned and as signed.

use std::num::NonZeroU32;

use passlens_ir::{ApInt, BinOp, Flags, IntPredicate};

use super::KnownBits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn meet(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn point(value: i128) -> Self {
        Self { low: value, high: value }
    }

    pub fn times(self, factor: i128) -> Option<Self> {
        Some(Self::point(self.low.checked_mul(factor)?).hull(Self::point(self.high.checked_mul(factor)?)))
    }

    pub fn shifted(self, by: i128) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The results over the unbounded integers.
    pub fn combine(self, op: BinOp, other: Self) -> Option<Self> {
        Some(match op {
            BinOp::Add => Self { low: self.low + other.low, high: self.high + other.high },
            BinOp::Sub => Self { low: self.low - other.high, high: self.high - other.low },
            _ => self.times(other.low)?.hull(self.times(other.high)?),
        })
    }
}

/// The values that an integer can have when it is not poison. Both intervals hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    width: NonZeroU32,
    /// Ranges are copied at every step of a search, so the bounds are kept narrow.
    unsigned: [u64; 2],
    signed: [i64; 2],
}

impl Range {
    pub(crate) const MAX_WIDTH: u32 = 64;

    /// Each bound fits the width.
    fn new(width: u32, unsigned: Interval, signed: Interval) -> Self {
        Self {
            width: NonZeroU32::new(width).expect("an integer has bits"),
            unsigned: [unsigned.low as u64, unsigned.high as u64],
            signed: [signed.low as i64, signed.high as i64],
        }
    }

    pub(crate) fn full(width: u32) -> Self {
        let most = i128::from(u64::MAX >> (64 - width));
        Self::new(width, Interval { low: 0, high: most }, Interval { low: !(most >> 1), high: most >> 1 })
    }

    pub(crate) fn exactly(value: &ApInt) -> Self {
        let [unsigned, signed] = [value.to_u64().map(i128::from), value.to_i64().map(i128::from)]
            .map(|number| Interval::point(number.expect("at most 64 bits")));
        Self::new(value.width(), unsigned, signed)
    }

    /// From `start` up to but not including `end`, as `!range` writes it.
    pub(crate) fn wrapping(start: &ApInt, end: &ApInt) -> Self {
        let span = end.sub(start).to_u64().unwrap_or(0);
        let low = i128::from(start.to_u64().unwrap_or(0));
        let full = Self::full(start.width());
        if span == 0 { full } else { full.modular(Interval { low, high: low + i128::from(span) - 1 }) }
    }

    pub(crate) fn width(self) -> u32 {
        self.width.get()
    }

    pub(crate) fn interval(self, signed: bool) -> Interval {
        let [low, high] = if signed { self.signed.map(i128::from) } else { self.unsigned.map(i128::from) };
        Interval { low, high }
    }

    /// The least and the greatest member.
    pub fn bounds(self, signed: bool) -> (i128, i128) {
        (self.interval(signed).low, self.interval(signed).high)
    }

    pub(super) fn is_full(self) -> bool {
        self == Self::full(self.width())
    }

    /// Narrows to the bounds that the bits allow.
    pub(super) fn fitting(self, bits: KnownBits) -> Self {
        let (low, high) = bits.signed_bounds();
        self.bounded(false, Interval { low: bits.min() as i128, high: bits.max() as i128 })
            .bounded(true, Interval { low, high })
    }

    /// Those that all members share. The signed interval tells no more: it is an unsigned one too, unless
    /// it holds both -1 and 0.
    pub(super) fn common_bits(self) -> KnownBits {
        KnownBits::between(self.width(), self.interval(false).low as u128, self.interval(false).high as u128)
    }

    /// Narrows to the values that equal a member of `exact`, modulo 2 to the width.
    fn modular(self, exact: Interval) -> Self {
        let (full, mask) = (Self::full(self.width()), u64::MAX >> (64 - self.width()));
        let span = exact.high.checked_sub(exact.low).filter(|&span| span <= mask.into());
        let narrowed = |signed| {
            let (known, limits) = (self.interval(signed), full.interval(signed));
            let low = limits.low + i128::from(exact.low.wrapping_sub(limits.low) as u64 & mask);
            let high = span.map(|span| low + span).filter(|&high| high <= limits.high);
            high.map_or(known, |high| known.meet(Interval { low, high }))
        };
        Self::new(self.width(), narrowed(false), narrowed(true))
    }

    /// Narrows one reading to `bounds`, and the other as far as that implies. A contradiction
    /// means poison or dead code, of which anything may be said, so it changes nothing.
    pub(super) fn bounded(self, signed: bool, bounds: Interval) -> Self {
        if bounds.contains(self.interval(signed)) {
            return self;
        }
        let narrowed = self.interval(signed).meet(bounds);
        let result = if narrowed.low <= narrowed.high { self.modular(narrowed) } else { self };
        if [result.interval(true), result.interval(false)].iter().all(|known| known.low <= known.high) {
            result
        } else {
            self
        }
    }

    pub(crate) fn meet(self, other: Self) -> Self {
        self.bounded(false, other.interval(false)).bounded(true, other.interval(true))
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        let hull = |signed| self.interval(signed).hull(other.interval(signed));
        Self::new(self.width(), hull(false), hull(true))
    }

    /// After `zext`, `sext` or `trunc`.
    pub(crate) fn resized(self, width: u32, signed: bool) -> Self {
        Self::full(width).modular(self.interval(signed))
    }

    pub(crate) fn binary(self, op: BinOp, flags: Flags, other: Self) -> Self {
        let full = Self::full(self.width());
        let (a, b) = (self.interval(false), other.interval(false));
        let unsigned = |low, high| full.bounded(false, Interval { low, high });
        let amount = (b.low == b.high && b.low < self.width().into()).then_some(b.low as u32);
        let (dividend, divisor) = (self.interval(true), other.interval(true));
        match (op, amount) {
            (BinOp::Add | BinOp::Sub, _) if self.is_full() && (other.is_full() || flags.is_empty()) => full,
            (BinOp::Add | BinOp::Sub | BinOp::Mul, _) => [(false, Flags::NUW), (true, Flags::NSW)]
                .into_iter()
                .fold(full, |result, (signed, no_wrap)| {
                    match self.interval(signed).combine(op, other.interval(signed)) {
                        Some(exact) if flags.contains(no_wrap) => result.bounded(signed, exact),
                        Some(exact) => result.meet(full.modular(exact)),
                        None => result,
                    }
                }),
            (BinOp::Shl, Some(amount)) => {
                let factor = Self::exactly(&ApInt::new(self.width(), 1).shl(amount));
                // Read as signed, the highest bit alone is no power of two.
                let kept = if amount + 1 < self.width() { Flags::NUW | Flags::NSW } else { Flags::NUW };
                self.binary(BinOp::Mul, flags & kept, factor)
            }
            (BinOp::LShr, Some(amount)) => unsigned(a.low >> amount, a.high >> amount),
            (BinOp::LShr, None) => unsigned(0, a.high),
            (BinOp::AShr, Some(amount)) => full.bounded(
                true,
                Interval { low: self.interval(true).low >> amount, high: self.interval(true).high >> amount },
            ),
            (BinOp::UDiv, _) => unsigned(a.low / b.high.max(1), a.high / b.low.max(1)),
            (BinOp::URem, _) => unsigned(0, a.high.min(b.high - 1)),
            (BinOp::SDiv, _) if divisor.low > 0 => {
                let by = |divisor| Interval { low: dividend.low / divisor, high: dividend.high / divisor };
                full.bounded(true, by(divisor.low).hull(by(divisor.high)))
            }
            (BinOp::SRem, _) => {
                let most = (divisor.high.max(-divisor.low) - 1).max(0);
                full.bounded(
                    true,
                    dividend.hull(Interval::point(0)).meet(Interval { low: -most, high: most }),
                )
            }
            (BinOp::And, _) => unsigned(0, a.high.min(b.high)),
            (BinOp::Or | BinOp::Xor, _) => {
                let all_bits = ((a.high | b.high) as u128 + 1).next_power_of_two() as i128 - 1;
                unsigned(if op == BinOp::Or { a.low.max(b.low) } else { 0 }, all_bits)
            }
            _ => full,
        }
    }

    /// Whether adding `addend` to any member stays within the signed, or the unsigned, numbers.
    pub(crate) fn has_room_for(self, addend: i128, signed: bool) -> bool {
        Self::full(self.width()).interval(signed).contains(self.interval(signed).shifted(addend))
    }

    /// Whether `add`, `sub` or `mul` of any two members fits the width.
    pub fn never_wraps(self, op: BinOp, signed: bool, other: Self) -> bool {
        let exact = self.interval(signed).combine(op, other.interval(signed));
        exact.is_some_and(|exact| Self::full(self.width()).interval(signed).contains(exact))
    }

    /// Narrows to the values for which `predicate` can hold against a value in `other`.
    pub(crate) fn satisfying(self, predicate: IntPredicate, other: Self) -> Self {
        use IntPredicate::*;
        let signed = predicate.is_signed();
        let (own, Interval { low, high }) = (self.interval(signed), other.interval(signed));
        match predicate {
            Eq => self.meet(other),
            Ne if low == high => [false, true].into_iter().fold(self, |range, signed| {
                let (own, excluded) = (range.interval(signed), other.interval(signed).low);
                let (low, high) =
                    (own.low + i128::from(own.low == excluded), own.high - i128::from(own.high == excluded));
                range.bounded(signed, Interval { low, high })
            }),
            Ne => self,
            Ult | Slt => self.bounded(signed, Interval { high: high - 1, ..own }),
            Ule | Sle => self.bounded(signed, Interval { high, ..own }),
            Ugt | Sgt => self.bounded(signed, Interval { low: low + 1, ..own }),
            Uge | Sge => self.bounded(signed, Interval { low, ..own }),
        }
    }
}
