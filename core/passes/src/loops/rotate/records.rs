//! Keeps debug records true through a rotation.

use passlens_analysis::Loops;
use passlens_ir::{BlockId, Function, InstId, Value};
use rustc_hash::FxHashMap;

use super::Rotation;
use crate::Editor;
use crate::editor::records::described_values;

/// For values of the header, what stands for them elsewhere.
pub(super) struct Substitution(pub FxHashMap<InstId, Value>);

impl Substitution {
    pub fn of(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.0.get(&inst).copied()).unwrap_or(value)
    }
}

pub(super) fn substitute_in(editor: &mut Editor, block: BlockId, values: &Substitution) {
    editor.map_records(block, &|_, value| values.of(value));
}

/// For each loop header, the other blocks with a record that describes one of its values.
pub(super) struct FarRecords(FxHashMap<BlockId, Vec<BlockId>>);

impl FarRecords {
    pub fn find(func: &Function, loops: &Loops) -> Self {
        let mut blocks = FxHashMap::<_, Vec<_>>::default();
        for inst in func.all_insts().take_while(|_| func.has_records()) {
            let values = func.records_before(inst).iter().flat_map(|record| described_values(record));
            let homes =
                values.filter_map(|value| Some(func.block_of(func.described_value(value)?.as_inst()?)));
            for header in
                homes.filter(|&home| home != func.block_of(inst) && loops.with_header(home).is_some())
            {
                blocks.entry(header).or_default().push(func.block_of(inst));
            }
        }
        blocks.values_mut().for_each(Vec::dedup);
        Self(blocks)
    }

    /// Only a phi, and only inside the loop, still means after the rotation what it meant before.
    pub fn forget_stale(&mut self, editor: &mut Editor, loops: &Loops, rotation: &Rotation) {
        for block in self.0.remove(&rotation.header).unwrap_or_default() {
            let func = editor.func();
            let is_stale = |&inst: &InstId| !func[inst].op.is_phi() || !loops.contains(rotation.id, block);
            let unknown = |inst: InstId| (inst, Value::from(editor.module.constants.poison(func[inst].ty)));
            let stale = Substitution(func.insts(rotation.header).filter(is_stale).map(unknown).collect());
            substitute_in(editor, block, &stale);
        }
    }
}
