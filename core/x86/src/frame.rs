//! The stack frame, and the code that builds and removes it.
//!
//! From the return address down: saved registers, the canary, large objects, small objects, the registers that cold
//! calls save, spill slots, and the stack arguments of calls.
//! `rbp` points into it only if the function moves `rsp` or asks for that.

use cranelift_entity::SecondaryMap;

use crate::allocate::Needs;
use crate::error::{Result, refuse};
use crate::machine::{Address, Arg, Base, Code, Cond, Inst, Op, Reg, STACK_ALIGN, Size, SlotId};

const LARGEST_FRAME: u64 = (1 << 31) - (1 << 26);

pub struct Frame {
    has_pointer: bool,
    /// In the order of their pushes.
    saved: Vec<Reg>,
    /// What the prologue subtracts from `rsp`. The other offsets count from `rsp` after that.
    size: i32,
    spills_at: i32,
    spill_slots: u32,
    saved_at_calls: Vec<(Reg, i32)>,
    slots: SecondaryMap<SlotId, i32>,
    probe_step: Option<u32>,
}

fn directive(op: Op, first: impl Into<Arg>, second: Arg) -> Inst {
    Inst::effect(op, Size::Quad, first, second)
}

impl Frame {
    pub fn new(code: &Code, needs: Needs) -> Result<Self> {
        let count = |op| code.insts.iter().filter(|inst| inst.op == op).count() as u64;
        let setjmp_calls = count(Op::CallReturningTwice);
        let spills_at = code.outgoing_bytes.next_multiple_of(STACK_ALIGN);
        let mut end = spills_at + 8 * u64::from(needs.spill_slots) * (1 + setjmp_calls);
        let mut saved_at_calls = Vec::new();
        for reg in needs.saved_at_calls.iter() {
            saved_at_calls.push((reg, end as i32));
            end += if reg.is_sse() && code.has_vectors { 16 } else { 8 };
        }
        let (mut by_size, mut slots): (Vec<_>, SecondaryMap<_, _>) =
            (code.slots.iter().collect(), SecondaryMap::new());
        by_size.sort_by_key(|&(id, slot)| (code.canary == Some(id), slot.size));
        for (id, slot) in by_size {
            let start = end.next_multiple_of(slot.align);
            slots[id] = start as i32;
            end = start.saturating_add(slot.size).min(LARGEST_FRAME);
        }
        if end >= LARGEST_FRAME {
            return refuse("a stack frame of nearly 2 GiB or more");
        }
        let mut saved = needs.callee_saved;
        if code.needs_frame_pointer {
            saved.insert(0, Reg::RBP);
        }
        let pushed = 8 * (saved.len() as u64 + 1);
        let needs_room =
            end > 0 || code.insts.iter().any(|inst| inst.op.is_call() || inst.op == Op::Assembly);
        Ok(Self {
            has_pointer: code.needs_frame_pointer,
            saved,
            size: if needs_room { ((end + pushed).next_multiple_of(STACK_ALIGN) - pushed) as i32 } else { 0 },
            spills_at: spills_at as i32,
            spill_slots: needs.spill_slots,
            saved_at_calls,
            slots,
            probe_step: code.probe_step,
        })
    }

    /// The distance from `rsp` to just above the return address, after this many pushes.
    fn depth(pushes: usize) -> i32 {
        8 * (pushes as i32 + 1)
    }

    /// The same address, from a register in place of a part of the frame.
    pub fn resolve(&self, address: Address) -> Address {
        let top = self.size + Self::depth(self.saved.len());
        let from =
            |reg, offset: i32| Address { base: Base::Reg(reg), offset: address.offset + offset, ..address };
        let offset = match address.base {
            Base::Slot(slot) => self.slots[slot],
            Base::Spill(slot) => self.spills_at + 8 * slot as i32,
            Base::Saved(reg) => self.saved_at_calls.iter().find(|it| it.0 == reg).expect("it has a slot").1,
            Base::Incoming => top,
            Base::AboveOutgoing => return from(Reg::RSP, self.spills_at),
            _ => return address,
        };
        if self.has_pointer { from(Reg::RBP, offset - top + Self::depth(1)) } else { from(Reg::RSP, offset) }
    }

    /// Tells a debugger how far up the caller's frame is, unless `rbp` does.
    fn state_depth(&self, depth: i32, out: &mut Vec<Inst>) {
        if !self.has_pointer {
            out.push(directive(Op::CfaOffset, Arg::Imm(depth.into()), Arg::None));
        }
    }

