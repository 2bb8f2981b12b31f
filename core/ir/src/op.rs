//! What an instruction does, apart from its operands and its place.

use bitflags::bitflags;
use strum::{EnumString, IntoStaticStr};

use crate::{Align, ApInt, AttrListId, Symbol, TypeId, id};

/// Each variant lists its operands, then after a semicolon the blocks that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[]` or `[value]`
    Ret,
    /// `; [target]`
    Br,
    /// `[condition]; [if true, if false]`
    CondBr,
    /// `[value, cases...]; [default, case targets...]`, so case `i` and its target share an index.
    Switch,
    /// `[address]; [targets...]`
    IndirectBr,
    /// As a call; `[normal, unwind]`
    Invoke(Call),
    /// As a call; `[fallthrough, indirect...]`
    CallBr(Call),
    /// `[exception]`
    Resume,
    Unreachable,
    /// `[parent pad]; [handlers..., unwind unless to caller]`
    CatchSwitch {
        unwinds_to_caller: bool,
    },
    /// `[catchpad]; [target]`
    CatchRet,
    /// `[cleanuppad]; [unwind]`, with no block when it unwinds to the caller.
    CleanupRet,
    /// `[catchswitch, arguments...]`
    CatchPad,
    /// `[parent pad, arguments...]`
    CleanupPad,
    /// `[clauses...]`. A clause of array type is a filter, any other a catch.
    LandingPad {
        cleanup: bool,
    },
    /// `[values...]; [predecessors...]`, one pair for each incoming edge.
    Phi,
    /// `[value]`
    FNeg,
    /// `[left, right]`
    Binary(BinOp),
    /// `[left, right]`
    ICmp(IntPredicate),
    /// `[left, right]`
    FCmp(FloatPredicate),
    /// `[value]`
    Cast(CastOp),
    /// `[condition, if true, if false]`
    Select,
    /// `[value]`
    Freeze,
    /// `[count]`, which is `i32 1` when the text gives none.
    Alloca {
        allocated: TypeId,
        align: Align,
        inalloca: bool,
        swifterror: bool,
    },
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    Fence {
        ordering: Ordering,
        scope: Option<Symbol>,
    },
    /// `[pointer, expected, new]`. The access holds the ordering on success.
    CmpXchg {
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    /// `[pointer, value]`
    AtomicRmw {
        op: RmwOp,
        access: Access,
    },
    /// `[base, indices...]`
    Gep {
        source: TypeId,
    },
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[first, second, constant mask]`
    ShuffleVector,
    /// `[aggregate]`
    ExtractValue(Indices),
    /// `[aggregate, member]`
    InsertValue(Indices),
    /// `[callee, arguments..., bundle operands...]`
    Call(Call),
    /// `[list pointer]`
    VaArg,
}

impl Op {
    /// The commonest question of all, and much cheaper than `==`, which may have to compare fields.
    pub fn is_phi(self) -> bool {
        matches!(self, Op::Phi)
    }

    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Ret | Br | CondBr | Switch | IndirectBr | Invoke(_) | CallBr(_) | Resume | Unreachable)
            || matches!(self, CatchSwitch { .. } | CatchRet | CleanupRet)
    }

    /// Whether it must come first, after the phis, in a block that unwinding enters.
    pub fn is_pad(self) -> bool {
        matches!(self, Op::LandingPad { .. } | Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad)
    }

    /// The call of a `call`, an `invoke` or a `callbr`.
    pub fn call(self) -> Option<Call> {
        if let Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) = self { Some(call) } else { None }
    }

    pub fn call_mut(&mut self) -> Option<&mut Call> {
        if let Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) = self { Some(call) } else { None }
    }

    pub fn access(self) -> Option<Access> {
        match self {
            Op::Load(access) | Op::Store(access) => Some(access),
            Op::CmpXchg { access, .. } | Op::AtomicRmw { access, .. } => Some(access),
            _ => None,
        }
    }

    /// Whether the result depends on the operands alone. Division counts, though it can be undefined.
    pub fn is_computation(self) -> bool {
        use Op::*;
        matches!(self, FNeg | Binary(_) | ICmp(_) | FCmp(_) | Cast(_) | Select | Gep { .. })
            || matches!(
                self,
                ExtractElement | InsertElement | ShuffleVector | ExtractValue(_) | InsertValue(_)
            )
    }

    /// The keyword in the text form.
    pub fn mnemonic(self) -> &'static str {
        match self {
            Op::Ret => "ret",
            Op::Br | Op::CondBr => "br",
            Op::Switch => "switch",
            Op::IndirectBr => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::CallBr(_) => "callbr",
            Op::Resume => "resume",
            Op::Unreachable => "unreachable",
            Op::CatchSwitch { .. } => "catchswitch",
            Op::CatchRet => "catchret",
            Op::CleanupRet => "cleanupret",
            Op::CatchPad => "catchpad",
            Op::CleanupPad => "cleanuppad",
            Op::LandingPad { .. } => "landingpad",
            Op::Phi => "phi",
            Op::FNeg => "fneg",
            Op::Binary(op) => op.into(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Cast(op) => op.into(),
            Op::Select => "select",
            Op::Freeze => "freeze",
            Op::Alloca { .. } => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::Fence { .. } => "fence",
            Op::CmpXchg { .. } => "cmpxchg",
            Op::AtomicRmw { .. } => "atomicrmw",
            Op::Gep { .. } => "getelementptr",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::ShuffleVector => "shufflevector",
            Op::ExtractValue(_) => "extractvalue",
            Op::InsertValue(_) => "insertvalue",
            Op::Call(_) => "call",
            Op::VaArg => "va_arg",
        }
    }
}

bitflags! {
    /// Promises and permissions on an instruction. Dropping any of them is always sound.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const NUSW = 1 << 6;
        /// Implies `nusw`, so that an intersection keeps the weaker promise.
        const INBOUNDS = 1 << 7 | Self::NUSW.bits();
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7f << 8;
        /// The flags that turn a result into poison when they are false.
        const POISON = 0xff | Self::NNAN.bits() | Self::NINF.bits();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

impl BinOp {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }

    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::FAdd | Self::FMul)
    }

    /// Integer division and remainder: the only arithmetic that can be undefined behaviour.
    pub fn is_division(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    PtrToAddr,
    IntToPtr,
    Bitcast,
    AddrSpaceCast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum IntPredicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

impl IntPredicate {
    /// The predicate that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The predicate that says the same of the swapped operands.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Whether it holds of operands that compare as `order`, in its own signedness.
    pub fn accepts(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
        }
    }

    pub fn holds(self, left: &ApInt, right: &ApInt) -> bool {
        self.accepts(if self.is_signed() { left.scmp(right) } else { left.ucmp(right) })
    }
}

/// Numbered so that the four bits say whether it holds when equal, greater, less and unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}

impl FloatPredicate {
    fn from_bits(bits: usize) -> Self {
        <Self as strum::VariantArray>::VARIANTS[bits]
    }

    pub fn inverse(self) -> Self {
        Self::from_bits(self as usize ^ 0b1111)
    }

    pub fn swapped(self) -> Self {
        let bits = self as usize;
        Self::from_bits(bits & 0b1001 | (bits & 0b10) << 1 | (bits & 0b100) >> 1)
    }

    /// Whether it holds of operands that compare as `order`; `None` means that one is a NaN.
    pub fn accepts(self, order: Option<std::cmp::Ordering>) -> bool {
        use std::cmp::Ordering::*;
        let bit = match order {
            Some(Equal) => 1,
            Some(Greater) => 2,
            Some(Less) => 4,
            None => 8,
        };
        self as u8 & bit != 0
    }
}

/// Sorted by strength, except that `Acquire` and `Release` are really incomparable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Ordering {
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum RmwOp {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    Umax,
    Umin,
    Fadd,
    Fsub,
    Fmax,
    Fmin,
    Fmaximum,
    Fminimum,
    UincWrap,
    UdecWrap,
    UsubCond,
    UsubSat,
}

/// How a load, a store or an atomic operation touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    pub ordering: Ordering,
    pub scope: Option<Symbol>,
}

impl Access {
    pub fn plain(align: Align) -> Self {
        Self { align, volatile: false, ordering: Ordering::NotAtomic, scope: None }
    }

    /// Neither volatile nor atomic.
    pub fn is_simple(self) -> bool {
        !self.volatile && self.ordering == Ordering::NotAtomic
    }

    /// Not volatile, and free to be reordered with other accesses.
    pub fn is_unordered(self) -> bool {
        !self.volatile && self.ordering <= Ordering::Unordered
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function type that the call assumes, which need not be the callee's.
    pub signature: TypeId,
    pub attrs: AttrListId,
    pub bundles: Bundles,
    pub arg_count: u16,
    pub conv: CallConv,
    pub tail: Tail,
}

/// A calling convention, by its number in LLVM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallConv(pub u16);

impl CallConv {
    pub const C: Self = Self(0);
    pub const FAST: Self = Self(8);
    pub const COLD: Self = Self(9);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tail {
    Unmarked,
    Tail,
    MustTail,
    NoTail,
}

/// An operand bundle. Its `len` operands follow those of the bundles before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Symbol,
    pub len: u32,
}

id!(
    /// The operand bundles of a call, interned in the module.
    Bundles,
    "bundles"
);

impl Bundles {
    pub const NONE: Self = Self(0);
}

id!(
    /// The path of an `extractvalue` or `insertvalue`, interned in the module.
    Indices,
    "indices"
);
