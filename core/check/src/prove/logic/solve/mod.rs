//! Decides whether a formula can be true.
//!
//! The SAT solver is given only what follows from the formula, so its "no" is final. Its "yes" is
//! believed only once the evaluator finds the formula true.

pub(super) mod meaning;
mod refine;
mod simplify;

use self::refine::Refiner;
use self::simplify::Simplified;
use super::arena::Term;
use super::effort::Effort;
use super::model::Model;
use super::smtlib::record;

#[derive(Debug)]
pub enum Answer {
    Unsatisfiable,
    Satisfiable(Model),
    OutOfEffort,
}

/// Can `goal` be true?
pub fn solve(goal: Term, effort: &mut Effort) -> Answer {
    assert_eq!(goal.width(), 1, "a goal is one bit");
    let answer = decide(goal, effort).unwrap_or(Answer::OutOfEffort);
    if !matches!(answer, Answer::OutOfEffort) {
        record(goal, matches!(answer, Answer::Satisfiable(_)));
    }
    answer
}

fn decide(goal: Term, effort: &mut Effort) -> Option<Answer> {
    let simplified = Simplified::new(goal, effort)?;
    let mut model = match simplified.goal {
        Term::FALSE => return Some(Answer::Unsatisfiable),
        Term::TRUE => Model::default(),
        rest => match Refiner::new(rest, effort)?.search()? {
            Answer::Satisfiable(model) => model,
            other => return Some(other),
        },
    };
    simplified.complete(&mut model);
    let holds = model.holds(goal);
    debug_assert!(holds, "simplifying changed the goal's meaning");
    holds.then_some(Answer::Satisfiable(model))
}
