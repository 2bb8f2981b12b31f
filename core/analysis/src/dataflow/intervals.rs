//! Intervals of signed integers, with widening. The arithmetic on them is that of [`Range`].

use passlens_ir::{ApInt, CastOp, InstId, IntPredicate, Op, Value};

use super::Domain;
use crate::Facts;
use crate::values::{Interval, Range};

pub struct Intervals;

/// Never all values of its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    width: u32,
    low: i64,
    high: i64,
}

impl Bounds {
    /// Each is `None` if it is the end of the type.
    pub fn ends(self) -> [Option<i64>; 2] {
        let limits = self.limits();
        [(self.low, limits.low), (self.high, limits.high)].map(|(end, limit)| (end != limit).then_some(end))
    }

    fn limits(self) -> Bounds {
        let spare = 64 - self.width;
        Bounds { low: i64::MIN >> spare, high: i64::MAX >> spare, ..self }
    }

    fn telling(self) -> Option<Bounds> {
        (self != self.limits()).then_some(self)
    }

    fn of(range: Range) -> Option<Bounds> {
        let Interval { low, high } = range.interval(true);
        Bounds { width: range.width(), low: low as i64, high: high as i64 }.telling()
    }

    fn range(self) -> Range {
        let end = |number| ApInt::signed(self.width, number);
        Range::wrapping(&end(self.low), &end(self.high.wrapping_add(1)))
    }
}

/// A condition has no sign, so it gets no interval.
fn width_of(facts: Facts, value: Value) -> Option<u32> {
    facts.module.types.int_width(facts.type_of(value)).filter(|width| (2..=Range::MAX_WIDTH).contains(width))
}

fn range_of(facts: Facts, value: Value, known: Option<Bounds>) -> Option<Range> {
    Some(known.map_or(Range::full(width_of(facts, value)?), Bounds::range))
}

/// Whether some members of the two compare so.
fn may_hold(predicate: IntPredicate, left: Range, right: Range) -> bool {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let [left, right] = [left, right].map(|it| it.interval(predicate.is_signed() || predicate.is_equality()));
    let possible = left.low.cmp(&right.high)..=left.high.cmp(&right.low);
    [Less, Equal, Greater].into_iter().any(|order| possible.contains(&order) && predicate.accepts(order))
}

impl Domain for Intervals {
    type Known = Bounds;

    fn constant(facts: Facts, constant: Value) -> Option<Bounds> {
        width_of(facts, constant)?;
        Bounds::of(Range::exactly(facts.module.constants.as_int(constant)?))
    }

    fn result(facts: Facts, inst: InstId, operands: &[Option<Bounds>]) -> Option<Bounds> {
        let (data, width) = (facts.func[inst], width_of(facts, inst.into())?);
        let operand = |index: usize| range_of(facts, facts.func.operands(inst)[index], operands[index]);
        Bounds::of(match data.op {
            Op::Binary(op) => operand(0)?.binary(op, data.flags, operand(1)?),
            Op::Cast(CastOp::ZExt) => operand(0)?.resized(width, false),
            Op::Cast(CastOp::SExt | CastOp::Trunc) => operand(0)?.resized(width, true),
            Op::Select => operand(1)?.hull(operand(2)?),
            _ => return None,
        })
    }

    fn join(one: Bounds, other: Bounds) -> Option<Bounds> {
        Bounds { low: one.low.min(other.low), high: one.high.max(other.high), ..one }.telling()
    }

    /// An end that has moved goes as far as it can.
    fn widen(old: Bounds, new: Bounds) -> Option<Bounds> {
        let low = if new.low < old.low { old.limits().low } else { old.low };
        let high = if new.high > old.high { old.limits().high } else { old.high };
        Bounds { low, high, ..old }.telling()
    }

    fn assume(
        facts: Facts,
        compare: InstId,
        predicate: IntPredicate,
        operands: [Option<Bounds>; 2],
    ) -> Option<[Option<Bounds>; 2]> {
        let range = |index: usize| range_of(facts, facts.func.operands(compare)[index], operands[index]);
        let (Some(left), Some(right)) = (range(0), range(1)) else { return Some(operands) };
        let narrowed = [left.satisfying(predicate, right), right.satisfying(predicate.swapped(), left)];
        may_hold(predicate, left, right).then(|| narrowed.map(Bounds::of))
    }
}
