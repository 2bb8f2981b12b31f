//! Intrinsics: those that some pass, the interpreter or the backend knows by name, and the
//! signatures and attributes of all that belong to no target.

mod declare;
mod signature;
mod table;

pub(crate) use declare::{Declaration, base_name};
use strum::{EnumString, IntoStaticStr, VariantArray};

/// Spelled without `llvm.` and without the suffixes for overloaded types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Intrinsic {
    Abs,
    Assume,
    Bitreverse,
    Bswap,
    Canonicalize,
    Ceil,
    Copysign,
    Cos,
    Ctlz,
    Ctpop,
    Cttz,
    Debugtrap,
    Donothing,
    Exp,
    Exp2,
    Exp10,
    Expect,
    #[strum(serialize = "expect.with.probability")]
    ExpectWithProbability,
    Fabs,
    #[strum(serialize = "fake.use")]
    FakeUse,
    Floor,
    Fma,
    Fmuladd,
    #[strum(serialize = "fptosi.sat")]
    FptosiSat,
    #[strum(serialize = "fptoui.sat")]
    FptouiSat,
    Frameaddress,
    Fshl,
    Fshr,
    #[strum(serialize = "invariant.start")]
    InvariantStart,
    #[strum(serialize = "invariant.end")]
    InvariantEnd,
    #[strum(serialize = "is.constant")]
    IsConstant,
    #[strum(serialize = "is.fpclass")]
    IsFpclass,
    #[strum(serialize = "launder.invariant.group")]
    LaunderInvariantGroup,
    #[strum(serialize = "strip.invariant.group")]
    StripInvariantGroup,
    Ldexp,
    Frexp,
    #[strum(serialize = "lifetime.start")]
    LifetimeStart,
    #[strum(serialize = "lifetime.end")]
    LifetimeEnd,
    Llrint,
    Llround,
    Localescape,
    Log,
    Log2,
    Log10,
    Lrint,
    Lround,
    #[strum(serialize = "masked.load")]
    MaskedLoad,
    #[strum(serialize = "masked.store")]
    MaskedStore,
    #[strum(serialize = "masked.gather")]
    MaskedGather,
    #[strum(serialize = "masked.scatter")]
    MaskedScatter,
    Maximum,
    Maximumnum,
    Maxnum,
    Memcpy,
    #[strum(serialize = "memcpy.inline")]
    MemcpyInline,
    #[strum(serialize = "memcpy.element.unordered.atomic")]
    MemcpyAtomic,
    Memmove,
    #[strum(serialize = "memmove.element.unordered.atomic")]
    MemmoveAtomic,
    Memset,
    #[strum(serialize = "memset.inline")]
    MemsetInline,
    #[strum(serialize = "memset.element.unordered.atomic")]
    MemsetAtomic,
    Minimum,
    Minimumnum,
    Minnum,
    Nearbyint,
    Objectsize,
    Pow,
    Powi,
    Prefetch,
    Pseudoprobe,
    Ptrmask,
    Returnaddress,
    Rint,
    Round,
    Roundeven,
    #[strum(serialize = "sadd.sat")]
    SaddSat,
    #[strum(serialize = "sadd.with.overflow")]
    SaddWithOverflow,
    Scmp,
    Sideeffect,
    Sin,
    Smax,
    Smin,
    #[strum(serialize = "smul.with.overflow")]
    SmulWithOverflow,
    Sqrt,
    #[strum(serialize = "sshl.sat")]
    SshlSat,
    #[strum(serialize = "ssub.sat")]
    SsubSat,
    #[strum(serialize = "ssub.with.overflow")]
    SsubWithOverflow,
    Stackrestore,
    Stacksave,
    Tan,
    #[strum(serialize = "threadlocal.address")]
    ThreadlocalAddress,
    #[strum(serialize = "thread.pointer")]
    ThreadPointer,
    Trap,
    Trunc,
    #[strum(serialize = "uadd.sat")]
    UaddSat,
    #[strum(serialize = "uadd.with.overflow")]
    UaddWithOverflow,
    Ubsantrap,
    Ucmp,
    Umax,
    Umin,
    #[strum(serialize = "umul.with.overflow")]
    UmulWithOverflow,
    #[strum(serialize = "ushl.sat")]
    UshlSat,
    #[strum(serialize = "usub.sat")]
    UsubSat,
    #[strum(serialize = "usub.with.overflow")]
    UsubWithOverflow,
    #[strum(serialize = "va_start")]
    VaStart,
    #[strum(serialize = "va_end")]
    VaEnd,
    #[strum(serialize = "va_copy")]
    VaCopy,
    Vscale,
    #[strum(serialize = "coro.suspend")]
    CoroSuspend,
    #[strum(serialize = "experimental.deoptimize")]
    Deoptimize,
    #[strum(serialize = "experimental.guard")]
    Guard,
    #[strum(serialize = "experimental.noalias.scope.decl")]
    NoaliasScopeDecl,
    #[strum(serialize = "experimental.widenable.condition")]
    WidenableCondition,
    #[strum(serialize = "allow.runtime.check")]
    AllowRuntimeCheck,
    #[strum(serialize = "allow.ubsan.check")]
    AllowUbsanCheck,
    #[strum(serialize = "vector.reduce.add")]
    ReduceAdd,
    #[strum(serialize = "vector.reduce.mul")]
    ReduceMul,
    #[strum(serialize = "vector.reduce.and")]
    ReduceAnd,
    #[strum(serialize = "vector.reduce.or")]
    ReduceOr,
    #[strum(serialize = "vector.reduce.xor")]
    ReduceXor,
    #[strum(serialize = "vector.reduce.smax")]
    ReduceSmax,
    #[strum(serialize = "vector.reduce.smin")]
    ReduceSmin,
    #[strum(serialize = "vector.reduce.umax")]
    ReduceUmax,
    #[strum(serialize = "vector.reduce.umin")]
    ReduceUmin,
    /// Any other function named `llvm.*`. Its attributes are all that is known of it.
    Other,
}
