//! Globals, the uses of them in constants, and attributes.

use cranelift_entity::EntitySet;

use super::{Checked, VerifyError, require};
use crate::attributes::TypedAttr;
use crate::print::{global_name, type_to_string};
use crate::*;

pub(crate) fn verify_globals(module: &Module) -> Result<(), VerifyError> {
    let mut sound_aliases = EntitySet::new();
    module.globals().try_for_each(|(id, global)| {
        let checked = common_properties(global).and_then(|()| match &global.kind {
            GlobalKind::Variable(variable) => self::variable(module, global, variable),
            GlobalKind::Function(header) => function(module, global, header),
            GlobalKind::Alias { .. } => alias(module, id, &mut sound_aliases),
            GlobalKind::IFunc { resolver } => pointer_constant(module, *resolver),
        });
        checked.map_err(|message| VerifyError {
            message,
            global: id,
            inst: None,
            place: global_name(module, id),
        })
    })
}

fn common_properties(global: &Global) -> Checked {
    let linkage = global.linkage;
    if global.is_declaration() {
        let is_external = matches!(linkage, Linkage::External | Linkage::ExternWeak);
        require(is_external, "a declaration must have external or `extern_weak` linkage")?;
    } else {
        require(linkage != Linkage::ExternWeak, "a definition cannot have `extern_weak` linkage")?;
    }
    let is_visible = global.visibility == Visibility::Default;
    require(is_visible || !linkage.is_local(), "a private or internal global cannot be hidden or protected")
}

fn variable(module: &Module, global: &Global, variable: &Variable) -> Checked {
    let is_data = !matches!(module.types[global.value_type], Type::Label | Type::Metadata | Type::Token);
    require(is_data, "a global variable cannot have this type")?;
    let Some(initializer) = variable.initializer else { return Ok(()) };
    require(module.constants[initializer].ty == global.value_type, "the initializer has another type")?;
    require(
        module.layout.is_sized(global.value_type),
        "a variable with an initializer needs a type with a size",
    )?;
    constant_use(module, initializer, false)
}

fn function(module: &Module, global: &Global, header: &FunctionHeader) -> Checked {
    let signature = module.types.signature(global.value_type);
    if header.intrinsic.is_some() {
        require(!header.defined, "a function named `llvm.*` is an intrinsic, and cannot have a body")?;
    } else {
        let is_special = |ty: &TypeId| matches!(module.types[*ty], Type::Metadata | Type::Label);
        require(!signature.params.iter().any(is_special), "only an intrinsic can take metadata or a label")?;
    }
    let is_data_linkage = matches!(global.linkage, Linkage::Common | Linkage::Appending);
    require(!is_data_linkage, "a function cannot have `common` or `appending` linkage")?;
    attributes(module, &module[global.attrs], signature.ret, signature.params.iter().copied())?;
    let data = [header.prefix, header.prologue, header.personality];
    data.into_iter().flatten().try_for_each(|constant| constant_use(module, constant, false))
}

fn pointer_constant(module: &Module, constant: ConstId) -> Checked {
    require(module.types.is_pointer(module.constants[constant].ty), "the target must be a pointer")?;
    constant_use(module, constant, false)
}

/// Follows the chain of aliases from `first`, which must end.
fn alias(module: &Module, first: GlobalId, sound: &mut EntitySet<GlobalId>) -> Checked {
    let mut on_path = rustc_hash::FxHashSet::default();
    let mut stack = vec![(module.address_of(first), false)];
    while let Some((constant, is_done)) = stack.pop() {
        match &module.constants[constant].kind {
            ConstKind::Global(global) if is_done => drop(sound.insert(*global)),
            ConstKind::Global(global) if !sound.contains(*global) => {
                let GlobalKind::Alias { aliasee } = module[*global].kind else { continue };
                require(on_path.insert(*global), "the alias leads back to itself")?;
                pointer_constant(module, aliasee)?;
                stack.extend([(constant, true), (aliasee, false)]);
            }
            ConstKind::Expr(expr) => stack.extend(expr.operands.iter().map(|&operand| (operand, false))),
            _ => {}
        }
    }
    Ok(())
}

