//! The attributes and module flags that ask for other code. Each is honoured or refused by name.
//!
//! Those that are not named here are promises or hints, or were the business of a pass that has run.

use passlens_ir::{Attr, AttrSet, CallConv, CallSite, Flag, Function, GlobalId, Module, Op};

use crate::error::{Result, refuse};

const REFUSED_FLAGS: [Flag; 6] = [
    Flag::FnRetThunkExtern,
    Flag::Naked,
    Flag::NoImplicitFloat,
    Flag::SafeStack,
    Flag::ShadowCallStack,
    Flag::SpeculativeLoadHardening,
];

/// On a function or a variable that is defined here.
const REFUSED_STRINGS: &str = "stackrealign split-stack interrupt no_caller_saved_registers no_callee_saved_registers \
    zero-call-used-regs use-soft-float patchable-function patchable-function-entry patchable-function-prefix \
    fentry-call mnop-mcount mrecord-mcount counting-function instrument-function-entry instrument-function-exit \
    instrument-function-entry-inlined instrument-function-exit-inlined function-instrument xray-instruction-threshold \
    implicit-section-name bss-section data-section rodata-section relro-section";
/// On a call or its callee.
const REFUSED_FOR_CALLS: &str = "no_callee_saved_registers dontcall-error trap-func-name";
/// The values with which an attribute asks for nothing.
const SWITCHED_OFF: [&str; 5] = ["false", "0", "skip", "none", "xray-never"];

/// How the entries of `"target-features"` start that take away what the backend uses, or harden the code.
const REFUSED_FEATURES: &str = "+soft-float +retpoline +lvi- +seses +harden-sls- +reserve- +tagged-globals";
const NEEDED_FEATURES: [&str; 3] = ["-sse", "-sse2", "-cmov"];

const REFUSED_MODULE_FLAGS: &str = "cf-protection-branch cf-protection-return kcfi function_return_thunk_extern \
    indirect_branch_cs_prefix override-stack-alignment stack-protector-guard stack-protector-guard-reg \
    stack-protector-guard-offset stack-protector-guard-symbol";
const SMALL_CODE_MODEL: u64 = 1;

const PAGE_BYTES: u32 = 4096;

/// What the attributes of a function ask of its code.
#[derive(Clone, Copy, Default)]
pub struct Wishes {
    pub frame_pointer: bool,
    /// The stack is touched at least this often, in bytes, so that it cannot grow past its guard page.
    pub probe_step: Option<u32>,
    pub stack_protector: bool,
    pub no_jump_tables: bool,
    pub no_tail_calls: bool,
    /// The backend uses none of AVX, but it changes how other code passes wide vectors.
    pub has_avx: bool,
}

impl Wishes {
    pub fn of(module: &Module, func: &Function) -> Result<Self> {
        check_definition(module, func.id())?;
        let attrs = &module.attrs_of(func.id()).function;
        let is_on = |key| value(module, attrs, key).is_some();
        let has_slots = || func.all_insts().any(|inst| matches!(func[inst].op, Op::Alloca { .. }));
        Ok(Self {
            frame_pointer: is_on("frame-pointer") || is_on("no-frame-pointer-elim"),
            probe_step: probe_step(module, attrs)?,
            // `ssp` and `sspstrong` leave it to a heuristic which slots may overflow. Here any may.
            stack_protector: attrs.has(Flag::SspReq)
                || (attrs.has(Flag::Ssp) || attrs.has(Flag::SspStrong)) && has_slots(),
            no_jump_tables: is_on("no-jump-tables"),
            no_tail_calls: is_on("disable-tail-calls"),
            has_avx: value(module, attrs, "target-features").is_some_and(|it| it.contains("+avx")),
        })
    }
}

/// `None` if the attribute is absent or switched off.
fn value(module: &Module, attrs: &AttrSet, key: &str) -> Option<String> {
    let value = attrs.string(module.symbols.find(key.as_bytes())?)?;
    let text = value.map(|value| module.symbols.text(value).into_owned()).unwrap_or_default();
    Some(text).filter(|text| !SWITCHED_OFF.contains(&text.as_str()))
}

