//! The edits of each way to unroll. All make a row of copies, and differ in how its two ends are tied.

use passlens_ir::{BinOp, BlockId, InsertPoint, Inst, InstId, IntPredicate, MdKind, Op, TypeId, Value};

use super::copies::{First, Row, tidy};
use super::marking::after_unrolling;
use super::{Plan, Unrolling};
use crate::Editor;
use crate::loops::shape::{Shape, decide};

/// Gives the blocks of all the loops that come of it.
pub(super) fn apply(
    editor: &mut Editor,
    shape: &Shape,
    unrolling: &Unrolling,
    count: Option<Value>,
) -> Vec<BlockId> {
    let (plan, copies) = (unrolling.plan, unrolling.plan.copies());
    let first = match plan {
        Plan::Fully { .. } | Plan::Partly { .. } => First::Original,
        Plan::WithRemainder { .. } => First::Looping,
        Plan::Peeled { .. } => First::Once,
    };
    let marking = |editor: &Editor, part| Some(after_unrolling(editor.facts(), shape.latch, part));
    let unrolled =
        matches!(plan, Plan::Partly { .. } | Plan::WithRemainder { .. }).then(|| marking(editor, "unrolled"));
    shape.forget_later_records(editor);
    let row = Row::new(editor, shape, copies, first);
    let mut blocks = row.blocks();
    let last = match (plan, count) {
        (Plan::WithRemainder { .. }, Some(count)) => {
            let remainder = marking(editor, "remainder");
            editor.set_metadata(editor.func().terminator(shape.latch), MdKind::Loop, remainder);
            let again = count_down(editor, shape, &row, copies, count);
            blocks.push(again);
            again
        }
        (Plan::Peeled { .. }, _) => {
            editor.set_named_block(editor.func().terminator(shape.preheader), 0, blocks[0]);
            let latch = row.lead_on(editor, shape.header);
            row.handed_on
                .iter()
                .for_each(|&(phi, value)| replace_pair(editor, phi, shape.preheader, value, latch));
            latch
        }
        _ => {
            let latch = row.lead_on(editor, shape.header);
            row.handed_on
                .iter()
                .for_each(|&(phi, value)| replace_pair(editor, phi, shape.latch, value, latch));
            latch
        }
    };
    editor.set_metadata(editor.func().terminator(last), MdKind::Loop, unrolled.flatten());
    decide_exits(editor, &row, unrolling);
    if matches!(plan, Plan::Fully { .. }) {
        blocks.extend(break_back_edge(editor, last, shape.header));
    }
    tidy(editor, &blocks);
    if first == First::Once {
        (0..copies).for_each(|_| fold_settled_phis(editor, shape.header));
    }
    blocks.extend(&shape.blocks);
    blocks
}

fn replace_pair(editor: &mut Editor, phi: InstId, old: BlockId, value: Value, new: BlockId) {
    let index =
        editor.func().named_blocks(phi).iter().position(|&from| from == old).expect("the edge was there");
    editor.set_operand(phi, index, value);
    editor.set_named_block(phi, index, new);
}

/// In a loop that stays one, a copy runs many times, so it cannot be sure to leave.
fn decide_exits(editor: &mut Editor, row: &Row, &Unrolling { plan, ref exits, .. }: &Unrolling) {
    let runs_once = matches!(plan, Plan::Fully { .. } | Plan::Peeled { .. });
    for exit in exits {
        for copy in 0..plan.copies() {
            let block = row.block(copy, exit.block);
            let edge = if copy == exit.copy { runs_once.then_some(exit.leave) } else { Some(exit.stay) };
            if let Some(edge) = edge {
                decide(editor, block, editor.func().successors(block)[edge]);
            }
        }
    }
}

/// The last iteration never goes round again. Gives the block that says so, if one is needed.
fn break_back_edge(editor: &mut Editor, latch: BlockId, header: BlockId) -> Option<BlockId> {
    let (func, branch) = (editor.func(), editor.func().terminator(latch));
    let edge = func.successors(latch).iter().position(|&next| next == header)?;
    if func[branch].op == Op::CondBr {
        editor.jump_to(latch, func.successors(latch)[1 - edge]);
        return None;
    }
    let name = editor.derived_name(func[header].name, ".never");
    let never = editor.split_predecessors(header, &[latch], name, false);
    editor.cut_off(editor.func().terminator(never));
    Some(never)
}

/// Makes the row a loop that goes round while a whole row of iterations is sure to be left. The old loop does the rest.
fn count_down(editor: &mut Editor, shape: &Shape, row: &Row, copies: u64, count: Value) -> BlockId {
    let (module, ty, head) = (editor.module, editor.facts().type_of(count), row.block(0, shape.header));
    let (jump, step) =
        (editor.func().terminator(shape.preheader), module.constants.int(ty, copies as i64).into());
    let location = editor.func()[jump].location;
    let append = |editor: &mut Editor, block, name: &str, op, ty, operands: &[Value], targets: &[BlockId]| {
        let name = (!name.is_empty()).then(|| module.symbols.intern(name));
        let inst = Inst { name, location, ..Inst::new(op, ty) };
        Value::from(editor.insert_with_blocks(inst, operands, targets, InsertPoint::End(block)))
    };
    let go_on_if_enough = |editor: &mut Editor, block, left| {
        let enough =
            append(editor, block, "enough", Op::ICmp(IntPredicate::Uge), TypeId::I1, &[left, step], &[]);
        append(editor, block, "", Op::CondBr, TypeId::VOID, &[enough], &[head, shape.header]);
    };
    editor.erase(jump);
    go_on_if_enough(editor, shape.preheader, count);

    let again = editor.add_block(editor.derived_name(editor.func()[head].name, ".again"), Some(shape.header));
    row.lead_on(editor, again);
    let left = editor.insert_phi(head, ty, Some(module.symbols.intern("left")));
    let fewer = append(editor, again, "left.next", Op::Binary(BinOp::Sub), ty, &[left.into(), step], &[]);
    go_on_if_enough(editor, again, fewer);
    editor.push_pair(left, count, shape.preheader);
    editor.push_pair(left, fewer, again);
    for &(phi, value) in &row.handed_on {
        replace_pair(editor, row.in_first(phi), row.block(0, shape.latch), value, again);
        editor.push_pair(phi, value, again);
    }
    again
}

fn fold_settled_phis(editor: &mut Editor, header: BlockId) {
    for phi in editor.func().phis(header).collect::<Vec<_>>() {
        if let &[first, second] = editor.func().operands(phi)
            && first == second
            && first != phi.into()
        {
            editor.replace(phi, first);
        }
    }
}
