//! The edits of a rotation.
//!
//! The loop is in LCSSA form, and its header leads only to the body and to the exit. So a value of
//! the header is used in the header, on the edge to the exit, or where the body dominates. Phis in
//! the body and in the exit are all that it takes to keep SSA form.

use passlens_ir::{InsertPoint, Inst, InstId, MdKind, Op, Use, Value};

use super::Rotation;
use super::records::{self, Substitution};
use crate::{Cloner, Editor};

/// Gives the values that may have been left without a user.
pub(super) fn rotate(editor: &mut Editor, rotation: &Rotation) -> Vec<Value> {
    editor.fold_phis(rotation.body);
    let func = editor.func();
    let phis: Vec<InstId> = func.phis(rotation.header).collect();
    let originals: Vec<Value> = func.insts(rotation.header).map(Value::Inst).collect();
    let mut at_start = copy_header(editor, rotation);
    carry_into_body(editor, rotation, &at_start);
    add_guard(editor, rotation, &mut at_start);
    move_phis(editor, rotation, &phis);
    move_to_bottom(editor, rotation);
    originals.into_iter().flat_map(|original| [original, at_start.value(original)]).collect()
}

/// Does the work of the first test in the preheader, and gives the values that come of it.
fn copy_header(editor: &mut Editor, &Rotation { preheader, header, .. }: &Rotation) -> Cloner {
    let (mut at_start, end) = (Cloner::within_function(".first"), editor.func().terminator(preheader));
    for inst in editor.func().insts(header).collect::<Vec<_>>() {
        let (func, facts) = (editor.func(), editor.facts());
        if func[inst].op.is_phi() {
            at_start
                .map(inst, func.incoming_from(inst, preheader).expect("the preheader leads to the header"));
            continue;
        }
        let described = at_start.records_before(editor, inst);
        let operands: Vec<Value> =
            func.operands(inst).iter().map(|&operand| at_start.value(operand)).collect();
        let simplified = facts.simplify_with(inst, &operands).filter(|_| facts.is_removable(inst));
        let mut next = end;
        if func[inst].op.is_computation() && operands == func.operands(inst) {
            // It is the same in every iteration, so the copy in the preheader can be the only one.
            editor.move_to(inst, InsertPoint::Before(end));
        } else if let Some((value, _)) = simplified {
            at_start.map(inst, value);
        } else if !func[inst].op.is_terminator() {
            next = at_start.clone_inst(editor, inst, InsertPoint::Before(end));
        }
        let earlier = if next == end { Vec::new() } else { editor.take_records(end) };
        earlier.into_iter().chain(described).for_each(|record| editor.add_record(next, record));
    }
    at_start
}

/// What the header computed now reaches the body from the preheader or from the bottom.
fn carry_into_body(editor: &mut Editor, rotation: &Rotation, at_start: &Cloner) {
    let Rotation { preheader, header, body, .. } = *rotation;
    let computed: Vec<InstId> =
        editor.func().insts(header).filter(|&inst| !editor.func()[inst].op.is_phi()).collect();
    for inst in computed.into_iter().rev() {
        let func = editor.func();
        let uses: Vec<Use> = func.uses(inst).filter(|&site| func.block_of_use(site) != header).collect();
        if !uses.is_empty() {
            let phi = Inst {
                name: editor.derived_name(func[inst].name, ".top"),
                ..Inst::new(Op::Phi, func[inst].ty)
            };
            let values = [at_start.value(inst.into()), inst.into()];
            let phi = editor.insert_with_blocks(phi, &values, &[preheader, header], InsertPoint::Start(body));
            uses.into_iter().for_each(|site| editor.set_operand(site.user, site.index, phi.into()));
        }
    }
}

/// Ends the preheader with the first test, unless that is known to pass.
fn add_guard(editor: &mut Editor, rotation: &Rotation, at_start: &mut Cloner) {
    let Rotation { preheader, header, body, exit, .. } = *rotation;
    let (func, module) = (editor.func(), editor.module);
    let (jump, test) = (func.terminator(preheader), func.terminator(header));
    let condition = at_start.value(func.operands(test)[0]);
    if condition == module.constants.bool(func.named_blocks(test)[0] == body).into() {
        return editor.set_named_block(jump, 0, body);
    }
    editor.erase(jump);
    let guard = at_start.clone_inst(editor, test, InsertPoint::End(preheader));
    editor.update(guard, |guard| guard.metadata = module.metadata.with(guard.metadata, MdKind::Loop, None));
    at_start.extend_phis(editor, exit, header, preheader);
}

/// The phis go to the new top of the loop. The old header, now at the bottom, is one iteration
/// ahead of them, so it uses the values that they are about to get.
fn move_phis(editor: &mut Editor, rotation: &Rotation, phis: &[InstId]) {
    let Rotation { header, body, latch, .. } = *rotation;
    let func = editor.func();
    let next =
        Substitution(phis.iter().filter_map(|&phi| Some((phi, func.incoming_from(phi, latch)?))).collect());
    let uses = phis.iter().flat_map(|&phi| func.uses(phi).map(move |site| (site, Value::Inst(phi))));
    let ahead: Vec<_> = uses.filter(|&(site, _)| func.block_of_use(site) == header).collect();
    records::substitute_in(editor, header, &next);
    ahead.into_iter().for_each(|(site, phi)| editor.set_operand(site.user, site.index, next.of(phi)));
    editor.rename_incoming(header, latch, header);
    phis.iter().rev().for_each(|&phi| editor.move_to(phi, InsertPoint::Start(body)));
}

/// The branch of the old header now closes the loop, so it takes over the loop's metadata.
fn move_to_bottom(editor: &mut Editor, &Rotation { header, latch, .. }: &Rotation) {
    let metadata = &editor.module.metadata;
    let [test, back] = [header, latch].map(|block| editor.func().terminator(block));
    let marking = editor.facts().metadata(back, MdKind::Loop);
    editor.update(test, |test| test.metadata = metadata.with(test.metadata, MdKind::Loop, marking));
    if editor.func()[back].op == Op::Br {
        editor.absorb_successor(latch);
    } else {
        editor.update(back, |back| back.metadata = metadata.with(back.metadata, MdKind::Loop, None));
    }
}