fn probe_step(module: &Module, attrs: &AttrSet) -> Result<Option<u32>> {
    match value(module, attrs, "probe-stack").as_deref() {
        None => Ok(None),
        // Old versions of rustc name a function that does nothing but probe.
        Some("inline-asm" | "__rust_probestack") => {
            let stated = value(module, attrs, "stack-probe-size").and_then(|size| size.parse::<u32>().ok());
            Ok(Some(stated.unwrap_or(PAGE_BYTES).clamp(16, 1 << 30) & !15))
        }
        Some(name) => refuse(format!("the attribute `\"probe-stack\"=\"{}\"`", name.escape_debug())),
    }
}

fn refuse_strings(module: &Module, attrs: &AttrSet, keys: &str) -> Result<()> {
    for attr in attrs.valued() {
        let Attr::String { key, .. } = *attr else { continue };
        let key = module.symbols.text(key);
        if keys.split(' ').any(|refused| refused == key) && value(module, attrs, &key).is_some() {
            return refuse(format!("the attribute `\"{key}\"`"));
        }
    }
    Ok(())
}

pub fn refuse_stack_alignment(module: &Module, attrs: &AttrSet) -> Result<()> {
    let is_it =
        |attr: &Attr| matches!(*attr, Attr::Other { name, .. } if module.symbols[name] == *b"alignstack");
    if attrs.valued().iter().any(is_it) { refuse("the attribute `alignstack`") } else { Ok(()) }
}

pub fn check_definition(module: &Module, id: GlobalId) -> Result<()> {
    let (global, attrs) = (&module[id], &module.attrs_of(id).function);
    if let Some(flag) = REFUSED_FLAGS.into_iter().find(|&flag| attrs.has(flag)) {
        return refuse(format!("the attribute `{}`", <&str>::from(flag)));
    }
    refuse_strings(module, attrs, REFUSED_STRINGS)?;
    refuse_stack_alignment(module, attrs)?;
    let features = value(module, attrs, "target-features").unwrap_or_default();
    let is_refused = |feature: &&str| {
        NEEDED_FEATURES.contains(feature)
            || REFUSED_FEATURES.split(' ').any(|start| feature.starts_with(start))
    };
    let code_model = global.as_variable().and_then(|variable| variable.code_model);
    if let Some(feature) = features.split(',').find(is_refused) {
        refuse(format!("the target feature `{}`", feature.escape_debug()))
    } else if global.partition.is_some() {
        refuse("a `partition`")
    } else if code_model.is_some_and(|model| module.symbols[model] != *b"small") {
        refuse("a `code_model` other than the small one")
    } else if global.as_function().is_some_and(|it| it.conv == CallConv::COLD) && !global.linkage.is_local() {
        // Code that LLVM has compiled counts on such a function to save nearly all registers.
        refuse("a `coldcc` function that other modules can call")
    } else {
        Ok(())
    }
}

pub fn check_call(module: &Module, site: CallSite) -> Result<()> {
    site.attr_lists()
        .into_iter()
        .try_for_each(|attrs| refuse_strings(module, &attrs.function, REFUSED_FOR_CALLS))
}

pub fn check_module_flags(module: &Module) -> Result<()> {
    let lists = module
        .preamble
        .named_metadata
        .iter()
        .filter(|(name, _)| module.symbols[*name] == *b"llvm.module.flags");
    for &flag in lists.flat_map(|(_, flags)| flags) {
        let name = String::from_utf8_lossy(module.md_string(flag, 1).unwrap_or_default());
        let number = module.md_int(flag, 2).and_then(|number| number.to_u64());
        let is_on = number != Some(0) && module.md_string(flag, 2) != Some(b"tls");
        if is_on && REFUSED_MODULE_FLAGS.split(' ').any(|refused| refused == name)
            || name == "Code Model" && number != Some(SMALL_CODE_MODEL)
        {
            return refuse(format!("the module flag `\"{name}\"`"));
        }
    }
    Ok(())
}
