//! The operations of the machine, and what each does to the flags.

use strum::IntoStaticStr;

use super::{Packed, Size};

/// A condition on the flags. Each stands beside its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Cond {
    E,
    Ne,
    B,
    Ae,
    A,
    Be,
    L,
    Ge,
    G,
    Le,
    P,
    Np,
    O,
    No,
}

impl Cond {
    pub fn inverse(self) -> Self {
        <Self as strum::VariantArray>::VARIANTS[self as usize ^ 1]
    }
}

/// An operation on the stack of the x87 unit. In memory, [`Size::Octa`] stands for its own ten bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum X87 {
    Load,
    /// Also pops.
    Store,
    Drop,
    Add,
    /// Replaces the top two with the lower less the upper.
    Subtract,
    Multiply,
    Divide,
    Sqrt,
    /// Compares the top with the one below it, and pops.
    Compare,
}

/// A variant's name in lower case is the stem of its mnemonic, unless it states another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Op {
    Mov,
    /// Zero-extends from the given size.
    Movzx(Size),
    Movsx(Size),
    Lea,
    Add,
    Adc,
    Sub,
    Sbb,
    And,
    Or,
    Xor,
    Imul,
    Neg,
    Not,
    Shl,
    Shr,
    Sar,
    Rol,
    Ror,
    Bsf,
    Bsr,
    Bswap,
    Cmp,
    Test,
    Bt,
    Set(Cond),
    Cmov(Cond),
    /// `rdx:rax = rax * operand`
    Mul,
    #[strum(serialize = "imul")]
    SignedMul,
    /// `rax, rdx = rdx:rax / operand, rdx:rax % operand`
    Div,
    Idiv,
    /// Fills `rdx` with the sign of `rax`.
    SignFill,
    Xchg,
    #[strum(serialize = "lock xadd")]
    Xadd,
    #[strum(serialize = "lock cmpxchg")]
    Cmpxchg,
    #[strum(serialize = "lock cmpxchg16b")]
    Cmpxchg16b,
    Mfence,
    Prefetcht0,

    #[strum(serialize = "mov")]
    FloatMov,
    #[strum(serialize = "add")]
    FloatAdd,
    #[strum(serialize = "sub")]
    FloatSub,
    #[strum(serialize = "mul")]
    FloatMul,
    #[strum(serialize = "div")]
    FloatDiv,
    Sqrt,
    Ucomi,
    Movaps,
    Movups,
    Andps,
    Orps,
    Xorps,
    /// Sets an SSE register to zero.
    #[strum(serialize = "xorps")]
    Clear,
    /// Moves bits between a general and an SSE register.
    Transfer,
    /// From an integer of the given size.
    IntToFloat(Size),
    /// From a float of the given size, rounding towards zero.
    FloatToInt(Size),
    /// From the other float type.
    FloatToFloat,
    Packed(Packed),
    /// Takes two lanes from each operand, as the number says.
    Shufps(u8),
    X87(X87),
    /// Inline assembly, whose first argument is an index into the code's assemblies.
    Assembly,

    Push,
    Pop,
    Call,
    /// A call that leaves the other registers as they were, by saving them itself.
    #[strum(serialize = "call")]
    ColdCall,
    /// A call of `setjmp` or its like.
    #[strum(serialize = "call")]
    CallReturningTwice,
    /// Lowers `rsp` to its operand. It becomes a loop that touches each page on the way.
    Probe,
    /// The label at the top of that loop.
    #[strum(serialize = "2:")]
    ProbeTop,
    Nop,
    Int3,
    #[strum(serialize = "ud2")]
    Trap,

    // Each block ends with one of these.
    #[strum(serialize = "jmp")]
    Jump,
    /// To the block's first successor if the condition holds, and else to its second.
    #[strum(serialize = "j")]
    Branch(Cond),
    #[strum(serialize = "jmp")]
    IndirectJump,
    /// A call that returns to the block's first successor, or unwinds to its second.
    #[strum(serialize = "call")]
    Invoke,
    #[strum(serialize = "jmp")]
    TailCall,
    Ret,
    #[strum(serialize = "ud2")]
    Unreachable,

    // These make no code.
    /// Defines the arguments that arrive in registers.
    Arguments,
    /// Defines a register that may hold anything.
    Undefined,
    Removed,
    #[strum(serialize = ".cfi_def_cfa_offset")]
    CfaOffset,
    #[strum(serialize = ".cfi_def_cfa")]
    Cfa,
    #[strum(serialize = ".cfi_offset")]
    SavedAt,
    #[strum(serialize = ".cfi_remember_state")]
    RememberFrame,
    #[strum(serialize = ".cfi_restore_state")]
    RestoreFrame,
}

impl Op {
    pub fn packed(mnemonic: &str) -> Self {
        Op::Packed(Packed::named(mnemonic))
    }

    pub fn reads_flags(self) -> bool {
        matches!(self, Op::Adc | Op::Sbb | Op::Set(_) | Op::Cmov(_) | Op::Branch(_))
    }

    pub fn writes_flags(self) -> bool {
        use Op::*;
        matches!(self, Add | Adc | Sub | Sbb | And | Or | Xor | Imul | Neg | Shl | Shr | Sar | Rol | Ror)
            || matches!(self, Bsf | Bsr | Cmp | Test | Bt | Mul | SignedMul | Div | Idiv | Ucomi)
            || matches!(self, Xadd | Cmpxchg | Cmpxchg16b | Probe | Assembly | X87(self::X87::Compare))
            || self.is_call()
    }

    pub fn is_call(self) -> bool {
        matches!(self, Op::Call | Op::ColdCall | Op::CallReturningTwice | Op::Invoke)
    }

    pub fn clobbers_registers(self) -> bool {
        self.is_call() && self != Op::ColdCall
    }

    pub fn is_commutative(self) -> bool {
        matches!(self, Op::Add | Op::And | Op::Or | Op::Xor | Op::Imul | Op::FloatAdd | Op::FloatMul)
    }

    /// Whether its count is in `cl`, when it is not an immediate.
    pub fn is_shift(self) -> bool {
        matches!(self, Op::Shl | Op::Shr | Op::Sar | Op::Rol | Op::Ror)
    }

    pub fn leaves_function(self) -> bool {
        matches!(self, Op::Ret | Op::TailCall | Op::Unreachable)
    }

    pub fn goes_to_successor(self) -> bool {
        matches!(self, Op::Jump | Op::Branch(_) | Op::IndirectJump | Op::Invoke)
    }

    pub fn is_directive(self) -> bool {
        matches!(self, Op::CfaOffset | Op::Cfa | Op::SavedAt | Op::RememberFrame | Op::RestoreFrame)
    }
}
