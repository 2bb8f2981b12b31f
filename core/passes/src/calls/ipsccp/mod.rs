//! `ipsccp`: the solver of `sccp` on all functions at once. Constants flow into the arguments of a function
//! whose calls are all known, and out of one that always returns the same.

mod flow;
mod reasons;

use passlens_ir::{ArgId, ConstId, GlobalId, InstId};
use reasons::Condition;
pub(crate) use reasons::{Blocker, Plan};

use super::call_graph;
use crate::values::sccp::{self, Lattice};
use crate::{Checklist, Editor, ModuleEditor, Subject};

/// What the solver found in one function.
struct Outcome {
    solution: sccp::Solution,
    /// Why its arguments were not followed.
    unknown_callers: Option<Blocker>,
    /// For each argument, the first caller that gave it a value, and what made it vary.
    origins: Vec<(Option<GlobalId>, Option<Blocker>)>,
    /// Each with its callee.
    followed_calls: Vec<(InstId, GlobalId)>,
}

pub(crate) fn run(editor: &mut ModuleEditor) {
    // Callers first: by the time that an argument is replaced, the calls show the constant.
    let order: Vec<GlobalId> = call_graph::bottom_up(editor.module()).into_iter().flatten().rev().collect();
    for (function, outcome) in order.iter().zip(flow::solve(editor, &order)) {
        editor.edit_function(*function, |editor| rewrite(editor, &outcome));
    }
}

fn rewrite(editor: &mut Editor, outcome: &Outcome) {
    let subject = Subject::Function(editor.func().id());
    for arg in editor.func().args().filter(|&arg| !editor.func().is_unused(arg)).collect::<Vec<_>>() {
        let mut checks = editor.checklist::<Condition>();
        match can_replace(outcome, arg, &mut checks) {
            Ok(value) => {
                let plan = checks.with(Plan::Argument { arg, value });
                editor.commit(subject, plan, |editor, _| editor.replace_uses(arg, value.into()));
            }
            Err(blocker) => editor.refuse(subject, reasons::Refusal { arg, blocker: checks.with(blocker) }),
        }
    }
    // The calls themselves stay, as the evidence for the arguments of their callees.
    for &(call, callee) in &outcome.followed_calls {
        if let Lattice::Constant(value) = outcome.solution.of(call.into())
            && !editor.func().is_unused(call)
        {
            let plan = editor.checklist::<Condition>().with(Plan::Result { call, callee, value });
            editor.commit(call, plan, |editor, _| editor.replace_uses(call, value.into()));
        }
    }
    sccp::rewrite(editor, &outcome.solution);
}

fn can_replace(outcome: &Outcome, arg: ArgId, checks: &mut Checklist) -> Result<ConstId, Blocker> {
    let known =
        outcome.unknown_callers.map_or(Ok("it is local to the module, and only ever called by name"), Err);
    checks.prove(Condition::CallsKnown, known)?;
    let agreed = match outcome.solution.of(arg.into()) {
        Lattice::Constant(value) => Ok(value),
        _ => Err(outcome.origins[arg.as_u32() as usize].1.unwrap_or(Blocker::NeverCalled)),
    };
    checks.check(Condition::OneConstant, agreed)
}
