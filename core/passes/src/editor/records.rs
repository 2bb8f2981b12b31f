//! The values in debug records, for the passes that copy code.

use passlens_ir::{DebugRecord, RecordOperand, Value};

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
