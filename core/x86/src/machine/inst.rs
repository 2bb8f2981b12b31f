//! One machine instruction and its operands.

use passlens_ir::{BlockId, GlobalId, InstId};

use super::{Label, Op, Reg, Size, SlotId, X87};

/// What an address starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Reg(Reg),
    Slot(SlotId),
    /// A slot of the register allocator.
    Spill(u32),
    /// Where a cold call keeps this register.
    Saved(Reg),
    /// The arguments that the caller left on the stack.
    Incoming,
    /// The lowest address above the room for the stack arguments of calls.
    AboveOutgoing,
    /// The thread's control block, at `%fs`.
    ThreadPointer,
    Global(GlobalId),
    /// The global's entry in the global offset table.
    Got(GlobalId),
    /// The entry that holds a thread-local variable's offset from the thread pointer.
    ThreadOffset(GlobalId),
    BlockAddress(GlobalId, BlockId),
    /// An index into the function's constants.
    Constant(u32),
    JumpTable(u32),
}

impl Base {
    /// Whether it is reached from `rip`, which allows no index.
    pub fn is_symbol(self) -> bool {
        use Base::*;
        matches!(self, Global(_) | Got(_) | ThreadOffset(_) | BlockAddress(..) | Constant(_) | JumpTable(_))
    }
}

/// `base + index * scale + offset`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Base,
    pub index: Option<Reg>,
    pub scale: u8,
    pub offset: i32,
}

impl Address {
    pub fn new(base: Base, offset: i32) -> Self {
        Self { base, index: None, scale: 1, offset }
    }

    pub fn indexed(base: Base, index: Reg, scale: u8) -> Self {
        Self { base, index: Some(index), scale, offset: 0 }
    }

    /// For the small distances within one value.
    pub fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset + bytes as i32, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    None,
    Reg(Reg),
    Imm(i64),
    Mem(Address),
    Label(Label),
    /// The nearest [`Op::ProbeTop`] above.
    ProbeTop,
    Function(GlobalId),
    /// A function of the C library or of the compiler's runtime.
    Runtime(&'static str),
}

impl Arg {
    pub fn as_reg(self) -> Option<Reg> {
        if let Arg::Reg(reg) = self { Some(reg) } else { None }
    }

    pub fn as_address(self) -> Option<Address> {
        if let Arg::Mem(address) = self { Some(address) } else { None }
    }

    /// The registers that it reads, those of an address included.
    pub fn regs_mut(&mut self) -> impl Iterator<Item = &mut Reg> {
        let (first, second) = match self {
            Arg::Reg(reg) => (Some(reg), None),
            Arg::Mem(Address { base: Base::Reg(base), index, .. }) => (Some(base), index.as_mut()),
            Arg::Mem(address) => (None, address.index.as_mut()),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }
}

impl From<Reg> for Arg {
    fn from(reg: Reg) -> Self {
        Arg::Reg(reg)
    }
}

impl From<Address> for Arg {
    fn from(address: Address) -> Self {
        Arg::Mem(address)
    }
}

/// An operand that the instruction does not spell, because it is always in the same register.
#[derive(Clone, Copy, Debug)]
pub struct Implicit {
    pub value: Reg,
    pub reg: Reg,
    pub is_written: bool,
}

impl Implicit {
    pub fn read(value: Reg, reg: Reg) -> Self {
        Self { value, reg, is_written: false }
    }

    pub fn written(value: Reg, reg: Reg) -> Self {
        Self { value, reg, is_written: true }
    }
}

/// `result = op args`. A store has no result, and its address comes first.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub size: Size,
    pub result: Option<Reg>,
    pub args: [Arg; 2],
    /// Whether the result overwrites the first argument, as in most of x86's arithmetic.
    pub tied: bool,
    /// Whether it must stay as and where it is, like a volatile access.
    pub pinned: bool,
    /// A range of [`Code::implicit`](super::Code::implicit).
    pub implicit: (u32, u32),
    pub origin: Option<InstId>,
    /// The IR load that it performs as well.
    pub folded: Option<InstId>,
    /// Its position for the register allocator, which ties it to the live ranges.
    pub point: Option<u32>,
    /// Whether it is a move that the register allocator added.
    pub is_added: bool,
}

impl Inst {
    pub fn new(op: Op, size: Size, result: Option<Reg>, args: [Arg; 2]) -> Self {
        Self {
            op,
            size,
            result,
            args,
            tied: false,
            pinned: false,
            implicit: (0, 0),
            origin: None,
            folded: None,
            point: None,
            is_added: false,
        }
    }

