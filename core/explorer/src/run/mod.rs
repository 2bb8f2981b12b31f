//! Runs and checks the two sides of a step.

mod counts;
mod first_bad;
mod moment;
mod program;
mod sample;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use passlens_check::{self as check, Checker, Options};
use passlens_interp::{Input, Totals};
use passlens_ir::Module;
use passlens_views::run::*;
use passlens_views::{Pair, Place, Problem, Side};

use crate::export::print_part;
use crate::names::demangled_in;
use crate::{Session, Step};

/// In a browser, at most about a second of testing and a few of proving.
const PAGE_OPTIONS: Options =
    Options { seed: 0, runs: 1_000, steps: 2_000_000, budget: 2_000_000, alive2: false };
const KEPT_VERDICTS: usize = 64;

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Verdict(query) => Response::Verdict(verdict(session, query)?),
        Request::Sample(query) => Response::Sample(sample::sample(session, query)?),
        Request::Outcomes(query) => Response::Outcomes(outcomes(session, &query)?),
        Request::Moment(query) => Response::Moment(moment::moment(session, &query)?),
        Request::Counts(query) => Response::Counts(counts::graphs(session, &query)?),
        Request::FirstBad(query) => Response::FirstBad(first_bad::search(session, &query.base_url)?),
        Request::AfterText(AfterTextQuery { place }) => {
            let (module, function) =
                (session.program(&place, Side::After)?, session.step(&place)?.function());
            Response::AfterText(print_part(module, &[function], 0).trim_start().into())
        }
    })
}

pub fn verdict_view(verdict: check::Verdict) -> Verdict {
    match verdict {
        check::Verdict::NoneFound { proof, defined, tried, unreached } => {
            let proof = match proof {
                Ok(check::Proof::Complete) => Proof::Complete,
                Ok(check::Proof::Bounded { iterations }) => Proof::Bounded { iterations },
                Err(unproved) => Proof::None { unproved },
            };
            let blocks = Side::BOTH.into_iter().zip(unreached).flat_map(|(side, blocks)| {
                blocks.into_iter().map(move |check::Unreached { function, block, lines }| Unreached {
                    side,
                    function,
                    block,
                    lines,
                })
            });
            Verdict::NoneFound {
                proof,
                defined_runs: defined,
                tried_runs: tried,
                unreached: blocks.collect(),
            }
        }
        check::Verdict::Inconclusive(reason) => Verdict::Inconclusive { reason },
        check::Verdict::Counterexample(example) => Verdict::Counterexample(Counterexample {
            difference: demangled_in(&example.difference),
            site: example.site,
            circumstances: example.circumstances,
            input: example.input.to_string(),
        }),
    }
}

/// The two sides of a step, ready to be run.
struct Contest {
    step: Rc<Step>,
    programs: Pair<Module>,
    /// Or why they cannot be compared.
    checker: Result<Checker, String>,
}

impl Contest {
    fn new(session: &Session, place: &Place) -> Result<Self, Problem> {
        let step = session.step(place)?;
        let (mut before, after) =
            (session.program(place, Side::Before)?, session.program(place, Side::After)?);
        if session.pipeline.reads_callers(place.step) {
            // The pass may have made the function for its callers, which show that only after the pass.
            let mut whole = session.run_to(step.function(), place.step)?.module;
            whole.set_body(step[Side::After].func.clone());
            before = passlens_check::with_constant_arguments(&before, &whole, step.function());
        }
        let options = Options { alive2: step.is_for_alive2, ..PAGE_OPTIONS };
        Ok(Self {
            checker: Checker::new((&before, step.function()), (&after, step.function()), options),
            programs: Pair { before, after },
            step,
        })
    }

    fn checker(&self) -> Result<&Checker, Problem> {
        self.checker.as_ref().map_err(|reason| cannot_run(reason.clone()))
    }

    fn prepare(&self, input: &str) -> Result<(&Checker, Input), Problem> {
        let checker = self.checker()?;
        let before = &self.step[Side::Before];
        Ok((checker, Input::parse(input, &before.module, &before.func).map_err(bad_input)?))
    }
}

/// A typed input that tells the sides apart is a counterexample, and stays one when another is typed.
fn verdict(session: &Session, VerdictQuery { place, typed }: VerdictQuery) -> Result<Verdict, Problem> {
    let contest = Contest::new(session, &place)?;
    if let Some(reason) = contest.step.doubt.clone() {
        return Ok(Verdict::Inconclusive { reason });
    }
    let verdicts = &mut *session.verdicts().borrow_mut();
    let known = verdicts.iter().position(|(of, _)| *of == place).map(|at| verdicts.remove(at).1);
    let mut verdict = known.unwrap_or_else(|| {
        verdict_view(
            contest
                .checker
                .as_ref()
                .map_or_else(|reason| check::Verdict::Inconclusive(reason.clone()), Checker::check),
        )
    });
    if let (None, Some((checker, input))) =
        (verdict.counterexample(), typed.and_then(|it| contest.prepare(&it).ok()))
    {
        let on_input = verdict_view(checker.check_input(&input, STEP_BUDGET));
        verdict = if on_input.counterexample().is_some() { on_input } else { verdict };
    }
    verdicts.insert(0, (place, verdict.clone()));
    verdicts.truncate(KEPT_VERDICTS);
    Ok(verdict)
}

fn bad_input(problem: String) -> Problem {
    Problem::new(format!("The input cannot be used: {problem}."))
}

fn cannot_run(reason: String) -> Problem {
    Problem::new(format!("The two sides cannot be run: {reason}."))
}

fn outcomes(session: &Session, query: &OutcomesQuery) -> Result<Outcomes, Problem> {
    let contest = Contest::new(session, &query.place)?;
    let (checker, input) = contest.prepare(&query.input)?;
    let Pair { mut before, mut after } = contest.machines(&input)?;
    let [first, second] = [&mut before, &mut after].map(|machine| {
        let ending = machine.finish().clone();
        let Totals { instructions, loads, stores } = machine.totals();
        Outcome {
            ending: demangled_in(&machine.describe(&ending)),
            is_defined: ending.is_defined(),
            invented: machine.invention_notice().as_deref().map(demangled_in),
            instructions,
            loads,
            stores,
        }
    });
    Ok(Outcomes {
        sides: Pair { before: first, after: second },
        verdict: match contest.step.doubt.clone() {
            Some(reason) => Verdict::Inconclusive { reason },
            None => verdict_view(checker.check_input(&input, STEP_BUDGET)),
        },
        circumstances: before.circumstances().iter().map(|it| demangled_in(it)).collect(),
    })
}
