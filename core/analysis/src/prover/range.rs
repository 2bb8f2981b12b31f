//! Intervals of integers up to 64 bits wide, read both as unsigned and as signed.

use passlens_ir::{ApInt, BinOp, Flags, IntPredicate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    fn meet(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn shifted(self, by: i128) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The results over the unbounded integers.
    fn combine(self, op: BinOp, other: Self) -> Option<Self> {
        Some(match op {
            BinOp::Add => Self { low: self.low + other.low, high: self.high + other.high },
            BinOp::Sub => Self { low: self.low - other.high, high: self.high - other.low },
            _ => {
                let corners =
                    [self.low, self.high].map(|a| [a.checked_mul(other.low), a.checked_mul(other.high)]);
                let corners: Vec<i128> = corners.into_iter().flatten().collect::<Option<_>>()?;
                Self { low: *corners.iter().min()?, high: *corners.iter().max()? }
            }
        })
    }
}

/// The values that an integer can have when it is not poison. Both intervals hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    width: u32,
    unsigned: Interval,
    signed: Interval,
}

impl Range {
    pub(crate) const MAX_WIDTH: u32 = 64;

    pub(crate) fn full(width: u32) -> Self {
        let half = 1i128 << (width - 1);
        Self {
            width,
            unsigned: Interval { low: 0, high: 2 * half - 1 },
            signed: Interval { low: -half, high: half - 1 },
        }
    }

    pub(crate) fn exactly(value: &ApInt) -> Self {
        Self::wrapping(value, &value.add(&ApInt::new(value.width(), 1)))
    }

    /// From `start` up to but not including `end`, as `!range` writes it.
    pub(crate) fn wrapping(start: &ApInt, end: &ApInt) -> Self {
        let span = end.sub(start).to_u64().unwrap_or(0);
        let low = i128::from(start.to_u64().unwrap_or(0));
        let full = Self::full(start.width());
        if span == 0 { full } else { full.modular(Interval { low, high: low + i128::from(span) - 1 }) }
    }

    pub(crate) fn width(self) -> u32 {
        self.width
    }

    pub(crate) fn interval(self, signed: bool) -> Interval {
        if signed { self.signed } else { self.unsigned }
    }

    pub fn may_be(self, value: i64) -> bool {
        let value = Self::exactly(&ApInt::signed(self.width, value));
        self.unsigned.contains(value.unsigned) && self.signed.contains(value.signed)
    }

    /// Narrows to the values that equal a member of `exact`, modulo 2 to the width.
    fn modular(mut self, exact: Interval) -> Self {
        let (full, modulus) = (Self::full(self.width), 1i128 << self.width);
        for (known, limits) in [(&mut self.unsigned, full.unsigned), (&mut self.signed, full.signed)] {
            let span = exact.high.checked_sub(exact.low).filter(|&span| span < modulus);
            let low = limits.low + (exact.low.rem_euclid(modulus) - limits.low).rem_euclid(modulus);
            if let Some(span) = span.filter(|span| low + span <= limits.high) {
                *known = known.meet(Interval { low, high: low + span });
            }
        }
        self
    }

    /// Narrows one reading to `bounds`, and the other as far as that implies. A contradiction
    /// means poison or dead code, of which anything may be said, so it changes nothing.
    fn bounded(self, signed: bool, bounds: Interval) -> Self {
        let narrowed = self.interval(signed).meet(bounds);
        let result = if narrowed.low <= narrowed.high { self.modular(narrowed) } else { self };
        if [result.signed, result.unsigned].iter().all(|known| known.low <= known.high) {
            result
        } else {
            self
        }
    }

    pub(crate) fn meet(self, other: Self) -> Self {
        self.bounded(false, other.unsigned).bounded(true, other.signed)
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self { unsigned: self.unsigned.hull(other.unsigned), signed: self.signed.hull(other.signed), ..self }
    }

    /// After `zext`, `sext` or `trunc`.
    pub(crate) fn resized(self, width: u32, signed: bool) -> Self {
        Self::full(width).modular(self.interval(signed))
    }

