//! A branch can test the operand of its condition, if it changes its targets or its cases to match.

use passlens_ir::{ApInt, BinOp, CastOp, InstId, MdKind, MdOperand, Op, Value};

use super::Combined;
use crate::Editor;
use crate::dead_code::dce::erase_dead;

pub(super) fn simplify_test(editor: &mut Editor, branch: InstId) {
    while let Some(&Value::Inst(test)) = editor.func().operands(branch).first() {
        let step = match editor.func()[branch].op {
            Op::CondBr => branch_on_opposite(editor, branch, test),
            Op::Switch => switch_on_operand(editor, branch, test),
            _ => None,
        };
        if step.is_none() {
            return;
        }
        erase_dead(editor, [test.into()]);
    }
}

fn branch_on_opposite(editor: &mut Editor, branch: InstId, test: InstId) -> Option<()> {
    let (module, func) = (editor.module, editor.func());
    let (Op::Binary(BinOp::Xor), &[condition, mask]) = (func[test].op, func.operands(test)) else {
        return None;
    };
    module.constants.as_int(mask).filter(|mask| mask.is_one())?;
    let &[yes, no] = func.named_blocks(branch) else { return None };
    let weights = editor.facts().metadata(branch, MdKind::Prof).and_then(|node| {
        let mut operands: Vec<MdOperand> = module.metadata[node].operands().to_vec();
        operands.last_chunk_mut::<2>()?.reverse();
        Some(module.metadata.tuple(&operands))
    });
    editor.commit(branch, Combined::BranchOnOpposite { branch, condition }, |editor, _| {
        editor.set_operand(branch, 0, condition);
        editor.set_named_block(branch, 0, no);
        editor.set_named_block(branch, 1, yes);
        editor.update(branch, |it| it.metadata = module.metadata.with(it.metadata, MdKind::Prof, weights));
    })
}

fn switch_on_operand(editor: &mut Editor, switch: InstId, old: InstId) -> Option<()> {
    let (module, func, constants) = (editor.module, editor.func(), &editor.module.constants);
    let (op, operands) = (func[old].op, func.operands(old));
    let new = *operands.first()?;
    let width = module.types.int_width(editor.facts().type_of(new))?;
    // The value of the operand that gives a case. If some case has none, the switch stays as it is.
    let undone = |case: &ApInt| {
        let narrow = case.resize_unsigned(width);
        match op {
            Op::Binary(BinOp::Add) => Some(case.sub(constants.as_int(operands[1])?)),
            Op::Cast(CastOp::ZExt) => (narrow.resize_unsigned(case.width()) == *case).then_some(narrow),
            Op::Cast(CastOp::SExt) => (narrow.resize_signed(case.width()) == *case).then_some(narrow),
            _ => None,
        }
    };
    let cases = func.operands(switch)[1..]
        .iter()
        .map(|&case| Some(constants.apint(undone(constants.as_int(case)?)?).into()));
    let cases: Vec<Value> = cases.collect::<Option<_>>().filter(|cases: &Vec<_>| !cases.is_empty())?;
    editor.commit(switch, Combined::SwitchOnOperand { switch, old, new }, |editor, _| {
        for (index, value) in [new].into_iter().chain(cases).enumerate() {
            editor.set_operand(switch, index, value);
        }
    })
}
