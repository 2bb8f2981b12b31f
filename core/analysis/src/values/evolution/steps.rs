//! What the flags on a phi's step promise, even if the step varies.
//!
//! That needs no loop analysis: if a phi takes either a start value or itself plus a step, then by
//! induction it holds its start plus some number of steps.

use passlens_ir::{ApInt, BinOp, BlockId, Flags, InstId, Op, Value};

use super::WIDEST_PHI;
use crate::Facts;
use crate::memory::Decomposed;
use crate::values::{Interval, Known, Range, ValueTracking};

#[derive(Clone, Copy, Debug)]
pub struct Evolution {
    pub phi: InstId,
    pub start: Value,
    /// The phi plus its step.
    pub next: Value,
    pub step: Step,
}

/// What one iteration adds: to an integer, or in bytes to a pointer.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// Modulo 2 to the width, if it is always the same number.
    pub constant: Option<i64>,
    /// The low bits that no step changes, as a mask.
    kept_bits: u128,
    /// Read as unsigned and as signed: the bounds of the true difference, where wrapping gives poison.
    growth: [Option<Interval>; 2],
}

impl Step {
    /// For a pointer that is its earlier self plus the offset of `next`.
    pub(crate) fn of_pointer(facts: Facts, next: &Decomposed) -> Self {
        let growth = next.offset.exact.then(|| facts.offset_bounds(&next.offset)).flatten();
        Self { constant: next.offset.as_constant(), kept_bits: 0, growth: [growth, None] }
    }

    pub(super) fn growth(self, signed: bool) -> Option<Interval> {
        self.growth[usize::from(signed)]
    }

    /// Whether the value, read as signed or as unsigned, never gets smaller unless it becomes poison.
    pub fn never_falls(self, signed: bool) -> bool {
        self.growth[usize::from(signed)].is_some_and(|growth| growth.low >= 0)
    }

    pub fn never_rises(self, signed: bool) -> bool {
        self.growth[usize::from(signed)].is_some_and(|growth| growth.high <= 0)
    }

    /// Whether it keeps moving one way, and so must become poison in the end.
    pub fn ends_in_poison(self) -> bool {
        self.growth.into_iter().flatten().any(|growth| growth.low > 0 || growth.high < 0)
    }
}

impl ValueTracking<'_> {
    /// The recurrence that `value` follows: it is the phi or its next value, perhaps plus a constant.
    pub fn evolution(&self, value: Value) -> Option<Evolution> {
        let func = self.facts.func;
        let base = match self.facts.module.types.is_pointer(self.facts.type_of(value)) {
            true => self.facts.constant_offset(value).0,
            false => self.sum(value, true).operand,
        };
        let as_next =
            |&operand: &Value| self.recurrence(operand.as_inst()?).filter(|found| found.next == base);
        let inst = base.as_inst()?;
        self.recurrence(inst).or_else(|| func.operands(inst).iter().take(2).find_map(as_next))
    }

    fn recurrence(&self, phi: InstId) -> Option<Evolution> {
        let operands = self.facts.func.operands(phi);
        if !self.facts.func[phi].op.is_phi() || operands.len() > WIDEST_PHI {
            return None;
        }
        let first = *operands.first()?;
        let second = *operands.iter().find(|&&value| value != first)?;
        operands.iter().all(|&value| value == first || value == second).then_some(())?;
        [(first, second), (second, first)].into_iter().find_map(|(start, next)| {
            let step = self.whenever(next.as_inst()?, None, || self.step_to(phi, next))?;
            Some(Evolution { phi, start, next, step })
        })
    }

    fn step_to(&self, phi: InstId, next: Value) -> Option<Step> {
        let (facts, func) = (self.facts, self.facts.func);
        if facts.module.types.is_pointer(func[phi].ty) {
            let next = facts.decompose(next);
            return (next.base == phi.into()).then(|| Step::of_pointer(facts, &next));
        }
        let sums =
            [false, true].map(|signed| Some(self.sum(next, signed)).filter(|sum| sum.operand == phi.into()));
        if let Some(sum) = sums[1] {
            let constant = ApInt::from_u128(self.nothing_known(next)?.width(), sum.addend as u128);
            let growth = sums.map(|sum| Some(Interval::point(sum.filter(|sum| sum.is_exact)?.addend)));
            return Some(Step {
                constant: constant.to_i64(),
                kept_bits: Known::exactly(&constant)?.bits().low_zeros(),
                growth,
            });
        }
        let inst = next.as_inst()?;
        let (step, sign) = match (func[inst].op, func.operands(inst)) {
            (Op::Binary(BinOp::Add), &[own, step] | &[step, own]) if own == phi.into() => (step, 1),
            (Op::Binary(BinOp::Sub), &[own, step]) if own == phi.into() => (step, -1),
            _ => return None,
        };
        let known = self.known_within(step, 1)?;
        let growth = [(false, Flags::NUW), (true, Flags::NSW)].map(|(signed, no_wrap)| {
            known.range().filter(|_| func[inst].flags.contains(no_wrap))?.interval(signed).times(sign)
        });
        Some(Step { constant: None, kept_bits: known.bits().low_zeros(), growth })
    }

    /// A recurrence keeps the low bits that its steps leave alone, and stays on one side of its start.
    pub(in crate::values) fn of_recurrence(&self, phi: InstId, nothing: Known) -> Option<Known> {
        let Evolution { start, step, .. } = self.recurrence(phi)?;
        let entries = self.facts.func.incoming(phi).filter(|&(_, value)| value == start);
        let start = entries
            .filter_map(|(from, _)| self.on_edge(from, phi, || self.known_within(start, 1)))
            .reduce(Known::hull)?;
        let one_sided = |range: Range, signed: bool| {
            let Some(first) = start.range().map(|start| start.interval(signed)) else { return range };
            let low = if step.never_falls(signed) { first.low } else { i128::MIN };
            let high = if step.never_rises(signed) { first.high } else { i128::MAX };
            range.bounded(signed, Interval { low, high })
        };
        Some(
            nothing
                .with_range(|full| [false, true].into_iter().fold(full, one_sided))
                .with_bits(start.bits().only(step.kept_bits)),
        )
    }

    /// Asks about each time that `phi` takes its value from the block `from`.
    pub(in crate::values) fn on_edge<T>(&self, from: BlockId, phi: InstId, ask: impl FnOnce() -> T) -> T {
        let func = self.facts.func;
        match func.last_inst(from) {
            Some(branch) => self.whenever(branch, Some(func.block_of(phi)), ask),
            None => self.within(Default::default(), ask),
        }
    }
}
