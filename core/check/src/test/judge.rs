//! Compares the two functions on one input.

use std::rc::Rc;

use passlens_interp::{Budget, Choices, Ending, Input, Machine, Reading, Refusal};

use super::outside::{Recorder, Recording, Replayer, difference};
use crate::checker::load;
use crate::{Checker, Counterexample, Verdict};

/// How many ways through the first function's branches on frozen values are tried.
const MOST_WAYS: usize = 16;
/// What it costs to set up a run, in steps, besides its memory.
const SETUP_COST: u64 = 200;

pub(crate) enum Finding {
    Agrees,
    Differs(Box<Counterexample>),
    /// They differ, but the first might have been allowed to do the same. The text says why.
    Doubtful(String),
    /// The first is undefined, or one of them could not be run to its end.
    Useless(Ending),
}

impl Finding {
    pub fn is_unfinished(&self) -> bool {
        matches!(self, Self::Useless(Ending::Spent(Budget::Steps(_) | Budget::Events(_))))
    }
}

impl Checker {
    fn start(
        &self,
        side: &Machine,
        input: &Input,
        steps: u64,
        recording: Option<Rc<Recording>>,
    ) -> Result<Machine, String> {
        let mut machine = side.clone();
        let function = self.functions[usize::from(std::ptr::eq(side, &self.after))];
        machine.set_step_limit(steps);
        let args = machine.install(input).and_then(|()| machine.arguments(function, &input.args));
        let args = args.map_err(|refusal| match refusal {
            Refusal::BadInput(problem) => problem,
            Refusal::Ended(ending) => ending.obstacle(),
        })?;
        let recorder = Recorder::new(&machine, function, &args, input.conduct.clone(), self.hints.clone());
        machine.set_outside(match recording {
            Some(recording) => Box::new(Replayer::new(recording, recorder)),
            None => Box::new(recorder),
        });
        machine.call_function(function, &args);
        Ok(machine)
    }

    /// Both functions at their first step, with the outside treating them alike, to be watched.
    /// The error says why the input does not fit.
    pub fn machines(&self, input: &Input, steps: u64) -> Result<[Machine; 2], String> {
        let before = self.start(&self.before, input, steps, None)?;
        let mut finished = before.clone();
        if complete(&mut finished).is_defined() {
            return Ok([
                before,
                self.start(&self.after, input, steps, Recording::of(&mut finished).map(Rc::new))?,
            ]);
        }
        // The widest reading also calls undefined what merely may be, so each now runs on its own.
        let concrete =
            load((self.before.module(), self.functions[0]), &self.layout, Reading::Concrete, self.options)?;
        Ok([self.start(&concrete, input, steps, None)?, self.start(&self.after, input, steps, None)?])
    }

    /// The verdict on one input alone.
    pub fn check_input(&self, input: &Input, steps: u64) -> Verdict {
        match self.judge(input, steps, &mut steps.saturating_mul(8)) {
            Finding::Differs(example) => Verdict::Counterexample(example),
            Finding::Agrees => Verdict::NoneFound { defined: 1, tried: 1 },
            Finding::Doubtful(reason) => Verdict::Inconclusive(reason),
            Finding::Useless(Ending::Undefined(_)) => Verdict::Inconclusive(
                "the original is undefined on this input, so anything is allowed".into(),
            ),
            Finding::Useless(ending) => Verdict::Inconclusive(ending.obstacle()),
        }
    }

