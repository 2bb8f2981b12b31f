//! The attributes that are a bare keyword.

use strum::{EnumString, IntoStaticStr, VariantArray};

/// In the order in which LLVM prints them. `ReadNone`, `ReadOnly` and `WriteOnly` stand on
/// parameters alone; on a function they are read as `memory(...)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Flag {
    AllocAlign,
    AllocPtr,
    AlwaysInline,
    Builtin,
    Cold,
    Convergent,
    #[strum(serialize = "coro_only_destroy_when_complete")]
    CoroOnlyDestroyWhenComplete,
    #[strum(serialize = "coro_elide_safe")]
    CoroElideSafe,
    #[strum(serialize = "dead_on_return")]
    DeadOnReturn,
    #[strum(serialize = "dead_on_unwind")]
    DeadOnUnwind,
    #[strum(serialize = "disable_sanitizer_instrumentation")]
    DisableSanitizerInstrumentation,
    #[strum(serialize = "fn_ret_thunk_extern")]
    FnRetThunkExtern,
    Hot,
    #[strum(serialize = "hybrid_patchable")]
    HybridPatchable,
    ImmArg,
    InReg,
    InlineHint,
    JumpTable,
    MinSize,
    MustProgress,
    Naked,
    Nest,
    NoAlias,
    NoBuiltin,
    NoCallback,
    #[strum(serialize = "nocf_check")]
    NoCfCheck,
    NoCreateUndefOrPoison,
    NoDivergenceSource,
    NoDuplicate,
    NoExt,
    NoFree,
    NoImplicitFloat,
    NoInline,
    NoMerge,
    NoProfile,
    NoRecurse,
    NoRedZone,
    NoReturn,
    #[strum(serialize = "nosanitize_bounds")]
    NoSanitizeBounds,
    #[strum(serialize = "nosanitize_coverage")]
    NoSanitizeCoverage,
    NoSync,
    NoUndef,
    NoUnwind,
    NonLazyBind,
    NonNull,
    #[strum(serialize = "null_pointer_is_valid")]
    NullPointerIsValid,
    OptForFuzzing,
    OptDebug,
    OptSize,
    OptNone,
    PresplitCoroutine,
    ReadNone,
    ReadOnly,
    Returned,
    #[strum(serialize = "returns_twice")]
    ReturnsTwice,
    SignExt,
    SafeStack,
    #[strum(serialize = "sanitize_address")]
    SanitizeAddress,
    #[strum(serialize = "sanitize_alloc_token")]
    SanitizeAllocToken,
    #[strum(serialize = "sanitize_hwaddress")]
    SanitizeHwAddress,
    #[strum(serialize = "sanitize_memtag")]
    SanitizeMemTag,
    #[strum(serialize = "sanitize_memory")]
    SanitizeMemory,
    #[strum(serialize = "sanitize_numerical_stability")]
    SanitizeNumericalStability,
    #[strum(serialize = "sanitize_realtime")]
    SanitizeRealtime,
    #[strum(serialize = "sanitize_realtime_blocking")]
    SanitizeRealtimeBlocking,
    #[strum(serialize = "sanitize_thread")]
    SanitizeThread,
    #[strum(serialize = "sanitize_type")]
    SanitizeType,
    ShadowCallStack,
    SkipProfile,
    Speculatable,
    #[strum(serialize = "speculative_load_hardening")]
    SpeculativeLoadHardening,
    Ssp,
    SspReq,
    SspStrong,
    StrictFp,
    SwiftAsync,
    SwiftError,
    SwiftSelf,
    WillReturn,
    Writable,
    WriteOnly,
    ZeroExt,
}