    pub(crate) fn binary(self, op: BinOp, flags: Flags, other: Self) -> Self {
        let full = Self::full(self.width);
        let (a, b) = (self.unsigned, other.unsigned);
        let unsigned = |low, high| full.bounded(false, Interval { low, high });
        let amount = (b.low == b.high && b.low < self.width.into()).then_some(b.low as u32);
        match (op, amount) {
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
                let factor = Self::exactly(&ApInt::new(self.width, 1).shl(amount));
                self.binary(BinOp::Mul, flags & Flags::NUW, factor)
            }
            (BinOp::LShr, Some(amount)) => unsigned(a.low >> amount, a.high >> amount),
            (BinOp::LShr, None) => unsigned(0, a.high),
            (BinOp::AShr, Some(amount)) => full
                .bounded(true, Interval { low: self.signed.low >> amount, high: self.signed.high >> amount }),
            (BinOp::UDiv, _) => unsigned(a.low / b.high.max(1), a.high / b.low.max(1)),
            (BinOp::URem, _) => unsigned(0, a.high.min(b.high - 1)),
            (BinOp::And, _) => unsigned(0, a.high.min(b.high)),
            (BinOp::Or | BinOp::Xor, _) => {
                let all_bits = ((a.high | b.high) as u128 + 1).next_power_of_two() as i128 - 1;
                unsigned(if op == BinOp::Or { a.low.max(b.low) } else { 0 }, all_bits)
            }
            _ => full,
        }
    }

    /// Whether `add`, `sub` or `mul` of any two members fits the width.
    pub fn never_wraps(self, op: BinOp, signed: bool, other: Self) -> bool {
        let exact = self.interval(signed).combine(op, other.interval(signed));
        exact.is_some_and(|exact| Self::full(self.width).interval(signed).contains(exact))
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

    /// The result of the comparison, if it is the same for all values in the two ranges.
    pub(crate) fn compare(self, predicate: IntPredicate, other: Self) -> Option<bool> {
        let decide = |signed: bool| {
            let (a, b) = (self.interval(signed), other.interval(signed));
            // Every order between the two extreme ones may occur.
            let (least, most) = (a.low.cmp(&b.high), a.high.cmp(&b.low));
            let mut possible =
                [-1, 0, 1].map(|n| n.cmp(&0)).into_iter().filter(|order| (least..=most).contains(order));
            let first = predicate.accepts(possible.next()?);
            possible.all(|order| predicate.accepts(order) == first).then_some(first)
        };
        decide(predicate.is_signed()).or_else(|| predicate.is_equality().then(|| decide(true))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: u32 = 4;

    fn members(range: Range) -> impl Iterator<Item = ApInt> {
        (0..1 << WIDTH).filter(move |&value| range.may_be(value)).map(|value| ApInt::signed(WIDTH, value))
    }

    /// `None` for poison and for undefined behaviour.
    fn evaluate(op: BinOp, flags: Flags, a: &ApInt, b: &ApInt) -> Option<ApInt> {
        let amount = b.to_u64().map(|amount| amount as u32).filter(|&amount| amount < WIDTH);
        let checked = |result, unsigned: bool, signed: bool| {
            (!(unsigned && flags.contains(Flags::NUW) || signed && flags.contains(Flags::NSW)))
                .then_some(result)
        };
        match op {
            BinOp::Add => checked(a.add(b), a.uadd_overflows(b), a.sadd_overflows(b)),
            BinOp::Sub => checked(a.sub(b), a.usub_overflows(b), a.ssub_overflows(b)),
            BinOp::Mul => checked(a.mul(b), a.umul_overflows(b), a.smul_overflows(b)),
            BinOp::Shl => checked(a.shl(amount?), a.leading_zeros() < amount?, false),
            BinOp::LShr => Some(a.lshr(amount?)),
            BinOp::AShr => Some(a.ashr(amount?)),
            BinOp::UDiv => a.udiv(b),
            BinOp::URem => a.urem(b),
            BinOp::And => Some(a.and(b)),
            BinOp::Or => Some(a.or(b)),
            _ => Some(a.xor(b)),
        }
    }

    #[test]
    fn ranges_hold_every_value_that_can_occur() {
        use {BinOp::*, IntPredicate::*};
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..3000 {
            let mut pick =
                || Range::wrapping(&ApInt::new(WIDTH, random.u64(..)), &ApInt::new(WIDTH, random.u64(..)));
            let (left, right) = (pick(), pick());
            let op = random.choice([Add, Sub, Mul, Shl, LShr, AShr, UDiv, URem, And, Or, Xor]).unwrap();
            let predicate = random.choice([Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]).unwrap();
            let flags = Flags::from_bits_truncate(random.u16(..4));
            for (a, b) in members(left).flat_map(|a| members(right).map(move |b| (a.clone(), b))) {
                let holds = predicate.holds(&a, &b);
                let value = a.to_i64().unwrap();
                assert!(left.compare(predicate, right).is_none_or(|answer| answer == holds));
                assert!(!holds || left.satisfying(predicate, right).may_be(value));
                assert!(left.resized(7, true).may_be(value) && left.resized(2, false).may_be(value));
                if let Some(result) = evaluate(op, flags, &a, &b) {
                    assert!(
                        left.binary(op, flags, right).may_be(result.to_i64().unwrap()),
                        "{a:?} {op:?} {b:?}"
                    );
                }
            }
        }
    }
}
