//! Gives one version of a function the ids of another, so that equal ids mean the same thing in both.

use std::sync::Arc;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Numbered, Numbers};
use crate::{BlockId, DebugRecord, Function, InsertPoint, InstId, Value};

/// For what a function has, the id that it has in an earlier version. No id may occur twice.
#[derive(Clone, Default)]
pub struct Counterparts {
    pub insts: SecondaryMap<InstId, Option<InstId>>,
    pub blocks: SecondaryMap<BlockId, Option<BlockId>>,
}

/// Gives each of `own` an id: its counterpart's, or else a new one from `taken` up. Also tells the owner of each id.
fn complete<Id: EntityRef>(
    ids: &mut SecondaryMap<Id, Option<Id>>,
    own: impl Iterator<Item = Id>,
    taken: usize,
) -> Vec<Option<Id>> {
    let mut owners = vec![None; ids.values().flatten().map(|id| id.index() + 1).fold(taken, usize::max)];
    for id in own {
        let index = ids[id].get_or_insert(Id::new(owners.len())).index();
        owners.resize(owners.len().max(index + 1), None);
        owners[index] = Some(id);
    }
    owners
}

impl Function {
    /// This function as if it had been made by editing `earlier`: what has no counterpart is new, or erased.
    /// A block whose address is taken must be its own counterpart, since constants name it.
    pub fn with_ids_of(&self, earlier: &Function, mut ids: Counterparts) -> Function {
        let block_owners = complete(&mut ids.blocks, self.blocks(), earlier.block_capacity());
        let inst_owners = complete(&mut ids.insts, self.all_insts(), earlier.inst_capacity());
        let new_block = |block: BlockId| ids.blocks[block].expect("the block is in the function");
        let new_inst = |inst: InstId| ids.insts[inst].expect("the instruction is in the function");
        let new_value = |value: Value| value.as_inst().map_or(value, |inst| new_inst(inst).into());

        let mut func = Function::new(self.id, self.args.values().copied());
        for (index, owner) in block_owners.iter().enumerate() {
            let block = func.create_block(None);
            let erased = || earlier.blocks.get(BlockId::new(index)).copied();
            *func.block_mut(block) = owner.map(|own| self[own]).or_else(erased).unwrap_or_default();
        }
        // An operand may have a later id than its user, so the instructions are made first.
        let source = |inst: InstId| inst_owners[inst.index()].map_or((earlier, inst), |own| (self, own));
        let all = || (0..inst_owners.len()).map(InstId::new);
        for inst in all() {
            let (from, old) = source(inst);
            let named = from.named_blocks(old).iter().copied();
            let is_own = inst_owners[inst.index()].is_some();
            let blocks: Vec<_> = named.map(|block| if is_own { new_block(block) } else { block }).collect();
            func.create(from[old], &vec![inst.into(); from.operands(old).len()], &blocks);
        }
        for inst in all() {
            let ((from, old), is_own) = (source(inst), inst_owners[inst.index()].is_some());
            for (index, &operand) in from.operands(old).iter().enumerate() {
                func.set_operand(inst, index, if is_own { new_value(operand) } else { operand });
            }
            if !is_own {
                func.erase(inst);
            }
        }
        for block in self.blocks() {
            func.place_block(new_block(block), None);
            for inst in self.insts(block) {
                func.place(new_inst(inst), InsertPoint::End(new_block(block)));
                for record in self.records_before(inst).iter().filter_map(|it| self.settled(it, new_value)) {
                    func.add_record(new_inst(inst), Arc::new(record));
                }
            }
        }
        if let Some(own) = self.lasting_numbers() {
            let args = self.args().map(|arg| (Numbered::Arg(arg), Numbered::Arg(arg)));
            let blocks = self.blocks().map(|it| (Numbered::Block(it), Numbered::Block(new_block(it))));
            let insts = self.all_insts().map(|it| (Numbered::Inst(it), Numbered::Inst(new_inst(it))));
            let mut numbers = Numbers::default();
            for (old, new) in args.chain(blocks).chain(insts) {
                own.get(old).inspect(|&number| numbers.set(new, number));
            }
            func.keep_numbers(numbers);
        }
        func
    }

    /// The record with its present values, renamed. There is none if one of them is gone.
    fn settled(&self, record: &DebugRecord, rename: impl Fn(Value) -> Value) -> Option<DebugRecord> {
        let mut record = record.clone();
        for value in record.values_mut() {
            *value = rename(self.described_value(*value)?);
        }
        Some(record)
    }
}
