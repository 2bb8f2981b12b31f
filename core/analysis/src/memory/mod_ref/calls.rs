//! What a call may do to memory. It reaches an object through a pointer that it is given, or
//! because the object is known outside this function.

use passlens_ir::attributes::{Captured, TypedAttr};
use passlens_ir::{CallSite, Flag, Intrinsic, MemoryEffects, MemoryKind, ModRef, Op, Tail, Value};

use super::{Effect, EffectRule, conflicting_with};
use crate::Facts;
use crate::memory::{Alias, AliasKind, AliasRule, Iteration, Location, Moment, ObjectKind};

/// `errno` is an `int`.
const ERRNO_SIZE: u64 = 4;

impl<'a> Facts<'a> {
    /// The stated effects, without the writes that some intrinsics claim only so as to stay in place.
    pub(in crate::memory) fn real_effects(self, site: CallSite) -> MemoryEffects {
        let in_place = MemoryEffects::only(MemoryKind::Inaccessible, ModRef::all());
        let stated = self.call_memory(site);
        match site.intrinsic() {
            Some(Intrinsic::Guard | Intrinsic::Deoptimize | Intrinsic::InvariantStart) => {
                stated & (MemoryEffects::everywhere(ModRef::REF) | in_place)
            }
            _ => stated,
        }
    }

