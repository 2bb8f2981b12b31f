//! Computes before a loop what a value will be after it. The loop may then have no use left.

use passlens_analysis::values::{Expr, NoCount, ScalarEvolution};
use passlens_analysis::{Facts, LoopId};
use passlens_ir::{BlockId, Function, InstId, Module, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use crate::evidence::evolution::{count_blocker, count_remedies, no_count};
use crate::{Checked, Checklist, Editor, Expander, Explanation, Reason, Ruling, prose, require};

/// How many additions a formula may be worth: if the loop stays anyway, and if it may then be deleted.
const CHEAP: usize = 2;
const CHEAPER_THAN_A_LOOP: usize = 32;
/// A phi with more edges is left alone.
const WIDEST_PHI: usize = 32;

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "it depends on nothing in the loop but the number of the iteration")]
    Computable,
    #[strum(serialize = "the number of back edges taken before this exit is known")]
    Counted,
    #[strum(serialize = "the formula is cheap")]
    Cheap,
}

/// `phi` takes `value` when the loop is left from the block `from`.
#[derive(Clone, Copy)]
pub(crate) struct Leaving {
    phi: InstId,
    value: Value,
    from: BlockId,
    preheader: BlockId,
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    ExitValue(Leaving, Expr),
    ExitValueByForce(Leaving, Expr, usize),
}

#[derive(Clone, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    NoRecurrence(Leaving),
    NoCount(Leaving, NoCount),
    TooCostly(Leaving, Expr, usize),
}

pub(super) type Verdict = (Checklist, Result<Plan, Blocker>);

pub(super) fn plan(editor: &Editor, evolution: &ScalarEvolution) -> Vec<Verdict> {
    let (facts, func, loops) = (editor.facts(), editor.func(), evolution.loops());
    let mut verdicts = Vec::new();
    for id in loops.inner_first() {
        let Some(preheader) = loops.preheader(func, id) else { continue };
        let has_effect = loops
            .blocks(id)
            .iter()
            .flat_map(|&block| func.insts(block))
            .any(|inst| facts.has_side_effects(inst));
        let exits = loops.exit_blocks(func, id);
        let budget = if has_effect || exits.len() > 1 { CHEAP } else { CHEAPER_THAN_A_LOOP };
        let phis = exits.into_iter().flat_map(|exit| func.phis(exit));
        for phi in phis.filter(|&phi| !func.is_unused(phi) && func.operands(phi).len() <= WIDEST_PHI) {
            for (from, value) in func.incoming(phi) {
                if loops.innermost(from) != Some(id) || loops.is_invariant(func, id, value) {
                    continue;
                }
                let (leaving, mut checks) =
                    (Leaving { phi, value, from, preheader }, editor.checklist::<Condition>());

                let outcome = match can_compute(facts, evolution, id, leaving, budget, &mut checks) {
                    Err(Blocker::TooCostly(_, last, _)) if editor.is_forced(phi) => {
                        Ok(Plan::ExitValueByForce(leaving, last, budget))
                    }
                    outcome => outcome,
                };
                verdicts.push((checks, outcome));
            }
        }
    }
    verdicts
}

fn can_compute(
    facts: Facts,
    evolution: &ScalarEvolution,
    id: LoopId,
    leaving: Leaving,
    budget: usize,
    checks: &mut Checklist,
) -> Result<Plan, Blocker> {
    let (func, Leaving { value, from, preheader, .. }) = (facts.func(), leaving);
    let expr = evolution.seen_from(value, from).filter(|expr| evolution.is_computable(expr, id));
    let expr = checks.prove(Condition::Computable, expr.ok_or(Blocker::NoRecurrence(leaving)))?;
    let counted = evolution.exit_count(id, func.terminator(from)).and_then(|count| {
        let last = evolution.at_iteration(&expr, id, &count);
        Ok((
            last.filter(|last| Expander::can_expand(facts, last, func.terminator(preheader)))
                .ok_or(NoCount::OutOfBudget)?,
            count,
        ))
    });
    let count = counted.clone().map(|(_, count)| count).map_err(|why| Blocker::NoCount(leaving, why));
    checks.prove(Condition::Counted, count)?;
    let (last, _) = counted.map_err(|why| Blocker::NoCount(leaving, why))?;
    checks.check(
        Condition::Cheap,
        require(Expander::cost(&last) <= budget, Blocker::TooCostly(leaving, last.clone(), budget)),
    )?;
    Ok(Plan::ExitValue(leaving, last))
}

/// Adds to `loose` the values that may have lost their last use.
pub(super) fn apply(editor: &mut Editor, verdicts: Vec<Verdict>, loose: &mut Vec<Value>) {
    for (checks, outcome) in verdicts {
        match outcome {
            Ok(plan) => {
                let (Plan::ExitValue(leaving, last) | Plan::ExitValueByForce(leaving, last, _)) = &plan;
                let (Leaving { phi, value, from, preheader }, last) = (*leaving, last.clone());
                editor.commit(phi, checks.with(plan), |editor, _| {
                    let name = editor
                        .derived_name(value.as_inst().and_then(|inst| editor.func()[inst].name), ".last");
                    let last = Expander::new(editor.func().terminator(preheader), name).expand(editor, &last);
                    for index in 0..editor.func().operands(phi).len() {
                        if editor.func().named_blocks(phi)[index] == from {
                            editor.set_operand(phi, index, last);
                        }
                    }
                });
                loose.push(value);
            }
            Err(blocker) => {
                let (Blocker::NoRecurrence(leaving)
                | Blocker::NoCount(leaving, _)
                | Blocker::TooCostly(leaving, ..)) = blocker;
                editor.refuse(leaving.phi, checks.with(blocker));
            }
        }
    }
}

impl Reason for Checked<Plan> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let (Plan::ExitValue(leaving, last) | Plan::ExitValueByForce(leaving, last, _)) = &self.reason;
        let headline = prose!("when the loop is left from {}, {} is {}", leaving.from, leaving.value, last);
        match self.reason {
            Plan::ExitValue(..) => self.checks.done(headline),
            Plan::ExitValueByForce(_, _, budget) => self
                .checks
                .clone()
                .with(Blocker::TooCostly(*leaving, last.clone(), budget))
                .explain(module, func)
                .overruled(headline),
        }
    }
}

impl Reason for Checked<Blocker> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let refused = |ruling, leaving: Leaving, objection| {
            self.checks.refused(
                ruling,
                prose!("the last {} is still computed by the loop", leaving.value),
                objection,
            )
        };
        match self.reason {
            Blocker::NoRecurrence(leaving) => {
                refused(Ruling::NotProven, leaving, "it is no recurrence".into()).routine()
            }
            Blocker::NoCount(leaving, why) => refused(Ruling::NotProven, leaving, no_count(why))
                .blocked_by_any(count_blocker(why))
                .with_remedies(count_remedies(why)),
            Blocker::TooCostly(leaving, ref last, budget) => {
                let objection = prose!(
                    "{} costs as much as {} additions, and may cost {}",
                    last,
                    Expander::cost(last),
                    budget
                );
                refused(Ruling::NotWorthIt, leaving, objection).forcible(true)
            }
        }
    }
}
