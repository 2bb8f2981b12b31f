//! What a run is about to let the outside see and do, worked out from attributes.

use std::rc::Rc;

use passlens_ir::attributes::{AllocKind, Captured, TypedAttr};
use passlens_ir::*;

use crate::ending::Run;
use crate::machine::{Invocation, allowed_access};
use crate::memory::{Byte, Region};
use crate::value::Pointer;
use crate::{Machine, Val};

/// The size of what an allocator returns when nothing says.
pub const USUAL_SIZE: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Category {
    Call,
    Volatile,
    Synchronization,
}

#[derive(Clone, PartialEq)]
pub enum Passed {
    Value(Val),
    /// Memory that is passed by value.
    Bytes(Vec<Byte>),
}

impl Passed {
    pub fn value(&self) -> Option<&Val> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

/// A pointer argument, and what the callee may do with it.
pub struct Handle {
    pub index: usize,
    pub pointer: Pointer,
    pub access: ModRef,
    pub may_keep: bool,
    pub may_return: bool,
    pub may_free: bool,
}

/// A call of a function that is only declared, a volatile access, or an operation that synchronizes.
pub struct Interaction<'a> {
    /// Interactions are the same thing when this is equal: "the call to @f", "the volatile load".
    pub what: Rc<str>,
    pub category: Category,
    pub call: Option<Invocation<'a>>,
    pub args: Vec<Passed>,
    pub handles: Vec<Handle>,
    pub effects: MemoryEffects,
    pub may_free: bool,
    pub may_sync: bool,
    pub may_throw: bool,
    pub may_halt: bool,
    pub may_return: bool,
}

/// The access to the memory that no pointer of the program reaches.
pub fn hidden_access(effects: MemoryEffects) -> ModRef {
    [MemoryKind::Inaccessible, MemoryKind::Target0, MemoryKind::Target1]
        .into_iter()
        .map(|kind| effects.get(kind))
        .collect()
}

/// The access to everything but the arguments and `errno`.
pub fn wider_access(effects: MemoryEffects) -> ModRef {
    hidden_access(effects) | effects.get(MemoryKind::Other)
}

impl Invocation<'_> {
    pub fn result_type(&self) -> TypeId {
        self.operation.result
    }

    pub fn argument_types(&self) -> &[TypeId] {
        self.operation.types
    }
}

impl Interaction<'_> {
    fn new(what: &str, category: Category, args: Vec<Passed>, effects: MemoryEffects) -> Self {
        let (may_free, may_sync, may_throw, may_halt) = Default::default();
        let (what, handles) = (what.into(), Vec::new());
        Self {
            what,
            category,
            call: None,
            args,
            handles,
            effects,
            may_free,
            may_sync,
            may_throw,
            may_halt,
            may_return: true,
        }
    }

    pub(super) fn deoptimization(state: &[Val]) -> Self {
        let args = state.iter().cloned().map(Passed::Value).collect();
        let effects =
            MemoryEffects::only(MemoryKind::Other, ModRef::REF).with(MemoryKind::Inaccessible, ModRef::all());
        Self::new("the deoptimization", Category::Call, args, effects)
    }

    /// Whether it has to keep its place among the others.
    pub fn is_event(&self) -> bool {
        self.category != Category::Call || wider_access(self.effects).writes()
    }

    pub fn result_align(&self) -> u64 {
        let stated = self.call.iter().flat_map(|call| call.site.ret_attrs()).filter_map(AttrSet::align);
        stated.max().map_or(1, Align::bytes)
    }

    /// How many bytes the result must point to.
    pub fn result_size(&self) -> u64 {
        let attrs = self.call.iter().flat_map(|call| call.site.ret_attrs());
        attrs.map(|set| set.dereferenceable().max(set.dereferenceable_or_null())).max().unwrap_or(0)
    }
}

