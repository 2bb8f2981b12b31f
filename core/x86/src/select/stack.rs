//! `alloca`, and the other uses of the stack pointer.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use passlens_ir::{self as ir, Align, BinOp, BlockId, InstId, TypeId, Value};

use super::Selector;
use super::lifetimes::{Interval, Lifetimes};
use super::shape::Kind;
use super::values::Scalar;
use crate::error::{Result, refuse};
use crate::machine::{Address, Arg, Base, Inst, Op, Reg, STACK_ALIGN, Size, Slot};

/// An `alloca` of a constant size in the entry block.
struct Fixed {
    inst: InstId,
    slot: Slot,
    align: u64,
    lifetime: Interval,
}

/// The frame is aligned to 16 bytes. An object that wants more gets room to round its address up.
fn padding(align: u64) -> u64 {
    align.saturating_sub(STACK_ALIGN)
}

impl Selector<'_> {
    /// Gives each fixed `alloca` a slot, which it shares with others that are never alive with it.
    pub(super) fn place_allocas(&mut self, order: &[BlockId]) -> Result<()> {
        let returns_twice = |inst| self.facts.call_site(inst).is_some_and(super::call::returns_twice);
        self.entry.calls_setjmp = self.func.all_insts().any(returns_twice);
        let mut allocas = self.fixed_allocas()?;
        // A second return from `setjmp` follows no edge, so the lifetimes along edges do not hold then.
        if allocas.len() > 1 && !self.entry.calls_setjmp {
            let mut lifetimes = Lifetimes::new(self.facts, order);
            allocas.iter_mut().for_each(|alloca| alloca.lifetime = lifetimes.of(alloca.inst));
            allocas.sort_by_key(|alloca| alloca.lifetime.start);
        }
        let (mut busy, mut free) = (BinaryHeap::new(), BTreeSet::new());
        for Fixed { inst, slot, align, lifetime } in allocas {
            while let Some(&Reverse((_, id))) = busy.peek().filter(|Reverse((end, _))| *end < lifetime.start)
            {
                busy.pop();
                free.insert((self.code.slots[id].size, id));
            }
            let large_enough = free.range((slot.size, cranelift_entity::EntityRef::new(0))..).next();
            let reused = large_enough.or(free.last()).copied().and_then(|entry| free.take(&entry));
            let id = reused.map_or_else(|| self.code.slots.push(slot), |(_, id)| id);
            let shared = &mut self.code.slots[id];
            *shared = Slot { size: shared.size.max(slot.size), align: shared.align.max(slot.align) };
            busy.push(Reverse((lifetime.end, id)));
            self.origin = Some(inst);
            let pointer = self.aligned(Base::Slot(id), align);
            self.define(inst.into(), &[pointer]);
        }
        Ok(())
    }

    fn fixed_allocas(&self) -> Result<Vec<Fixed>> {
        let mut allocas = Vec::new();
        for inst in self.func.insts(self.func.entry()) {
            let ir::Op::Alloca { allocated, align, .. } = self.func[inst].op else { continue };
            let Some(count) = self.module.constants.as_int(self.func.operands(inst)[0]) else { continue };
            self.kind(self.func[inst].ty)?;
            let (size, align) =
                (self.size_of(allocated)?.saturating_mul(count.to_u64().unwrap_or(u64::MAX)), align.bytes());
            let slot =
                Slot { size: size.max(1).saturating_add(padding(align)), align: align.min(STACK_ALIGN) };
            allocas.push(Fixed { inst, slot, align, lifetime: Interval::ALWAYS });
        }
        Ok(allocas)
    }

    fn size_of(&self, ty: TypeId) -> Result<u64> {
        self.module
            .layout
            .alloc_size(ty)
            .map_or_else(|| refuse("an `alloca` of a type without a fixed size"), Ok)
    }

    fn aligned(&mut self, base: Base, align: u64) -> Scalar {
        let start = self.pointer_to(Address::new(base, 0));
        if align <= STACK_ALIGN {
            return start;
        }
        let raised = self.binary_imm(BinOp::Add, start, padding(align));
        self.binary_imm(BinOp::And, raised, -i128::from(align))
    }

    pub(super) fn temporary(&mut self, size: u64) -> Address {
        Address::new(Base::Slot(self.code.slots.push(Slot { size, align: STACK_ALIGN })), 0)
    }

    /// Sixteen bytes that hold nothing from one IR instruction to the next.
    pub(super) fn scratch(&mut self) -> Address {
        let address = self.scratch.unwrap_or_else(|| self.temporary(16));
        *self.scratch.insert(address)
    }

    pub(super) fn dynamic_alloca(&mut self, allocated: TypeId, count: Value, align: Align) -> Result<Scalar> {
        let count = self.scalar(count)?;
        let count = self.resize(count, 64, false);
        let bytes = self.binary_imm(BinOp::Mul, count, self.size_of(allocated)?);
        let bytes = self.binary_imm(BinOp::Add, bytes, padding(align.bytes()));
        let top = self.stack_pointer();
        let bottom = self.binary(BinOp::Sub, top, bytes);
        let bottom = self.binary_imm(BinOp::And, bottom, -i128::from(STACK_ALIGN));
        self.grow_stack(bottom);
        // The address depends on the stack pointer as it is now, so no user may compute it again.
        let pointer = self.aligned(Base::AboveOutgoing, align.bytes());
        let reg = self.scalar_reg(pointer);
        self.known[reg.number()].definition = None;
        Ok(Scalar::in_reg(Kind::POINTER, reg))
    }

    pub(super) fn stack_pointer(&mut self) -> Scalar {
        Scalar::in_reg(Kind::POINTER, self.unary(Op::Mov, Size::Quad, Reg::RSP))
    }

    pub(super) fn set_stack_pointer(&mut self, value: Scalar) {
        self.code.needs_frame_pointer = true;
        let value = self.scalar_reg(value);
        self.push(Inst::unary(Op::Mov, Size::Quad, Reg::RSP, value));
    }

    fn grow_stack(&mut self, bottom: Scalar) {
        if self.code.probe_step.is_none() {
            return self.set_stack_pointer(bottom);
        }
        self.code.needs_frame_pointer = true;
        let bottom = self.scalar_reg(bottom);
        self.push(Inst::effect(Op::Probe, Size::Quad, bottom, Arg::None).pin(true));
    }

    /// Rounds the stack pointer down, and gives its old value.
    pub(super) fn align_stack(&mut self, align: u64) -> Scalar {
        let old = self.stack_pointer();
        let new = self.binary_imm(BinOp::And, old, -i128::from(align));
        self.grow_stack(new);
        old
    }

    /// The frame pointer of the caller `depth` levels up.
    pub(super) fn frame_address(&mut self, depth: Scalar) -> Result<Scalar> {
        let Some(depth @ ..=255) = depth.unsigned_value() else {
            return refuse("the address of a frame more than 255 calls up");
        };
        self.code.needs_frame_pointer = true;
        let outward = |frame, _| Arg::Mem(Address::new(Base::Reg(self.unary(Op::Mov, Size::Quad, frame)), 0));
        let frame = (0..depth).fold(Reg::RBP.into(), outward);
        Ok(Scalar::in_reg(Kind::POINTER, self.unary(Op::Mov, Size::Quad, frame)))
    }
}