    pub fn bare(op: Op) -> Self {
        Self::effect(op, Size::Quad, Arg::None, Arg::None)
    }

    pub fn effect(op: Op, size: Size, first: impl Into<Arg>, second: impl Into<Arg>) -> Self {
        Self::new(op, size, None, [first.into(), second.into()])
    }

    pub fn unary(op: Op, size: Size, result: Reg, source: impl Into<Arg>) -> Self {
        Self::new(op, size, Some(result), [source.into(), Arg::None])
    }

    pub fn binary(op: Op, size: Size, result: Reg, left: Reg, right: impl Into<Arg>) -> Self {
        Self { tied: true, ..Self::new(op, size, Some(result), [left.into(), right.into()]) }
    }

    pub fn pin(self, pinned: bool) -> Self {
        Self { pinned, ..self }
    }

    /// The same instruction, as far as the page is concerned.
    pub fn in_place_of(self, old: &Inst) -> Self {
        Self { origin: old.origin, folded: old.folded, point: old.point, ..self }
    }

    pub fn added_before(self, next: &Inst) -> Self {
        Self { point: next.point, is_added: true, ..self }
    }

    pub fn remove(&mut self) {
        *self = Self::bare(Op::Removed);
    }

    pub fn is_store(&self) -> bool {
        self.result.is_none()
            && matches!(self.args[0], Arg::Mem(_))
            && !matches!(self.op, Op::Cmp | Op::Test | Op::Mul | Op::SignedMul | Op::Div | Op::Idiv)
            && !matches!(self.op, Op::Call | Op::Invoke | Op::X87(X87::Load))
    }

    /// The memory that it reads or writes.
    pub fn accessed(&self) -> Option<Address> {
        self.args.iter().find_map(|arg| arg.as_address()).filter(|_| self.op != Op::Lea)
    }

    /// Whether it does more than give a result and set the flags.
    pub fn has_effect(&self) -> bool {
        self.pinned
            || self.is_store()
            || self.op.is_call()
            || self.op.leaves_function()
            || self.op.goes_to_successor()
            || self.result.is_some_and(|result| !result.is_virtual())
    }

    /// Whether the register at `position` could be replaced by memory.
    pub fn accepts_memory(&self, position: usize) -> bool {
        use Op::*;
        let is_source = match self.op {
            Mov | FloatMov | Movzx(_) | Movsx(_) | Bsf | Bsr | Sqrt | FloatToInt(_) | FloatToFloat => {
                position == 0
            }
            Mul | SignedMul | Div | Idiv | Call | Invoke => position == 0,
            Imul => position == usize::from(self.tied),
            Add | Adc | Sub | Sbb | And | Or | Xor | Cmov(_) => self.tied && position == 1,
            FloatAdd | FloatSub | FloatMul | FloatDiv | IntToFloat(_) | Ucomi => position == 1,
            Cmp | Test => true,
            _ => false,
        };
        is_source
            && matches!(self.args[position], Arg::Reg(_))
            && !matches!(self.args[1 - position], Arg::Mem(_))
    }

    /// How much of the argument at `position` it reads.
    pub fn arg_size(&self, position: usize) -> Size {
        match self.op {
            Op::Movzx(from) | Op::Movsx(from) | Op::FloatToInt(from) => from,
            Op::IntToFloat(from) if position == 1 => from,
            Op::FloatToFloat if self.size == Size::Quad => Size::Long,
            Op::FloatToFloat => Size::Quad,
            op if op.is_shift() && position == 1 => Size::Byte,
            _ => self.size,
        }
    }
}
