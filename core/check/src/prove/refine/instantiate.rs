//! Finds the choices with which the source can follow the target.
//!
//! The goal is to hold *whatever* the source chooses. So it is asked to hold for a few ways of choosing at once.
//! If it cannot, there is a proof. If it can, the model tells which way to add next, or that there is none.

use super::{Failure, Problem};
use crate::prove::encode::Choice;
use crate::prove::logic::{Effort, Model, Substitution, Term, variables};

const MOST_WAYS: usize = 200;

pub(super) enum Refutation {
    Impossible,
    /// With the goal for the ways that were tried.
    Possible(Term, Model),
}

/// A term for each open choice.
type Way = Vec<Term>;

struct Search<'a> {
    problem: &'a Problem<'a>,
    goal: Term,
    choices: Vec<&'a Choice>,
    /// A way for each *round*. Those of one round differ only in the choices that are made for each use.
    rounds: Vec<Way>,
}

pub(super) fn refute(problem: &Problem, goal: Term, effort: &mut Effort) -> Result<Refutation, Failure> {
    let all = &problem.world.choices.open;
    let mut search = Search { problem, goal, choices: all.iter().collect(), rounds: Vec::new() };
    if !all.is_empty() {
        let used = variables(&[goal]);
        search.choices.retain(|choice| !choice.is_per_use || used.binary_search(&choice.variable).is_ok());
    }
    search.rounds.push(search.choices.iter().map(|choice| choice.candidates[0]).collect());
    let mut goals = search.instance(0, &search.rounds[0]);
    for tried in 1.. {
        let Some(mut model) = problem.solve(goals, effort)? else { break };
        match (tried < MOST_WAYS).then(|| search.next(&mut model, effort)).transpose()?.flatten() {
            Some(instance) => goals &= instance,
            None => return Ok(Refutation::Possible(goals, model)),
        }
    }
    Ok(Refutation::Impossible)
}

impl Search<'_> {
    /// A `freeze` is made before the target shows anything, so each round is shown other members and other bytes.
    fn substitution(&self, round: usize, way: &[Term]) -> Substitution {
        let variable = self.problem.world.choices.round;
        let mut pairs = Vec::from_iter(
            variable.is_variable().then(|| (variable, Term::int(variable.width(), round as u64))),
        );
        let mut substitution = Substitution::new(pairs.clone());
        for (choice, &term) in self.choices.iter().zip(way) {
            // A candidate may speak of the earlier choices that are not made for one use.
            pairs.push((choice.variable, substitution.apply(term)));
            if !choice.is_per_use {
                substitution = Substitution::new(pairs.clone());
            }
        }
        Substitution::new(pairs)
    }

    fn instance(&self, round: usize, way: &[Term]) -> Term {
        if self.choices.is_empty() && !self.problem.world.choices.round.is_variable() {
            return self.goal;
        }
        self.substitution(round, way).apply(self.goal)
    }

    /// The goal for a way on which the model fails to meet it.
    fn next(&mut self, model: &mut Model, effort: &mut Effort) -> Result<Option<Term>, Failure> {
        for round in (0..self.rounds.len()).rev().filter(|_| self.choices.iter().any(|it| it.is_per_use)) {
            if let Some(way) = self.escape(model, round, true, effort)? {
                return Ok(Some(self.instance(round, &way)));
            }
        }
        if self.choices.iter().all(|choice| choice.is_per_use) {
            return Ok(None);
        }
        let Some(way) = self.escape(model, self.rounds.len() - 1, false, effort)? else { return Ok(None) };
        let is_same = |known: &Way| {
            self.choices.iter().zip(known.iter().zip(&way)).all(|(it, (a, b))| it.is_per_use || a == b)
        };
        if self.rounds.iter().any(is_same) {
            return Ok(None);
        }
        self.rounds.push(way.clone());
        Ok(Some(self.instance(self.rounds.len() - 1, &way)))
    }

    fn escape(
        &self,
        model: &mut Model,
        round: usize,
        keeps_round: bool,
        effort: &mut Effort,
    ) -> Result<Option<Way>, Failure> {
        let (known, is_open) = (&self.rounds[round], |choice: &Choice| choice.is_per_use || !keeps_round);
        let partial: Way = self
            .choices
            .iter()
            .zip(known)
            .map(|(it, &term)| if is_open(it) { it.variable } else { term })
            .collect();
        let open: Vec<&Choice> = self.choices.iter().copied().filter(|it| is_open(it)).collect();
        let variables: Vec<Term> = open.iter().map(|choice| choice.variable).collect();
        let mut substitution = self.substitution(round, &partial);
        let mut filled = |term| model.fill(substitution.apply(term), &variables);
        let escapes = !filled(self.goal);
        let values: Vec<Vec<Term>> =
            open.iter().map(|it| it.candidates.iter().map(|&it| filled(it)).collect()).collect();
        if !effort.spend(crate::prove::logic::size() as u64 / 4) {
            return Err(String::from(crate::prove::SPENT).into());
        }
        // A candidate serves for many models, and a constant for few.
        for allows_constants in
            [false, true].into_iter().take(1 + usize::from(open.iter().any(|it| it.is_free)))
        {
            let is_candidate = |(choice, values): (&&Choice, &Vec<Term>)| {
                Term::any(values.iter().map(|&it| choice.variable.equals(it)))
                    | (choice.is_free && allows_constants).into()
            };
            let Some(mut found) = self
                .problem
                .solve(escapes & Term::all(open.iter().zip(&values).map(is_candidate)), effort)?
            else {
                continue;
            };
            let mut chosen = open.iter().zip(&values).map(|(choice, values)| {
                let value = found.value(choice.variable);
                let position = values.iter().position(|&it| found.value(it) == value);
                position.map_or(Term::constant(value), |at| choice.candidates[at])
            });
            let way = self
                .choices
                .iter()
                .zip(known)
                .map(|(it, &term)| if is_open(it) { chosen.next().expect("it is open") } else { term });
            return Ok(Some(way.collect()));
        }
        Ok(None)
    }
}
