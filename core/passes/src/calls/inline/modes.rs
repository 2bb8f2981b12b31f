//! Whether a callee's code may be compiled as its caller's is.

use passlens_ir::{Attr, AttrSet, Flag, GlobalId, Module, Symbol};

/// These change the meaning of a function's code, or how it is compiled, so both must agree on them.
const MODES: [Flag; 11] = [
    Flag::StrictFp,
    Flag::NullPointerIsValid,
    Flag::NoImplicitFloat,
    Flag::SafeStack,
    Flag::ShadowCallStack,
    Flag::SpeculativeLoadHardening,
    Flag::SanitizeAddress,
    Flag::SanitizeHwAddress,
    Flag::SanitizeMemTag,
    Flag::SanitizeMemory,
    Flag::SanitizeThread,
];

/// These, and the [`CHOICES`], only pick among right ways to compile. A callee that must be inlined may
/// leave them to its caller, as clang's wrappers for `_FORTIFY_SOURCE` do.
const PROTECTORS: [Flag; 3] = [Flag::Ssp, Flag::SspReq, Flag::SspStrong];
const CHOICES: [&str; 6] = [
    "frame-pointer",
    "no-trapping-math",
    "stack-protector-buffer-size",
    "target-cpu",
    "target-features",
    "tune-cpu",
];

pub(super) fn agree(module: &Module, caller: GlobalId, callee: GlobalId) -> bool {
    let [caller, callee] = [caller, callee].map(|function| &module.attrs_of(function).function);
    let is_mandatory = callee.has(Flag::AlwaysInline);
    let is_unprotected = !PROTECTORS.iter().any(|&flag| callee.has(flag));
    let have_alike = |flags: &[Flag]| flags.iter().all(|&flag| caller.has(flag) == callee.has(flag));
    have_alike(&MODES)
        && (have_alike(&PROTECTORS) || is_mandatory && is_unprotected)
        && only_in(module, callee, caller).next().is_none()
        && only_in(module, caller, callee)
            .all(|key| is_mandatory && CHOICES.iter().any(|it| it.as_bytes() == key))
}

/// The keys of the string attributes that `other` lacks, or has with another value.
fn only_in<'a>(module: &'a Module, set: &'a AttrSet, other: &'a AttrSet) -> impl Iterator<Item = &'a [u8]> {
    set.valued().iter().filter(|attr| !other.valued().contains(attr)).filter_map(|attr| {
        let Attr::String { key, value } = *attr else { return None };
        // clang states the widest vector in each function. Only wide ones are passed otherwise for it.
        let is_narrow = |width: Option<Symbol>| {
            width.is_some_and(|it| matches!(&module.symbols[it], b"0" | b"64" | b"128"))
        };
        let is_harmless = module.symbols[key] == *b"min-legal-vector-width"
            && is_narrow(value)
            && is_narrow(other.string(key).flatten());
        (!is_harmless).then_some(&module.symbols[key])
    })
}
