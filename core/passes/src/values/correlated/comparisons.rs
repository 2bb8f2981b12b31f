//! Replaces a comparison that always comes out the same way. `indvars` does so too.

use passlens_analysis::Facts;
use passlens_analysis::values::{Expr, Proof, ScalarEvolution};
use passlens_ir::{Function, InstId, Module, Op, TypeId, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::checks::{Check, Stays};
use crate::evidence::evolution::grounds;
use crate::{Checked, Editor, Explanation, Prose, Reason, Witness, prose};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "what is known there settles it")]
    Settled,
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Decided { test: InstId, outcome: bool, check: Option<Check> },
    RemovedByForce(Stays),
}

pub(crate) enum Verdict {
    Goes(Checked<Plan>),
    Stays(Checked<Stays>),
}

#[derive(Clone)]
struct Settled {
    proof: Proof,
    /// The operands that are recurrences.
    recurrences: Vec<(Value, Expr)>,
}

/// `None` if there is nothing to do or to say. A check is always worth the dearer search for relations.
pub(crate) fn judge(
    editor: &Editor,
    evolution: &ScalarEvolution,
    test: InstId,
    tries_relations: bool,
) -> Option<Verdict> {
    let (facts, func) = (editor.facts(), editor.func());
    (func[test].ty == TypeId::I1 && !func.is_unused(test)).then_some(())?;
    let (mut checks, check) = (editor.checklist::<Condition>(), Check::of(facts, test));
    if let Ok(Settled { proof, .. }) = checks.prove(
        Condition::Settled,
        settle(facts, evolution, test, tries_relations || check.is_some()).ok_or(()),
    ) {
        return Some(Verdict::Goes(checks.with(Plan::Decided { test, outcome: proof.outcome, check })));
    }
    let is_forced = editor.is_forced(test);
    let stays = check.filter(|_| is_forced || editor.options().record)?.missing_fact(facts, evolution);
    Some(if is_forced {
        Verdict::Goes(checks.with(Plan::RemovedByForce(stays)))
    } else {
        Verdict::Stays(checks.with(stays))
    })
}

fn settle(facts: Facts, evolution: &ScalarEvolution, test: InstId, tries_relations: bool) -> Option<Settled> {
    let (func, values) = (facts.func(), facts.values_at(test));
    let (Op::ICmp(predicate), &[left, right]) = (func[test].op, func.operands(test)) else { return None };
    if let Some(outcome) = values.compare(predicate, left, right) {
        return Some(Settled {
            proof: Proof { outcome, grounds: values.grounds() },
            recurrences: Vec::new(),
        });
    }
    let proof = tries_relations.then(|| evolution.compare(predicate, left, right, test))??;
    let recurrence = |value| Some((value, evolution.of(value).filter(|expr| expr.innermost().is_some())?));
    Some(Settled { proof, recurrences: [left, right].into_iter().filter_map(recurrence).collect() })
}

pub(crate) fn apply(editor: &mut Editor, verdicts: Vec<Verdict>) {
    for verdict in verdicts {
        match verdict {
            Verdict::Goes(plan) => {
                let (test, outcome) = match &plan.reason {
                    Plan::Decided { test, outcome, .. } => (*test, *outcome),
                    Plan::RemovedByForce(stays) => (stays.check().test, stays.check().passes_if),
                };
                editor.commit(test, plan, |editor, _| {
                    editor.replace(test, editor.module.constants.bool(outcome).into())
                });
            }
            Verdict::Stays(stays) => editor.refuse(stays.reason.check().test, stays),
        }
    }
}

impl Witness for Settled {
    fn evidence(&self) -> Prose {
        let recurrences = self.recurrences.iter().map(|(value, expr)| prose!("{} is {}; ", *value, expr));
        recurrences
            .rev()
            .fold(grounds(&self.proof.grounds), |rest, recurrence| prose!("{}{}", recurrence, rest))
    }
}

impl Reason for Checked<Plan> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        match self.reason {
            Plan::Decided { test, outcome, check } => {
                let meaning = match check {
                    Some(check) if check.passes_if == outcome => ", so this check never fails",
                    Some(_) => ", so this check fails whenever it is reached",
                    None => "",
                };
                self.checks.done(prose!(
                    "{} is always {}{}",
                    test,
                    if outcome { "`true`" } else { "`false`" },
                    meaning
                ))
            }
            Plan::RemovedByForce(ref stays) => {
                (self.checks.clone().with(stays.clone()).explain(module, func))
                    .overruled(prose!("the check {} is removed by force", stays.check().test))
            }
        }
    }
}
