//! Takes needless cases out of a `switch`, and makes a branch of one that tests a single range.

use passlens_ir::{
    ApInt, BinOp, BlockId, Function, InsertPoint, Inst, InstId, IntPredicate, MdKind, Op, TypeId, Value,
};

use super::Cleanup;
use crate::Editor;

pub(super) fn simplify(editor: &mut Editor, block: BlockId) {
    let switch = editor.func().terminator(block);
    let is_open =
        editor.func()[switch].op == Op::Switch && editor.func().operands(switch)[0].as_const().is_none();
    // Its weights would no longer fit its cases.
    if is_open && editor.facts().metadata(switch, MdKind::Prof).is_none() {
        replace_impossible_default(editor, block, switch);
        drop_cases_of_default(editor, block, switch);
        compare_with_range(editor, block, switch);
    }
}

/// Leaves the phis of `target` one value from `block`.
fn keep_one_edge(editor: &mut Editor, block: BlockId, target: BlockId) {
    let pair = |func: &Function, phi| (phi, func.incoming_from(phi, block).expect("it has an edge"));
    for (phi, value) in editor.func().phis(target).map(|phi| pair(editor.func(), phi)).collect::<Vec<_>>() {
        for index in (0..editor.func().operands(phi).len()).rev() {
            if editor.func().named_blocks(phi)[index] == block {
                editor.swap_remove_pair(phi, index);
            }
        }
        editor.push_pair(phi, value, block);
    }
}

/// This is how Rust matches on an `Option`. A larger switch keeps such a default, which spares it a range check.
fn replace_impossible_default(editor: &mut Editor, block: BlockId, switch: InstId) {
    let func = editor.func();
    if let &[default, first, last] = func.named_blocks(switch)
        && func[func.first_non_phi(default)].op == Op::Unreachable
        && ![first, last].contains(&default)
    {
        editor.commit(switch, Cleanup::ImpossibleDefault { block, target: last }, |editor, _| {
            editor.swap_remove_pair(switch, 2);
            editor.set_named_block(switch, 0, last);
            editor.remove_incoming(default, |source| source == block);
        });
    }
}

fn drop_cases_of_default(editor: &mut Editor, block: BlockId, switch: InstId) {
    let targets = editor.func().named_blocks(switch);
    let default = targets[0];
    let needless: Vec<usize> = (1..targets.len()).rev().filter(|&case| targets[case] == default).collect();
    if !needless.is_empty() && needless.len() + 1 < targets.len() {
        editor.commit(switch, Cleanup::NeedlessCases { block, count: needless.len() }, |editor, _| {
            needless.iter().for_each(|&case| editor.swap_remove_pair(switch, case));
            keep_one_edge(editor, block, default);
        });
    }
}

/// One case always becomes a comparison. Several do only with `switch-range-to-icmp`, as in LLVM.
fn compare_with_range(editor: &mut Editor, block: BlockId, switch: InstId) -> Option<()> {
    let (func, constants) = (editor.func(), &editor.module.constants);
    let (&[default, target, ref others @ ..], &[value, ref cases @ ..]) =
        (func.named_blocks(switch), func.operands(switch))
    else {
        return None;
    };
    let is_wanted = others.is_empty() || editor.switch("switch-range-to-icmp") == Some(true);
    if !is_wanted || target == default || others.iter().any(|&other| other != target) {
        return None;
    }
    let cases = || cases.iter().filter_map(|&case| constants.as_int(case));
    let (low, high) = (cases().min_by(|a, b| a.ucmp(b))?, cases().max_by(|a, b| a.ucmp(b))?);
    let span: ApInt = Some(high.sub(low)).filter(|span| span.to_u64() == Some(others.len() as u64))?;
    let (original, ty) = (func[switch], editor.facts().type_of(value));
    let [low, span] = [low.clone(), span].map(|int| Value::from(constants.apint(int)));
    editor.commit(switch, Cleanup::CasesInRange { block, target }, |editor, _| {
        let mut compute = |op, ty, operands: [Value; 2]| {
            let inst = Inst { location: original.location, ..Inst::new(op, ty) };
            Value::from(editor.insert(inst, &operands, InsertPoint::Before(switch)))
        };
        let test = if constants.is_zero(span) {
            compute(Op::ICmp(IntPredicate::Eq), TypeId::I1, [value, low])
        } else {
            let offset = compute(Op::Binary(BinOp::Sub), ty, [value, low]);
            compute(Op::ICmp(IntPredicate::Ule), TypeId::I1, [offset, span])
        };
        editor.erase(switch);
        editor.insert_with_blocks(
            Inst { op: Op::CondBr, ..original },
            &[test],
            &[target, default],
            InsertPoint::End(block),
        );
        keep_one_edge(editor, block, target);
    })
}
