//! Linear inequalities over the integers, and a search for what follows from them.
//!
//! To show `a >= 0`, suppose `-a - 1 >= 0` and add facts to it, each chosen to cancel its newest variable,
//! until it cannot hold. That is Fourier-Motzkin elimination, led by the goal.

use passlens_ir::InstId;
use smallvec::SmallVec;

use crate::values::Interval;

/// How many facts one proof may add up, and how many sums the search for it may try.
const LONGEST_PROOF: u32 = 6;
const FUEL: u32 = 120;
/// Whether a sum is in range is asked often, and mostly in vain. All those searches share this much.
const FUEL_FOR_RANGES: u32 = 160;
const LEAST_FUEL: u32 = 3;
const MOST_FACTS: usize = 128;

/// `constant` plus multiples of variables, which are in order. Whatever overflows gives `None`.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Form {
    pub constant: i128,
    terms: SmallVec<[(u32, i64); 4]>,
}

impl Clone for Form {
    /// The derived one would copy the terms one by one.
    fn clone(&self) -> Self {
        Self { constant: self.constant, terms: SmallVec::from_slice(&self.terms) }
    }
}

impl Form {
    pub fn number(constant: i128) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn as_number(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `self + other * scale`.
    pub fn plus(&self, other: &Self, scale: i128) -> Option<Self> {
        self.clone().add(other, scale)
    }

    fn add(self, other: &Self, scale: i128) -> Option<Self> {
        let mut sum = self;
        sum.constant = sum
            .constant
            .checked_add(other.constant.checked_mul(scale)?)
            .filter(|sum| sum.unsigned_abs() >> 120 == 0)?;
        for &(variable, factor) in &other.terms {
            let at = sum.terms.iter().take_while(|term| term.0 < variable).count();
            let earlier = if sum.terms.get(at).is_some_and(|term| term.0 == variable) {
                sum.terms.remove(at).1
            } else {
                0
            };
            match factor.checked_mul(scale.try_into().ok()?)?.checked_add(earlier)? {
                0 => {}
                factor => sum.terms.insert(at, (variable, factor)),
            }
        }
        Some(sum)
    }

    pub fn times(&self, scale: i128) -> Option<Self> {
        Self::default().add(self, scale)
    }

    pub fn offset(mut self, by: i128) -> Self {
        self.constant += by;
        self
    }

    /// The same inequality `self >= 0` in lowest terms, which among integers may say more.
    fn reduced(mut self) -> Self {
        let divisor = self.terms.iter().fold(0, |divisor, term| gcd(divisor, term.1.unsigned_abs()));
        if let Ok(divisor @ 2..) = i64::try_from(divisor) {
            self.terms.iter_mut().for_each(|term| term.1 /= divisor);
            self.constant = self.constant.div_euclid(divisor.into());
        }
        self
    }
}

pub(crate) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

struct Variable {
    bounds: Interval,
    /// What the lower and the upper bound rest on.
    grounds: [Option<InstId>; 2],
    /// It equals one of these, as a minimum does.
    choices: Option<Box<[Form; 2]>>,
}

#[derive(Default)]
pub(super) struct Inequalities {
    variables: Vec<Variable>,
    /// Each is at least 0.
    facts: Vec<(Form, Option<InstId>)>,
    fuel: u32,
    spent_on_ranges: u32,
    /// What the proofs so far rest on.
    pub grounds: Vec<InstId>,
}

impl Inequalities {
    pub fn variable(&mut self, bounds: Interval, ground: Option<InstId>, choices: Option<[Form; 2]>) -> Form {
        self.variables.push(Variable { bounds, grounds: [ground; 2], choices: choices.map(Box::new) });
        Form { constant: 0, terms: SmallVec::from_slice(&[(self.variables.len() as u32 - 1, 1)]) }
    }

    /// Notes that `low + gap <= high`.
    pub fn assume(&mut self, low: &Form, gap: i128, high: &Form, ground: Option<InstId>) {
        let Some(fact) = high.plus(low, -1).map(|fact| fact.offset(-gap).reduced()) else { return };
        // A contradiction means poison or dead code. Nothing is concluded from it.
        if self.bounds(&fact).is_some_and(|bounds| bounds.low >= 0 || bounds.high < 0) {
            return;
        }
        match fact.terms[..] {
            [(variable, factor @ (1 | -1))] => {
                let Variable { bounds, grounds, .. } = &mut self.variables[variable as usize];
                *(if factor > 0 { &mut bounds.low } else { &mut bounds.high }) =
                    -fact.constant * i128::from(factor);
                grounds[usize::from(factor < 0)] = ground;
            }
            [_, ..] if self.facts.len() < MOST_FACTS => self.facts.push((fact, ground)),
            _ => {}
        }
    }

