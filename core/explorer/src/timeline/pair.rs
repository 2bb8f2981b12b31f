//! `@src` and `@tgt`, as Alive2 takes them, as a source of one step.

use passlens_ir::{GlobalId, Module};

use super::{Recipe, Step, matcher};

/// For `@srcX`, the `@tgtX` of the module, if it defines one.
pub(crate) fn target_of(module: &Module, function: GlobalId) -> Option<GlobalId> {
    let name = format!("tgt{}", module.name_of(function).strip_prefix("src")?);
    module.find_global(&name).filter(|&target| module.body(target).is_some())
}

pub fn has_pair(module: &Module) -> bool {
    module.functions().any(|func| target_of(module, func.id()).is_some())
}

/// The step in which the source gets the body and the attributes of its target.
pub(super) fn step(module: &Module, input: &Step) -> Option<Step> {
    let (source, mut after) = (input.function(), input.sides.after.module.clone());
    let target = target_of(module, source)?;
    after.set_body(module.body(target)?.with_id(source).into());
    *after.global_mut(source) = passlens_ir::Global { name: module[source].name, ..module[target].clone() };
    let recipe = Recipe { is_wish: true, ..Recipe::default() };
    let mut step = matcher::step(&module.name_of(target), input.sides.after.clone(), after, None, recipe);
    step.is_for_alive2 = true;
    Some(step.titled(passlens_views::Pair { before: "as the source".into(), after: "as the target".into() }))
}
