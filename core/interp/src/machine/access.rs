//! The instructions that allocate, read and write memory.

use std::rc::Rc;

use passlens_ir::*;

use super::code::{Local, Plan, Step};
use crate::ending::{Run, undefined, unsupported};
use crate::memory::{Byte, Kind, Life, ObjectId, Region};
use crate::ops::Operation;
use crate::outside::Observation;
use crate::value::{Pointer, Spread};
use crate::{Machine, Reading, Val};

impl Machine {
    /// The pointer that `action` goes through.
    pub(crate) fn pointer(&self, value: &Val, action: &str, space: u32) -> Run<Pointer> {
        if let Some(pointer) = self.memory.resolve(value) {
            return Ok(pointer);
        }
        self.rule_out_fixed_address(value, space)?;
        match (value.flaw(), value.word()) {
            (Some(flaw), _) => undefined!("{action} a pointer that is {flaw}"),
            (_, Some(0)) => undefined!("{action} a null pointer"),
            (_, Some(address)) => undefined!("{action} address {address:#x}, where no object is"),
            _ => undefined!("{action} a frozen pointer, which may point anywhere"),
        }
    }

    pub(crate) fn is_null_valid(&self, space: u32) -> bool {
        let function = self.frames.last().map_or(self.entry, |frame| frame.code.func.id());
        space != 0 || self.module().attrs_of(function).function.has(Flag::NullPointerIsValid)
    }

    /// Where null is a valid address, memory may lie at any number.
    pub(super) fn rule_out_fixed_address(&self, value: &Val, space: u32) -> Run<()> {
        if value.word().is_some() && self.is_null_valid(space) {
            return unsupported!("memory at a fixed address");
        }
        Ok(())
    }

    fn locate(&self, address: &Val, size: u64, mode: ModRef, space: u32) -> Run<Region> {
        let action = if mode.writes() { "a write to" } else { "a read of" };
        let region = self.memory.locate(self.pointer(address, action, space)?, size, action)?;
        let object = &self.memory[region.object];
        if mode.writes() && object.read_only {
            return undefined!("a write to {}, which is read-only", object.name);
        } else if mode.writes() && object.life == Life::Dormant {
            return undefined!("a write to {} outside its lifetime", object.name);
        }
        Ok(region)
    }

    fn reach(&mut self, region: Region, mode: ModRef) -> Run<Region> {
        self.spend(region.range.len());
        self.check_promises(&region, mode)?;
        self.tell_outside(Observation::Access(&region, mode))?;
        Ok(region)
    }

    /// The region of an access by a library function or an intrinsic.
    pub(crate) fn region(&mut self, address: &Val, size: u64, mode: ModRef) -> Run<Region> {
        self.reach(self.locate(address, size, mode, 0)?, mode)
    }

    /// The region of an instruction's access to a value of type `ty`.
    fn aligned_region(
        &mut self,
        (address, pointer_ty): (&Val, TypeId),
        ty: TypeId,
        access: Access,
        mode: ModRef,
    ) -> Run<Region> {
        let space = self.module().types.address_space(pointer_ty).unwrap_or(0);
        if access.volatile && matches!(address, Val::Word(_)) && self.memory.resolve(address).is_none() {
            return unsupported!("a volatile access to a fixed address");
        }
        let region = self.locate(address, self.store_size(ty)?, mode, space)?;
        let align = access.align.bytes();
        if !region.pointer.address.is_multiple_of(align) || self.is_aligned_by_chance(region.pointer, align) {
            return undefined!(
                "misaligned access: {} is not aligned to {align} bytes",
                self.memory.show(region.pointer)
            );
        }
        self.reach(region, mode)
    }

    /// Whether the alignment is more than the pointer's allocation is sure to have.
    pub(super) fn is_aligned_by_chance(&self, pointer: Pointer, align: u64) -> bool {
        let object = &self.memory[self.memory.object_of(pointer.provenance)];
        self.reading() == Reading::Widest && object.is_local() && !object.base.is_multiple_of(align.max(1))
    }

