//! Lazy code motion: removes a computation that some paths have made already, by making it on the others.
//!
//! The sets come from [`LazyCodeMotion`]. A copy goes only where every path would have computed the expression
//! anyway, and as late as it can, so no path gets longer and no value lives longer than it must.

mod legality;
mod reasons;

use std::collections::BTreeMap;

use legality::{Edge, Sets};
use passlens_analysis::dataflow::LazyCodeMotion;
use passlens_ir::{BlockId, InsertPoint, InstId, Op};
use reasons::{Blocker, Condition, Plan, Repeated, TooLarge};
use rustc_hash::FxHashMap;
use strum::VariantNames;

use crate::Editor;
use crate::ssa::builder::SsaBuilder;
use crate::values::merge::{Position, merged, weakened};

pub(crate) const REASONS: &[&[&str]] =
    &[Plan::VARIANTS, Repeated::VARIANTS, Blocker::VARIANTS, TooLarge::VARIANTS];

/// Moving `a + b` may free `(a + b) * c` to move in the next round.
const MOST_ROUNDS: usize = 12;

pub(crate) fn run(editor: &mut Editor) {
    let mut rounds = 1..MOST_ROUNDS;
    editor.repeat_until_stable(|editor| round(editor) && rounds.next().is_some());
}

fn round(editor: &mut Editor) -> bool {
    let (facts, mut plans, mut refusals, mut repeats) = (editor.facts(), Vec::new(), Vec::new(), Vec::new());
    let Ok(sets) = LazyCodeMotion::of_repeated(facts).and_then(|sets| Sets::new(facts, sets)) else {
        editor.refuse(editor.func().entry(), TooLarge::TooLarge);
        return false;
    };
    // For each expression, its first computation in each block.
    let mut computations = BTreeMap::<usize, Vec<InstId>>::new();
    for &block in facts.dominators().reverse_postorder() {
        for inst in facts.func().insts(block).filter(|&inst| facts.is_expression(inst)) {
            let Some(expression) = sets.expression_of(inst) else {
                let mut checks = editor.checklist::<Condition>();
                let blocker = Sets::is_redundant(inst, false, &mut checks).err();
                refusals.extend(blocker.map(|blocker| (inst, checks.with(blocker))));
                continue;
            };
            let earlier = computations.entry(expression).or_default();
            match earlier.last().filter(|&&first| facts.func().block_of(first) == block) {
                Some(&first) => repeats.push(Repeated::InBlock { inst, first }),
                None => earlier.push(inst),
            }
        }
    }
    for (expression, insts) in computations {
        let (mut deleted, mut kept, mut passed) = (Vec::new(), Vec::new(), None);
        for inst in insts {
            let mut checks = editor.checklist::<Condition>();
            match sets.can_delete(inst, expression, &mut checks) {
                Ok(()) => {
                    deleted.push(inst);
                    passed.get_or_insert(checks);
                }
                Err(blocker) => {
                    kept.push(inst);
                    refusals.push((inst, checks.with(blocker)));
                }
            }
        }
        let edges = sets.insertions(expression).to_vec();
        plans.extend(passed.map(|checks| checks.with(Plan::Redundant { deleted, kept, edges })));
    }

    let mut changed = false;
    for repeated @ Repeated::InBlock { inst, first } in repeats {
        changed |= editor.commit(inst, repeated, |editor, _| merge_into(editor, inst, first)).is_some();
    }
    let mut blocks_on_edges = FxHashMap::default();
    for plan in plans {
        let Plan::Redundant { deleted, .. } = &plan.reason;
        changed |= editor
            .commit(deleted[0], plan, |editor, plan| apply(editor, &plan.reason, &mut blocks_on_edges))
            .is_some();
    }
    refusals.into_iter().for_each(|(inst, refusal)| editor.refuse(inst, refusal));
    changed
}

const NO_CALL: &str = "only calls can fail to merge";

fn merge_into(editor: &mut Editor, inst: InstId, first: InstId) {
    let both = merged(editor.facts(), first, inst, Position::Stays).expect(NO_CALL);
    editor.update(first, |first| *first = both);
    editor.merge(inst, first);
}

fn apply(editor: &mut Editor, plan: &Plan, blocks_on_edges: &mut FxHashMap<Edge, BlockId>) {
    let Plan::Redundant { deleted, kept, edges } = plan;
    let (model, data) = (deleted[0], editor.func()[deleted[0]]);
    let mut holders: Vec<(InstId, Position)> = kept.iter().map(|&inst| (inst, Position::Stays)).collect();
    for &edge in edges {
        let block = *blocks_on_edges.entry(edge).or_insert_with(|| block_on(editor, edge));
        let (name, operands) =
            (editor.derived_name(data.name, ".lcm"), editor.func().operands(model).to_vec());
        let place = InsertPoint::Before(editor.func().terminator(block));
        holders.push((editor.clone_with(model, name, &operands, place), Position::Moves));
    }
    let mut builder = SsaBuilder::new(data.ty, editor.derived_name(data.name, ".phi"));
    // Whatever may give its value to a deleted computation must be poison no more often than that was.
    let (facts, func) = (editor.facts(), editor.func());
    let weakest = deleted
        .iter()
        .fold(data, |all, &it| weakened(facts, all, &func[it], Position::Moves).expect(NO_CALL));
    for (holder, position) in holders {
        let weak = weakened(editor.facts(), editor.func()[holder], &weakest, position).expect(NO_CALL);
        editor.update(holder, |holder| *holder = weak);
        builder.define(editor.func().block_of(holder), holder.into());
    }
    for &inst in deleted {
        let value = builder.value_on_entry(editor, editor.func().block_of(inst));
        match value.as_inst().filter(|&holder| !editor.func()[holder].op.is_phi()) {
            Some(holder) => editor.merge(inst, holder),
            None => editor.replace(inst, value),
        }
    }
}

/// A block whose end runs exactly when the edge is taken.
fn block_on(editor: &mut Editor, (from, to): Edge) -> BlockId {
    if editor.func()[editor.func().terminator(from)].op == Op::Br {
        return from;
    }
    let name = editor.derived_name(editor.func()[to].name, ".edge");
    editor.split_predecessors(to, &[from], name, false)
}
