//! Proof by induction. It starts from the strongest guess, and weakens it until it holds after the first iteration
//! and after every other. What is left must then be enough to show refinement.

use super::instantiate::{Refutation, refute};
use super::invariants::{Blame, Checks};
use super::{Failure, Problem};
use crate::prove::encode::{Context, Freedom, Guess, Header, Loops, Rung, Sort, Variable, What};
use crate::prove::logic::{self, Effort, Model, Term};
use crate::prove::pair::Pair;
use crate::prove::plan::Plan;

fn no_proof() -> Failure {
    String::from("induction finds no proof").into()
}

pub(in crate::prove) fn induct(
    pair: &Pair,
    plan: &Plan,
    is_arithmetic: bool,
    effort: &mut Effort,
) -> Result<(), Failure> {
    let mut loops = Loops::Induct(Guess { plan: plan.clone(), is_arithmetic, ..Guess::default() });
    let mut freedom = Freedom::Copy;
    loop {
        let is_proved = logic::scope(|| {
            let mut problem = Problem::new(pair, &loops, freedom, effort)?;
            let Loops::Induct(guess) = &mut loops else { unreachable!() };
            if problem.give_up_unchanged(guess) {
                return Ok(false);
            }
            let induction = problem.induction(guess).ok_or_else(no_proof)?;
            let checks = || induction.first.iter().chain(&induction.later).flatten();
            let fact = |check: &(Term, Blame)| {
                if let Blame::Fact(id, index) = &check.1 { Some((id.clone(), *index)) } else { None }
            };
            // Facts that take a solver are for the arithmetic guess.
            if !is_arithmetic && checks().any(|check| fact(check).is_some()) {
                guess.refuted.extend(checks().filter_map(fact));
                return Ok(false);
            }
            let hypotheses = Term::all(induction.hypotheses.iter().copied());
            let [wary, trusting] = [&induction.undefined, &problem.source.undefined]
                .map(|it| problem.rules_out(it) & hypotheses);
            let fails = |groups: &[Checks]| Term::any(groups.iter().flatten().map(|check| check.0));
            for (premise, groups) in [(wary, &induction.first), (trusting, &induction.later)] {
                if freedom == Freedom::Copy
                    && let Some(mut model) = problem.solve(premise & fails(groups), effort)?
                {
                    return weaken(guess, groups, &mut model).map(|()| false);
                }
            }
            let faults = problem.differences()? | Term::any(induction.faults.iter().copied());
            let differs = faults & !Term::any(induction.lagging.iter().copied());
            let goal = match freedom {
                Freedom::Copy => trusting & differs,
                _ => wary & (differs | fails(&induction.first) | fails(&induction.later)),
            };
            match refute(&problem, goal, effort)? {
                Refutation::Impossible => return Ok(true),
                _ if freedom == Freedom::Copy && problem.world.choices.source_has_chosen => {
                    freedom = Freedom::OpenUses
                }
                _ => return Err(no_proof()),
            }
            Ok(false)
        })?;
        if is_proved {
            return Ok(());
        }
    }
}

/// A cell that the variable may be a copy of, as it is when the loads of a location are promoted.
fn mirrored_cell(header: &Header, variable: &Variable) -> Option<usize> {
    let held = || header.cells.iter().enumerate().filter_map(|(index, held)| Some((index, held[0]?.bits)));
    let entry = variable.at[0].bits;
    let found = held().find(|it| it.1 == entry).or_else(|| held().find(|it| it.1.width() == entry.width()));
    found.filter(|_| matches!(variable.id.what, What::Value(..))).map(|it| it.0)
}

fn new_class(guess: &mut Guess) -> Rung {
    guess.classes += 1;
    Rung::Class(guess.classes)
}

fn weaken(guess: &mut Guess, groups: &[Checks], model: &mut Model) -> Result<(), Failure> {
    let failed = groups.iter().map(|checks| {
        checks.iter().filter(|it| model.holds(it.0)).map(|it| it.1.clone()).collect::<Vec<_>>()
    });
    let failed = failed.into_iter().find(|blames| !blames.is_empty()).expect("some check fails");
    let has = |wanted: fn(&Blame) -> bool| failed.iter().any(wanted);
    let (has_wrong_rung, has_wrong_fact) =
        (has(|it| matches!(it, Blame::Rung(_))), has(|it| matches!(it, Blame::Fact(..))));
    let mut splits: Vec<(Rung, Rung)> = Vec::new();
    for blame in failed {
        match blame {
            // Those that leave a class together may still be equal.
            Blame::Rung(id) => {
                let old = guess.rungs[&id];
                let new = match splits.iter().find(|it| it.0 == old) {
                    Some(known) => known.1,
                    None if matches!(old, Rung::Class(_)) => new_class(guess),
                    None => Rung::Class(0),
                };
                splits.push((old, new));
                guess.rungs.insert(id, new);
            }
            Blame::Fact(id, index) if !has_wrong_rung => _ = guess.refuted.insert((id, index)),
            Blame::Footprint(context)
                if !has_wrong_rung && !has_wrong_fact && !guess.widened.insert(context.clone()) =>
            {
                return Err(no_proof());
            }
            Blame::Measure(context) if !has_wrong_rung && !has_wrong_fact => {
                *guess.measures.entry(context).or_default() += 1
            }
            _ => {}
        }
    }
    Ok(())
}

impl Problem<'_> {
    /// Moves the variables that plainly change to the next rung. Returns whether there are any.
    fn give_up_unchanged(&mut self, guess: &mut Guess) -> bool {
        let headers = self.source.headers.iter().chain(&self.target.headers);
        let variables = headers.flat_map(|header| header.variables.iter().map(move |it| (header, it)));
        let changing: Vec<_> =
            variables.filter(|(_, it)| it.rung == Rung::Unchanged && it.at[0] != it.at[1]).collect();
        let mut classes: Vec<(&Context, Term, Rung)> = Vec::new();
        for &(header, variable) in &changing {
            let (context, entry) = (&variable.id.context, variable.at[0].bits);
            let steps = variable.sort != Sort::Control && variable.stepped.bits == variable.at[1].bits;
            // Those that start as the same term are likely to go together. The rest start in one class.
            let is_twin = |(_, other): &(&Header, &Variable)| {
                other.id.side != variable.id.side && (&other.id.context, other.at[0].bits) == (context, entry)
            };
            let rung = match classes.iter().find(|it| (it.0, it.1) == (context, entry)) {
                _ if guess.is_arithmetic && steps => Rung::Stepping,
                Some(known) => known.2,
                None if changing.iter().any(is_twin) => {
                    classes.push((context, entry, new_class(guess)));
                    classes[classes.len() - 1].2
                }
                None => mirrored_cell(header, variable).map_or(Rung::Class(0), Rung::Mirrors),
            };
            guess.rungs.insert(variable.id.clone(), rung);
        }
        !changing.is_empty()
    }
}
