//! What the callers of a local function settle, so that a body made for them alone is judged on their terms.

use std::sync::Arc;

use passlens_ir::attributes::TypedAttr;
use passlens_ir::{ArgId, ConstId, ConstKind, GlobalId, GlobalKind, Module, Value};
use rustc_hash::FxHashSet;

/// `before`, where each argument of `function` that `after` no longer reads is the constant that all calls
/// in `after` pass, if there is one. `after` must have the bodies of all functions.
pub fn with_constant_arguments(before: &Module, after: &Module, function: GlobalId) -> Module {
    let mut pinned = before.clone();
    let (Some(old), Some(new)) = (before.body(function), after.body(function)) else { return pinned };
    let is_dropped = |&arg: &ArgId| {
        let is_copy =
            before.attrs_of(function).param(arg.as_u32() as usize).typed(TypedAttr::ByVal).is_some();
        !old.is_unused(arg) && new.is_unused(arg) && !is_copy
    };
    let dropped: Vec<ArgId> = old
        .args()
        .filter(|_| before[function].value_type == after[function].value_type)
        .filter(is_dropped)
        .collect();
    let may_pin = !dropped.is_empty() && after[function].linkage.is_local();
    let Some(calls) = may_pin.then(|| all_calls(after, function)).flatten() else { return pinned };
    let mut body = old.clone();
    for arg in dropped {
        let passed = || calls.iter().map(|args| args[arg.as_u32() as usize]);
        let is_poison = |value| after.constants.kind_of(value) == Some(&ConstKind::Poison);
        let is_vague = |value| after.constants.is_undef_or_poison(value);
        if let Some(constant @ Value::Const(_)) = passed().min_by_key(|&it| (is_vague(it), is_poison(it)))
            && passed().all(|value| value == constant || is_vague(value))
        {
            Arc::make_mut(&mut body).replace_all_uses(arg, constant);
        }
    }
    pinned.set_body(body);
    pinned
}

/// The arguments of each call, unless the address of `function` is put to some other use.
fn all_calls(module: &Module, function: GlobalId) -> Option<Vec<&[Value]>> {
    let (mut calls, mut others) = (Vec::new(), Vec::<ConstId>::new());
    for (id, global) in module.globals() {
        match &global.kind {
            GlobalKind::Variable(variable) => others.extend(variable.initializer),
            GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target } => {
                others.push(*target)
            }
            GlobalKind::Function(header) if header.defined => {
                let func = module.body(id)?;
                others.extend([header.personality, header.prefix, header.prologue].into_iter().flatten());
                for inst in func.all_insts() {
                    let call = module.call_site(func, inst).filter(|site| site.function == Some(function));
                    calls.extend(call.map(|site| site.args));
                    others.extend(
                        func.operands(inst)[call.is_some().into()..].iter().filter_map(|it| it.as_const()),
                    );
                }
            }
            GlobalKind::Function(_) => {}
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(constant) = others.pop() {
        match &module.constants[constant].kind {
            ConstKind::Global(it) | ConstKind::DsoLocalEquivalent(it) | ConstKind::NoCfi(it)
                if *it == function =>
            {
                return None;
            }
            ConstKind::Aggregate(parts) | ConstKind::PtrAuth(parts) if seen.insert(constant) => {
                others.extend(parts)
            }
            ConstKind::Expr(expr) if seen.insert(constant) => others.extend(&expr.operands),
            ConstKind::Splat(lane) => others.push(*lane),
            _ => {}
        }
    }
    Some(calls)
}
