//! A range and known bits together. Each tells the other what it can: a number below 8 has its high bits
//! clear, and one with its high bits clear is below 8.

use std::cmp::Ordering;

use passlens_ir::{ApInt, BinOp, Flags, IntPredicate};

use super::{KnownBits, Range};

/// All that is known of an integer of at most 128 bits. For a vector, what holds in every lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    bits: KnownBits,
    /// Absent if the integer is too wide for one.
    range: Option<Range>,
}

impl Known {
    pub(super) const MAX_WIDTH: u32 = 128;

    pub(super) fn nothing(width: u32) -> Self {
        Self {
            bits: KnownBits::new(width, 0, 0),
            range: (width <= Range::MAX_WIDTH).then(|| Range::full(width)),
        }
    }

    pub(super) fn exactly(value: &ApInt) -> Option<Self> {
        let (width, number) =
            (Some(value.width()).filter(|&width| width <= Self::MAX_WIDTH)?, value.to_u128()?);
        let range = (width <= Range::MAX_WIDTH).then(|| Range::exactly(value));
        Some(Self { bits: KnownBits::new(width, !number, number), range })
    }

    /// From `start` up to but not including `end`, as `!range` writes it.
    pub(super) fn wrapping(start: &ApInt, end: &ApInt) -> Option<Self> {
        let nothing = Self::nothing(start.width());
        if nothing.range.is_some() {
            return Some(nothing.with_range(|_| Range::wrapping(start, end)));
        }
        let (low, high) = (start.to_u128()?, end.to_u128()?.checked_sub(1)?);
        (low <= high).then(|| nothing.with_bits(KnownBits::between(start.width(), low, high)))
    }

    pub fn bits(self) -> KnownBits {
        self.bits
    }

    pub fn range(self) -> Option<Range> {
        self.range
    }

    pub(crate) fn width(self) -> u32 {
        self.bits.width()
    }

    pub(super) fn is_nothing(self) -> bool {
        self.bits.is_unknown() && self.range.is_none_or(Range::is_full)
    }

    pub fn may_be(self, value: i64) -> bool {
        let value = Self::exactly(&ApInt::signed(self.width(), value));
        value.is_none_or(|value| self.compare(IntPredicate::Eq, value) != Some(false))
    }

    fn reconciled(bits: KnownBits, range: Option<Range>) -> Self {
        let range = range.map(|range| if bits.is_unknown() { range } else { range.fitting(bits) });
        Self { bits: range.map_or(bits, |range| bits.meet(range.common_bits())), range }
    }

    pub(super) fn with_range(self, narrow: impl FnOnce(Range) -> Range) -> Self {
        Self::reconciled(self.bits, self.range.map(narrow))
    }

    pub(super) fn with_bits(self, bits: KnownBits) -> Self {
        Self::reconciled(self.bits.meet(bits), self.range)
    }

    /// Both hold.
    pub(super) fn meet(self, other: Self) -> Self {
        Self::reconciled(self.bits.meet(other.bits), self.range.zip(other.range).map(|(a, b)| a.meet(b)))
    }

    /// One of the two holds.
    pub(super) fn hull(self, other: Self) -> Self {
        Self { bits: self.bits.hull(other.bits), range: self.range.zip(other.range).map(|(a, b)| a.hull(b)) }
    }

    /// After `zext`, `sext` or `trunc`.
    pub(super) fn resized(self, width: u32, signed: bool) -> Self {
        let range =
            Self::nothing(width).range.map(|full| self.range.map_or(full, |own| own.resized(width, signed)));
        Self::reconciled(self.bits.resized(width, signed), range)
    }

    pub(crate) fn binary(self, op: BinOp, flags: Flags, other: Self) -> Self {
        let range = self.range.zip(other.range).map(|(a, b)| a.binary(op, flags, b));
        Self::reconciled(self.bits.binary(op, other.bits), range)
    }

    /// Narrows to the values for which `predicate` can hold against a value of `other`.
    pub(super) fn satisfying(self, predicate: IntPredicate, other: Self) -> Self {
        match (predicate, other.range) {
            (IntPredicate::Eq, _) => self.meet(other),
            (_, Some(bound)) => self.with_range(|range| range.satisfying(predicate, bound)),
            _ => self,
        }
    }

    /// The result of the comparison, if it is the same for all values of the two.
    pub(super) fn compare(self, predicate: IntPredicate, other: Self) -> Option<bool> {
        if predicate.is_equality() && (self.is_nothing() || other.is_nothing()) {
            return None;
        }
        if predicate.is_equality() && self.bits.conflicts_with(other.bits) {
            return Some(predicate == IntPredicate::Ne);
        }
        let decide = |signed: bool| {
            // Every order between the two extreme ones may occur.
            let (least, most) = match self.range.zip(other.range) {
                Some((a, b)) => {
                    let (a, b) = (a.interval(signed), b.interval(signed));
                    (a.low.cmp(&b.high), a.high.cmp(&b.low))
                }
                None if signed => {
                    let (a, b) = (self.bits.signed_bounds(), other.bits.signed_bounds());
                    (a.0.cmp(&b.1), a.1.cmp(&b.0))
                }
                None => (self.bits.min().cmp(&other.bits.max()), self.bits.max().cmp(&other.bits.min())),
            };
            let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
            unanimous(
                orders.filter(|order| (least..=most).contains(order)).map(|order| predicate.accepts(order)),
            )
        };
        decide(predicate.is_signed()).or_else(|| predicate.is_equality().then(|| decide(true))?)
    }
}

pub(super) fn unanimous(mut outcomes: impl Iterator<Item = bool>) -> Option<bool> {
    let first = outcomes.next()?;
    outcomes.all(|outcome| outcome == first).then_some(first)
}
