//! Solves the test of one exit for the first iteration on which it leaves.

use std::cmp::Ordering;

use passlens_ir::{CastOp, InstId, IntPredicate, Op, Value};

use super::{Evolution, Exit, Expr, NoCount, ScalarEvolution};
use crate::LoopId;
use crate::values::{Interval, Range};

/// How many levels of `and`, `or` and `not` are looked through.
const DEEPEST: u32 = 4;

/// A branch that leaves the loop, and that every iteration runs.
#[derive(Clone, Copy)]
pub(super) struct ExitTest<'a> {
    pub evolution: &'a ScalarEvolution<'a>,
    pub id: LoopId,
    pub branch: InstId,
    /// No other branch, and no other part of its condition, leaves the loop.
    pub is_alone: bool,
}

/// One side of a comparison, as `start + step * iteration`.
struct Side {
    value: Value,
    start: Expr,
    step: Expr,
}

impl ExitTest<'_> {
    pub fn outcome(self, exact: Result<Expr, NoCount>) -> Exit {
        Exit { branch: self.branch, most: exact.clone().ok(), is_finite: exact.is_ok(), exact }
    }

    pub fn count(self) -> Exit {
        let (func, branch) = (self.evolution.facts.func, self.branch);
        let (operands, targets) = (func.operands(branch), func.named_blocks(branch));
        let mut leaving =
            (0..targets.len()).filter(|&edge| !self.evolution.loops.contains(self.id, targets[edge]));
        match (func[branch].op, leaving.next(), leaving.next()) {
            (Op::CondBr, Some(edge), None) => {
                let exit = self.while_condition(operands[0], edge == 1, DEEPEST);
                let simulated = exit.exact.is_err().then(|| self.simulated(operands[0], edge == 1)).flatten();
                simulated.map_or(exit, |count| self.outcome(Ok(count)))
            }
            (Op::Switch, Some(case @ 1..), None) => {
                self.while_comparison(branch, operands[0], IntPredicate::Ne, operands[case])
            }
            _ => self.outcome(Err(NoCount::NotAComparison { branch })),
        }
    }

    /// The loop goes on while `condition` is `truth`.
    fn while_condition(self, condition: Value, truth: bool, depth: u32) -> Exit {
        let (facts, func) = (self.evolution.facts, self.evolution.facts.func);
        if let Some(constant) = facts.module.constants.as_int(condition) {
            return self.outcome(if constant.is_one() == truth {
                Err(NoCount::NeverLeaves)
            } else {
                Ok(Expr::number(1, 0))
            });
        }
        if let Some(depth) = depth.checked_sub(1) {
            if let Some((inner, is_negated)) = facts.values().restated(condition) {
                return self.while_condition(inner, truth != is_negated, depth);
            }
            if let Some(parts) = facts.values().logical_parts(condition, truth) {
                let [first, second] =
                    parts.map(|part| Self { is_alone: false, ..self }.while_condition(part, truth, depth));
                return self.evolution.earlier(first, second);
            }
        }
        match condition.as_inst().map(|test| (test, func[test].op, func.operands(test))) {
            Some((test, Op::ICmp(predicate), &[left, right])) => {
                self.while_comparison(test, left, if truth { predicate } else { predicate.inverse() }, right)
            }
            _ => self.outcome(Err(NoCount::NotAComparison { branch: self.branch })),
        }
    }

    fn expr(self, value: Value) -> Option<Expr> {
        let facts = self.evolution.facts;
        let expr = self.evolution.seen_from(value, facts.func.block_of(self.branch))?;
        Some(if facts.module.constants.is_zero(value) {
            Expr::number(expr.width(), 0)
        } else {
            expr.address()
        })
    }

    fn side(self, value: Value) -> Option<Side> {
        let (start, step) = self.evolution.affine(&self.expr(value)?, self.id)?;
        Some(Side { value, start, step })
    }

    /// Of a value that the branch tests, on any iteration.
    fn bounds(self, value: Value, width: u32, signed: bool) -> Interval {
        self.evolution
            .facts
            .values_at(self.branch)
            .range(value)
            .unwrap_or(Range::full(width))
            .interval(signed)
    }

    fn while_comparison(self, test: InstId, left: Value, goes_on: IntPredicate, right: Value) -> Exit {
        let attempt = |counter, goes_on, bound| {
            let (counter, goes_on) = self.counter(counter, goes_on, bound)?;
            Some(self.against(test, counter, goes_on, bound))
        };
        let exit = attempt(left, goes_on, right).or_else(|| attempt(right, goes_on.swapped(), left));
        let exit = exit.unwrap_or_else(|| self.outcome(Err(NoCount::NoCounter { test })));
        let is_finite = exit.most.is_some()
            || self.cannot_go_on(left, goes_on, right)
            || self.cannot_go_on(right, goes_on, left);
        Exit { is_finite, ..exit }
    }

    /// Whether the comparison must fail some time, although it is not known when.
    fn cannot_go_on(self, counter: Value, goes_on: IntPredicate, bound: Value) -> bool {
        let (facts, func, loops) = (self.evolution.facts, self.evolution.facts.func, self.evolution.loops());
        let is_extension = |&inst: &InstId| matches!(func[inst].op, Op::Cast(CastOp::SExt | CastOp::ZExt));
        let narrow = counter.as_inst().filter(is_extension).map(|extension| func.operands(extension)[0]);
        let Some(Evolution { step, .. }) =
            self.evolution.stepping(narrow.unwrap_or(counter), self.id, self.branch)
        else {
            return false;
        };
        // An odd step takes every value in turn, the bound among them.
        let meets_bound =
            step.constant.is_some_and(|step| step % 2 != 0) && !goes_on.accepts(Ordering::Equal);
        let is_plain = narrow.is_none() && facts.module.types.int_width(facts.type_of(counter)).is_some();
        // Branching on poison is undefined.
        step.ends_in_poison() || meets_bound && is_plain && loops.is_invariant(func, self.id, bound)
    }

    /// The side that moves. If it is extended and the bound is as small as it is, they compare without that.
    fn counter(self, value: Value, goes_on: IntPredicate, bound: Value) -> Option<(Side, IntPredicate)> {
        let moving = |value| self.side(value).filter(|side| !side.step.is_zero());
        if let Some(side) = moving(value) {
            return Some((side, goes_on));
        }
        let (func, cast) = (self.evolution.facts.func, value.as_inst()?);
        let signed = match func[cast].op {
            Op::Cast(CastOp::ZExt) => false,
            Op::Cast(CastOp::SExt) if goes_on.is_signed() || goes_on.is_equality() => true,
            _ => return None,
        };
        let (narrow, wide) = (moving(func.operands(cast)[0])?, self.expr(bound)?);
        let fits = Range::full(narrow.start.width()).interval(signed).contains(self.bounds(
            bound,
            wide.width(),
            signed,
        ));
        (fits && self.evolution.is_invariant(&wide, self.id)).then(|| (narrow, with_sign(goes_on, signed)))
    }

    fn against(self, test: InstId, counter: Side, goes_on: IntPredicate, bound: Value) -> Exit {
        let (width, signed) = (counter.start.width(), goes_on.is_signed());
        let may_wrap = NoCount::MayWrap { test, counter: counter.value };
        let Some(side) = self.side(bound) else {
            // A bound that varies is still no farther than the end of its range.
            let Interval { low, high } = self.bounds(bound, width, signed);
            let start = Expr::number(width, if goes_on.accepts(Ordering::Less) { high } else { low } as i64);
            let farthest = Side { value: bound, start, step: Expr::number(width, 0) };
            let most = (!goes_on.is_equality())
                .then(|| Self { is_alone: false, ..self }.until_passed(&counter, goes_on, &farthest));
            return Exit { most: most.flatten(), ..self.outcome(Err(NoCount::BoundVaries { test, bound })) };
        };
        let bound =
            Side { start: side.start.resized(width, signed), step: side.step.resized(width, signed), ..side };
        self.outcome(match goes_on {
            IntPredicate::Ne => {
                self.until_equal(&counter, &bound).ok_or(NoCount::MayMiss { test, counter: counter.value })
            }
            // What is equal now differs after one step.
            IntPredicate::Eq if counter.step.minus(&bound.step).as_signed().is_some_and(|step| step != 0) => {
                let one = Expr::number(width, 1);
                Ok(one.minus(&counter.start.minus(&bound.start).pick(IntPredicate::Ult, &one)))
            }
            IntPredicate::Eq => Err(NoCount::NoCounter { test }),
            _ => self.until_passed(&counter, goes_on, &bound).ok_or(may_wrap),
        })
    }

    /// Whether nothing but this test can keep the loop from going round for ever.
    fn decides_alone(self) -> bool {
        let (facts, loops) = (self.evolution.facts, &*self.evolution.loops);
        let blocks = loops.blocks(self.id);
        self.is_alone
            && loops.irreducible_edges().is_empty()
            && blocks
                .iter()
                .flat_map(|&block| facts.func.insts(block))
                .all(|inst| facts.interruption(inst).is_none())
            && loops.nested_in(self.id).all(|inner| facts.is_promised_to_end(loops, inner))
    }

    fn must_leave(self) -> bool {
        self.is_alone
            && self.evolution.facts.is_promised_to_end(&self.evolution.loops, self.id)
            && self.decides_alone()
    }

    /// Solves `step * count = distance`, modulo 2 to the width.
    fn until_equal(self, counter: &Side, bound: &Side) -> Option<Expr> {
        let step = counter.step.minus(&bound.step).as_signed().filter(|&step| step != 0)?;
        let (width, size) = (counter.start.width(), step.unsigned_abs());
        let distance = bound.start.minus(&counter.start).scaled(step.signum());
        let cannot_wrap = || {
            let is_exact = |signed| {
                self.evolution.growth(counter.value, self.id, signed) == Some(Interval::point(step.into()))
            };
            bound.step.is_zero() && (is_exact(false) || is_exact(true))
        };
        // A counter that missed the bound would end as poison, and to branch on that is undefined.
        if size == 1 || distance.as_signed().is_none() && cannot_wrap() && self.decides_alone() {
            return Some(distance.over(&Expr::number(width, size as i64)));
        }
        let (twos, odd) = (size.trailing_zeros(), size >> size.trailing_zeros());
        let is_solvable = self.evolution.trailing_zeros(&distance, self.id) >= twos
            || distance.as_signed().is_none() && self.must_leave();
        // Newton's method doubles the right bits of the inverse each time.
        let inverse =
            (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))));
        is_solvable.then(|| distance.scaled(inverse as i64).over(&Expr::number(width, 1 << twos)))
    }

    /// For `<`, `<=`, `>` and `>=`. The comments speak of a counter that rises.
    fn until_passed(self, counter: &Side, goes_on: IntPredicate, bound: &Side) -> Option<Expr> {
        let (evolution, width, signed) = (self.evolution, counter.start.width(), goes_on.is_signed());
        let sign = if goes_on.accepts(Ordering::Less) { 1 } else { -1 };
        let before = with_sign(if sign > 0 { IntPredicate::Ult } else { IntPredicate::Ugt }, signed);
        let not_after = before.swapped().inverse();
        let limits = Range::full(width).interval(signed);
        let (first, last) = if sign > 0 { (limits.low, limits.high) } else { (limits.high, limits.low) };
        let number = |number: i128| Expr::number(width, number as i64);
        let mut prover = evolution.prover_on_entry(self.id, &[&counter.start, &bound.start]);
        let (mut start, mut end) = (counter.start.clone(), bound.start.clone());
        if prover.holds(goes_on.inverse(), &start, &end) {
            return Some(number(0));
        }

        let stride = counter.step.minus(&bound.step).scaled(sign);
        let size = stride.as_unsigned().map(i128::from);
        let is_inclusive = goes_on != before;
        let is_exact = || {
            let growth = |side: &Side| {
                if side.step.is_zero() {
                    Some(Interval::point(0))
                } else {
                    evolution.growth(side.value, self.id, signed)
                }
            };
            let closing =
                growth(counter)?.combine(passlens_ir::BinOp::Sub, growth(bound)?)?.times(sign.into())?;
            Some(closing.low > 0 && closing.high >> width == 0)
        };
        let has_room = match size {
            Some(size @ 1..) if bound.step.is_zero() => {
                let spare = size - i128::from(!is_inclusive);
                prover.holds(not_after, &end, &number(last - i128::from(sign) * spare))
            }
            // Two that meet one step at a time cannot pass each other by more.
            Some(2) => !is_inclusive && width > 2 && counter.step.as_signed() == Some(sign),
            _ => false,
        };
        // After wrapping, a power of two takes the same values again, and the loop would never end.
        let would_repeat =
            || bound.step.is_zero() && size.is_some_and(|size| size.count_ones() == 1) && self.must_leave();
        (has_room || is_exact() == Some(true) || would_repeat()).then_some(())?;

        // How far every value of the counter is from the least number.
        let Interval { low, high } = self.bounds(counter.value, width, signed);
        let mut clearance = if sign > 0 { low - first } else { first - high };
        if is_inclusive {
            // `i <= n` is `i < n + 1`, or else `i - 1 < n`.
            if has_room || prover.holds(before, &end, &number(last)) {
                end = end.offset(sign);
            } else if clearance > 0 || prover.holds(before, &number(first), &start) {
                (start, clearance) = (start.offset(-sign), clearance - 1);
            } else {
                (bound.step.is_zero() && self.decides_alone()).then_some(())?;
                end = end.offset(sign);
            }
        }
        let distance = |end: &Expr| end.minus(&start).scaled(sign);
        // A rotated loop is entered only if the value before the start is below the end.
        if let Some(size) = size {
            let previous = start.plus_scaled(&stride, -sign);
            if prover.holds(before, &previous, &end)
                && (size == 1 || clearance >= size || prover.holds(before, &previous, &start))
            {
                return Some(distance(&end).plus(&stride).offset(-1).over(&stride));
            }
        }
        let is_ahead = prover.holds(not_after, &start, &end);
        let distance = distance(&if is_ahead { end } else { end.pick(before.swapped(), &start) });
        // Rounds up without overflow.
        let any = distance.pick(IntPredicate::Ult, &number(1));
        Some(distance.minus(&any).over(&stride).plus(&any))
    }
}

pub(super) fn with_sign(predicate: IntPredicate, signed: bool) -> IntPredicate {
    use IntPredicate::*;
    let pair =
        [[Ult, Slt], [Ule, Sle], [Ugt, Sgt], [Uge, Sge]].into_iter().find(|pair| pair.contains(&predicate));
    pair.map_or(predicate, |pair| pair[usize::from(signed)])
}
