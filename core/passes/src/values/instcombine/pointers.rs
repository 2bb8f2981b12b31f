//! Loads and null tests of a pointer that is chosen from two.

use passlens_ir::{
    Attachments, BinOp, CastOp, Flags, InsertPoint, Inst, InstId, IntPredicate, Op, TypeId, Value,
};

use super::Combined;
use crate::Editor;

/// After `std::min(a, b)`. The slots are then only loaded and stored, so their values can be followed.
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

/// Rust tests an `Option<&T>` as an integer, and makes it by choosing between null and a pointer.
pub(super) fn test_for_null(editor: &mut Editor, test: InstId, predicate: IntPredicate) -> Option<()> {
    let (module, func) = (editor.module, editor.func());
    let &[tested, zero] = func.operands(test) else { return None };
    let inner = tested.as_inst().filter(|_| predicate.is_equality() && module.constants.is_zero(zero))?;
    let is_plain = |pointer: Value| editor.facts().type_of(pointer) == TypeId::PTR;
    let (op, operands) = match (func[inner].op, func.operands(inner)) {
        (Op::Cast(CastOp::PtrToInt), &[pointer]) if is_plain(pointer) => {
            (module.types.int_width(func[inner].ty)? >= module.layout.pointer_bits(0)).then_some(())?;
            (func[test].op, [pointer, module.constants.zero(TypeId::PTR).into()])
        }
        (Op::Select, &[condition, yes, no]) if is_plain(tested) => {
            let is_null_if = module.constants.is_zero(yes);
            let (null, other) = if is_null_if { (yes, no) } else { (no, yes) };
            (module.constants.is_zero(null) && editor.facts().values().is_never_null(other)).then_some(())?;
            let is_negated = is_null_if != (predicate == IntPredicate::Eq);
            (Op::Binary(BinOp::Xor), [condition, module.constants.bool(is_negated).into()])
        }
        _ => return None,
    };
    editor.commit(test, Combined::NullTest { test, tested: operands[0] }, |editor, _| {
        let new = Inst { op, flags: Flags::empty(), ..editor.func()[test] };
        let new = editor.insert(new, &operands, InsertPoint::Before(test));
        editor.replace(test, new.into());
    })
}
