//! What an instruction does, apart from its operands and its place.

mod access;
mod arithmetic;
mod call;
mod predicate;

pub use access::{Access, Ordering, RmwOp};
pub use arithmetic::{BinOp, CastOp, Flags};
pub use call::{Bundle, Bundles, Call, CallConv, Tail};
pub use predicate::{FloatPredicate, IntPredicate};

use crate::intern::interned_id;
use crate::{Align, Symbol, TypeId};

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

interned_id!(
    /// The path of an `extractvalue` or `insertvalue`, interned in the module.
    Indices,
    "indices"
);
