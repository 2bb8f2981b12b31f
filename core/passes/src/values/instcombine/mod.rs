//! `instcombine`: rewrites a few instructions at a time into fewer, or into a standard form.
//!
//! Nearly all that it knows is in the table of [`rows`]. What a row cannot say is in `phis`, `addresses`,
//! `pointers` and `branches`.

mod addresses;
mod branches;
mod matching;
mod phis;
mod pointers;
mod reasons;
mod rewrite;
pub mod rows;

use cranelift_entity::EntitySet;
use passlens_ir::{BinOp, InstId, Op, Value};
pub(crate) use reasons::{Blocker, Combined, Plan};
use rewrite::Choice;
use smallvec::SmallVec;

use super::instsimplify;
use crate::Editor;
use crate::dead_code::dce::erase_dead;
use crate::runner::VERIFY_EACH;

/// How many rewrites a function may get for each instruction. Real code needs less than one.
const REWRITES_PER_INST: usize = 16;

pub(crate) fn run(editor: &mut Editor) {
    let mut forced = EntitySet::new();
    let is_settled =
        (0..editor.number("max-iterations").unwrap_or(1)).any(|_| !combine_all(editor, &mut forced));
    if editor.switch("verify-fixpoint") == Some(true) && !is_settled && combine_all(editor, &mut forced) {
        editor.fail("one more iteration finds more to do; raise `max-iterations`".into());
    }
    if editor.options().record {
        for inst in reachable_insts(editor) {
            if let Some(Choice::Refused(blocker)) = rewrite::choose_row(editor, inst) {
                editor.refuse(inst, blocker);
            }
        }
    }
}

/// Only in unreachable code can an instruction use itself, which would send a row round for ever.
fn reachable_insts(editor: &Editor) -> Vec<InstId> {
    let dominators = editor.facts().dominators();
    dominators.reverse_postorder().iter().flat_map(|&block| editor.func().insts(block)).collect()
}

/// One iteration. It says whether it changed anything.
fn combine_all(editor: &mut Editor, forced: &mut EntitySet<InstId>) -> bool {
    let (epoch, dominators) = (editor.func().epoch(), editor.facts().dominators());
    // A stack with the first instruction on top, so that operands are in their standard form before their users.
    let mut worklist = reachable_insts(editor);
    worklist.reverse();
    let mut queued = EntitySet::new();
    queued.extend(worklist.iter().copied());
    let mut budget = REWRITES_PER_INST * worklist.len();
    while let Some(inst) = worklist.pop() {
        queued.remove(inst);
        let func = editor.func();
        if !func.has_inst(inst) || !dominators.is_reachable(func.block_of(inst)) {
            continue;
        }
        let (first_new, before) = (func.inst_capacity(), func.epoch());
        let operands = SmallVec::<[Value; 4]>::from_slice(func.operands(inst));
        let mut users = SmallVec::<[InstId; 4]>::new();
        combine(editor, inst, forced, &mut users);
        if editor.func().epoch() == before {
            continue;
        }
        erase_dead(editor, operands.iter().copied());
        let func = editor.func();
        // A row may want an operand to have one use, and now it may.
        users.extend(operands.iter().filter_map(|&operand| Some(func.only_use(operand)?.user)));
        let new = (first_new..func.inst_capacity()).rev().map(|id| InstId::from_u32(id as u32));
        worklist.extend(users.into_iter().chain([inst]).chain(new).filter(|&next| queued.insert(next)));
        budget -= 1;
        if budget == 0 {
            if VERIFY_EACH {
                editor.fail("some rows undo each other".into());
            }
            break;
        }
    }
    // These change the CFG, so they wait until no more dominators are needed.
    for &block in dominators.reverse_postorder() {
        branches::simplify_test(editor, editor.func().terminator(block));
    }
    editor.func().epoch() != epoch
}

/// Makes the first change that `inst` allows. `users` gets those that it had before.
fn combine(
    editor: &mut Editor,
    inst: InstId,
    forced: &mut EntitySet<InstId>,
    users: &mut SmallVec<[InstId; 4]>,
) {
    if editor.func().is_unused(inst) {
        return erase_dead(editor, [inst.into()]);
    }
    users.extend(editor.func().users(inst));
    if instsimplify::simplify(editor, inst).is_some() {
        return;
    }
    let (found, reason) = match rewrite::choose_row(editor, inst) {
        Some(Choice::Fires(found, checks)) => (found.clone(), checks.with(Plan::Fired(found))),
        Some(Choice::Refused(refusal)) if editor.is_forced(inst) && forced.insert(inst) => {
            let Blocker::Missed(found, obstacle) = refusal.reason;
            (found.clone(), refusal.checks.with(Plan::FiredByForce(found, obstacle)))
        }
        _ => {
            match editor.func()[inst].op {
                Op::Phi => phis::sink_common_operation(editor, inst),
                Op::Load(_) => {
                    pointers::load_both(editor, inst).or_else(|| phis::fold_into_phi(editor, inst))
                }
                Op::ICmp(predicate) => pointers::test_for_null(editor, inst, predicate)
                    .or_else(|| phis::fold_into_phi(editor, inst)),
                Op::Gep { .. } => {
                    addresses::add_offsets(editor, inst).or_else(|| addresses::take_offset_out(editor, inst))
                }
                Op::Binary(BinOp::Sub) => addresses::subtract_addresses(editor, inst),
                _ => phis::fold_into_phi(editor, inst),
            };
            return;
        }
    };
    editor.commit(inst, reason, |editor, _| rewrite::replace_root(editor, found));
}
