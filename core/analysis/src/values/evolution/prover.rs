//! Decides comparisons from how values are related: by the branches on the way, by their definitions,
//! and by the counts of the loops around. It is what shows that `i + 1 < n` inside `for i in 0..n - 1`.

use std::cmp::Ordering;

use passlens_ir::{BinOp, BlockId, InstId, IntPredicate, Value};

use super::guards::Test;
use super::inequalities::{Form, Inequalities};
use super::readings::Reading;
use super::{Counter, Expr, ScalarEvolution};
use crate::LoopId;
use crate::values::{Interval, Range};

/// A wider phi is not split into its edges.
const WIDEST_PHI: usize = 4;

/// The outcome of a comparison, unless an operand is poison.
#[derive(Clone, Debug)]
pub struct Proof {
    pub outcome: bool,
    /// The branches that it rests on, among them the exits whose counts it uses.
    pub grounds: Vec<InstId>,
}

/// What is known just before `point` runs.
pub(super) struct Prover<'a> {
    pub evolution: &'a ScalarEvolution<'a>,
    pub point: InstId,
    pub system: Inequalities,
    pub readings: Vec<Reading>,
    pub iterations: Vec<(Counter, Form)>,
    /// The instructions whose definitions have been read, and the readings that have been revisited with success.
    pub trusted: Vec<(InstId, bool)>,
    pub linked: Vec<usize>,
    /// What a branch has shown not to be zero.
    pub non_zero: Vec<(Expr, InstId)>,
    /// If the first is at least 0, so is the second.
    pub conditional: Vec<[Form; 2]>,
}

impl ScalarEvolution<'_> {
    /// Compares two values that are available at `point`.
    pub fn compare(
        &self,
        predicate: IntPredicate,
        left: Value,
        right: Value,
        point: InstId,
    ) -> Option<Proof> {
        let asked = Test { branch: point, predicate, left, right };
        self.compare_on(asked, None).or_else(|| self.compare_by_edges(asked)).or_else(|| {
            self.compare_by_edges(Test { predicate: predicate.swapped(), left: right, right: left, ..asked })
        })
    }

    fn compare_on(&self, asked: Test, towards: Option<BlockId>) -> Option<Proof> {
        let mut prover = self.prover(asked.branch, towards, &[&self.of(asked.left)?, &self.of(asked.right)?]);
        prover.system.grounds.clear();
        let signed = asked.predicate.is_signed();
        let readings = if asked.predicate.is_equality() { &[false, true][..] } else { &[signed] };
        let outcome = readings.iter().find_map(|&signed| {
            let (left, right) =
                (prover.read_value(asked.left, signed)?, prover.read_value(asked.right, signed)?);
            prover.revisit_readings();
            [true, false].into_iter().find(|&outcome| {
                prover.shows(if outcome { asked.predicate } else { asked.predicate.inverse() }, &left, &right)
            })
        });
        let outcome = outcome.or_else(|| {
            asked.predicate.is_equality().then(|| prover.shows_unequal(asked.left, asked.right))??;
            Some(asked.predicate == IntPredicate::Ne)
        })?;
        Some(Proof { outcome, grounds: prover.system.grounds })
    }

    /// What holds of each value that a phi takes, against one that is older, holds of the phi.
    fn compare_by_edges(&self, asked: Test) -> Option<Proof> {
        let (func, dominators) = (self.facts.func, self.facts.dominators());
        let phi = asked
            .left
            .as_inst()
            .filter(|&phi| func[phi].op.is_phi() && func.operands(phi).len() <= WIDEST_PHI)?;
        let block = func.block_of(phi);
        asked
            .right
            .as_inst()
            .is_none_or(|bound| dominators.strictly_dominates(func.block_of(bound), block))
            .then_some(())?;
        let mut whole: Option<Proof> = None;
        for (from, left) in func.incoming(phi).filter(|&(_, value)| value != asked.left) {
            let part = self.compare_on(Test { branch: func.terminator(from), left, ..asked }, Some(block))?;
            let whole = whole.get_or_insert(Proof { outcome: part.outcome, grounds: Vec::new() });
            (whole.outcome == part.outcome).then(|| whole.grounds.extend(part.grounds))?;
        }
        whole
    }

    /// Whether the true result of `add`, `sub`, or `mul` by a constant, is in range at `point`.
    pub fn never_wraps(&self, op: BinOp, [a, b]: [Value; 2], signed: bool, point: InstId) -> Option<Proof> {
        let expr = self.of(a)?;
        let mut prover = self.prover(point, None, &[&expr, &self.of(b)?]);
        prover.system.grounds.clear();
        let (a, b) = (prover.read_value(a, signed)?, prover.read_value(b, signed)?);
        let result = match op {
            BinOp::Add => a.plus(&b, 1),
            BinOp::Sub => a.plus(&b, -1),
            BinOp::Mul => b.as_number().map_or_else(|| b.times(a.as_number()?), |factor| a.times(factor)),
            _ => None,
        }?;
        let limits = Range::full(expr.width()).interval(signed);
        prover
            .system
            .shows_within(&result, limits)
            .then_some(Proof { outcome: true, grounds: prover.system.grounds })
    }

    /// Whether the sum of the scaled values, each read as signed or not, is within one of the intervals at `point`.
    pub(crate) fn sum_is_within(
        &self,
        terms: &[(Value, bool, i64)],
        intervals: &[Interval],
        point: InstId,
    ) -> Option<bool> {
        let exprs: Vec<Expr> = terms.iter().map(|term| self.of(term.0)).collect::<Option<_>>()?;
        let mut prover = self.prover(point, None, &exprs.iter().collect::<Vec<_>>());
        let sum = terms.iter().try_fold(Form::number(0), |sum, &(value, signed, scale)| {
            sum.plus(&prover.read_value(value, signed)?, scale.into())
        })?;
        prover.revisit_readings();
        Some(intervals.iter().any(|&interval| prover.system.shows_within(&sum, interval)))
    }

    /// The least and the greatest number that `inst` gives.
    pub fn range(&self, inst: InstId, signed: bool) -> Option<(i128, i128)> {
        let expr = self.of(inst.into())?.address();
        let known = self
            .facts
            .values_at(inst)
            .range(inst.into())
            .unwrap_or(Range::full(expr.width()))
            .interval(signed);
        let by_counts =
            expr.innermost().map_or(known, |_| self.prover(inst, None, &[&expr]).bounds(&expr, signed));
        let Interval { low, high } =
            Some(known.meet(by_counts)).filter(|both| both.low <= both.high).unwrap_or(known);
        Some((low, high))
    }

    /// Whether `start + step * iteration` is in range on every iteration that the loop's count allows.
    pub(super) fn stays_in_range(&self, start: &Expr, step: &Expr, id: LoopId, signed: bool) -> bool {
        let last = || {
            let (step, start) = (step.as_number(signed)?, start.clone().address());
            let mut prover = self.prover_on_entry(id, &[&start, self.trips(id).most.as_ref()?]);
            let value = prover.read(&start, signed)?.plus(&prover.iteration(self.counter(id)), step)?;
            Some(prover.system.shows_within(&value, Range::full(start.width()).interval(signed)))
        };
        last() == Some(true)
    }

    pub(super) fn prover_on_entry(&self, id: LoopId, subjects: &[&Expr]) -> Prover<'_> {
        self.prover(self.facts.func.first_non_phi(self.loops.header(id)), None, subjects)
    }

    /// A prover that has learned the tests that bear on the subjects.
    fn prover(&self, point: InstId, towards: Option<BlockId>, subjects: &[&Expr]) -> Prover<'_> {
        let (system, readings, iterations, trusted, linked, non_zero, conditional) = Default::default();
        let mut prover = Prover {
            evolution: self,
            point,
            system,
            readings,
            iterations,
            trusted,
            linked,
            non_zero,
            conditional,
        };
        for test in self.relevant_tests(point, towards, subjects).into_iter().rev() {
            prover.learn(test);
        }
        prover.revisit_readings();
        prover
    }
}

