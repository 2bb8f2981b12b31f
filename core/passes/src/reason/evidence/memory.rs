//! The witnesses of the memory analyses in words, and the changes that might give other answers.

use passlens_analysis::memory::{Alias, AliasKind, AliasRule, Capture, CaptureKind, Effect, EffectRule};
use passlens_analysis::memory::{LibraryFunction, NotLibrary, ObjectKind};
use passlens_ir::{Function, InstId, MdId, ModRef, Module, Value};

use crate::{Prose, Remedy, Ruling, prose};

/// Why two accesses do, do not or may overlap.
pub fn alias(module: &Module, func: &Function, alias: Alias) -> Prose {
    match alias.rule {
        AliasRule::SamePointer(pointer) => prose!("both use the pointer {}", pointer),
        AliasRule::Distance { base, distance: 0 } => prose!("both are at the same offset from {}", base),
        AliasRule::Distance { base, distance } => {
            let result = if alias.is_no() { "so they do not overlap" } else { "so they overlap" };
            prose!("their offsets from {} are {} apart, {}", base, bytes(distance.unsigned_abs()), result)
        }
        AliasRule::EveryChoice(choice) => {
            let relation = match alias.kind {
                AliasKind::No => "are apart",
                AliasKind::Must => "are the same",
                AliasKind::Partial | AliasKind::May => "overlap",
            };
            prose!("the addresses {} whichever value {} picks", relation, Value::Inst(choice))
        }
        AliasRule::EmptyAccess => prose!("one of them covers no bytes"),
        AliasRule::NoObject(pointer) => prose!("nothing can be accessed through {}", pointer),
        AliasRule::DistinctObjects(a, b) => match a.as_arg().or(b.as_arg()) {
            Some(arg) => {
                prose!("{} and {} are different objects, as the attributes of {} promise", a, b, arg)
            }
            None => prose!("{} and {} are different objects", a, b),
        },
        AliasRule::LocalAndArgument { local: local @ Value::Arg(_), argument } => {
            prose!("the attributes of {} promise that {} does not lead to the same memory", local, argument)
        }
        AliasRule::LocalAndArgument { local, argument } => {
            prose!("{} did not exist yet when the caller passed {}", local, argument)
        }
        AliasRule::NotEscaped { local, other } => {
            prose!("the address of {} has not escaped, so {} cannot point into it", local, other)
        }
        AliasRule::TooSmall { object, size } => {
            prose!("{} has only {}, too few to hold the other access", object, bytes(size))
        }
        AliasRule::TooFarIn { object, offset } => prose!(
            "one access is at least {} into its object, past the part of {} that the other uses",
            bytes(offset.unsigned_abs()),
            object
        ),
        AliasRule::Stride { base, stride } => {
            prose!("whatever the indices, they use different parts of every {} from {}", bytes(stride), base)
        }
        AliasRule::IndexRange { base } => {
            prose!("no value that the index can take brings their offsets from {} together", base)
        }
        AliasRule::Types(a, b) => prose!(
            "their `!tbaa` tags, {} and {}, promise that they do not overlap",
            type_tag(module, a),
            type_tag(module, b)
        ),
        AliasRule::Scopes { .. } => prose!("one is in an `!alias.scope` that the other lists as `!noalias`"),
        AliasRule::Unrelated(a, b) => {
            prose!("nothing shows that {} and {} point into different objects", a, b)
        }
        AliasRule::Escaped { local, other, capture: by } => {
            prose!("{} may point into {}, because {}", other, local, capture(module, func, local, by))
        }
        AliasRule::VariableIndex { base, index } => {
            prose!("both are offsets from {}, and their distance depends on {}", base, index)
        }
        AliasRule::UnknownSize { base } => {
            prose!("both are offsets from {}, and it is not known how many bytes one of them covers", base)
        }
        AliasRule::Varies(value) => prose!("the address depends on {}, which is not always the same", value),
        AliasRule::ScopePerIteration { declaration } => {
            prose!(
                "their `!noalias` scope holds within one iteration only, since {} starts it anew",
                declaration
            )
        }
        AliasRule::OutOfBudget => prose!("the pointers have too many possible sources to compare them all"),
    }
}

fn bytes(count: u64) -> Prose {
    prose!(if count == 1 { "{} byte" } else { "{} bytes" }, count)
}

