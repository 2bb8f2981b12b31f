//! Moves an operation across a join: up, where it folds on the way in, or down, where all ways in do it.
//!
//! Loop headers are left alone. An operation would go round the loop for ever, and hide its recurrences.

use passlens_analysis::Facts;
use passlens_ir::{Attachments, BlockId, InsertPoint, Inst, InstId, Op, Value};
use smallvec::SmallVec;

use super::Combined;
use crate::Editor;

/// A wider phi is left alone, since it is looked at again whenever one of its values changes.
const WIDEST_PHI: usize = 64;

fn is_plain_join(facts: Facts, block: BlockId) -> bool {
    let (sources, dominators) = (facts.func().predecessors(block), facts.dominators());
    let is_earlier = |&from: &BlockId| {
        dominators.is_reachable(from) && dominators.rpo_index(from) < dominators.rpo_index(block)
    };
    (2..=WIDEST_PHI).contains(&sources.len()) && sources.iter().all(is_earlier)
}

/// `op (phi a, b), C` becomes `phi (op a, C), (op b, C)` if at most one of those is an instruction.
pub(super) fn fold_into_phi(editor: &mut Editor, inst: InstId) -> Option<()> {
    let (facts, func) = (editor.facts(), editor.func());
    let is_harmless = match func[inst].op {
        Op::Binary(op) => !op.is_division(),
        op => matches!(op, Op::Cast(_) | Op::ICmp(_)),
    };
    let (&first, rest) = func.operands(inst).split_first().filter(|_| is_harmless)?;
    let phi = first.as_inst().filter(|&phi| func[phi].op.is_phi() && func.only_use(phi).is_some())?;
    let block = func.block_of(phi);
    if !rest.iter().all(|operand| operand.as_const().is_some()) || !is_plain_join(facts, block) {
        return None;
    }
    let with = |value| [value].into_iter().chain(rest.iter().copied()).collect::<SmallVec<[Value; 4]>>();
    let mut incoming = Vec::new();
    let mut unfolded = None;
    for (from, value) in func.incoming(phi) {
        let folded = facts.simplify_with(inst, &with(value)).map(|(folded, _)| folded);
        // The copy must run no more often than the original did.
        let has_room = func[func.terminator(from)].op == Op::Br && func.block_of(inst) == block;
        if folded.is_none() && (!has_room || unfolded.replace(with(value)).is_some()) {
            return None;
        }
        incoming.push((from, folded));
    }
    let Inst { ty, name, .. } = func[inst];
    editor.commit(inst, Combined::IntoPhi { inst, phi }, |editor, _| {
        let new = editor.insert_phi(block, ty, name);
        for (from, folded) in incoming {
            let value = folded.unwrap_or_else(|| {
                let (name, end) = (editor.derived_name(name, ".in"), editor.func().terminator(from));
                editor
                    .clone_with(inst, name, &unfolded.take().unwrap_or_default(), InsertPoint::Before(end))
                    .into()
            });
            editor.push_pair(new, value, from);
        }
        editor.replace(inst, new.into());
    })
}

/// `phi (op a, x), (op b, x)` becomes `op (phi a, b), x`.
pub(super) fn sink_common_operation(editor: &mut Editor, phi: InstId) -> Option<()> {
    let (facts, func, block) = (editor.facts(), editor.func(), editor.func().block_of(phi));
    let model = func.operands(phi)[0].as_inst()?;
    let (op, model_operands) = (func[model].op, func.operands(model));
    if !matches!(op, Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Gep { .. })
        || !is_plain_join(facts, block)
    {
        return None;
    }
    let (mut insts, mut varying, mut flags) = (Vec::new(), None, func[model].flags);
    for value in func.operands(phi) {
        let inst = value.as_inst().filter(|&inst| func[inst].op == op && func.only_use(inst).is_some())?;
        let operands = Some(func.operands(inst)).filter(|operands| operands.len() == model_operands.len())?;
        for (index, (&own, &other)) in operands.iter().zip(model_operands).enumerate() {
            // A constant is worth more where it is, and the index of a field must be one.
            let can_vary = || {
                own.as_const().or(other.as_const()).is_none() && facts.type_of(own) == facts.type_of(other)
            };
            if own != other && (!can_vary() || *varying.get_or_insert(index) != index) {
                return None;
            }
        }
        flags &= func[inst].flags;
        insts.push(inst);
    }
    let (place, sources) = (func.insertion_point(block)?, func.named_blocks(phi).to_vec());
    // A phi of addresses hides stack slots from `sroa`.
    let is_slot = |&inst: &InstId| {
        func.operands(inst)[0].as_inst().is_some_and(|base| matches!(func[base].op, Op::Alloca { .. }))
    };
    if insts.iter().any(is_slot) {
        return None;
    }
    let mut operands = model_operands.to_vec();
    let common =
        Inst { name: func[phi].name, flags, metadata: Attachments::NONE, location: None, ..func[model] };
    editor.commit(phi, Combined::BelowPhi { phi, insts: insts.clone() }, |editor, _| {
        if let Some(index) = varying {
            let (ty, name) =
                (editor.facts().type_of(operands[index]), editor.derived_name(common.name, ".in"));
            let inner = editor.insert_phi(block, ty, name);
            for (&inst, from) in insts.iter().zip(sources) {
                editor.push_pair(inner, editor.func().operands(inst)[index], from);
            }
            operands[index] = inner.into();
        }
        let common = editor.insert(common, &operands, place);
        editor.replace(phi, common.into());
        insts.iter().for_each(|&inst| editor.erase(inst));
    })
}
