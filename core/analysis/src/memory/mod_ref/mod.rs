//! Whether an instruction may read (ref) or write (mod) given memory.

mod calls;

use passlens_ir::{InstId, Intrinsic, MdKind, ModRef, Op, Ordering, Value};

use super::{Alias, AliasRule, Capture, Iteration, Location};
use crate::Facts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    pub access: ModRef,
    pub rule: EffectRule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectRule {
    /// How the address of the access compares with the memory in question.
    Address(Alias),
    /// How a pointer that a call is given compares with it.
    Argument {
        call: InstId,
        pointer: Value,
        alias: Alias,
    },
    /// What the attributes of this call allow. Without any, that is everything.
    Attributes(InstId),
    /// The call may access any memory that is known outside this function, as `object` is.
    Reaches {
        call: InstId,
        object: Value,
    },
    Escaped {
        call: InstId,
        object: Value,
        capture: Capture,
    },
    NotEscaped {
        call: InstId,
        object: Value,
    },
    /// This fence, ordered atomic or call may order memory against another thread.
    Synchronizes(InstId),
    BothVolatile,
    /// Only their types keep the two apart, and the later one may give the memory a new type.
    Retyped,
    /// This call returns again after other code has run, as `setjmp` does.
    ReturnsTwice(InstId),
    /// `call` may jump back to `target`, after which anything may be read.
    MayJumpBack {
        call: InstId,
        target: InstId,
    },
    /// The rest always come with no access.
    NoMemory,
    OnlyReads,
    ConstantMemory,
    Tags(AliasRule),
    /// A `tail` call promises not to touch its caller's allocas.
    TailCall(InstId),
}

impl Effect {
    fn none(rule: EffectRule) -> Self {
        Self { access: ModRef::empty(), rule }
    }

    fn any(rule: EffectRule) -> Self {
        Self { access: ModRef::all(), rule }
    }

    /// Keeps what is in `mask`, and gives `rule` as the reason if that is nothing.
    fn masked(self, mask: ModRef, rule: EffectRule) -> Self {
        match self.access & mask {
            access if access.is_empty() && !self.access.is_empty() => Self::none(rule),
            access => Self { access, ..self },
        }
    }
}

/// The accesses that may not be reordered with `access` to the same memory.
fn conflicting_with(access: ModRef) -> ModRef {
    match access {
        _ if access.writes() => ModRef::all(),
        _ if access.reads() => ModRef::MOD,
        _ => ModRef::empty(),
    }
}

