//! Inlining at an `invoke`: exceptions that left the callee must now reach the caller's landing pad.

use passlens_ir::{BlockId, InsertPoint, Inst, InstId, MdKind, Op, Tail, Value};

use crate::Editor;

pub(super) fn redirect(editor: &mut Editor, invoke: InstId, copies: &[InstId]) {
    let func = editor.func();
    let (source, pad_block) = (func.block_of(invoke), func.named_blocks(invoke)[1]);
    let resumes: Vec<InstId> = copies.iter().copied().filter(|&inst| func[inst].op == Op::Resume).collect();
    if !resumes.is_empty() {
        forward_resumes(editor, source, pad_block, &resumes);
    }
    let incoming = incoming_from(editor, pad_block, source);
    for &call in copies.iter().rev() {
        if let Some(block) = turn_into_invoke(editor, call, pad_block) {
            incoming.iter().for_each(|&(phi, value)| editor.push_pair(phi, value, block));
        }
    }
    editor.remove_incoming(pad_block, |from| from == source);
}

fn incoming_from(editor: &Editor, block: BlockId, source: BlockId) -> Vec<(InstId, Value)> {
    let func = editor.func();
    func.phis(block).filter_map(|phi| Some((phi, func.incoming_from(phi, source)?))).collect()
}

/// Gives the block that the new `invoke` ends, if `call` is a call that may throw.
fn turn_into_invoke(editor: &mut Editor, call: InstId, pad_block: BlockId) -> Option<BlockId> {
    let (facts, data) = (editor.facts(), editor.func()[call]);
    let Op::Call(details) = data.op else { return None };
    if !facts.may_throw(call) || facts.call_site(call)?.inline_asm().is_some_and(|asm| !asm.unwind) {
        return None;
    }
    let (block, operands) = (facts.func().block_of(call), facts.func().operands(call).to_vec());
    let rest = editor.split_after(call, editor.derived_name(editor.func()[block].name, ".noexc"));
    let op = Op::Invoke(passlens_ir::Call { tail: Tail::Unmarked, ..details });
    let invoke =
        Inst { op, metadata: editor.module.metadata.with(data.metadata, MdKind::Prof, None), ..data };
    let invoke = editor.insert_with_blocks(invoke, &operands, &[rest, pad_block], InsertPoint::End(block));
    editor.replace(call, invoke.into());
    Some(block)
}

/// Only unwinding may enter a pad, so a `resume` jumps to just after it, with its exception.
fn forward_resumes(editor: &mut Editor, source: BlockId, pad_block: BlockId, resumes: &[InstId]) {
    let pad = editor.func().first_non_phi(pad_block);
    let handler = editor.split_after(pad, editor.derived_name(editor.func()[pad_block].name, ".body"));
    editor.append_jump(pad_block, handler, pad);
    let originals: Vec<InstId> = editor.func().phis(pad_block).chain([pad]).collect();
    let merge = |&original: &InstId| {
        let Inst { ty, name, .. } = editor.func()[original];
        let phi = editor.insert_phi(handler, ty, editor.derived_name(name, ".body"));
        editor.replace_uses(original, phi.into());
        editor.push_pair(phi, original.into(), pad_block);
        phi
    };
    let merged: Vec<InstId> = originals.iter().map(merge).collect();
    let incoming = incoming_from(editor, pad_block, source);
    for &resume in resumes {
        let (block, exception) = (editor.func().block_of(resume), editor.func().operands(resume)[0]);
        let values = incoming.iter().map(|&(_, value)| value).chain([exception]);
        merged.iter().zip(values).for_each(|(&phi, value)| editor.push_pair(phi, value, block));
        editor.erase(resume);
        editor.append_jump(block, handler, resume);
    }
}