    /// A difference counts only if it stays whatever the first function chooses.
    pub(crate) fn judge(&self, input: &Input, steps: u64, budget: &mut u64) -> Finding {
        let usual = self.before.choices().clone();
        let (finding, first) = self.attempt(input, usual.clone(), steps, budget);
        let (Finding::Differs(example), Some(first)) = (&finding, first) else { return finding };
        let mut pending = other_ways(&[], first.choices().turns_taken);
        let mut tried = 0;
        while let Some(turns) = pending.pop() {
            tried += 1;
            if tried > MOST_WAYS || *budget == 0 {
                return Finding::Useless(Ending::Unsupported("this many branches on frozen values".into()));
            }
            match self.attempt(input, Choices { turns: turns.clone(), ..usual.clone() }, steps, budget) {
                (Finding::Differs(_), Some(first)) => {
                    pending.extend(other_ways(&turns, first.choices().turns_taken))
                }
                (finding, _) => return finding,
            }
        }
        let mut attempt = |choices| self.attempt(input, choices, steps, budget).0;
        if first.has_allocated()
            && matches!(attempt(Choices { allocations_fail: true, ..usual.clone() }), Finding::Agrees)
        {
            return Finding::Agrees;
        } else if self.options.alive2
            && !matches!(attempt(Choices { fresh_memory_is_poison: true, ..usual }), Finding::Differs(_))
        {
            return doubtful(example, "Alive2 takes uninitialized memory for poison");
        }
        finding
    }

    /// One run of each. Also returns the first, if they were compared.
    fn attempt(
        &self,
        input: &Input,
        choices: Choices,
        steps: u64,
        budget: &mut u64,
    ) -> (Finding, Option<Machine>) {
        let mut run = |side: &Machine, choices: Choices, steps, recording| {
            let mut machine = self.start(side, input, steps, recording).map_err(Ending::Unsupported)?;
            machine.set_choices(choices);
            let ending = complete(&mut machine);
            *budget = budget.saturating_sub(machine.steps() + SETUP_COST + machine.memory().used() / 16);
            Ok::<_, Ending>((machine, ending))
        };
        let compared = run(&self.before, choices, steps, None).and_then(|(mut first, expected)| {
            let Some(recording) = Recording::of(&mut first).filter(|_| expected.is_defined()) else {
                return Err(expected);
            };
            let second_steps = if expected == Ending::Endless { steps } else { steps.max(first.steps() * 4) };
            let (second, _) =
                run(&self.after, self.after.choices().clone(), second_steps, Some(Rc::new(recording)))?;
            Ok((self.compare(input, &first, second), Some(first)))
        });
        compared.unwrap_or_else(|ending| (Finding::Useless(ending), None))
    }

    fn compare(&self, input: &Input, first: &Machine, mut second: Machine) -> Finding {
        let (difference, site) = match second.ending().cloned().expect("it has ended") {
            // A function that claims to have no undefined behaviour is to blame, not its caller.
            ending @ Ending::Undefined(_) if second.is_in_speculatable_callee() => {
                return Finding::Useless(ending);
            }
            ending @ (Ending::Undefined(_) | Ending::Diverged(_)) => (ending.obstacle(), second.site()),
            ending if !ending.is_defined() => return Finding::Useless(ending),
            _ => match difference(&mut second) {
                Some(difference) => difference,
                None => return Finding::Agrees,
            },
        };
        let mut circumstances = first.circumstances().to_vec();
        if first.ending() == Some(&Ending::Endless) {
            circumstances.push("the original loops for ever, which is defined without mustprogress".into());
            second.dispute("Alive2 does not look at runs that never end");
        }
        let site = site.map(|site| site.describe(second.module()));
        let example = Box::new(Counterexample { input: input.clone(), difference, site, circumstances });
        first
            .uncertainty()
            .or(second.uncertainty())
            .map_or_else(|| Finding::Differs(example.clone()), |reason| doubtful(&example, reason))
    }
}

fn doubtful(example: &Counterexample, reason: &str) -> Finding {
    Finding::Doubtful(format!("a run differs ({}), but that may be allowed: {reason}", example.difference))
}

fn complete(machine: &mut Machine) -> Ending {
    machine.finish();
    machine.recognize_endless_loop(1_000);
    machine.finish().clone()
}

/// The ways that follow `turns` and then leave the straight way at one of its later branches.
fn other_ways(turns: &[bool], branches: usize) -> Vec<Vec<bool>> {
    let leaving_at = |branch: usize| {
        turns.iter().copied().chain(std::iter::repeat(false)).take(branch).chain([true]).collect()
    };
    (turns.len()..branches.min(turns.len() + MOST_WAYS + 1)).map(leaving_at).collect()
}
