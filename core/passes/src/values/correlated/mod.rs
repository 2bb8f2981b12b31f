//! `correlated-propagation`: uses what the branches on the way have shown about a value.
//!
//! Every fact is true of the function as it came in, and no change alters what a value is. So all
//! changes are planned first, from one analysis, and none can rest on another.

mod checks;
pub(crate) mod comparisons;
mod operations;

use operations::Finding;
use passlens_ir::{InstId, Op};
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
    let verdicts: Vec<_> =
        tests.into_iter().filter_map(|test| comparisons::judge(editor, &evolution, test)).collect();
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
