//! Which kinds of memory a group of functions may read and write.

use passlens_analysis::Facts;
use passlens_analysis::memory::ObjectKind;
use passlens_ir::attributes::TypedAttr;
use passlens_ir::{CallSite, InstId, MemoryEffects, MemoryKind, ModRef, Value};

use super::{Culprit, Group, with_facts};

/// The error names the instruction with which the effects came to include everything.
pub(super) fn effects_of(group: &Group) -> Result<MemoryEffects, Culprit> {
    let mut effects = MemoryEffects::NONE;
    // Where the pointers lead that members pass to each other.
    let mut passed_on = MemoryEffects::NONE;
    for &function in group.members {
        with_facts(group.module, function, |facts| {
            effects = effects | on_entry(facts);
            for inst in facts.func().all_insts() {
                match facts.call_site(inst).filter(|_| group.is_internal_call(facts, inst)) {
                    Some(site) => {
                        effects = effects | through_arguments(facts, site, ModRef::empty());
                        passed_on = passed_on | through_arguments(facts, site, ModRef::all());
                    }
                    None => effects = effects | effects_of_inst(facts, inst),
                }
                if effects == MemoryEffects::ANY {
                    return Err(Culprit { function, inst });
                }
            }
            Ok(())
        })?;
    }
    Ok(effects | passed_on & MemoryEffects::everywhere(effects.get(MemoryKind::Argument)))
}

/// A call clobbers the arguments that the caller built in place.
fn on_entry(facts: Facts) -> MemoryEffects {
    let kinds = [TypedAttr::InAlloca, TypedAttr::Preallocated];
    let in_place =
        facts.attrs().params.iter().any(|param| kinds.iter().any(|&kind| param.typed(kind).is_some()));
    MemoryEffects::only(MemoryKind::Argument, if in_place { ModRef::all() } else { ModRef::empty() })
}

fn effects_of_inst(facts: Facts, inst: InstId) -> MemoryEffects {
    // Through synchronization, whatever other threads do to memory becomes an effect of the call.
    if facts.may_synchronize(inst) {
        return MemoryEffects::ANY;
    }
    let site = facts.call_site(inst);
    let acts_outside =
        facts.is_volatile(inst) || site.and_then(|site| site.inline_asm()).is_some_and(|asm| asm.side_effect);
    let outside = MemoryEffects::only(
        MemoryKind::Inaccessible,
        if acts_outside { ModRef::all() } else { ModRef::empty() },
    );
    let access = facts.memory_access(inst);
    outside
        | match (site, facts.func().pointer_operand(inst)) {
            (Some(site), _) => {
                let stated = facts.call_memory(site);
                // Other memory may be what our own arguments point to, if they have escaped.
                stated.with(MemoryKind::Argument, stated.get(MemoryKind::Other))
                    | through_arguments(facts, site, stated.get(MemoryKind::Argument))
            }
            (None, Some(pointer)) if facts.func()[inst].op.access().is_some() => {
                through(facts, pointer, access)
            }
            (None, _) => MemoryEffects::everywhere(access),
        }
}

/// What it means here that the callee does `access` to its arguments' memory.
fn through_arguments(facts: Facts, site: CallSite, access: ModRef) -> MemoryEffects {
    let operands = facts.func().operands(site.inst)[1..].iter().enumerate();
    let pointers =
        operands.filter(|&(_, &value)| facts.module().types.address_space(facts.type_of(value)).is_some());
    pointers.fold(MemoryEffects::NONE, |effects, (index, &pointer)| {
        let access = match index {
            _ if site.param_type(index, TypedAttr::ByVal).is_some() => ModRef::REF,
            _ if site.param_has(index, passlens_ir::Flag::ReadOnly) => access & ModRef::REF,
            _ if site.param_has(index, passlens_ir::Flag::WriteOnly) => access & ModRef::MOD,
            _ => access,
        };
        effects | through(facts, pointer, access)
    })
}

fn through(facts: Facts, pointer: Value, access: ModRef) -> MemoryEffects {
    let only = |kind| MemoryEffects::only(kind, access);
    let elsewhere = only(MemoryKind::Other) | only(MemoryKind::Errno);
    let anywhere = elsewhere | only(MemoryKind::Argument);
    let of_object = |object: Value| match facts.object_kind(object) {
        ObjectKind::Alloca => MemoryEffects::NONE,
        ObjectKind::Argument | ObjectKind::NoaliasArgument | ObjectKind::ByVal => only(MemoryKind::Argument),
        ObjectKind::Global if !access.writes() && facts.is_constant_memory(object) => MemoryEffects::NONE,
        ObjectKind::Global | ObjectKind::Allocation | ObjectKind::NoaliasCall => elsewhere,
        ObjectKind::Null | ObjectKind::Loaded | ObjectKind::Unknown => anywhere,
    };
    let objects = facts.underlying_objects(pointer);
    objects.map_or(anywhere, |objects| {
        objects.into_iter().map(of_object).fold(MemoryEffects::NONE, |a, b| a | b)
    })
}