    /// Each pointer that a call is given, and what it may do through it.
    pub fn argument_accesses(self, site: CallSite<'a>) -> impl Iterator<Item = (Location, ModRef)> + use<'a> {
        let allowed = self.real_effects(site).get(MemoryKind::Argument);
        let operands = if allowed.is_empty() { &[] } else { &self.func.operands(site.inst)[1..] };
        let is_pointer = move |value| self.module.types.address_space(self.type_of(value)).is_some();
        let pointers = operands.iter().enumerate().filter(move |&(_, &value)| is_pointer(value));
        pointers.filter_map(move |(index, &pointer)| {
            let access = match index {
                _ if index >= site.args.len() => return Some((Location::around(pointer), allowed)),
                _ if site.param_type(index, TypedAttr::ByVal).is_some() => ModRef::REF,
                _ if site.param_has(index, Flag::ReadNone) => ModRef::empty(),
                _ if site.param_has(index, Flag::ReadOnly) => ModRef::REF,
                _ if site.param_has(index, Flag::WriteOnly) => ModRef::MOD,
                _ => ModRef::all(),
            } & allowed;
            (!access.is_empty()).then(|| (self.argument_location(site, index), access))
        })
    }

    pub(super) fn call_mod_ref(self, site: CallSite<'a>, location: Location, iteration: Iteration) -> Effect {
        let call = site.inst;
        let object = self.underlying_object(location.pointer);
        let kind = self.object_kind(object);
        if site.has(Flag::ReturnsTwice) && kind != ObjectKind::Alloca {
            return Effect::any(EffectRule::ReturnsTwice(call));
        }
        let mut effect = self.direct_mod_ref(site, location, object, kind, iteration);
        if !effect.access.reads()
            && !site.has(Flag::WillReturn)
            && let Some(target) = self.returns_twice_call()
        {
            if effect.access.is_empty() {
                effect.rule = EffectRule::MayJumpBack { call, target };
            }
            effect.access |= ModRef::REF;
        }
        effect
    }

    fn direct_mod_ref(
        self,
        site: CallSite<'a>,
        location: Location,
        object: Value,
        kind: ObjectKind,
        iteration: Iteration,
    ) -> Effect {
        let call = site.inst;
        if site.intrinsic() == Some(Intrinsic::Stackrestore) && self.may_be_dynamic_alloca(object, kind) {
            return Effect { access: ModRef::MOD, rule: EffectRule::Attributes(call) };
        }
        if kind == ObjectKind::Alloca
            && matches!(site.call.tail, Tail::Tail | Tail::MustTail)
            && !site.has_byval()
        {
            return Effect::none(EffectRule::TailCall(call));
        }
        if let Ok(rule) = self.apart_by_tags(self.tags(call), location.tags, iteration) {
            return Effect::none(EffectRule::Tags(rule));
        }
        let mut effect = self.unaided_mod_ref(site, location, object, kind);
        if effect.access.is_all() {
            return effect;
        }
        for (argument, access) in self.argument_accesses(site) {
            if effect.access.contains(access) {
                continue;
            }
            let alias = match self.module.types.is_pointer(self.type_of(argument.pointer)) {
                true => self.alias(argument, location, iteration),
                false => Alias { kind: AliasKind::May, rule: AliasRule::Unrelated(argument.pointer, object) },
            };
            let rule = EffectRule::Argument { call, pointer: argument.pointer, alias };
            if !alias.is_no() {
                // A write is what most questions are about, so its rule is the one to keep.
                let rule = if effect.access.writes() { effect.rule } else { rule };
                effect = Effect { access: effect.access | access, rule };
            } else if effect == Effect::none(EffectRule::Attributes(call)) {
                effect.rule = rule;
            }
        }
        effect
    }

    fn may_be_dynamic_alloca(self, object: Value, kind: ObjectKind) -> bool {
        match object.as_inst().map(|inst| (inst, self.func[inst].op)) {
            Some((alloca, Op::Alloca { inalloca, .. })) => {
                inalloca
                    || self.func.block_of(alloca) != self.func.entry()
                    || self.func.operands(alloca)[0].as_const().is_none()
            }
            _ => matches!(kind, ObjectKind::Unknown | ObjectKind::Loaded),
        }
    }

    /// What the call may do to `location` without being given a pointer to it.
    fn unaided_mod_ref(self, site: CallSite, location: Location, object: Value, kind: ObjectKind) -> Effect {
        let (call, effects) = (site.inst, self.real_effects(site));
        let mut effect =
            Effect { access: effects.get(MemoryKind::Other), rule: EffectRule::Attributes(call) };
        if !kind.is_local() && location.size.exact().is_none_or(|size| size <= ERRNO_SIZE) {
            effect.access |= effects.get(MemoryKind::Errno);
        }
        if !effect.access.is_empty() {
            effect.rule = EffectRule::Reaches { call, object };
        }
        if !effect.access.is_all() && self.synchronizes(site) {
            effect = Effect::any(EffectRule::Synchronizes(call));
        }
        if effect.access.is_empty() || !kind.is_local() || object == call.into() {
            return effect;
        }
        let Some(capture) = self.capture(object, Captured::PROVENANCE, Moment::Before(call)) else {
            return Effect::none(EffectRule::NotEscaped { call, object });
        };
        let write_provenance = Captured::PROVENANCE.difference(Captured::READ_PROVENANCE);
        let (capture, allowed) = match self.capture(object, write_provenance, Moment::Before(call)) {
            Some(capture) => (capture, ModRef::all()),
            None => (capture, ModRef::REF),
        };
        Effect { access: effect.access & allowed, rule: EffectRule::Escaped { call, object, capture } }
    }

    pub(in crate::memory) fn synchronizes(self, site: CallSite) -> bool {
        site.intrinsic() != Some(Intrinsic::Deoptimize) && self.may_synchronize(site.inst)
    }

    pub(super) fn call_mod_ref_call(
        self,
        site: CallSite<'a>,
        other: CallSite<'a>,
        iteration: Iteration,
    ) -> Effect {
        let (own, theirs) = (self.real_effects(site), self.real_effects(other));
        let possible = own.overall() & conflicting_with(theirs.overall());
        if possible.is_empty() {
            return Effect::none(EffectRule::OnlyReads);
        }
        if let Ok(rule) = self.apart_by_tags(self.tags(site.inst), self.tags(other.inst), iteration) {
            return Effect::none(EffectRule::Tags(rule));
        }
        let hidden = [MemoryKind::Inaccessible, MemoryKind::Target0, MemoryKind::Target1];
        let in_hidden = hidden.map(|kind| own.get(kind) & conflicting_with(theirs.get(kind)));
        let mut effect =
            Effect { access: in_hidden.into_iter().collect(), rule: EffectRule::Attributes(site.inst) };
        let mut add = |more: Effect| {
            let rule = if effect.access.writes() || more.access.is_empty() { effect.rule } else { more.rule };
            effect = Effect { access: effect.access | more.access, rule };
        };
        let (own_reach, their_reach) = (self.reach(site), self.reach(other));
        if their_reach.is_empty() {
            for (location, access) in self.argument_accesses(other) {
                add(self
                    .mod_ref(site.inst, location, iteration)
                    .masked(conflicting_with(access), EffectRule::OnlyReads));
            }
        } else if own_reach.is_empty() {
            for (location, access) in self.argument_accesses(site) {
                let reverse = self.mod_ref(other.inst, location, iteration);
                add(Effect { access: access & conflicting_with(reverse.access), ..reverse });
            }
        } else {
            let visible = |effects: MemoryEffects, reach| effects.get(MemoryKind::Argument) | reach;
            let access = visible(own, own_reach) & conflicting_with(visible(theirs, their_reach));
            add(Effect { access, rule: EffectRule::Attributes(site.inst) });
        }
        effect
    }

    /// What the call may do to the program's memory other than through its arguments.
    fn reach(self, site: CallSite) -> ModRef {
        let effects = self.real_effects(site);
        let may_jump_back = !site.has(Flag::WillReturn) && self.returns_twice_call().is_some();
        match effects.get(MemoryKind::Other) | effects.get(MemoryKind::Errno) {
            _ if self.synchronizes(site) => ModRef::all(),
            access if may_jump_back => access | ModRef::REF,
            access => access,
        }
    }
}
