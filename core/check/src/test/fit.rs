//! Gives a run what it needs to be compared: longer buffers if the first function is undefined with
//! those that it has, and more steps if it does not end.

use passlens_interp::input::{Buffer, Literal};
use passlens_interp::{Ending, Input};

use super::Tester;
use super::inputs::{Dice, generate, lengthen, trim};
use super::judge::{Finding, Judge};
use super::search::ENOUGH_RUNS;

/// The steps that a run gets at first. Most loops with large bounds are not worth following.
const FIRST_STEP_LIMIT: u64 = 2_000;
/// The steps of a run that finds out how long the buffers of a single input must be.
const SAMPLE_STEPS: u64 = 100_000;
/// How often buffers are made longer for one input.
const GROWTHS: usize = 3;
/// No run with a larger argument is likely to end, if it counts up to that.
const MODEST: u64 = 1 << 17;

pub(super) struct Fitter<'a> {
    pub judge: Judge<'a>,
    dice: Dice<'a>,
    usual_steps: u64,
    /// For each growth, how often it was tried and how often it helped.
    growths: [(u64, u64); GROWTHS],
    /// The runs that have ended within the usual steps, and those that have not.
    short_runs: u64,
    long_runs: u64,
    spent_on_long_runs: u64,
    /// The largest argument with which a long run has ended, and the smallest with which one has
    /// not ended in very many steps.
    frontier: [u64; 2],
}

/// The input of a round, with buffers as long as the first function needs them.
pub(crate) fn fitted_input(tester: &Tester, round: u64) -> Input {
    let (mut fitter, short) = (Fitter::new(tester), generate(tester, round));
    let mut input = short.clone();
    (fitter.usual_steps, fitter.judge.spent) =
        (SAMPLE_STEPS, tester.options.steps.saturating_sub(8 * SAMPLE_STEPS));
    if short.buffers.is_empty() || matches!(fitter.fit(&mut input).0, Finding::Useless(_)) {
        return short;
    }
    let size = |buffer: &Buffer| buffer.len * buffer.element.size(tester.module());
    let given = short.buffers.iter().filter(|buffer| !buffer.is_global()).map(size);
    let needed: Vec<u64> =
        given.zip(&fitter.judge.footprint.reach).map(|(given, &reach)| given.max(reach)).collect();
    trim(tester.module(), &mut input, &needed);
    input
}

/// The largest integer argument. A negative one may be meant as unsigned.
fn magnitude(input: &Input) -> u64 {
    let size = |(_, value): &(_, Literal)| {
        if let Literal::Int(it) = value { it.try_into().unwrap_or(u64::MAX) } else { 0 }
    };
    input.args.iter().map(size).max().unwrap_or(0)
}

impl<'a> Fitter<'a> {
    pub fn new(tester: &'a Tester) -> Self {
        Self {
            judge: Judge::new(tester),
            dice: Dice::new(&tester.hints, !tester.options.seed, 0.0),
            usual_steps: FIRST_STEP_LIMIT,
            growths: Default::default(),
            short_runs: 0,
            long_runs: 0,
            spent_on_long_runs: 0,
            frontier: [8, MODEST],
        }
    }

    pub fn steps_left(&self) -> u64 {
        self.judge.tester.options.steps.saturating_sub(self.judge.spent)
    }

    /// Judges the input, and leaves it with the buffers that it needs. Also returns the limit of steps.
    pub fn fit(&mut self, input: &mut Input) -> (Finding, u64) {
        let is_undefined = |finding: &Finding| matches!(finding, Finding::Useless(Ending::Undefined(_)));
        let first = self.follow(input);
        if !is_undefined(&first.0) {
            return first;
        }
        let (module, mut longer) = (self.judge.tester.module(), input.clone());
        for level in 0..GROWTHS {
            let (tried, helped) = self.growths[level];
            let is_promising = tried < 8 + 8 * helped || self.dice.one_in(16);
            // Long buffers are costly to set up, and must not use up a small budget.
            let most_bytes = self.steps_left() / if helped > 0 || self.short_runs == 0 { 2 } else { 16 };
            if !is_promising || !lengthen(module, &mut longer, most_bytes, &mut self.dice) {
                break;
            }
            self.growths[level].0 += 1;
            match self.follow(&longer) {
                (finding, _) if is_undefined(&finding) => {}
                (Finding::Useless(_), _) => break,
                outcome => {
                    self.growths[..=level].iter_mut().for_each(|(_, helped)| *helped += 1);
                    *input = longer;
                    return outcome;
                }
            }
        }
        first
    }

    /// Judges the input, with more steps if it needs them and there are some to spare.
    fn follow(&mut self, input: &Input) -> (Finding, u64) {
        let finding = self.judge.judge(input, self.usual_steps);
        if !finding.is_unfinished() {
            self.short_runs += u64::from(matches!(finding, Finding::Agrees));
            return (finding, self.usual_steps);
        }
        self.long_runs += 1;
        let size = magnitude(input);
        let is_next = (self.frontier[0] + 1..self.frontier[1].min(self.frontier[0] * 3)).contains(&size);
        let Some(steps) = self.longer_limit(input, is_next).filter(|&steps| steps > self.usual_steps) else {
            return (finding, self.usual_steps);
        };
        let (before, finding) = (self.judge.spent, self.judge.judge(input, steps));
        self.spent_on_long_runs += self.judge.spent - before;
        if is_next && (finding.is_unfinished() || matches!(finding, Finding::Agrees)) {
            self.frontier[usize::from(finding.is_unfinished())] = size;
        }
        if !finding.is_unfinished() && self.long_runs > self.short_runs {
            let most =
                if self.judge.tester.hints.ignores_arguments { u64::MAX } else { self.usual_steps * 8 };
            self.usual_steps = self.judge.footprint.steps.clamp(self.usual_steps, most) * 5 / 4;
        }
        (finding, steps)
    }

    /// Ever fewer of the long runs are followed ever further. One whose arguments are the next larger
    /// than any so far is followed far, so that a loop gets past its tiles and unrolled parts.
    fn longer_limit(&self, input: &Input, is_next: bool) -> Option<u64> {
        let is_affordable =
            self.spent_on_long_runs < self.judge.tester.options.steps / 2 || self.short_runs < ENOUGH_RUNS;
        if self.long_runs == 1 && self.judge.tester.hints.ignores_arguments {
            Some(self.steps_left() / 2)
        } else if is_next || self.long_runs == 1 && self.short_runs == 0 {
            Some(self.steps_left() / 8)
        } else if self.long_runs.is_power_of_two() {
            Some(self.steps_left() / 32)
        } else {
            let steps = (self.usual_steps * 4) << self.long_runs.trailing_zeros().min(8);
            (magnitude(input) < self.frontier[1] && is_affordable)
                .then_some(steps.min(self.steps_left() / 16))
        }
    }
}
