//! `correlated-propagation`: uses what the branches on the way have shown about a value.
//!
//! Every fact is true of the function as it came in, and no change alters what a value is. So all
//! changes are planned first, from one analysis, and none can rest on another.

mod checks;
pub(crate) mod comparisons;
mod operations;

use operations::Finding;
use passlens_analysis::Loops;
use passlens_ir::{Function, InstId, Op};
use strum::VariantNames;

use crate::Editor;

pub(crate) const REASONS: &[&[&str]] =
    &[comparisons::Plan::VARIANTS, checks::Stays::VARIANTS, Finding::VARIANTS];

pub(crate) fn run(editor: &mut Editor) {
    let (facts, func) = (editor.facts(), editor.func());
    let (dominators, evolution) = (facts.dominators(), facts.scalar_evolution());
    let insts = dominators.reverse_postorder().iter().flat_map(|&block| func.insts(block));
    let (tests, others): (Vec<InstId>, Vec<InstId>) =
        insts.partition(|&inst| matches!(func[inst].op, Op::ICmp(_)));
    let verdicts: Vec<_> = tests
        .into_iter()
        .filter_map(|test| {
            comparisons::judge(editor, &evolution, test, is_relation(func, evolution.loops(), test))
        })
        .collect();
    let findings: Vec<_> =
        others.into_iter().filter_map(|inst| operations::examine(facts, &evolution, inst)).collect();
    drop(evolution);
    // These name their uses by position, so they go before anything that erases or reorders.
    let (choices, others): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|it| matches!(it, Finding::ChoiceAtUses(..)));
    choices.into_iter().for_each(|finding| operations::apply(editor, finding));
    comparisons::apply(editor, verdicts);
    others.into_iter().for_each(|finding| operations::apply(editor, finding));
}

/// Against a constant, ranges say nearly all that can be said. The tests that end a loop are left to `indvars`.
fn is_relation(func: &Function, loops: &Loops, test: InstId) -> bool {
    let ends_loop = |user: InstId| {
        let id = loops.innermost(func.block_of(user)).filter(|_| func[user].op == Op::CondBr);
        id.is_some_and(|id| func.named_blocks(user).iter().any(|&to| !loops.contains(id, to)))
    };
    matches!(func[test].op, Op::ICmp(predicate) if !predicate.is_equality())
        && func.operands(test).iter().all(|operand| operand.as_const().is_none())
        && !func.only_use(test).is_some_and(|site| ends_loop(site.user))
}
