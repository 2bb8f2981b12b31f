//! Decides refinement by solving.
//!
//! `encode` turns both functions into terms, `refine` says when the second does what the first may not, and `logic`
//! shows that it never does. This file chooses how to get past loops and calls, from the cheapest way on.

mod attributes;
mod encode;
mod identity;
pub mod logic;
mod pair;
mod plan;
mod refine;
mod tags;
mod witness;

use passlens_interp::Input;

use self::logic::Effort;
pub(crate) use self::pair::Pair;
use self::refine::{Failure, induct, unroll};
use crate::Proof;

const SPENT: &str = "the prover's budget is spent";
/// How many iterations are unrolled, as long as that stays cheap.
const BOUNDS: [u32; 4] = [2, 4, 8, 32];

/// What the prover alone has found.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Proved(Proof),
    Unproved {
        reason: String,
        /// Inputs on which the solver takes the functions to differ. Only a run can confirm that.
        suspects: Vec<Input>,
    },
}

/// Lets `work` spend at most a share of what is left.
fn with_share<R>(effort: &mut Effort, divisor: u64, work: impl FnOnce(&mut Effort) -> R) -> R {
    let allowed = effort.left() / divisor;
    let mut share = Effort::new(allowed);
    let result = work(&mut share);
    effort.spend(allowed - share.left());
    result
}

pub(crate) fn prove(pair: &mut Pair, effort: &mut Effort) -> Finding {
    let mut finding = attempt(pair, effort);
    if !matches!(finding, Finding::Proved(Proof::Complete)) && pair.follow_more_calls() {
        finding = match (attempt(pair, effort), finding) {
            (Finding::Unproved { .. }, first @ Finding::Proved(_)) => first,
            (Finding::Unproved { suspects, .. }, first) if suspects.is_empty() => first,
            (second, _) => second,
        };
    }
    finding
}

fn attempt(pair: &mut Pair, effort: &mut Effort) -> Finding {
    for callee in pair.doubted_callees() {
        let mut lemma = pair.of_callee(callee);
        let finding = lemma.as_mut().map(|lemma| with_share(effort, 4, |effort| prove(lemma, effort)));
        if matches!(finding, Some(Finding::Proved(Proof::Complete))) {
            pair.trust(callee);
        }
    }
    match search(pair, effort) {
        Ok(proof) => Finding::Proved(proof),
        Err(Failure { reason, suspects }) => Finding::Unproved { reason, suspects },
    }
}

fn search(pair: &Pair, effort: &mut Effort) -> Result<Proof, Failure> {
    let plans = plan::plans(pair);
    if plans.is_empty() {
        return unroll(pair, 0, effort)?.ok_or_else(|| Failure::from(String::from("the loops are too long")));
    }
    let by_induction = |is_arithmetic: bool, effort: &mut Effort| {
        plans
            .iter()
            .any(|plan| with_share(effort, 3, |effort| induct(pair, plan, is_arithmetic, effort)).is_ok())
    };
    if by_induction(false, effort) {
        return Ok(Proof::Complete);
    }
    let mut best = Err(Failure::from(format!("no run ends within {} iterations of a loop", BOUNDS[3])));
    for bound in BOUNDS {
        let before = effort.left();
        match with_share(effort, 2, |effort| unroll(pair, bound, effort)) {
            Ok(Some(Proof::Complete)) => return Ok(Proof::Complete),
            Ok(proof) => best = proof.map_or(best, Ok),
            Err(failure) if best.is_err() || !failure.suspects.is_empty() => return Err(failure),
            Err(_) => break,
        }
        let cost = before - effort.left();
        if bound == BOUNDS[0] && by_induction(true, effort) {
            return Ok(Proof::Complete);
        } else if best.is_ok() && cost * u64::from(bound) * 16 > effort.left() {
            break;
        }
    }
    best
}