    pub fn assume_equal(&mut self, a: &Form, b: &Form, ground: Option<InstId>) {
        self.assume(a, 0, b, ground);
        self.assume(b, 0, a, ground);
    }

    /// From the bounds of its variables alone.
    pub fn bounds(&self, form: &Form) -> Option<Interval> {
        form.terms.iter().try_fold(Interval::point(form.constant), |sum, &(variable, factor)| {
            let term = self.variables[variable as usize].bounds.times(factor.into())?;
            Some(Interval { low: sum.low.checked_add(term.low)?, high: sum.high.checked_add(term.high)? })
        })
    }

    /// Whether `low + gap <= high` follows.
    pub fn shows(&mut self, low: &Form, gap: i128, high: &Form) -> bool {
        self.fuel = FUEL;
        self.search(low, gap, high)
    }

    fn search(&mut self, low: &Form, gap: i128, high: &Form) -> bool {
        low.plus(high, -1).is_some_and(|opposite| self.refutes(opposite.offset(gap - 1), 0, LONGEST_PROOF))
    }

    pub fn shows_within(&mut self, form: &Form, limits: Interval) -> bool {
        self.shows(&Form::number(limits.low), 0, form) && self.shows(form, 0, &Form::number(limits.high))
    }

    /// As [`Self::shows_within`], for a question that only comes up on the way.
    pub fn is_plainly_within(&mut self, form: &Form, limits: Interval) -> bool {
        let allowed = (FUEL_FOR_RANGES.saturating_sub(self.spent_on_ranges) / 4).max(LEAST_FUEL);
        [(&Form::number(limits.low), form), (form, &Form::number(limits.high))].into_iter().all(
            |(low, high)| {
                self.fuel = allowed;
                let holds = self.search(low, 0, high);
                self.spent_on_ranges += allowed - self.fuel;
                holds
            },
        )
    }

    /// Whether `claim >= 0` is impossible. `used` has a bit for each fact that is already in it.
    fn refutes(&mut self, claim: Form, used: u128, depth: u32) -> bool {
        let mut claim = claim.reduced();
        let known_grounds = self.grounds.len();
        let bounds = self.bounds(&claim);
        let is_refuted = bounds.is_some_and(|bounds| bounds.high < 0);
        if !is_refuted && (depth == 0 || bounds.is_some_and(|bounds| bounds.low >= 0)) {
            return false;
        }
        while let Some(&(variable, factor)) = claim.terms.last() {
            if !is_refuted && self.cancels(&claim, (variable, factor), used, depth - 1) {
                return true;
            }
            // No fact helps with this variable, so it takes the bound that favours the claim.
            let Variable { bounds, grounds, .. } = self.variables[variable as usize];
            self.grounds.extend(grounds[usize::from(factor > 0)]);
            claim.terms.pop();
            let Some(rest) =
                claim.add(&Form::number(if factor > 0 { bounds.high } else { bounds.low }), factor.into())
            else {
                break;
            };
            claim = rest;
        }
        if !is_refuted {
            self.grounds.truncate(known_grounds);
        }
        is_refuted
    }

    fn cancels(&mut self, claim: &Form, (variable, factor): (u32, i64), used: u128, depth: u32) -> bool {
        for index in (0..self.facts.len()).rev().filter(|index| used >> index & 1 == 0) {
            let (fact, ground) = &self.facts[index];
            let opposite = fact.terms.iter().find(|term| term.0 == variable && (term.1 < 0) != (factor < 0));
            let (Some(&(_, own)), true, ground) = (opposite, self.fuel > 0, *ground) else { continue };
            self.fuel -= 1;
            let sum = claim
                .times(own.unsigned_abs().into())
                .and_then(|claim| claim.add(fact, factor.unsigned_abs().into()));
            if sum.is_some_and(|sum| self.refutes(sum, used | 1 << index, depth)) {
                self.grounds.extend(ground);
                return true;
            }
        }
        let choices = self.variables[variable as usize].choices.clone().filter(|_| self.fuel > 0);
        self.fuel = self.fuel.saturating_sub(choices.is_some().into());
        choices.is_some_and(|choices| {
            let mut rest = claim.clone();
            rest.terms.pop();
            choices.iter().all(|choice| {
                rest.plus(choice, factor.into()).is_some_and(|sum| self.refutes(sum, used, depth))
            })
        })
    }
}
