//! Runs and checks the two sides of a step.

mod counts;
mod moment;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use passlens_check::{self as check, Checker, Options};
use passlens_interp::{Input, Machine, Totals};
use passlens_ir::print::module_to_string;
use passlens_ir::{GlobalId, Module};
use passlens_views::protocol::Origin;
use passlens_views::run::*;
use passlens_views::{Pair, Problem, Side};

use crate::{Session, Sides, text};

/// About a second of work in a browser, at the most.
const PAGE_OPTIONS: Options = Options { seed: 0, runs: 1_000, steps: 2_000_000, alive2: false };
/// How many generated inputs are looked at for one that is worth showing.
const SAMPLE_ROUNDS: u64 = 12;
const SAMPLE_STEPS: u64 = 20_000;

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Verdict(VerdictQuery { subject }) => {
            Response::Verdict(Contest::new(session, &subject)?.verdict())
        }
        Request::Sample(query) => Response::Sample(sample(session, query)?),
        Request::Outcomes(query) => Response::Outcomes(outcomes(session, &query)?),
        Request::Moment(query) => Response::Moment(moment::moment(session, &query)?),
        Request::Counts(query) => Response::Counts(counts::graphs(session, &query)?),
        Request::AfterText(AfterTextQuery { place }) => {
            Response::AfterText(module_to_string(&session.sides(&place)?[Side::After].module).into())
        }
    })
}

pub fn verdict_view(verdict: check::Verdict) -> Verdict {
    match verdict {
        check::Verdict::NoneFound { defined, tried } => {
            Verdict::NoneFound { defined_runs: defined, tried_runs: tried }
        }
        check::Verdict::Inconclusive(reason) => Verdict::Inconclusive { reason },
        check::Verdict::Counterexample(example) => Verdict::Counterexample(Counterexample {
            difference: example.difference,
            site: example.site,
            circumstances: example.circumstances,
            input: example.input.to_string(),
        }),
    }
}

/// The two functions of a subject.
struct Contest {
    sides: Rc<Sides>,
    /// The user's version of the after side.
    edited: Option<(Module, GlobalId)>,
}

impl Contest {
    fn new(session: &Session, Subject { place, edited }: &Subject) -> Result<Self, Problem> {
        let read = |text: &Rc<str>| {
            let module = text::parse(text)?;
            let function =
                module.find_global(&place.function).filter(|&function| module.body(function).is_some());
            let message = format!("Your version does not define @{}.", place.function);
            Ok((module, function.ok_or(Problem { message, origin: Origin::Ir(None) })?))
        };
        Ok(Self { sides: session.sides(place)?, edited: edited.as_ref().map(read).transpose()? })
    }

    fn checker(&self) -> Result<Checker, String> {
        let (before, after) = (&self.sides[Side::Before], &self.sides[Side::After]);
        match &self.edited {
            Some((module, function)) => {
                Checker::new((&before.module, before.func.id()), (module, *function), PAGE_OPTIONS)
            }
            None => Checker::of_change(&before.module, &after.module, before.func.id(), PAGE_OPTIONS),
        }
    }

    fn verdict(&self) -> Verdict {
        verdict_view(self.checker().map_or_else(check::Verdict::Inconclusive, |checker| checker.check()))
    }

    fn prepare(&self, input: &str) -> Result<(Checker, Input), Problem> {
        let before = &self.sides[Side::Before];
        let input = Input::parse(input, &before.module, &before.func).map_err(bad_input)?;
        Ok((self.checker().map_err(cannot_run)?, input))
    }
}

fn bad_input(problem: String) -> Problem {
    Problem::new(format!("The input cannot be used: {problem}."))
}

fn cannot_run(reason: String) -> Problem {
    Problem::new(format!("The two sides cannot be run: {reason}."))
}

/// Both sides at their first instruction.
fn machines(checker: &Checker, input: &Input) -> Result<Pair<Machine>, Problem> {
    let [before, after] = checker.machines(input, STEP_BUDGET).map_err(bad_input)?;
    Ok(Pair { before, after })
}

fn sample(session: &Session, SampleQuery { place, round }: SampleQuery) -> Result<Sample, Problem> {
    let checker = Contest::new(session, &Subject { place, edited: None })?.checker().map_err(cannot_run)?;
    // Of ordinary inputs, the one that reaches the most code shows best what a pass has done.
    let merit = |round: &u64| {
        let [mut before, _] = checker.machines(&checker.generate(*round), SAMPLE_STEPS).ok()?;
        let function = before.site()?.function;
        let reached = before
            .finish()
            .is_defined()
            .then(|| before.counts(function).iter().filter(|(_, count)| *count > 0).count())?;
        Some((reached, before.totals().instructions.min(100), std::cmp::Reverse(*round)))
    };
    let best = (round..round.saturating_add(SAMPLE_ROUNDS)).max_by_key(merit).unwrap_or(round);
    Ok(Sample { input: checker.generate(best).to_string(), round: round.saturating_add(SAMPLE_ROUNDS) })
}

fn outcomes(session: &Session, query: &OutcomesQuery) -> Result<Outcomes, Problem> {
    let (checker, input) = Contest::new(session, &query.subject)?.prepare(&query.input)?;
    let Pair { mut before, mut after } = machines(&checker, &input)?;
    let [first, second] = [&mut before, &mut after].map(|machine| {
        let ending = machine.finish().clone();
        let Totals { instructions, loads, stores } = machine.totals();
        Outcome {
            ending: machine.describe(&ending),
            is_defined: ending.is_defined(),
            instructions,
            loads,
            stores,
        }
    });
    Ok(Outcomes {
        sides: Pair { before: first, after: second },
        verdict: verdict_view(checker.check_input(&input, STEP_BUDGET)),
        circumstances: before.circumstances().to_vec(),
    })
}
