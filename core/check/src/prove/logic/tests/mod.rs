//! Holds the rewriter, the circuits and the solver equal to the evaluator.

mod floats;
mod random;
mod rewriting;
mod second_opinion;
mod solving;

use super::{Answer, Effort, Term, solve};

fn is_satisfiable(goal: Term) -> bool {
    match solve(goal, &mut Effort::new(20_000_000)) {
        Answer::OutOfEffort => panic!("undecided:\n{}", super::smtlib(goal)),
        answer => matches!(answer, Answer::Satisfiable(_)),
    }
}
