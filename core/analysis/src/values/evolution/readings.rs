//! Turns expressions, which wrap, into linear forms over the integers, which do not.
//!
//! A sum is read as the sum of its parts if a flag promises that, or if the facts show it to be in range.
//! Otherwise it becomes a variable of its own.

use passlens_ir::Flags;

use super::inequalities::Form;
use super::prover::Prover;

use super::{Atom, Counter, Expr, Operation};
use crate::values::{Interval, Range};

/// How many readings one prover makes.
const MOST_READINGS: usize = 96;
/// More iterations than any counter can count, or any machine can run.
const ENDLESS: i128 = 1 << 80;

/// An expression as a signed or an unsigned number.
pub(super) struct Reading {
    expr: Expr,
    signed: bool,
    form: Form,
    /// Congruent to `form`, and so equal to it as soon as it is shown to be in range.
    unwrapped: Option<Form>,
}

fn limits(expr: &Expr, signed: bool) -> Interval {
    Range::full(expr.width()).interval(signed)
}

impl Prover<'_> {
    /// Notes that `form` is the true value of `expr`, and so is in range.
    pub(super) fn record(&mut self, expr: &Expr, signed: bool, form: Form) {
        let Interval { low, high } = limits(expr, signed);
        self.system.assume(&Form::number(low), 0, &form, None);
        self.system.assume(&form, 0, &Form::number(high), None);
        match self.find(expr, signed) {
            Some(earlier) => self.system.assume_equal(&earlier, &form, None),
            None => self.readings.push(Reading { expr: expr.clone(), signed, form, unwrapped: None }),
        }
    }

    fn find(&self, expr: &Expr, signed: bool) -> Option<Form> {
        self.readings
            .iter()
            .find(|known| known.signed == signed && known.expr == *expr)
            .map(|known| known.form.clone())
    }

    pub(super) fn read(&mut self, expr: &Expr, signed: bool) -> Option<Form> {
        if let Some(form) = expr.as_number(signed).map(Form::number).or_else(|| self.find(expr, signed)) {
            return Some(form);
        }
        (self.readings.len() < MOST_READINGS).then_some(())?;
        let limits = limits(expr, signed);
        let other = self.find(expr, !signed).filter(|other| self.system.is_plainly_within(other, limits));
        let mut unwrapped = other.clone().or_else(|| self.congruent(expr, signed));
        let exact = other.or_else(|| {
            let form = unwrapped.clone()?;
            // A large constant may be meant with the other sign.
            let turned = form.clone().offset(i128::from(-expr.constant().signum()) << expr.width());
            [form, turned].into_iter().find(|form| {
                let may_fit = self
                    .system
                    .bounds(form)
                    .is_none_or(|own| own.low <= limits.high && limits.low <= own.high);
                may_fit && self.system.is_plainly_within(form, limits)
            })
        });
        let form = match exact {
            Some(form) => {
                unwrapped = None;
                form
            }
            None => self.variable(expr, signed),
        };
        self.readings.push(Reading { expr: expr.clone(), signed, form: form.clone(), unwrapped });
        self.exclude_zero(self.readings.len() - 1);
        Some(form)
    }

    /// What `expr` is an `exact` quotient of. One is zero just if the other is.
    fn dividend(&self, expr: &Expr) -> Option<Expr> {
        let (func, quotient) = (self.evolution.facts.func, expr.as_atom()?.value()?.as_inst()?);
        self.expr(*func.operands(quotient).first().filter(|_| func[quotient].flags.contains(Flags::EXACT))?)
    }

    fn exclude_zero(&mut self, reading: usize) {
        let Reading { expr, signed, form, .. } = &self.readings[reading];
        let dividend = self.dividend(expr);
        let tested =
            self.non_zero.iter().find(|(known, _)| known == expr || Some(known) == dividend.as_ref());
        if let (Some(&(_, branch)), false) = (tested, signed) {
            self.system.assume(&Form::number(0), 1, form, Some(branch));
        }
    }

    pub(super) fn is_not_zero(&mut self, expr: &Expr) -> bool {
        let quotients =
            self.readings.iter().filter(|known| self.dividend(&known.expr).as_ref() == Some(expr));
        let mut forms: Vec<Form> = quotients.map(|known| known.form.clone()).collect();
        forms.extend(self.read(expr, false));
        forms.iter().any(|form| self.system.shows(&Form::number(0), 1, form))
    }

    fn variable(&mut self, expr: &Expr, signed: bool) -> Form {
        let values = self.evolution.facts.values_at(self.point);
        let range = expr.as_atom().and_then(Atom::value).and_then(|value| values.range(value));
        let bounds = range.map_or(limits(expr, signed), |range| range.interval(signed));
        self.system.variable(bounds, values.grounds().first().copied(), None)
    }

    /// A form that equals the expression modulo 2 to its width.
    fn congruent(&mut self, expr: &Expr, signed: bool) -> Option<Form> {
        let Some(atom) = expr.as_atom() else {
            let mut sum = Form::number(expr.constant().into());
            for term in expr.terms() {
                let product = Expr::number(expr.width(), 0).plus_term(term.atoms.clone(), 1);
                let form = match term.atoms[..] {
                    [Atom::Iteration(counter)] => self.iteration(counter),
                    _ if product == *expr => return None,
                    _ => self.read(&product, signed)?,
                };
                sum = sum.plus(&form, term.factor.into())?;
            }
            return Some(sum);
        };
        let (operation, operands) = match atom {
            Atom::Iteration(counter) => return Some(self.iteration(*counter)),
            Atom::Apply(operation, operands) => (*operation, operands),
            _ => return None,
        };
        match operation {
            Operation::ZExt | Operation::SExt => self.read(&operands[0], operation == Operation::SExt),
            Operation::Trunc | Operation::Freeze => self.read(&operands[0], signed),
            Operation::UDiv if signed => self.read(expr, false),
            Operation::UDiv => {
                let (dividend, divisor) = (
                    self.read(&operands[0], false)?,
                    operands[1].as_number(false).filter(|&divisor| divisor > 0),
                );
                let high = self.bounds(&operands[0], false).high / divisor.unwrap_or(1);
                let quotient = self.system.variable(Interval { low: 0, high }, None, None);
                let product = quotient.times(divisor.unwrap_or(1))?;
                self.system.assume(&product, 0, &dividend, None);
                divisor.inspect(|divisor| self.system.assume(&dividend, 1 - divisor, &product, None));
                Some(quotient)
            }
            _ => match operation.order()? {
                order if order.is_signed() != signed => self.read(expr, !signed),
                order => {
                    let choices = [self.read(&operands[0], signed)?, self.read(&operands[1], signed)?];
                    let picked = self.pick(choices, order.accepts(std::cmp::Ordering::Less))?;
                    self.record(expr, signed, picked.clone());
                    Some(picked)
                }
            },
        }
    }

    pub(super) fn pick(&mut self, choices: [Form; 2], is_minimum: bool) -> Option<Form> {
        let bounds = self.system.bounds(&choices[0])?.hull(self.system.bounds(&choices[1])?);
        let picked = self.system.variable(bounds, None, Some(choices.clone()));
        for choice in &choices {
            let (low, high) = if is_minimum { (&picked, choice) } else { (choice, &picked) };
            self.system.assume(low, 0, high, None);
        }
        Some(picked)
    }

    /// The number of the loop's present or last iteration, which no exit lets pass its count.
    pub(super) fn iteration(&mut self, counter: Counter) -> Form {
        if let Some((_, known)) = self.iterations.iter().find(|(known, _)| *known == counter) {
            return known.clone();
        }
        let (func, id) = (self.evolution.facts.func, self.evolution.loops.with_header(counter.header));
        let (here, trips) = (func.block_of(self.point), id.map(|id| self.evolution.trips(id)));
        let is_running = id.is_some_and(|id| self.evolution.loops.contains(id, here));
        let exits = trips.iter().flat_map(|trips| trips.first_exits());
        let counts: Vec<_> =
            exits.filter_map(|exit| Some((exit.branch, self.read(exit.most.as_ref()?, false)?))).collect();
        let iteration = self.system.variable(Interval { low: 0, high: ENDLESS }, None, None);
        for (branch, count) in counts {
            // An exit that this iteration has passed did not leave yet.
            let is_passed = is_running
                && self.evolution.facts.dominators().strictly_dominates(func.block_of(branch), here);
            let most = self.system.bounds(&count).map_or(ENDLESS, |bounds| bounds.high);
            self.system.assume(&iteration, is_passed.into(), &count, Some(branch));
            self.system.assume(&iteration, is_passed.into(), &Form::number(most), Some(branch));
        }
        self.iterations.push((counter, iteration.clone()));
        iteration
    }

    /// Later facts may show that an earlier sum did not wrap, or that two readings of a value agree.
    pub(super) fn revisit_readings(&mut self) {
        let zero = Form::number(0);
        for [premise, conclusion] in &self.conditional {
            if self.system.shows(&zero, 0, premise) {
                self.system.assume(&zero, 0, conclusion, None);
            }
        }
        for index in 0..self.readings.len() {
            self.exclude_zero(index);
            let Reading { ref expr, signed, ref form, ref unwrapped } = self.readings[index];
            let (limits, form) = (limits(expr, signed), form.clone());
            for other in [unwrapped.clone(), self.find(expr, !signed)].into_iter().flatten() {
                if other != form
                    && !self.linked.contains(&index)
                    && self.system.is_plainly_within(&other, limits)
                {
                    self.system.assume_equal(&form, &other, None);
                    self.linked.push(index);
                }
            }
        }
    }
}
