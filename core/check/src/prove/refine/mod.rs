//! When the target does what the source may not, and the two ways to show that it never does.

mod instantiate;
mod invariants;
mod loops;
mod observations;

use passlens_interp::Input;
use passlens_ir::Flag;

use self::instantiate::{Refutation, refute};
pub(super) use self::loops::induct;
use super::encode::{Freedom, Loops, Trace, World, encode};
use super::logic::{self, Answer, Effort, Model, Term};
use super::pair::{Pair, Side};
use super::{SPENT, witness};
use crate::Proof;

pub(super) struct Failure {
    pub reason: String,
    pub suspects: Vec<Input>,
}

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Self { reason, suspects: Vec::new() }
    }
}

/// Both sides, encoded.
pub(super) struct Problem<'a> {
    pub pair: &'a Pair<'a>,
    pub world: World,
    pub source: Trace,
    pub target: Trace,
}

impl<'a> Problem<'a> {
    fn new(
        pair: &'a Pair<'a>,
        loops: &Loops,
        freedom: Freedom,
        effort: &mut Effort,
    ) -> Result<Self, Failure> {
        let null_is_valid = pair.attrs(Side::Source).function.has(Flag::NullPointerIsValid);
        let mut world = World::new(
            pair.module(Side::Source).layout.pointer_bits(0),
            null_is_valid,
            freedom,
            effort.left() / 2,
        );
        let traces = encode(pair, &mut world, loops);
        effort.spend(world.work());
        let [source, target] = traces?;
        Ok(Self { pair, world, source, target })
    }

    /// The run is a real one, on which none of the conditions holds.
    fn rules_out(&self, undefined: &[Term]) -> Term {
        Term::all(self.world.axioms.iter().copied().chain(undefined.iter().map(|&it| !it)))
    }

    /// A way for `goal` to hold.
    fn solve(&self, goal: Term, effort: &mut Effort) -> Result<Option<Model>, Failure> {
        match logic::solve(goal & self.world.objects.axioms(goal), effort) {
            Answer::Unsatisfiable => Ok(None),
            Answer::Satisfiable(model) => Ok(Some(model)),
            Answer::OutOfEffort => Err(String::from(SPENT).into()),
        }
    }
}

/// A proof for the runs in which no loop goes round more than `bound` times. `None` if there are no such runs.
pub(super) fn unroll(pair: &Pair, bound: u32, effort: &mut Effort) -> Result<Option<Proof>, Failure> {
    let mut suspects = Vec::new();
    for freedom in [Freedom::Copy, Freedom::Open] {
        let outcome = logic::scope(|| {
            let mut problem = Problem::new(pair, &Loops::Unroll(bound), freedom, effort)?;
            let (is_cut_off, is_wrong) = (
                Term::any([&problem.source.cut_off[..], &problem.target.cut_off].concat()),
                problem.differences()?,
            );
            let is_defined = problem.rules_out(&problem.source.undefined);
            match refute(&problem, is_defined & !is_cut_off & is_wrong, effort)? {
                Refutation::Impossible => {}
                Refutation::Possible(goal, model) => {
                    suspects.splice(
                        0..0,
                        witness::inputs(&mut problem, goal, model, |it, goal| it.solve(goal, effort).ok()?),
                    );
                    return Ok(Err(problem.world.choices.source_has_chosen));
                }
            }
            let mut can_hold = |goal| {
                super::with_share(effort, 2, |effort| {
                    problem.solve(is_defined & goal, effort).map(|it| it.is_some())
                })
            };
            Ok::<_, Failure>(Ok(match can_hold(is_cut_off) {
                Ok(false) => Some(Proof::Complete),
                _ => can_hold(!is_cut_off)?.then_some(Proof::Bounded { iterations: bound }),
            }))
        });
        match outcome {
            Ok(Ok(proof)) => return Ok(proof),
            Ok(Err(true)) => {}
            Ok(Err(false)) => break,
            Err(failure) => return Err(Failure { suspects, ..failure }),
        }
    }
    Err(Failure { reason: "the solver sees a difference that no run has shown".into(), suspects })
}
