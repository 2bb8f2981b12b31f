//! If-conversion: runs both sides of a small `if`, and lets a `select` pick the result.

use cranelift_entity::EntitySet;
use passlens_ir::{BlockId, Function, InsertPoint, Inst, InstId, MdKind, Op, Value};

use super::reasons::{Condition, Listed};
use super::{Cleanup, jump_target};
use crate::dead_code::dce::erase_dead;
use crate::{Checklist, Editor, require};

/// How many instructions may run in vain, and how many selects may be added, to save one branch.
const MOST_SPECULATED: usize = 2;
const MOST_SELECTS: usize = 2;

struct Diamond {
    head: BlockId,
    /// The block from which each side enters `join`. A side without a block of its own has `head`.
    sides: [BlockId; 2],
    join: BlockId,
    speculated: Vec<InstId>,
    /// The phis of `join` that tell the sides apart, with the value of each side.
    choices: Vec<(InstId, [Value; 2])>,
}

pub(super) fn convert(editor: &mut Editor, head: BlockId, headers: &EntitySet<BlockId>) {
    let Some((sides, join)) = find_sides(editor.func(), head).filter(|&(_, join)| !headers.contains(join))
    else {
        return;
    };
    if decides_next_branch(editor.func(), sides, join) {
        return;
    }
    let mut checks = editor.checklist::<Condition>();
    let Ok(diamond) = can_flatten(editor.func(), head, sides, join, &mut checks) else { return };
    let branch = editor.func().terminator(head);
    let condition = editor.func().operands(branch)[0];
    let reason = Cleanup::Selected { head, join, checks };
    editor.commit(branch, reason, |editor, _| flatten(editor, &diamond));
    erase_dead(editor, [condition]);
}

fn find_sides(func: &Function, head: BlockId) -> Option<([BlockId; 2], BlockId)> {
    let (Op::CondBr, &[yes, no]) = (func[func.terminator(head)].op, func.successors(head)) else {
        return None;
    };
    let past = |side: BlockId| {
        jump_target(func, side).filter(|_| func.predecessors(side).len() == 1 && !func[side].address_taken)
    };
    match (past(yes), past(no)) {
        (Some(join), Some(other)) if join == other => Some(([yes, no], join)),
        (Some(join), _) if join == no => Some(([yes, head], join)),
        (_, Some(join)) if join == yes => Some(([head, no], join)),
        _ => None,
    }
}

/// Jump threading will then send each side its own way, which a `select` would prevent.
fn decides_next_branch(func: &Function, sides: [BlockId; 2], join: BlockId) -> bool {
    let branch = func.terminator(join);
    let brings_constant = |phi, side| func.incoming_from(phi, side).is_some_and(|it| it.as_const().is_some());
    func[branch].op == Op::Switch
        && func.operands(branch)[0].as_inst().is_some_and(|phi| {
            func[phi].op.is_phi()
                && func.block_of(phi) == join
                && sides.iter().all(|&side| brings_constant(phi, side))
        })
}

fn can_flatten(
    func: &Function,
    head: BlockId,
    sides: [BlockId; 2],
    join: BlockId,
    checks: &mut Checklist,
) -> Result<Diamond, ()> {
    let insts = sides.iter().filter(|&&side| side != head).flat_map(|&side| func.insts(side));
    let speculated: Vec<InstId> =
        insts.filter(|&inst| func[inst].op != Op::Br).take(MOST_SPECULATED + 1).collect();
    let is_cheap = speculated.len() <= MOST_SPECULATED
        && speculated.iter().all(|&inst| is_cheap_and_harmless(func[inst].op));
    checks.prove(Condition::Speculatable, require(is_cheap, ()).map(|()| Listed(speculated.clone())))?;
    let values = |phi| Some((phi, [func.incoming_from(phi, sides[0])?, func.incoming_from(phi, sides[1])?]));
    let choices: Vec<_> = func.phis(join).filter_map(values).filter(|(_, [yes, no])| yes != no).collect();
    let phis = || Listed(choices.iter().map(|&(phi, _)| phi).collect());
    checks.prove(Condition::FewSelects, require(choices.len() <= MOST_SELECTS, ()).map(|()| phis()))?;
    Ok(Diamond { head, sides, join, speculated, choices })
}

fn is_cheap_and_harmless(op: Op) -> bool {
    op.is_computation() && !matches!(op, Op::Binary(op) if op.is_division() || op.is_float())
}

/// Flags may stay: a `select` is not poisoned by the value that it does not pick.
fn flatten(editor: &mut Editor, diamond: &Diamond) {
    let Diamond { head, sides, join, .. } = *diamond;
    let branch = editor.func().terminator(head);
    let Inst { location, metadata, .. } = editor.func()[branch];
    let metadata = editor
        .module
        .metadata
        .filtered(metadata, |kind| matches!(kind, MdKind::Prof | MdKind::Unpredictable));
    diamond.speculated.iter().for_each(|&inst| editor.move_to(inst, InsertPoint::Before(branch)));
    let kept = if sides[1] == head { head } else { sides[0] };
    for &(phi, [yes, no]) in &diamond.choices {
        let func = editor.func();
        let name = editor.derived_name(func[phi].name, ".sel");
        let select = Inst { name, location, metadata, ..Inst::new(Op::Select, func[phi].ty) };
        let index =
            func.named_blocks(phi).iter().position(|&from| from == kept).expect("it is a predecessor");
        let select = editor.insert(select, &[func.operands(branch)[0], yes, no], InsertPoint::Before(branch));
        editor.set_operand(phi, index, select.into());
    }
    editor.jump_to(head, if kept == head { join } else { kept });
    let dropped = if kept == sides[0] { sides[1] } else { sides[0] };
    editor.erase_unreachable(&[dropped]);
    if kept != head {
        // Its debug records describe one side only.
        editor.take_records(editor.func().terminator(kept));
        editor.absorb_successor(head);
    }
}
