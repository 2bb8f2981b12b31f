//! The heap.

use passlens_ir::TypeId;

use crate::ending::{Run, undefined};
use crate::memory::{Byte, Kind, ObjectId};
use crate::value::Pointer;
use crate::{Machine, Val};

const MALLOC_ALIGN: u64 = 16;
/// No address space has room for this much, so asking for it fails rather than spends the budget.
const IMPOSSIBLE_SIZE: u64 = 1 << 56;

impl Machine {
    pub(crate) fn new_block(&mut self, size: u64, align: u64, fill: Byte) -> Run<Val> {
        self.runtime.allocations += 1;
        let name = format!("heap{}", self.runtime.allocations).into();
        let object = self.memory.allocate(name, Kind::Heap, size, align.max(MALLOC_ALIGN), fill)?;
        self.spend(size as usize);
        if size.is_multiple_of(4) {
            self.memory[object].element = TypeId::I32;
        }
        Ok(Val::Ptr(self.memory.pointer_to(object)))
    }

    /// A new block, or null.
    pub(crate) fn try_block(&mut self, size: u64, align: u64, fill: Byte) -> Run<Val> {
        if size >= IMPOSSIBLE_SIZE
            || !align.is_power_of_two()
            || align > 1 << 32
            || self.choices.allocations_fail
        {
            return Ok(Val::Word(0));
        }
        self.new_block(size, align, fill)
    }

    /// The object that `pointer` may be used to free.
    pub fn freeable(&self, pointer: Pointer) -> Run<ObjectId> {
        let id = self.memory.object_of(pointer.provenance);
        let object = &self.memory[id];
        if object.is_dead() {
            return undefined!("double free: {} has been freed already", object.name);
        } else if !matches!(object.kind, Kind::Heap | Kind::Buffer)
            || object.read_only
            || pointer.address != object.base
        {
            return undefined!("{} is freed, but no allocation returned it", self.memory.show(pointer));
        }
        self.permits_free(pointer.provenance).map(|()| id)
    }

    pub(crate) fn free(&mut self, block: &Val) -> Run<Val> {
        if *block != Val::Word(0) {
            let object = self.freeable(self.pointer(block, "freeing", 0)?)?;
            self.memory.destroy(object);
        }
        Ok(Val::VOID)
    }

    pub(crate) fn reallocate(&mut self, block: &Val, size: u64) -> Run<Val> {
        let new = self.try_block(size, 1, self.fresh_byte())?;
        if *block != Val::Word(0) && new != Val::Word(0) {
            let old = self.freeable(self.pointer(block, "reallocating", 0)?)?;
            let kept = self.read_bytes(block, size.min(self.memory[old].size))?;
            self.write_bytes(&new, &kept)?;
            self.memory.destroy(old);
        }
        Ok(new)
    }
}
