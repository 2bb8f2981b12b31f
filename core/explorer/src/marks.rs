//! The marks that clang puts on every function at `-O0`, and which leave a new user's passes idle.

use passlens_ir::{Flag, Function, GlobalId, Module};
use passlens_passes::Pass;

use crate::Session;

/// Those that the passes leave alone because they are marked `optnone`.
pub fn skipped_functions(session: &Session) -> Vec<GlobalId> {
    let (module, skips) = (session.module(), session.pipeline.skips_optnone());
    let is_skipped = |&function: &GlobalId| skips && module.attrs_of(function).function.has(Flag::OptNone);
    module.functions().map(|func| func.id()).filter(is_skipped).collect()
}

pub fn is_all_noinline(session: &Session) -> bool {
    session.pipeline.meets_only_noinline(session.module())
}

/// Whether `passes` would inline, and `module` is as `clang -O0 -Xclang -disable-O0-optnone` makes it.
/// Where only some functions are `noinline`, their author has said so.
pub fn noinline_bars(passes: &[Pass], module: &Module) -> bool {
    let has = |function, flag| module.attrs_of(function).function.has(flag);
    let is_marked = |id| !has(id, Flag::OptNone) && (has(id, Flag::NoInline) || has(id, Flag::AlwaysInline));
    let calls_barred = |func: &Function| {
        let mut callees = func.all_insts().filter_map(|inst| module.call_site(func, inst)?.function);
        callees.any(|it| it != func.id() && module.body(it).is_some() && has(it, Flag::NoInline))
    };
    passes.iter().any(|pass| &*pass.name == "inline" && pass.switch("only-mandatory") != Some(true))
        && module.functions().all(|func| is_marked(func.id()))
        && module.functions().any(|func| calls_barred(func))
}