/// Checks the globals that a constant names.
pub(super) fn constant_use(module: &Module, constant: ConstId, is_callee: bool) -> Checked {
    let Const { ty, kind } = &module.constants[constant];
    let all = |parts: &[ConstId]| parts.iter().try_for_each(|&part| constant_use(module, part, false));
    match kind {
        ConstKind::Global(id) => {
            let global = &module[*id];
            let problem = if module.global_by_name(global.name) != Some(*id) {
                "has been removed".to_owned()
            } else if module.types.address_space(*ty) != Some(global.address_space) {
                format!("has type `{}`", type_to_string(module, module.types.pointer(global.address_space)))
            } else if !is_callee && global.as_function().is_some_and(|header| header.intrinsic.is_some()) {
                "is an intrinsic, so it can only be called".to_owned()
            } else {
                return Ok(());
            };
            Err(format!("{} {problem}", global_name(module, *id)))
        }
        ConstKind::Aggregate(parts) | ConstKind::PtrAuth(parts) => all(parts),
        ConstKind::Expr(expr) => all(&expr.operands),
        ConstKind::Splat(lane) => all(&[*lane]),
        ConstKind::InlineAsm(_) => require(is_callee, "inline assembly can only be called"),
        _ => Ok(()),
    }
}

/// Checks the attributes of a function or a call against the types that they stand on.
pub(super) fn attributes(
    module: &Module,
    attrs: &AttrList,
    ret: TypeId,
    params: impl ExactSizeIterator<Item = TypeId> + Clone,
) -> Checked {
    require(attrs.params.len() <= params.len(), "there are attributes for a parameter that does not exist")?;
    value_attributes(module, &attrs.ret, ret)?;
    for (set, ty) in attrs.params.iter().zip(params.clone()) {
        value_attributes(module, set, ty)?;
        let is_returnable = || {
            let [first, second] =
                [ty, ret].map(|ty| module.types.is_vector(ty).then(|| module.layout.size_in_bits(ty)));
            ty == ret || first.is_some() && first == second
        };
        require(
            !set.has(Flag::Returned) || is_returnable(),
            "a `returned` parameter must have the result's type",
        )?;
    }
    let Some((size, count)) = attrs.function.alloc_size() else { return Ok(()) };
    let is_integer =
        |index: u32| params.clone().nth(index as usize).and_then(|ty| module.types.int_width(ty)).is_some();
    require(is_integer(size) && count.is_none_or(is_integer), "`allocsize` must name integer parameters")
}

fn value_attributes(module: &Module, set: &AttrSet, ty: TypeId) -> Checked {
    use Flag::*;
    if set.is_empty() {
        return Ok(());
    }
    let types = &module.types;
    let is_pointer = types.is_pointer(ty);
    let width = types.int_width(types.scalar(ty));
    let flag_fits = |flag: Flag| match flag {
        NoAlias | NonNull | ReadNone | ReadOnly | WriteOnly | Writable | DeadOnUnwind | DeadOnReturn => {
            is_pointer
        }
        SignExt | ZeroExt => width.is_some(),
        _ => ty != TypeId::VOID || flag != NoUndef,
    };
    let attr_fits = |attr: &Attr| match attr {
        Attr::Range(start, _) => width == Some(start.width()),
        Attr::Typed(TypedAttr::ElementType | TypedAttr::SRet, _) => is_pointer,
        Attr::Typed(_, pointee) => is_pointer && module.layout.is_sized(*pointee),
        Attr::Align(_) => types.address_space(ty).is_some(),
        Attr::Dereferenceable(_) | Attr::DereferenceableOrNull(_) | Attr::Captures(_) => is_pointer,
        _ => true,
    };
    let mut misfits = AttrSet::default();
    set.flags().filter(|&flag| !flag_fits(flag)).for_each(|flag| misfits.set(flag));
    set.valued().iter().filter(|attr| !attr_fits(attr)).for_each(|attr| misfits.insert(attr.clone()));
    if misfits.is_empty() {
        return Ok(());
    }
    Err(format!(
        "`{}` does not suit the type `{}`",
        print::attrs_to_string(module, &misfits),
        type_to_string(module, ty)
    ))
}