    pub(crate) fn read_bytes(&mut self, address: &Val, size: u64) -> Run<Vec<Byte>> {
        if size == 0 {
            return Ok(Vec::new());
        }
        let region = self.region(address, size, ModRef::REF)?;
        Ok(self.readable_bytes(&region)?.into_vec())
    }

    pub(crate) fn write_bytes(&mut self, address: &Val, bytes: &[Byte]) -> Run<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let region = self.region(address, bytes.len() as u64, ModRef::MOD)?;
        self.write(&region, bytes)
    }

    fn write(&mut self, region: &Region, bytes: &[Byte]) -> Run<()> {
        let object = &self.memory[region.object];
        let changes = |offset: usize| object.bytes[offset] != bytes[offset - region.range.start];
        let overlap = |fixed: &std::ops::Range<usize>| {
            fixed.start.max(region.range.start)..fixed.end.min(region.range.end)
        };
        if object.invariant.iter().flat_map(overlap).any(changes) {
            return undefined!("a write changes {}, which was said to be invariant", object.name);
        }
        self.memory.bytes_mut(region).copy_from_slice(bytes);
        Ok(())
    }

    pub(super) fn load(&mut self, step: &Step, access: Access, address: &Val) -> Run<Val> {
        let value = self.load_value((address, step.types[0]), step.ty, access)?;
        let Plan::Annotated(expectation) = &step.plan else { return Ok(value) };
        self.meet(value, step.ty, std::iter::once(&**expectation), &|| "the loaded value".into())
    }

    pub(crate) fn load_value(&mut self, address: (&Val, TypeId), ty: TypeId, access: Access) -> Run<Val> {
        if self.store_size(ty)? == 0 {
            return self.decode(&[], ty);
        }
        let region = self.aligned_region(address, ty, access, ModRef::REF)?;
        let bytes = self.readable_bytes(&region)?;
        let value = match Byte::read_word(&bytes).filter(|_| self.is_plain_word(ty)) {
            Some(word @ Val::Word(_)) => word,
            _ => self.decode(&bytes, ty)?,
        };
        if self.choices.defers_to_alive2 && self.is_punned(&value, ty) {
            self.dispute("Alive2 may take a load of another type than was stored for poison");
        }
        if self.current_metadata(MdKind::InvariantLoad).is_some() {
            self.fix(&region)?;
        }
        self.publish_access(&region, access, ModRef::REF)?;
        Ok(value)
    }

    fn is_punned(&self, value: &Val, ty: TypeId) -> bool {
        let is_pointer = self.module().types.address_space(ty).is_some();
        let differs = |lane: &Val| match lane {
            Val::Ptr(_) => !is_pointer,
            Val::Word(1..) => is_pointer,
            Val::Bits(bits) => bits.spread == Spread::Frozen,
            _ => false,
        };
        self.width(ty).is_ok_and(|width| !width.is_multiple_of(8) || value.lanes().iter().any(differs))
    }

    fn is_plain_word(&self, ty: TypeId) -> bool {
        [TypeId::I8, TypeId::I16, TypeId::I32, TypeId::I64].contains(&ty) && !self.module().layout.big_endian
    }

    /// An attachment of the instruction that is running.
    pub fn current_metadata(&self, kind: MdKind) -> Option<MdId> {
        let frame = self.frames.last()?;
        self.module().metadata.get(frame.code.func[frame.step().inst].metadata, kind)
    }

    /// The bytes must never change.
    fn fix(&mut self, region: &Region) -> Run<()> {
        let invariant = &mut self.memory[region.object].invariant;
        if !invariant.iter().rev().take(16).any(|range| *range == region.range) && invariant.len() < 256 {
            invariant.push(region.range.clone());
        }
        self.tell_outside(Observation::InvariantLoad(region))
    }

    pub(super) fn store(&mut self, access: Access, operation: Operation) -> Run<Val> {
        let Operation { operands, types, .. } = operation;
        self.store_value((&operands[1], types[1]), &operands[0], types[0], access)?;
        Ok(Val::VOID)
    }

    pub(crate) fn store_value(
        &mut self,
        address: (&Val, TypeId),
        value: &Val,
        ty: TypeId,
        access: Access,
    ) -> Run<()> {
        let bytes = self.encode(value, ty)?;
        if bytes.is_empty() {
            return Ok(());
        }
        let region = self.aligned_region(address, ty, access, ModRef::MOD)?;
        let lasts = self.memory[region.object].kind != Kind::Stack || self.choices.defers_to_alive2;
        if let (Val::Ptr(pointer), true) = (value, lasts) {
            self.note_capture(pointer.provenance);
            self.note_copy(pointer.provenance, &region);
        }
        self.write(&region, &bytes)?;
        self.publish_access(&region, access, ModRef::MOD)
    }

    pub(super) fn compare_exchange(
        &mut self,
        access: Access,
        failure: Ordering,
        weak: bool,
        operation: Operation,
    ) -> Run<Val> {
        let Operation { operands, types, .. } = operation;
        let (address, ty) = ((&operands[0], types[0]), types[1]);
        let old = self.load_value(address, ty, Access::plain(access.align))?;
        let comparison = Operation {
            operands: &[old.clone(), operands[1].clone()],
            types: &[ty; 2],
            result: TypeId::I1,
            ..operation
        };
        let equal = self.evaluator().compute(Op::ICmp(IntPredicate::Eq), comparison)?;
        let succeeds = self.decide(&equal, "a cmpxchg")?;
        if weak {
            self.doubt("a weak cmpxchg may fail for no reason");
        }
        let region = self.locate(address.0, self.store_size(ty)?, ModRef::MOD, 0)?;
        if succeeds {
            self.store_value(address, &operands[2], ty, access)?;
        } else {
            self.publish_access(&region, Access { ordering: failure, ..access }, ModRef::REF)?;
        }
        Ok(Val::Members([old, Val::Word(succeeds.into())].into()))
    }

    pub(super) fn modify(&mut self, op: RmwOp, access: Access, operation: Operation) -> Run<Val> {
        let Operation { operands, types, result: ty, .. } = operation;
        let old = self.load_value((&operands[0], types[0]), ty, Access::plain(access.align))?;
        let new = self.evaluator().combine(
            op,
            Operation { operands: &[old.clone(), operands[1].clone()], types: &[ty; 2], ..operation },
        )?;
        self.store_value((&operands[0], types[0]), &new, ty, access)?;
        Ok(old)
    }

    /// What an uninitialized byte holds.
    pub(crate) fn fresh_byte(&self) -> Byte {
        if self.choices.fresh_memory_is_poison { Byte::POISON } else { Byte::UNDEF }
    }

    pub(super) fn alloca(&mut self, local: &Local, operation: Operation) -> Run<Val> {
        let size = self.number(&operation.operands[0], "the size of an alloca")?.saturating_mul(local.size);
        let fill = if local.dormant { Byte::POISON } else { self.fresh_byte() };
        let object = self.push_local(local.name.clone(), size, local.align, fill)?;
        self.memory[object].element = local.element;
        if local.dormant {
            self.memory[object].life = Life::Dormant;
        }
        Ok(Val::Ptr(self.memory.pointer_to(object)))
    }

    pub(super) fn push_local(&mut self, name: Rc<str>, size: u64, align: u64, fill: Byte) -> Run<ObjectId> {
        let object = self.memory.allocate(name, Kind::Stack, size, align, fill)?;
        self.spend(size as usize);
        self.locals.push(object);
        Ok(object)
    }

    pub(crate) fn pop_locals(&mut self, keep: usize) {
        for object in self.locals.drain(keep.min(self.locals.len())..) {
            self.memory.destroy(object);
        }
    }

    /// An integer that has to be known. `role` names it in the cause.
    pub(crate) fn number(&self, value: &Val, role: &str) -> Run<u64> {
        match (value.word(), value.flaw()) {
            (Some(number), _) => Ok(number),
            (_, Some(flaw)) => undefined!("{role} is {flaw}"),
            _ => unsupported!("{role} being frozen, or wider than 64 bits"),
        }
    }
}
