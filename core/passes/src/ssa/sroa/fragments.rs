//! Tells the debugger which fragment of a source variable each piece of a slot holds.

use std::sync::Arc;

use passlens_ir::metadata::{FieldValue, MdField};
use passlens_ir::{DebugRecord, InstId, MdId, MdNode, MdOperand, Module, RecordOperand};

use super::rewrite::Piece;
use super::slices::size_of;
use crate::Editor;
use crate::ssa::mem2reg::Declarations;

const FRAGMENT: &[u8] = b"DW_OP_LLVM_fragment";
/// How many typedefs and qualifiers to look through for the size of a variable.
const LONGEST_TYPE_CHAIN: usize = 32;

pub(super) fn declare(editor: &mut Editor, slot: InstId, pieces: &[Piece], declarations: &mut Declarations) {
    let slot_bits = size_of(editor.facts(), slot).unwrap_or(0).saturating_mul(8);
    for declaration in declarations.take(editor, slot) {
        for piece in pieces {
            if let Some(record) = fragment(editor.module, &declaration, slot_bits, piece) {
                editor.add_record(slot, Arc::new(record));
            }
        }
    }
}

/// `None` if the piece holds only padding, or the variable is found by some computation.
fn fragment(
    module: &Module,
    declaration: &DebugRecord,
    slot_bits: u64,
    piece: &Piece,
) -> Option<DebugRecord> {
    let node = |index: usize| match declaration.operands.get(index)? {
        RecordOperand::Metadata(operand) => operand.as_node(),
        _ => None,
    };
    let MdNode::Specialized { kind, fields, .. } = &module.metadata[node(2)?] else { return None };
    let word = FieldValue::Word(module.symbols.intern(FRAGMENT));
    let (base, bits) = match fields.iter().map(|field| &field.value).collect::<Vec<_>>()[..] {
        [] => (0, size_in_bits(module, node(1)?).unwrap_or(slot_bits)),
        [op, &FieldValue::Number(base), &FieldValue::Number(bits)] if *op == word => (base, bits),
        _ => return None,
    };
    let [start, end] =
        [piece.part.bytes.start, piece.part.bytes.end].map(|at| at.saturating_mul(8).min(bits));
    let mut record = (start < end).then(|| declaration.clone())?;
    record.operands[0] = RecordOperand::Value(piece.slot.into());
    if end - start < bits {
        let values = [word, FieldValue::Number(base.checked_add(start)?), FieldValue::Number(end - start)];
        let fields = values.map(|value| MdField { key: None, value }).into();
        let expression = module.metadata.add(MdNode::Specialized { distinct: false, kind: *kind, fields });
        record.operands[2] = RecordOperand::Metadata(MdOperand::Node(expression));
    }
    Some(record)
}

fn size_in_bits(module: &Module, variable: MdId) -> Option<u64> {
    let follow = |node, key| match module.md_field(node, key)? {
        FieldValue::Operand(operand) => operand.as_node(),
        _ => None,
    };
    let types = std::iter::successors(follow(variable, "type"), |&ty| follow(ty, "baseType"));
    types.take(LONGEST_TYPE_CHAIN).find_map(|ty| match module.md_field(ty, "size")? {
        FieldValue::Number(bits @ 1..) => Some(*bits),
        _ => None,
    })
}
