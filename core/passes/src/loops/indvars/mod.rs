//! `indvars`: uses what scalar evolution knows of induction variables.
//!
//! No stage changes the CFG. An exit that is never taken gets a constant condition, for `simplifycfg`.

mod exit_values;
mod redundant;
mod widen;

use passlens_analysis::Facts;
use passlens_analysis::values::{Expr, ScalarEvolution};
use passlens_ir::{BinOp, Flags, Function, InstId, Module, Op, Value};
use strum::{AsRefStr, VariantNames};

use super::rounds::prepare;
use crate::dead_code::dce::erase_dead;
use crate::evidence::evolution::{grounds, wrap_flags};
use crate::values::correlated::comparisons;
use crate::{Editor, Explanation, Reason, prose};

pub(crate) const REASONS: &[&[&str]] = &[
    Plan::VARIANTS,
    exit_values::Plan::VARIANTS,
    exit_values::Blocker::VARIANTS,
    redundant::Plan::VARIANTS,
    widen::Plan::VARIANTS,
    widen::Blocker::VARIANTS,
];

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    NoWrap { inst: InstId, flags: Flags, recurrence: Expr, grounds: Vec<InstId> },
}

pub(crate) fn run(editor: &mut Editor) {
    if !prepare(editor) {
        return;
    }
    // What one analysis finds is true of the function as it is now, and stays so as the others are applied.
    let (func, evolution) = (editor.func(), editor.facts().scalar_evolution());
    let loops = evolution.loops();
    let in_loops =
        func.blocks().filter(|&block| loops.innermost(block).is_some()).flat_map(|block| func.insts(block));
    let is_recurrence = |&value: &Value| {
        evolution.of(value).is_some_and(|expr| expr.any(&mut |atom| atom.counter().is_some()))
    };
    let (mut verdicts, mut promises, mut loose) = (Vec::new(), Vec::new(), Vec::new());
    for inst in in_loops {
        match func[inst].op {
            Op::ICmp(_) if func.operands(inst).iter().any(is_recurrence) => {
                verdicts.extend(comparisons::judge(editor, &evolution, inst, true));
                loose.extend(func.operands(inst));
            }
            Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul)) => {
                promises.extend(infer_flags(editor.facts(), &evolution, inst, op))
            }
            _ => {}
        }
    }
    let (exit_values, twins) =
        (exit_values::plan(editor, &evolution), redundant::plan(editor.facts(), &evolution));
    drop(evolution);

    exit_values::apply(editor, exit_values, &mut loose);
    comparisons::apply(editor, verdicts);
    for plan in promises {
        let Plan::NoWrap { inst, flags, .. } = plan;
        editor.commit(inst, plan, |editor, _| editor.update(inst, |inst| inst.flags |= flags));
    }
    redundant::apply(editor, twins);
    erase_dead(editor, loose);
    widen::run(editor);
}

fn infer_flags(facts: Facts, evolution: &ScalarEvolution, inst: InstId, op: BinOp) -> Option<Plan> {
    let (func, mut flags, mut grounds) = (facts.func(), Flags::empty(), Vec::new());
    let recurrence = evolution.of(inst.into()).filter(|expr| expr.innermost().is_some())?;
    for (signed, flag) in [(false, Flags::NUW), (true, Flags::NSW)] {
        if !func[inst].flags.contains(flag)
            && let Some(proof) =
                evolution.never_wraps(op, [func.operands(inst)[0], func.operands(inst)[1]], signed, inst)
        {
            flags |= flag;
            grounds.extend(proof.grounds);
        }
    }
    (!flags.is_empty()).then_some(Plan::NoWrap { inst, flags, recurrence, grounds })
}

impl Reason for Plan {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Plan::NoWrap { inst, flags, recurrence, grounds: rests_on } = self;
        Explanation::done(prose!("{} is marked {}", *inst, wrap_flags(*flags)))
            .held("it is a recurrence", recurrence)
            .held("its result fits on every iteration", grounds(rests_on))
    }
}