/// `int`, or `int` at offset 4 of `point`.
fn type_tag(module: &Module, tag: MdId) -> Prose {
    let name = |ty| {
        let text =
            module.md_string(ty, 0).or_else(|| module.md_string(ty, 2)).filter(|text| !text.is_empty());
        text.map_or(prose!("an unnamed type"), |text| {
            prose!("`{}`", String::from_utf8_lossy(text).into_owned())
        })
    };
    let node =
        |index: usize| module.metadata[tag].operands().get(index).and_then(|operand| operand.as_node());
    match (node(0), node(1), module.md_int(tag, 2).and_then(|offset| offset.to_u64())) {
        (Some(base), Some(access), Some(offset)) if base != access => {
            prose!("{} at offset {} of {}", name(access), offset, name(base))
        }
        (base, ..) => name(base.unwrap_or(tag)),
    }
}

/// What `inst` does to the memory in question, and why.
pub fn effect(module: &Module, func: &Function, inst: InstId, effect: Effect) -> Prose {
    let verb = match effect.access {
        ModRef::REF => "may read it",
        ModRef::MOD => "may write it",
        access if access.is_empty() => "does not interfere",
        _ => "may read and write it",
    };
    prose!("{} {}: {}", inst, verb, effect_rule(module, func, inst, effect))
}

fn effect_rule(module: &Module, func: &Function, inst: InstId, effect: Effect) -> Prose {
    let actor = |other: InstId| if other == inst { prose!("it") } else { other.into() };
    match effect.rule {
        EffectRule::Address(answer) => match answer.kind {
            AliasKind::May => prose!("they may alias, since {}", alias(module, func, answer)),
            AliasKind::Must => prose!("they must alias, since {}", alias(module, func, answer)),
            AliasKind::No | AliasKind::Partial => alias(module, func, answer),
        },
        EffectRule::Argument { call, pointer, alias: answer } => {
            prose!("{} is given {}, and {}", actor(call), pointer, alias(module, func, answer))
        }
        EffectRule::Attributes(call) if effect.access.is_empty() => {
            prose!("the attributes of {} confine it to other memory", callee(module, func, call))
        }
        EffectRule::Attributes(call) => {
            prose!("no attribute of {} rules that out", callee(module, func, call))
        }
        EffectRule::Reaches { call, object } => prose!(
            "{} may lead to memory that other code knows, and no attribute keeps {} away from that",
            object,
            callee(module, func, call)
        ),
        EffectRule::Escaped { call, object, capture: by } => {
            prose!(
                "{} may know {}, because {}",
                callee(module, func, call),
                object,
                capture(module, func, object, by)
            )
        }
        EffectRule::NotEscaped { call, object } => {
            prose!(
                "the address of {} has not escaped, so {} cannot know it",
                object,
                callee(module, func, call)
            )
        }
        EffectRule::Synchronizes(by) => {
            prose!("{} may synchronize with another thread that uses the memory", actor(by))
        }
        EffectRule::BothVolatile => prose!("two volatile accesses must stay in order"),
        EffectRule::Retyped => prose!(
            "their `!tbaa` types differ, but a store may reuse memory at a new type, so it must stay after the old uses"
        ),
        EffectRule::ReturnsTwice(call) => {
            prose!("{} may return again after any other code has run", actor(call))
        }
        EffectRule::MayJumpBack { call, target } => {
            prose!("{} may jump back to {}, and the code after that may read anything", actor(call), target)
        }
        EffectRule::NoMemory => prose!("one of the two accesses no memory"),
        EffectRule::OnlyReads => prose!("reads do not disturb each other"),
        EffectRule::ConstantMemory => prose!("the memory is constant"),
        EffectRule::Tags(rule) => alias(module, func, Alias { kind: AliasKind::No, rule }),
        EffectRule::TailCall(_) => prose!("a `tail` call promises not to access its caller's allocas"),
    }
}

fn callee(module: &Module, func: &Function, call: InstId) -> Prose {
    module.call_site(func, call).and_then(|site| site.function).map_or(prose!("the callee"), Prose::from)
}

/// How `object` escapes.
pub fn capture(_module: &Module, _func: &Function, object: Value, capture: Capture) -> Prose {
    let template = match capture.how {
        CaptureKind::Stored => "{} puts the address of {} in memory",
        CaptureKind::Passed => "{} is given the address of {} and may keep it",
        CaptureKind::Returned => "{} hands the address of {} to the caller",
        CaptureKind::Compared => "{} reveals something of the address of {}",
        CaptureKind::Converted => "{} turns the address of {} into a value that is not tracked",
        CaptureKind::Volatile => "{} is volatile, which shows the address of {} to the outside",
        CaptureKind::OutOfBudget => "the search stopped at {}, as {} has too many uses to follow",
    };
    prose!(template, capture.by, object)
}

