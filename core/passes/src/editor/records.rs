//! The values in debug records, for the passes that copy code.

use std::sync::Arc;

use passlens_ir::{BlockId, DebugRecord, RecordOperand, Value};

use crate::Editor;

impl Editor<'_> {
    /// Has the debug records of `block` describe other values.
    pub(crate) fn map_records(&mut self, block: BlockId, map: &dyn Fn(&Editor, Value) -> Value) {
        let has_records = |&inst: &_| !self.func.records_before(inst).is_empty();
        let insts = self.func.insts(block).take_while(|_| self.func.has_records());
        for inst in insts.filter(has_records).collect::<Vec<_>>() {
            for record in self.take_records(inst) {
                let mapped = |value| self.func.described_value(value).map_or(value, |value| map(self, value));
                self.add_record(inst, Arc::new(map_record(&record, mapped)));
            }
        }
    }
}

pub(crate) fn described_values(record: &DebugRecord) -> impl Iterator<Item = Value> {
    record
        .operands
        .iter()
        .flat_map(|operand| match operand {
            RecordOperand::Value(value) => std::slice::from_ref(value),
            RecordOperand::ArgList(values) => values,
            RecordOperand::Metadata(_) => &[],
        })
        .copied()
}

pub(crate) fn map_record(record: &DebugRecord, map: impl Fn(Value) -> Value) -> DebugRecord {
    let map_operand = |operand: &RecordOperand| match operand {
        RecordOperand::Value(value) => RecordOperand::Value(map(*value)),
        RecordOperand::ArgList(values) => RecordOperand::ArgList(values.iter().copied().map(&map).collect()),
        RecordOperand::Metadata(_) => operand.clone(),
    };
    DebugRecord { kind: record.kind, operands: record.operands.iter().map(map_operand).collect() }
}