impl Facts<'_> {
    pub fn mod_ref(self, inst: InstId, location: Location, iteration: Iteration) -> Effect {
        let effect = if let Some(site) = self.call_site(inst) {
            self.call_mod_ref(site, location, iteration)
        } else if self.is_barrier(inst) {
            Effect::any(EffectRule::Synchronizes(inst))
        } else if let Some(own) = self.location(inst) {
            let alias = self.alias(own, location, iteration);
            let access = if alias.is_no() { ModRef::empty() } else { self.own_access(inst) };
            Effect { access, rule: EffectRule::Address(alias) }
        } else {
            Effect::none(EffectRule::NoMemory)
        };
        if effect.access.writes() && self.never_changes(location) {
            return effect.masked(ModRef::REF, EffectRule::ConstantMemory);
        }
        effect
    }

    /// Whether an instruction other than a call matters to memory that it does not name.
    fn is_barrier(self, inst: InstId) -> bool {
        match self.func[inst].op {
            Op::Load(access) | Op::Store(access) => access.ordering > Ordering::Unordered,
            Op::CmpXchg { .. } | Op::AtomicRmw { .. } => self.may_synchronize(inst),
            op => matches!(op, Op::Fence { .. } | Op::CatchPad | Op::CatchRet),
        }
    }

    /// What an access does at its own address.
    pub(super) fn own_access(self, inst: InstId) -> ModRef {
        match self.func[inst].op {
            Op::Load(_) => ModRef::REF,
            Op::Store(_) => ModRef::MOD,
            _ => ModRef::all(),
        }
    }

    fn never_changes(self, location: Location) -> bool {
        location.tags.tbaa.is_some_and(|tag| self.is_immutable_type(tag))
            || self.is_constant_memory(location.pointer)
    }

    /// Whether `inst` is a load whose result no write can change.
    pub fn loads_constant_memory(self, inst: InstId) -> bool {
        matches!(self.func[inst].op, Op::Load(access) if access.is_unordered())
            && (self.metadata(inst, MdKind::InvariantLoad).is_some()
                || self.location(inst).is_some_and(|location| self.never_changes(location)))
    }

    /// What `inst` does to the memory that `other` uses, as far as their order matters.
    pub fn mod_ref_inst(self, inst: InstId, other: InstId, iteration: Iteration) -> Effect {
        if self.access_kind(inst).is_none() || self.access_kind(other).is_none() {
            return Effect::none(EffectRule::NoMemory);
        }
        if self.is_volatile(inst) && self.is_volatile(other) {
            return Effect::any(EffectRule::BothVolatile);
        }
        if let Some(&barrier) = [inst, other].iter().find(|&&either| self.is_barrier(either)) {
            return Effect { access: self.memory_access(inst), rule: EffectRule::Synchronizes(barrier) };
        }
        match (self.call_site(inst), self.call_site(other), self.location(inst), self.location(other)) {
            (.., Some(location)) => (self.mod_ref(inst, location, iteration))
                .masked(conflicting_with(self.own_access(other)), EffectRule::OnlyReads),
            (_, _, Some(location), _) => {
                let reverse = self.mod_ref(other, location, iteration);
                let access = if reverse.access.is_empty() { reverse.access } else { self.own_access(inst) };
                Effect { access, ..reverse }.masked(conflicting_with(reverse.access), EffectRule::OnlyReads)
            }
            (Some(site), Some(other), ..) => self.call_mod_ref_call(site, other, iteration),
            _ => Effect::none(EffectRule::NoMemory),
        }
    }

    /// What `inst` may do to the memory of `other`, if only their types keep the two apart.
    ///
    /// A store gives memory its type. So type tags show that a read does not see an earlier write,
    /// but not that a write leaves alone what was read or written earlier. Such a pair keeps its order.
    pub fn overlap_if_retyped(self, inst: InstId, other: InstId, iteration: Iteration) -> Option<Effect> {
        let touches = |one, two| {
            let effect = self.mod_ref(one, self.location(two)?.without_type(), iteration);
            Some(!effect.access.is_empty())
        };
        let may_overlap = self.apart_by_type(self.tags(inst).tbaa?, self.tags(other).tbaa?)
            && !self.loads_constant_memory(inst)
            && !self.loads_constant_memory(other)
            && touches(inst, other).or_else(|| touches(other, inst)).unwrap_or(true);
        may_overlap.then(|| Effect { access: self.memory_access(inst), rule: EffectRule::Retyped })
    }

    /// Why `writer` may change what `reader` sees, or must stay before it.
    pub fn clobbers(self, writer: InstId, reader: InstId, iteration: Iteration) -> Option<Effect> {
        if self.loads_constant_memory(reader) {
            return None;
        }
        Some(self.effect_on(writer, reader, self.location(reader), iteration)).filter(|e| e.access.writes())
    }

    /// As [`Self::clobbers`], with `location` in place of the reader's own, and a rule either way.
    pub(super) fn effect_on(
        self,
        writer: InstId,
        reader: InstId,
        location: Option<Location>,
        iteration: Iteration,
    ) -> Effect {
        let is_plain = self.func[reader].op.access().is_some_and(|access| access.is_unordered());
        let Some(location) = location.filter(|_| is_plain) else {
            return self.mod_ref_inst(writer, reader, iteration);
        };
        match self.func[writer].op {
            Op::Load(access) if access.ordering < Ordering::Acquire => Effect::none(EffectRule::OnlyReads),
            Op::Call(_) if self.intrinsic(writer) == Some(Intrinsic::InvariantEnd) => {
                Effect::none(EffectRule::OnlyReads)
            }
            _ => self.mod_ref(writer, location, iteration),
        }
    }
}