impl Prover<'_> {
    pub(super) fn expr(&self, value: Value) -> Option<Expr> {
        let expr = self.evolution.of(value)?;
        Some(if self.evolution.facts.module.constants.is_zero(value) {
            Expr::number(expr.width(), 0)
        } else {
            expr.address()
        })
    }

    fn learn(&mut self, Test { branch, predicate, left, right }: Test) -> Option<()> {
        let readings = if predicate.is_equality() { &[false, true][..] } else { &[predicate.is_signed()] };
        for &signed in readings {
            let (left, right) = (self.read_value(left, signed)?, self.read_value(right, signed)?);
            for (low, high, order) in [(&left, &right, Ordering::Greater), (&right, &left, Ordering::Less)] {
                // Two that differ are in strict order, if they are in order at all.
                if !predicate.accepts(order)
                    || predicate == IntPredicate::Ne && self.system.shows(low, 0, high)
                {
                    self.system.assume(low, (!predicate.accepts(Ordering::Equal)).into(), high, Some(branch));
                }
            }
        }
        let (a, b) = (self.expr(left)?, self.expr(right)?);
        if predicate == IntPredicate::Ne && (b.is_zero() || a.as_signed().or(b.as_signed()).is_none()) {
            self.non_zero.extend([(a.minus(&b), branch), (b.minus(&a), branch)]);
        }
        Some(())
    }

    /// Two values differ if their difference, wrapped or not, is not zero.
    fn shows_unequal(&mut self, left: Value, right: Value) -> Option<()> {
        let difference = self.expr(left)?.minus(&self.expr(right)?);
        [difference.scaled(-1), difference].iter().any(|it| self.is_not_zero(it)).then_some(())
    }

    fn shows(&mut self, predicate: IntPredicate, left: &Form, right: &Form) -> bool {
        let gap = i128::from(!predicate.accepts(Ordering::Equal));
        match predicate {
            IntPredicate::Eq => self.system.shows(left, 0, right) && self.system.shows(right, 0, left),
            _ => {
                predicate.accepts(Ordering::Less) && self.system.shows(left, gap, right)
                    || predicate.accepts(Ordering::Greater) && self.system.shows(right, gap, left)
            }
        }
    }

    pub(super) fn holds(&mut self, predicate: IntPredicate, left: &Expr, right: &Expr) -> bool {
        let forms = self.read(left, predicate.is_signed()).zip(self.read(right, predicate.is_signed()));
        forms.is_some_and(|(left, right)| self.shows(predicate, &left, &right))
    }

    pub(super) fn bounds(&mut self, expr: &Expr, signed: bool) -> Interval {
        let limits = Range::full(expr.width()).interval(signed);
        let bounds = self
            .read(expr, signed)
            .and_then(|form| self.system.bounds(&form))
            .map(|bounds| bounds.meet(limits));
        bounds.filter(|bounds| bounds.low <= bounds.high).unwrap_or(limits)
    }
}
