//! A load from one of two slots becomes a choice between two loads, as after `std::min(a, b)`.
//!
//! The slots are then only loaded and stored, so their values can be followed.

use passlens_ir::{Attachments, InsertPoint, Inst, InstId, Op, Value};

use super::Combined;
use crate::Editor;

pub(super) fn load_both(editor: &mut Editor, load: InstId) -> Option<()> {
    let (facts, func) = (editor.facts(), editor.func());
    let access = func[load].op.access().filter(|access| access.is_simple())?;
    let select = func.operands(load)[0].as_inst().filter(|&select| func[select].op == Op::Select)?;
    let &[condition, yes, no] = func.operands(select) else { return None };
    let is_slot =
        |pointer: Value| pointer.as_inst().is_some_and(|inst| matches!(func[inst].op, Op::Alloca { .. }));
    let is_safe = |pointer| facts.can_speculate_load(pointer, func[load].ty, access.align, load).is_ok();
    ((is_slot(yes) || is_slot(no)) && is_safe(yes) && is_safe(no)).then_some(())?;
    let (plain, choice) = (Inst { metadata: Attachments::NONE, ..func[load] }, func[select]);
    editor.commit(load, Combined::LoadOfChoice { load, select }, |editor, _| {
        let place = InsertPoint::Before(load);
        let [yes, no] = [yes, no].map(|pointer| editor.insert(plain, &[pointer], place).into());
        let new =
            editor.insert(Inst { ty: plain.ty, name: plain.name, ..choice }, &[condition, yes, no], place);
        editor.replace(load, new.into());
    })
}
