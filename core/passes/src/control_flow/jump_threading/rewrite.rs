//! Copies a block for some of its ways in, and puts the function back into SSA form.

use passlens_ir::{BlockId, Function, InstId, Use, Value, sort_by_key};

use super::Thread;
use crate::editor::records::described_values;
use crate::{Cloner, Editor, SsaBuilder};

/// Gives the instructions of the block, and their copies.
pub(super) fn thread(editor: &mut Editor, thread: &Thread, records: &FarRecords) -> Vec<InstId> {
    let Thread { block, target, .. } = *thread;
    let originals: Vec<InstId> = editor.func().insts(block).collect();
    if thread.takes_all(editor.facts()) {
        editor.jump_to(block, target);
        return originals;
    }
    let name = editor.derived_name(editor.func()[block].name, ".thread");
    let copy = editor.split_predecessors(block, &thread.sources, name, false);
    let (mut cloner, jump) = (Cloner::within_function(".thread"), editor.func().terminator(copy));
    for phi in editor.func().phis(block) {
        cloner.map(phi, editor.func().incoming_from(phi, copy).expect("the copy leads to the block"));
    }
    cloner.clone_straight(editor, block, jump);
    editor.remove_incoming(block, |source| source == copy);
    editor.set_named_block(jump, 0, target);
    cloner.extend_phis(editor, target, block, copy);

    for &inst in &originals {
        let func = editor.func();
        let later: Vec<Use> = func.uses(inst).filter(|&site| func.block_of_use(site) != block).collect();
        if !later.is_empty() {
            let mut builder = SsaBuilder::new(func[inst].ty, func[inst].name);
            builder.define(block, inst.into());
            builder.define(copy, cloner.value(inst.into()));
            later.into_iter().for_each(|site| builder.rewrite(editor, site));
        }
    }
    records.forget(editor, block);
    originals.into_iter().chain(cloner.copies()).collect()
}

/// Each block, with another in which a debug record describes one of its values. Sorted.
pub(super) struct FarRecords(Vec<(BlockId, BlockId)>);

impl FarRecords {
    pub fn find(func: &Function) -> Self {
        let mut pairs = Vec::new();
        for inst in func.all_insts().take_while(|_| func.has_records()) {
            let values = func.records_before(inst).iter().flat_map(|record| described_values(record));
            let homes =
                values.filter_map(|value| Some(func.block_of(func.described_value(value)?.as_inst()?)));
            pairs.extend(homes.map(|home| (home, func.block_of(inst))).filter(|(home, own)| home != own));
        }
        sort_by_key(&mut pairs, |&pair| pair);
        pairs.dedup();
        Self(pairs)
    }

    /// A record is no use, so no phi tells it whether its value comes from `block` or from the copy.
    fn forget(&self, editor: &mut Editor, block: BlockId) {
        let first = self.0.partition_point(|&(home, _)| home < block);
        for &(_, later) in self.0[first..].iter().take_while(|&&(home, _)| home == block) {
            editor.map_records(later, &|editor, value| match value {
                Value::Inst(inst) if editor.func().block_of(inst) == block => {
                    editor.module.constants.poison(editor.func()[inst].ty).into()
                }
                _ => value,
            });
        }
    }
}
