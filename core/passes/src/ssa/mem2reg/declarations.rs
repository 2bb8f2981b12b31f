//! Keeps a debugger informed of the source variables whose slots are promoted.

use std::sync::Arc;

use passlens_ir::{BlockId, DebugRecord, Function, InstId, RecordKind, RecordOperand, Value};
use rustc_hash::FxHashMap;

use crate::Editor;

/// Tells a debugger that the source variables which lived in the slot now hold `value`.
pub(super) fn describe(editor: &mut Editor, declarations: &[Arc<DebugRecord>], value: Value, before: InstId) {
    for declaration in declarations {
        let mut operands = declaration.operands.clone();
        operands[0] = RecordOperand::Value(value);
        editor.add_record(before, Arc::new(DebugRecord { kind: RecordKind::Value, operands }));
    }
}

/// The `#dbg_declare` records of a function, by the slot that they describe.
pub(crate) struct Declarations {
    blocks: FxHashMap<InstId, Vec<BlockId>>,
}

fn declared_slot(record: &DebugRecord) -> Option<InstId> {
    match record.operands.first()? {
        RecordOperand::Value(value) if record.kind == RecordKind::Declare => value.as_inst(),
        _ => None,
    }
}

impl Declarations {
    pub(crate) fn find(func: &Function) -> Self {
        let mut blocks = FxHashMap::<_, Vec<_>>::default();
        for inst in func.all_insts().take_while(|_| func.has_records()) {
            for slot in func.records_before(inst).iter().filter_map(|record| declared_slot(record)) {
                blocks.entry(slot).or_default().push(func.block_of(inst));
            }
        }
        Self { blocks }
    }

    /// Removes the declarations of `slot` from the function.
    pub(crate) fn take(&mut self, editor: &mut Editor, slot: InstId) -> Vec<Arc<DebugRecord>> {
        let declares_slot = |record: &Arc<DebugRecord>| declared_slot(record) == Some(slot);
        let mut taken = Vec::new();
        for block in self.blocks.remove(&slot).unwrap_or_default() {
            let func = editor.func();
            let Some(inst) =
                func.insts(block).find(|&inst| func.records_before(inst).iter().any(declares_slot))
            else {
                continue;
            };
            for record in editor.take_records(inst) {
                if declares_slot(&record) { taken.push(record) } else { editor.add_record(inst, record) }
            }
        }
        taken
    }
}
