//! Finds the smallest changes to the input that lift a refusal.
//!
//! A pass only guesses at remedies. Each guess is first tried on the function as it is before the step,
//! which is quick. One that gets past a blocker and meets another is extended with the remedies for that
//! one, breadth first. One that works is then applied to the user's own text or pipeline, and the function
//! is run again from there, so that what is offered is exactly what was seen to work.

mod allowance;
mod fate;
mod trial;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use passlens_ir::Threads;
use passlens_passes::{Prose, Remedy, Subject, prose};
use passlens_views::why::WhatIf;
use passlens_views::{Place, Problem};

use crate::{Session, Step, why};
pub(crate) use allowance::Allowance;
use fate::{Fate, Fates};
use trial::{Bench, Rerun};

const MOST_REMEDIES_AT_ONCE: usize = 3;
const MOST_TRIALS: usize = 24;

type Guess = Vec<Remedy>;
/// The searches that made one guess, each with the guess as it spells it.
type Group = Vec<(usize, Guess)>;

fn is_part_of(part: &Guess, whole: &Guess) -> bool {
    part.iter().all(|remedy| whole.contains(remedy))
}

fn is_same(one: &Guess, other: &Guess) -> bool {
    one.len() == other.len() && is_part_of(one, other)
}

/// The search for one refusal.
struct Search {
    decision: usize,
    subject: Subject,
    /// What the step does to the subject as things are.
    fate: Fate,
    waiting: Vec<Guess>,
    tried: Vec<Guess>,
    found: Vec<Guess>,
}

impl Search {
    /// The guesses to try next. Each is handed out once.
    fn next_round(&mut self) -> Vec<Guess> {
        let first = self.tried.len();
        for guess in std::mem::take(&mut self.waiting) {
            let is_needless = self.found.iter().any(|it| is_part_of(it, &guess))
                || self.tried.iter().any(|it| is_same(it, &guess));
            if !is_needless && self.tried.len() < MOST_TRIALS {
                self.tried.push(guess);
            }
        }
        self.tried[first..].to_vec()
    }

    fn learn(&mut self, guess: Guess, fate: Fate) {
        if fate.is_better_than(&self.fate) {
            // A later remedy may do the work of an earlier one too.
            let shorter = (0..guess.len() - 1).map(|at| [&guess[..at], &guess[at + 1..]].concat());
            self.waiting.splice(..0, shorter);
            self.found.retain(|larger| !is_part_of(&guess, larger));
            if !self.found.iter().any(|smaller| is_part_of(smaller, &guess)) {
                self.found.push(guess);
            }
        } else if guess.len() < MOST_REMEDIES_AT_ONCE {
            let fresh = fate.remedies.into_iter().filter(|remedy| !guess.contains(remedy));
            self.waiting.extend(fresh.map(|remedy| [guess.clone(), vec![remedy]].concat()));
        }
    }
}

/// Many refusals make the same guesses. This gives each once. The most shared come first, in case the allowance runs out.
fn shared(guesses: impl Iterator<Item = Vec<Guess>>) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (search, guess) in
        guesses.enumerate().flat_map(|(search, own)| own.into_iter().map(move |it| (search, it)))
    {
        match groups.iter_mut().find(|group| is_same(&group[0].1, &guess)) {
            Some(group) => group.push((search, guess)),
            None => groups.push(vec![(search, guess)]),
        }
    }
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

#[derive(Default)]
pub(crate) struct Findings {
    pub offers: Vec<WhatIf>,
    /// The refusals whose search the allowance cut short.
    pub unfinished: BTreeSet<usize>,
}

pub(crate) fn offers(session: &Session, place: &Place) -> Result<Vec<WhatIf>, Problem> {
    let step = session.step(&place.clone().whole_step())?;
    if place.decision.is_some_and(|index| index >= step.record.decisions.len()) {
        return Err(Problem::new("This step made no such decision."));
    }
    Ok(search(session, &step, place, &Allowance::unlimited(), Threads::One).offers)
}

