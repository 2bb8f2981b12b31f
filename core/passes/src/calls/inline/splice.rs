//! Puts the copy of a body in place of the call: arguments in, the result out.

use passlens_ir::attributes::TypedAttr;
use passlens_ir::{Align, ArgId, BlockId, InsertPoint, Inst, InstId, Op, TypeId, Value};

use super::callee::Callee;
use super::copy::AtCall;
use super::intrinsics::Helper;
use super::unwind;
use crate::{Cloner, Editor};

pub(super) fn inline(editor: &mut Editor, call: InstId, callee: &Callee) {
    let mut slots = Vec::new();
    let args: Vec<Value> =
        callee.body.args().map(|arg| pass_argument(editor, call, callee, arg, &mut slots)).collect();
    let (body, entry) = (&callee.body, callee.body.entry());
    let mut cloner = Cloner::from_callee(body.clone(), &args, ".i", AtCall::new(editor, call, callee));
    // The slots go to the caller's entry, so that a call in a loop does not grow the stack.
    for slot in body.insts_backward(entry).filter(|&inst| matches!(body[inst].op, Op::Alloca { .. })) {
        cloner.clone_inst(editor, slot, InsertPoint::Start(editor.func().entry()));
    }
    // Markers keep the slots fresh for each run of the copy.
    for &slot in &callee.unmarked_slots {
        let slot = cloner.value(slot.into());
        Helper::LifetimeStart.call(editor, &[slot], &[], call, InsertPoint::Before(call));
        slots.push(slot);
    }
    let end = body.terminator(entry);
    let after = match editor.func().next_inst(call) {
        Some(next) if body[end].op == Op::Ret => {
            cloner.clone_straight(editor, entry, next);
            replace_call(editor, call, body.operands(end).first().map(|&result| cloner.value(result)));
            next
        }
        _ => splice_blocks(editor, call, callee, cloner),
    };
    for slot in slots {
        Helper::LifetimeEnd.call(editor, &[slot], &[], call, InsertPoint::Before(after));
    }
}

/// A `byval` argument is the callee's own copy, so it gets a slot, which is added to `slots`.
fn pass_argument(
    editor: &mut Editor,
    call: InstId,
    callee: &Callee,
    arg: ArgId,
    slots: &mut Vec<Value>,
) -> Value {
    let (module, index) = (editor.module, arg.as_u32() as usize);
    let (given, attrs) = (editor.func().operands(call)[index + 1], module.attrs_of(callee.id).param(index));
    let Some(allocated) = attrs.typed(TypedAttr::ByVal) else { return given };
    let align = module.layout.preferred_align(allocated).max(attrs.align().unwrap_or(Align::ONE));
    let op = Op::Alloca { allocated, align, inalloca: false, swifterror: false };
    let slot =
        Inst { name: editor.derived_name(callee.body[arg].name, ".copy"), ..Inst::new(op, TypeId::PTR) };
    let one = module.constants.int(TypeId::I32, 1);
    let slot = editor.insert(slot, &[one.into()], InsertPoint::Start(editor.func().entry())).into();
    let size = module.layout.alloc_size(allocated).expect("its size was checked");
    let args = [
        slot,
        given,
        module.constants.int(TypeId::I64, size as i64).into(),
        module.constants.bool(false).into(),
    ];
    Helper::LifetimeStart.call(editor, &[slot], &[], call, InsertPoint::Before(call));
    Helper::Memcpy.call(editor, &args, &[align], call, InsertPoint::Before(call));
    slots.push(slot);
    slot
}

fn replace_call(editor: &mut Editor, call: InstId, result: Option<Value>) {
    match result {
        Some(result) => editor.replace(call, result),
        None => editor.erase(call),
    }
}

/// Gives the first instruction that runs after the copy has returned.
fn splice_blocks(editor: &mut Editor, call: InstId, callee: &Callee, mut cloner: Cloner<AtCall>) -> InstId {
    let block = editor.func().block_of(call);
    let rest = continuation(editor, call, callee);
    let after = editor.func().first_non_phi(rest);
    cloner.clone_blocks(editor, &callee.blocks, Some(rest));
    let (entry, copies) = (cloner.block(callee.body.entry()), Vec::from_iter(cloner.copies()));
    let result = join_returns(editor, call, &copies, rest);
    if let Some(result) = result {
        editor.replace_uses(call, result);
    }
    if matches!(editor.func()[call].op, Op::Invoke(_)) {
        unwind::redirect(editor, call, &copies);
    }
    replace_call(editor, call, result);
    editor.append_jump(block, entry, call);
    editor.absorb_successor(block);
    after
}

/// A new block for what follows the call.
fn continuation(editor: &mut Editor, call: InstId, callee: &Callee) -> BlockId {
    let (module, block) = (editor.module, editor.func().block_of(call));
    let name = Some(module.symbols.intern(format!("{}.exit", module.name_of(callee.id))));
    let Some(&normal) = editor.func().named_blocks(call).first() else {
        return editor.split_after(call, name);
    };
    let rest = editor.add_block(name, editor.func().next_block(block));
    editor.append_jump(rest, normal, call);
    editor.rename_incoming(normal, block, rest);
    rest
}

/// Turns each copied `ret` into a jump to `rest`, and gives the value that they return.
fn join_returns(editor: &mut Editor, call: InstId, copies: &[InstId], rest: BlockId) -> Option<Value> {
    let (mut values, mut sources) = (Vec::new(), Vec::new());
    for &ret in copies {
        if editor.func()[ret].op == Op::Ret {
            let source = editor.func().block_of(ret);
            values.extend_from_slice(editor.func().operands(ret));
            sources.push(source);
            editor.erase(ret);
            editor.append_jump(source, rest, ret);
        }
    }
    let Inst { ty, name, .. } = editor.func()[call];
    match values[..] {
        _ if ty == TypeId::VOID => None,
        [] => Some(editor.module.constants.poison(ty).into()),
        [only] => Some(only),
        _ => Some(
            editor
                .insert_with_blocks(
                    Inst { name, ..Inst::new(Op::Phi, ty) },
                    &values,
                    &sources,
                    InsertPoint::Start(rest),
                )
                .into(),
        ),
    }
}