pub fn not_library(why: NotLibrary) -> Prose {
    prose!(match why {
        NotLibrary::Unknown => "it is not a known library function",
        NotLibrary::Defined => "this module defines it, so it is not the library's function",
        NotLibrary::WrongPrototype => "it is not declared as the library declares it",
        NotLibrary::NotOnTarget => "the target's library has no such function",
        NotLibrary::NoBuiltinCall => "`nobuiltin` says that it need not be the library's function",
        NotLibrary::NoBuiltinCaller => "the caller's `no-builtin` attribute turns library knowledge off",
        NotLibrary::NoBuiltinDeclaration => "its `no-builtin` attribute turns library knowledge off",
    })
}

/// A noun phrase.
pub fn object_kind(kind: ObjectKind) -> Prose {
    prose!(match kind {
        ObjectKind::Alloca => "a local variable",
        ObjectKind::Allocation => "a fresh allocation",
        ObjectKind::NoaliasCall => "the `noalias` result of a call",
        ObjectKind::ByVal => "the function's own copy of an argument",
        ObjectKind::NoaliasArgument => "a `noalias` argument",
        ObjectKind::Argument => "an argument",
        ObjectKind::Global => "a global",
        ObjectKind::Null => "no object",
        ObjectKind::Loaded => "a pointer from memory, a call or an integer",
        ObjectKind::Unknown => "a pointer of unknown origin",
    })
}

pub fn alias_remedies(_module: &Module, func: &Function, alias: Alias) -> Vec<Remedy> {
    match alias.rule {
        AliasRule::Unrelated(a, b) => {
            [a, b].into_iter().filter_map(|object| object_remedy(func, object)).collect()
        }
        _ => Vec::new(),
    }
}

/// A pointer that is loaded from a local variable shows its origin only once that is promoted.
fn object_remedy(func: &Function, object: Value) -> Option<Remedy> {
    let Value::Inst(inst) = object else { return Some(Remedy::ArgAttrs(object.as_arg()?, "noalias".into())) };
    let slot = func.pointer_operand(inst)?.as_inst()?;
    matches!(func[slot].op, passlens_ir::Op::Alloca { .. }).then_some(Remedy::RunFirst("mem2reg"))
}

pub fn effect_remedies(module: &Module, func: &Function, _inst: InstId, effect: Effect) -> Vec<Remedy> {
    const CONFINING: &[&str] = &["memory(argmem: readwrite)", "memory(read)", "memory(none)"];
    let (mut remedies, call, attrs) = match effect.rule {
        EffectRule::Address(alias) => return alias_remedies(module, func, alias),
        EffectRule::Argument { call, alias, .. } => {
            (alias_remedies(module, func, alias), call, &CONFINING[1..])
        }
        EffectRule::Reaches { call, object } => {
            (Vec::from_iter(object_remedy(func, object)), call, CONFINING)
        }
        EffectRule::Attributes(call) | EffectRule::Escaped { call, .. } => (Vec::new(), call, CONFINING),
        EffectRule::Synchronizes(call) => (Vec::new(), call, &["nosync"][..]),
        EffectRule::MayJumpBack { call, .. } => (Vec::new(), call, &["willreturn"][..]),
        _ => return Vec::new(),
    };
    remedies.extend(callee_remedies(module, func, call, attrs));
    remedies
}

/// Has a pass infer attributes for the function that `call` calls, or states each of `attrs` on it.
pub fn callee_remedies(
    module: &Module,
    func: &Function,
    call: InstId,
    attrs: &[&'static str],
) -> Vec<Remedy> {
    let site = module.call_site(func, call).filter(|site| site.intrinsic().is_none());
    let Some(callee) = site.and_then(|site| site.function) else { return Vec::new() };
    let pass = match module[callee].is_declaration() {
        true => LibraryFunction::declared_by(module, callee).ok().map(|_| "inferattrs"),
        false => Some("function-attrs"),
    };
    let stated = attrs.iter().map(|&attrs| Remedy::FunctionAttrs(callee, attrs));
    pass.map(Remedy::RunFirst).into_iter().chain(stated).collect()
}

/// Whether a conflict is certain, or only could not be ruled out.
pub fn ruling_of(effect: Effect) -> Ruling {
    match effect.rule {
        EffectRule::Address(alias) if alias.kind != AliasKind::May => Ruling::Illegal,
        _ => Ruling::NotProven,
    }
}
