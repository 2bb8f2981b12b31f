//! Debug records such as `#dbg_value`, which stand between instructions.
//!
//! They are neither instructions nor uses, so `-g` cannot change what a pass does. A record stays
//! at its point of the block when the instruction after it moves or goes.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use strum::{EnumString, IntoStaticStr};

use crate::{BlockId, Function, InstId, MdOperand, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct DebugRecord {
    pub kind: RecordKind,
    /// As written between the parentheses, the debug location last.
    pub operands: Vec<RecordOperand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum RecordKind {
    Value,
    Declare,
    DeclareValue,
    Assign,
    Label,
}

/// Read the values through [`Function::described_value`].
#[derive(Clone, Debug, PartialEq)]
pub enum RecordOperand {
    Value(Value),
    ArgList(Vec<Value>),
    Metadata(MdOperand),
}

impl DebugRecord {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.operands.iter_mut().flat_map(|operand| match operand {
            RecordOperand::Value(value) => std::slice::from_mut(value),
            RecordOperand::ArgList(values) => values,
            RecordOperand::Metadata(_) => &mut [],
        })
    }
}

#[derive(Clone, Default)]
pub(super) struct Records {
    before: FxHashMap<InstId, Vec<Arc<DebugRecord>>>,
    /// Records at the end of a block whose terminator is being replaced.
    trailing: FxHashMap<BlockId, Vec<Arc<DebugRecord>>>,
    replacements: FxHashMap<InstId, Value>,
    ever_had_any: bool,
}

fn prepend(list: &mut Vec<Arc<DebugRecord>>, mut earlier: Vec<Arc<DebugRecord>>) {
    earlier.append(list);
    *list = earlier;
}

impl Function {
    pub fn has_records(&self) -> bool {
        self.records.ever_had_any
    }

    pub fn records_before(&self, inst: InstId) -> &[Arc<DebugRecord>] {
        self.records.before.get(&inst).map_or(&[], Vec::as_slice)
    }

    /// Adds a record directly before `inst`, which must not be a phi.
    pub fn add_record(&mut self, inst: InstId, record: Arc<DebugRecord>) {
        self.epoch += 1;
        self.records.ever_had_any = true;
        self.records.before.entry(inst).or_default().push(record);
    }

    pub fn take_records(&mut self, inst: InstId) -> Vec<Arc<DebugRecord>> {
        self.epoch += 1;
        self.records.before.remove(&inst).unwrap_or_default()
    }

    /// What a record's operand stands for now: `None` if it was erased with no replacement.
    pub fn described_value(&self, mut value: Value) -> Option<Value> {
        // Only unreachable code can hold a cycle of replacements.
        for _ in 0..=self.records.replacements.len() {
            match value {
                Value::Inst(inst) if !self.has_inst(inst) => value = *self.records.replacements.get(&inst)?,
                _ => return Some(value),
            }
        }
        None
    }

    pub(super) fn forward_records(&mut self, old: Value, new: Value) {
        if let (Value::Inst(old), true) = (old, self.has_records()) {
            self.records.replacements.insert(old, new);
        }
    }

    pub(super) fn leave_records_behind(&mut self, inst: InstId) {
        let Some(records) = self.records.before.remove(&inst) else { return };
        let block = self.block_of(inst);
        let list = match self.next_inst(inst) {
            Some(next) => self.records.before.entry(next).or_default(),
            None => self.records.trailing.entry(block).or_default(),
        };
        prepend(list, records);
    }

    pub(super) fn adopt_trailing_records(&mut self, inst: InstId) {
        if !self.records.trailing.is_empty()
            && self.next_inst(inst).is_none()
            && !self[inst].op.is_phi()
            && let Some(records) = self.records.trailing.remove(&self.block_of(inst))
        {
            prepend(self.records.before.entry(inst).or_default(), records);
        }
    }
}