impl Machine {
    pub(super) fn volatile_interaction(&self, region: &Region, mode: ModRef) -> Interaction<'static> {
        // An optimizer may split up a stack object, so there only the bytes count.
        let address =
            if self.memory()[region.object].is_local() { Val::VOID } else { Val::Ptr(region.pointer) };
        let args = vec![Passed::Value(address), Passed::Bytes(self.memory().bytes(region).to_vec())];
        let what = if mode.writes() { "the volatile store" } else { "the volatile load" };
        Interaction {
            may_halt: mode.writes(),
            ..Interaction::new(what, Category::Volatile, args, MemoryEffects::NONE)
        }
    }

    /// After a release other threads may read and free, and before an acquire they may have written.
    pub(super) fn synchronization(&self, ordering: Ordering, mode: ModRef) -> Interaction<'static> {
        let mut access = ModRef::empty();
        access.set(ModRef::REF, mode.writes() && ordering != Ordering::Acquire);
        access
            .set(ModRef::MOD, ordering == Ordering::AcqRel || mode.reads() && ordering != Ordering::Release);
        let effects = MemoryEffects::only(
            MemoryKind::Other,
            if self.is_pledged(Flag::NoSync) { ModRef::empty() } else { access },
        );
        let what = format!("the {} operation", <&str>::from(ordering));
        Interaction {
            may_sync: effects.overall().reads(),
            ..Interaction::new(&what, Category::Synchronization, Vec::new(), effects)
        }
    }

    pub(super) fn call_interaction<'a>(&mut self, call: Invocation<'a>) -> Run<Interaction<'a>> {
        let site = call.site;
        self.doubt_unusual_call(call);
        // Pointers that a function is given are, to its caller, arguments or other memory.
        let allowed = self.allowed_effects().with(MemoryKind::Argument, ModRef::all());
        let mut effects = site.memory() & allowed;
        if site.inline_asm().is_some_and(|asm| asm.side_effect) {
            effects = effects | MemoryEffects::only(MemoryKind::Inaccessible, ModRef::all());
        }
        let mut interaction =
            Interaction::new(&format!("the call to {}", call.name), Category::Call, Vec::new(), effects);
        for (index, arg) in call.operation.operands.iter().enumerate() {
            if let Some(ty) = site.param_type(index, TypedAttr::ByVal) {
                interaction.args.push(Passed::Bytes(self.read_bytes(arg, self.alloc_size(ty)?)?));
                continue;
            }
            interaction.args.push(Passed::Value(arg.clone()));
            if let (Val::Ptr(pointer), true) =
                (arg, self.module().types.is_pointer(call.operation.types[index]))
            {
                interaction.handles.push(self.handle(&site, index, *pointer));
            }
        }
        interaction.args.extend(call.bundle_operands.iter().cloned().map(Passed::Value));
        let acts = interaction.is_event();
        let must_progress = site.has(Flag::MustProgress) || self.is_pledged(Flag::MustProgress);
        let speculatable = site.has(Flag::Speculatable);
        Ok(Interaction {
            call: Some(call),
            may_free: !site.has(Flag::NoFree),
            may_sync: acts && !self.is_pledged(Flag::NoSync) && !site.has(Flag::NoSync),
            may_throw: !site.has(Flag::NoUnwind)
                && !speculatable
                && site.inline_asm().is_none_or(|asm| asm.unwind),
            may_halt: !site.has(Flag::WillReturn) && !speculatable && (acts || !must_progress),
            may_return: !site.has(Flag::NoReturn),
            ..interaction
        })
    }

    fn handle(&mut self, site: &CallSite, index: usize, pointer: Pointer) -> Handle {
        let (captures, allowed) = (site.param_captures(index), self.may_capture(pointer.provenance));
        let keeps = captures.other.contains(Captured::PROVENANCE);
        if !allowed && !(captures.ret | captures.other).is_empty() {
            self.dispute("a pointer that must not be captured is passed to a call that may capture it");
        }
        Handle {
            index,
            pointer,
            access: allowed_access(site.param_attrs(index)) & site.memory().get(MemoryKind::Argument),
            may_keep: keeps && allowed,
            may_return: allowed && (keeps || captures.ret.contains(Captured::PROVENANCE)),
            may_free: !site.param_has(index, Flag::NoFree),
        }
    }

    /// An optimizer may know more of these calls than the outside is held to.
    fn doubt_unusual_call(&mut self, call: Invocation) {
        let (module, site) = (self.module(), call.site);
        let kinds = [MdKind::Tbaa, MdKind::AliasScope, MdKind::Noalias, MdKind::InvariantLoad];
        let mut params = (0..site.args.len()).flat_map(|index| site.param_attrs(index));
        let is_unusual = |param: &AttrSet| {
            [Flag::DeadOnReturn, Flag::DeadOnUnwind].iter().any(|&flag| param.has(flag))
                || param
                    .valued()
                    .iter()
                    .any(|attr| matches!(attr, Attr::Other { .. } | Attr::Typed(TypedAttr::InAlloca, _)))
        };
        let reason = if !site.has(Flag::NoBuiltin)
            && call.name.strip_prefix('@').is_some_and(crate::libc::is_unmodelled)
        {
            "it calls a library function that the checker does not model"
        } else if kinds.iter().any(|&kind| module.metadata.get(call.inst.metadata, kind).is_some()) {
            "a call has aliasing metadata"
        } else if site.bundles().any(|(tag, _)| tag != b"deopt") || params.any(is_unusual) {
            "a call has an operand bundle or an attribute that the checker does not model"
        } else if self.has_inner_noalias() {
            "a function with a noalias parameter calls one that is only declared"
        } else {
            return;
        };
        self.doubt(reason);
    }

    /// Does what an `allockind` function says that it does. Such calls may be added and removed.
    pub(super) fn call_allocator(&mut self, call: Invocation) -> Run<Option<Val>> {
        let Invocation { site, operation, .. } = call;
        let sets = site.attr_lists().map(|list| &list.function);
        let kind: AllocKind = sets.iter().map(|set| set.alloc_kind()).collect();
        let size_is_stated = sets.iter().any(|set| set.alloc_size().is_some());
        let marked = |flag| (0..site.args.len()).find(|&index| site.param_has(index, flag));
        let number = |index: usize| {
            operation.operands.get(index).map_or(Ok(1), |arg| self.number(arg, "the size of an allocation"))
        };
        let stated = site
            .ret_attrs()
            .map(|set| (set.dereferenceable().max(set.dereferenceable_or_null()), set.align()));
        let size = match sets.iter().find_map(|set| set.alloc_size()) {
            Some((size, count)) => {
                number(size as usize)?.saturating_mul(count.map_or(Ok(1), |count| number(count as usize))?)
            }
            None => USUAL_SIZE.max(stated[0].0).max(stated[1].0),
        };
        let align = marked(Flag::AllocAlign)
            .map_or(Ok(1), number)?
            .max(stated[0].1.max(stated[1].1).map_or(1, Align::bytes));
        let fill = if kind.contains(AllocKind::UNINITIALIZED) { self.fresh_byte() } else { Byte::ZERO };
        if size_is_stated != kind.intersects(AllocKind::ALLOC | AllocKind::REALLOC) {
            self.dispute("an allocator has only some of its attributes");
        }
        let returns_pointer = self.module().types.is_pointer(operation.result);
        Ok(Some(match marked(Flag::AllocPtr).map(|index| &operation.operands[index]) {
            Some(block) if kind.contains(AllocKind::FREE) && operation.result == TypeId::VOID => {
                self.free(block)?
            }
            Some(block) if kind.contains(AllocKind::REALLOC) && returns_pointer => {
                self.reallocate(block, size)?
            }
            _ if kind.contains(AllocKind::ALLOC) && returns_pointer => self.try_block(size, align, fill)?,
            _ => return Ok(None),
        }))
    }
}
