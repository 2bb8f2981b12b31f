//! Scalar replacement of aggregates: cuts a stack slot into parts, and puts the parts into SSA form.
//!
//! `slices` finds which bytes each instruction touches, `parts` decides where to cut, and `rewrite`
//! gives each part a slot of its own. The algorithm of `mem2reg` does the rest.

mod fragments;
mod parts;
mod reasons;
mod rewrite;
mod slices;
mod values;

use std::collections::VecDeque;

use passlens_analysis::Facts;
use passlens_ir::{Function, InstId, Op};
use reasons::Condition;
pub(crate) use reasons::{Blocker, Plan};
use rustc_hash::FxHashSet;

use crate::ssa::mem2reg::{self, Declarations};
use crate::{Checklist, Editor};

/// Each round sees through one more level of slots that hold the addresses of slots.
const MOST_ROUNDS: u32 = 16;

pub(crate) struct Split {
    slot: InstId,
    uses: slices::Uses,
    parts: Vec<parts::Part>,
}

pub(crate) fn run(editor: &mut Editor) {
    let mut rounds = 0;
    editor.repeat_until_stable(|editor| {
        let before = editor.func().epoch();
        split_slots(editor);
        promote_slots(editor);
        rounds += 1;
        editor.func().epoch() != before && rounds < MOST_ROUNDS
    });
}

fn slots(func: &Function) -> Vec<InstId> {
    func.insts(func.entry()).filter(|&inst| matches!(func[inst].op, Op::Alloca { .. })).collect()
}

fn split_slots(editor: &mut Editor) {
    let mut declarations = Declarations::find(editor.func());
    let mut worklist = VecDeque::from(slots(editor.func()));
    let mut waiting = FxHashSet::default();
    while let Some(slot) = worklist.pop_front() {
        let facts = editor.facts();
        let Op::Alloca { allocated, .. } = facts.func()[slot].op else { continue };
        let is_promotable =
            || mem2reg::can_promote(facts, slot, &mut editor.checklist::<mem2reg::Condition>()).is_ok();
        if !facts.module().types.is_aggregate(allocated) && slices::is_used_whole(facts, slot) {
            continue;
        }
        let mut checks = editor.checklist::<Condition>();
        match can_split(facts, slot, &mut checks) {
            Ok(split) => {
                // A copy to or from this slot becomes loads and stores, which may free the other one.
                let partners = split.uses.partners(facts);
                worklist.extend(partners.into_iter().filter(|partner| waiting.remove(partner)));
                editor.commit(slot, checks.with(Plan::Split(split)), |editor, checked| {
                    let Plan::Split(split) = &checked.reason;
                    rewrite::apply(editor, split, &mut declarations);
                });
            }
            Err(_) if is_promotable() => {}
            Err(blocker) => {
                if matches!(blocker, Blocker::CopiedThrough { .. }) {
                    waiting.insert(slot);
                }
                editor.refuse(slot, checks.with(blocker));
            }
        }
    }
}

fn can_split(facts: Facts, slot: InstId, checks: &mut Checklist) -> Result<Split, Blocker> {
    let reached = checks.check(Condition::OnlyAccessed, slices::follow(facts, slot))?;
    let mut uses = checks.check(Condition::KnownPlaces, slices::locate(facts, slot, reached))?;
    checks.check(Condition::Plain, uses.are_plain(facts, slot))?;
    let parts =
        uses.cut_into_scalars(facts, slot).and_then(|()| parts::choose(facts.module(), slot, &uses.slices));
    Ok(Split { slot, uses, parts: checks.check(Condition::FitsValue, parts)? })
}

fn promote_slots(editor: &mut Editor) {
    let mut declarations = Declarations::find(editor.func());
    for slot in slots(editor.func()) {
        let mut checks = editor.checklist::<mem2reg::Condition>();
        if let Ok(variable) = mem2reg::can_promote(editor.facts(), slot, &mut checks) {
            mem2reg::promote(editor, variable, checks, &mut declarations);
        }
    }
}