pub(crate) fn search(
    session: &Session,
    step: &Step,
    place: &Place,
    allowance: &Allowance,
    threads: Threads,
) -> Findings {
    allowance.start_step();
    let (mut bench, fates) = (Bench::new(session, step, place.step, allowance, threads), Fates::of(step));
    let asked = step
        .record
        .decisions
        .iter()
        .enumerate()
        .filter(|(index, _)| place.decision.is_none_or(|it| it == *index));
    let start = |(index, decision): (usize, &passlens_passes::Decision)| {
        let waiting: Vec<Guess> =
            step.explain(decision).remedies.into_iter().map(|remedy| vec![remedy]).collect();
        let (subject, (tried, found)) = (decision.subject, Default::default());
        (!waiting.is_empty()).then(|| Search {
            decision: index,
            subject,
            fate: fates.get(subject),
            waiting,
            tried,
            found,
        })
    };
    let mut searches: Vec<Search> =
        asked.filter(|(_, it)| it.edit_number.is_none()).filter_map(start).collect();

    let (mut unfinished, kept_for_reruns) = (BTreeSet::new(), allowance.left() / 2);
    let mut can_afford = |group: &Group, searches: &[Search], kept: usize| {
        let can = allowance.left() > kept;
        unfinished.extend(group.iter().filter(|_| !can).map(|&(index, _)| searches[index].decision));
        can
    };
    while searches.iter().any(|search| !search.waiting.is_empty()) {
        let groups = shared(searches.iter_mut().map(Search::next_round)).into_iter();
        let trials = groups
            .filter(|group| can_afford(group, &searches, kept_for_reruns))
            .filter_map(|group| Some((bench.at_step(&group[0].1)?, group)));
        let lessons = bench.carry_out(trials, |trial, group| {
            let fates = Fates::of(trial);
            Vec::from_iter(
                group.into_iter().map(|(index, guess)| (index, guess, fates.get(searches[index].subject))),
            )
        });
        for (index, guess, fate) in lessons.into_iter().flatten() {
            searches[index].learn(guess, fate);
        }
    }

    bench.end_trials();
    let groups = shared(searches.iter().map(|search| search.found.clone())).into_iter();
    let reruns = groups
        .filter(|group| can_afford(group, &searches, 0))
        .filter_map(|group| bench.rerun(&group[0].1).map(|(trial, rerun)| (trial, (rerun, group))));
    let confirmed = bench.carry_out(reruns, |step, (rerun, group)| confirmed(step, &rerun, group, &searches));
    let (mut offers, printer) = (Vec::from_iter(confirmed.into_iter().flatten()), step.printer_for_reasons());
    offers.sort_by_key(|(rank, _, offer)| (offer.decision, *rank));
    let worded =
        |(_, guess, offer): (_, Guess, _)| WhatIf { premise: printer.prose(&premise(&guess)), ..offer };
    Findings { offers: offers.into_iter().map(worded).collect(), unfinished }
}

/// The offers that `step` bears out, as yet without their premises, each with its guess and the rank of that.
fn confirmed(
    step: &Step,
    rerun: &Rerun,
    group: Group,
    searches: &[Search],
) -> Vec<(Option<usize>, Guess, WhatIf)> {
    let (fates, namer, counterpart) = (Fates::of(step), step.printer_for_reasons(), rerun.counterpart(step));
    let offer = |(index, guess): (usize, Guess)| {
        let search = &searches[index];
        let subject = counterpart(search.subject)?;
        let fate = fates.get(subject);
        let action = fate.action.as_ref().filter(|_| fate.is_better_than(&search.fate))?;
        let offer = WhatIf {
            decision: search.decision,
            premise: Default::default(),
            result: namer.prose(action).without_mentions(),
            patch: rerun.patch.clone(),
            step: rerun.index,
            subject: why::subject(subject),
        };
        Some((search.found.iter().position(|it| *it == guess), guess, offer))
    };
    group.into_iter().filter_map(offer).collect()
}

fn premise(remedies: &[Remedy]) -> Prose {
    Prose::list(remedies.iter().map(|remedy| match remedy {
        Remedy::ArgAttrs(arg, attrs) => prose!("{} were `{}`", *arg, attrs.clone()),
        Remedy::FunctionAttrs(function, attrs) => prose!("{} were `{}`", *function, *attrs),
        Remedy::RunFirst(passes) => prose!("`{}` ran first", *passes),
        Remedy::PassOption(option) => prose!("the pass had the option `{}`", *option),
    }))
}