    pub fn prologue(&self, out: &mut Vec<Inst>) {
        for (index, &reg) in self.saved.iter().enumerate() {
            let depth = Self::depth(index + 1);
            out.push(Inst::effect(Op::Push, Size::Quad, reg, Arg::None));
            if self.has_pointer && index == 0 {
                out.push(directive(Op::CfaOffset, Arg::Imm(depth.into()), Arg::None));
                out.push(Inst::unary(Op::Mov, Size::Quad, Reg::RBP, Reg::RSP));
                out.push(directive(Op::Cfa, Reg::RBP, Arg::Imm(depth.into())));
            }
            self.state_depth(depth, out);
            out.push(directive(Op::SavedAt, reg, Arg::Imm((-depth).into())));
        }
        let depth = self.size + Self::depth(self.saved.len());
        if self.probe_step.is_some_and(|step| self.size as u32 >= step) {
            // No argument arrives in `r11`. It tells a debugger where the frame is while `rsp` moves.
            let find_frame_from =
                |reg: Reg| (!self.has_pointer).then(|| directive(Op::Cfa, reg, Arg::Imm(depth.into())));
            out.push(Inst::unary(
                Op::Lea,
                Size::Quad,
                Reg::R11,
                Address::new(Base::Reg(Reg::RSP), -self.size),
            ));
            out.extend(find_frame_from(Reg::R11));
            self.probe(Inst::effect(Op::Probe, Size::Quad, Reg::R11, Arg::None), out);
            out.extend(find_frame_from(Reg::RSP));
        } else if self.size > 0 {
            out.push(Inst::binary(Op::Sub, Size::Quad, Reg::RSP, Reg::RSP, Arg::Imm(self.size.into())));
            self.state_depth(depth, out);
        }
    }

    /// Spells out an [`Op::Probe`]. The stack cannot then grow past its guard page without a fault.
    pub fn probe(&self, probe: Inst, out: &mut Vec<Inst>) {
        let (bottom, step) = (probe.args[0], self.probe_step.expect("a function that probes"));
        let touch = Inst::effect(Op::Test, Size::Quad, Address::new(Base::Reg(Reg::RSP), 0), Reg::RSP);
        let steps = [
            Inst::bare(Op::ProbeTop),
            touch,
            Inst::binary(Op::Sub, Size::Quad, Reg::RSP, Reg::RSP, Arg::Imm(step.into())),
            Inst::effect(Op::Cmp, Size::Quad, Reg::RSP, bottom),
            Inst::effect(Op::Branch(Cond::A), Size::Quad, Arg::ProbeTop, Arg::None),
            Inst::unary(Op::Mov, Size::Quad, Reg::RSP, bottom),
            touch,
        ];
        out.extend(steps.map(|inst| inst.in_place_of(&probe)));
    }

    /// Removes the frame, and leaves by `exit`.
    pub fn epilogue(&self, exit: Inst, is_last: bool, out: &mut Vec<Inst>) {
        let must_restore = !is_last && (self.size > 0 || !self.saved.is_empty());
        out.extend(must_restore.then(|| Inst::bare(Op::RememberFrame)));
        if self.has_pointer {
            let last_push = Address::new(Base::Reg(Reg::RBP), 8 - 8 * self.saved.len() as i32);
            out.push(Inst::unary(Op::Lea, Size::Quad, Reg::RSP, last_push));
        } else if self.size > 0 {
            out.push(Inst::binary(Op::Add, Size::Quad, Reg::RSP, Reg::RSP, Arg::Imm(self.size.into())));
            self.state_depth(Self::depth(self.saved.len()), out);
        }
        for (index, &reg) in self.saved.iter().enumerate().rev() {
            out.push(Inst::unary(Op::Pop, Size::Quad, reg, Arg::None));
            self.state_depth(Self::depth(index), out);
        }
        out.extend(self.has_pointer.then(|| directive(Op::Cfa, Reg::RSP, Arg::Imm(8))));
        out.push(exit);
        out.extend(must_restore.then(|| Inst::bare(Op::RestoreFrame)));
    }

    /// By the time that `setjmp` returns again, the spill slots may have been reused. So each such call,
    /// counted from 1, keeps a copy of them and puts it back.
    pub fn call_returning_twice(&self, call: Inst, number: u32, out: &mut Vec<Inst>) {
        let copy = |from: u32, to: u32, out: &mut Vec<Inst>| {
            for slot in 0..self.spill_slots {
                let [from, to] = [from, to]
                    .map(|area| self.resolve(Address::new(Base::Spill(area * self.spill_slots + slot), 0)));
                out.push(Inst::unary(Op::FloatMov, Size::Quad, Reg::SCRATCH, from));
                out.push(Inst::effect(Op::FloatMov, Size::Quad, to, Reg::SCRATCH));
            }
        };
        copy(0, number, out);
        out.push(call);
        copy(number, 0, out);
    }
}
