//! What one instruction may do besides giving a value, whatever memory it is about.

use passlens_ir::{
    Bundles, CallSite, ConstId, ConstKind, Flag, InstId, Intrinsic, MemoryEffects, MemoryKind, ModRef, Op,
    Ordering, Type, Value,
};

use crate::Facts;

/// Why execution may not go on from an instruction to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    MayThrow,
    MayNotReturn,
    /// A volatile write may be the command that halts the machine.
    VolatileWrite,
}

impl Facts<'_> {
    /// The memory effects of a call, counting the copies made for `byval` as reads.
    pub fn call_memory(self, site: CallSite) -> MemoryEffects {
        if self.is_harmless_library_call(site) {
            return MemoryEffects::NONE;
        }
        let stated = site.memory();
        let with_copies = stated | MemoryEffects::only(MemoryKind::Argument, ModRef::REF);
        if with_copies != stated && site.has_byval() { with_copies } else { stated }
    }

    /// `pthread_self` only gives a value, even when its declaration has no attributes.
    fn is_harmless_library_call(self, site: CallSite) -> bool {
        site.args.is_empty() && self.library_function(site.inst).is_ok_and(|known| known.speculatable())
    }

    /// Whether it reads or writes any memory. An ordered or volatile access counts as doing both.
    pub fn memory_access(self, inst: InstId) -> ModRef {
        match self.func[inst].op {
            Op::Load(access) if access.is_unordered() => ModRef::REF,
            Op::Store(access) if access.is_unordered() => ModRef::MOD,
            Op::Load(_) | Op::Store(_) | Op::Fence { .. } | Op::CmpXchg { .. } | Op::AtomicRmw { .. } => {
                ModRef::all()
            }
            Op::VaArg | Op::CatchPad | Op::CatchRet => ModRef::all(),
            _ => self.call_site(inst).map_or(ModRef::empty(), |site| self.call_memory(site).overall()),
        }
    }

    /// Whether an exception may leave the function here.
    pub fn may_throw(self, inst: InstId) -> bool {
        let may_raise = || self.call_site(inst).is_some_and(|site| !site.has(Flag::NoUnwind));
        match self.func[inst].op {
            Op::Call(_) => may_raise(),
            Op::Invoke(_) => may_raise() && !self.pad_stops_everything(inst),
            Op::Resume | Op::CatchSwitch { unwinds_to_caller: true } => true,
            Op::CleanupRet => self.func.named_blocks(inst).is_empty(),
            _ => false,
        }
    }

    /// An exception that no clause of a landing pad matches passes it by.
    fn pad_stops_everything(self, invoke: InstId) -> bool {
        let pad = self.func.first_non_phi(self.func.named_blocks(invoke)[1]);
        let matches_all = |&clause: &Value| match self.module.types[self.type_of(clause)] {
            Type::Array { len, .. } => len == 0,
            _ => self.module.constants.is_zero(clause),
        };
        self.func[pad].op != Op::LandingPad { cleanup: false }
            || self.func.operands(pad).iter().any(matches_all)
    }

    /// `None` when execution is sure to go on to the next instruction, or to a successor block.
    pub fn interruption(self, inst: InstId) -> Option<Interruption> {
        let only_gives_value =
            |site: CallSite| site.has(Flag::Speculatable) || self.is_harmless_library_call(site);
        if self.call_site(inst).is_some_and(only_gives_value) {
            None
        } else if self.may_throw(inst) {
            Some(Interruption::MayThrow)
        } else if self.is_volatile(inst) && !matches!(self.func[inst].op, Op::Load(_)) {
            Some(Interruption::VolatileWrite)
        } else if self.call_site(inst).is_some_and(|site| !site.has(Flag::WillReturn)) {
            Some(Interruption::MayNotReturn)
        } else {
            None
        }
    }

    /// How control may get from here to a caller with no `ret`: by an exception, or by a `longjmp`.
    pub fn abrupt_exit(self, inst: InstId) -> Option<Interruption> {
        let is_access = matches!(self.func[inst].op, Op::Load(_) | Op::Store(_));
        (!is_access).then(|| self.interruption(inst))?.filter(|&how| match how {
            Interruption::MayThrow => true,
            Interruption::MayNotReturn => self.is_observable(inst),
            Interruption::VolatileWrite => false,
        })
    }

    pub fn is_volatile(self, inst: InstId) -> bool {
        use Intrinsic::{Memcpy, MemcpyInline, Memmove, Memset, MemsetInline};
        match self.call_site(inst) {
            Some(site)
                if matches!(
                    site.intrinsic(),
                    Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline)
                ) =>
            {
                site.args.last().is_none_or(|&volatile| !self.module.constants.is_zero(volatile))
            }
            _ => self.func[inst].op.access().is_some_and(|access| access.volatile),
        }
    }

    /// Whether it may order this thread's accesses against those of another thread.
    ///
    /// A call may, unless it is `nosync`, a guard, read-only, or declared to keep to argument memory.
    /// On a definition that attribute may have been inferred, from a body that takes a lock it is given.
    pub fn may_synchronize(self, inst: InstId) -> bool {
        match self.func[inst].op {
            Op::Fence { .. } => true,
            Op::CmpXchg { access, failure, .. } => access.ordering.max(failure) > Ordering::Monotonic,
            Op::Load(access) | Op::Store(access) | Op::AtomicRmw { access, .. } => {
                access.ordering > Ordering::Monotonic
            }
            _ => self.call_site(inst).is_some_and(|site| {
                let memory = self.call_memory(site);
                let callee = self.module.constants.as_global(site.callee);
                let confined = !memory.overall().writes()
                    || memory.without(MemoryKind::Argument) == MemoryEffects::NONE
                        && callee.is_none_or(|callee| self.module[callee].is_declaration());
                !(confined || site.has(Flag::NoSync) || site.intrinsic() == Some(Intrinsic::Guard))
            }),
        }
    }

    pub fn has_side_effects(self, inst: InstId) -> bool {
        let is_effectful_asm =
            || self.call_site(inst).and_then(|site| site.inline_asm()).is_some_and(|asm| asm.side_effect);
        !self.func[inst].op.is_computation()
            && (self.memory_access(inst).writes() || self.interruption(inst).is_some() || is_effectful_asm())
    }

    /// Whether nothing would be lost by erasing it, were its value unused.
    pub fn is_removable(self, inst: InstId) -> bool {
        let op = self.func[inst].op;
        if op.is_terminator() || op.is_pad() {
            return false;
        }
        let Some(site) = self.call_site(inst) else { return !self.has_side_effects(inst) };
        let constants = &self.module.constants;
        let first_is_true =
            || site.args.first().and_then(|&arg| constants.as_int(arg)).is_some_and(|int| int.is_one());
        match site.intrinsic() {
            Some(Intrinsic::Assume) => first_is_true() && site.call.bundles == Bundles::NONE,
            Some(Intrinsic::Guard) => first_is_true(),
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {
                site.args.last().is_some_and(|&object| constants.is_undef_or_poison(object))
            }
            Some(Intrinsic::Stacksave | Intrinsic::LaunderInvariantGroup | Intrinsic::WidenableCondition) => {
                true
            }
            Some(Intrinsic::AllowRuntimeCheck | Intrinsic::AllowUbsanCheck) => true,
            _ => !self.has_side_effects(inst),
        }
    }

    pub fn is_dead(self, inst: InstId) -> bool {
        self.func.is_unused(inst) && self.is_removable(inst)
    }

    /// Whether a coroutine may stop here, and go on later in another thread.
    pub fn is_suspend(self, inst: InstId) -> bool {
        let callee =
            self.call_site(inst).filter(|site| site.intrinsic().is_some()).and_then(|site| site.function);
        callee.is_some_and(|callee| self.module.name_of(callee).starts_with("llvm.coro.suspend"))
    }

    /// Whether its result may depend on the thread that runs it. Even a `memory(none)` call may.
    pub fn is_thread_bound(self, inst: InstId) -> bool {
        let asks_for_thread = self.call_site(inst).is_some_and(|site| {
            matches!(site.intrinsic(), None | Some(Intrinsic::Other | Intrinsic::ThreadPointer))
        });
        let mut constants = self.func.operands(inst).iter().filter_map(|operand| operand.as_const());
        asks_for_thread || constants.any(|constant| self.names_thread_local(constant))
    }

    fn names_thread_local(self, constant: ConstId) -> bool {
        match &self.module.constants[constant].kind {
            ConstKind::Global(global) => self.module[*global].thread_local.is_some(),
            ConstKind::Expr(expr) => expr.operands.iter().any(|&operand| self.names_thread_local(operand)),
            ConstKind::Aggregate(members) => members.iter().any(|&member| self.names_thread_local(member)),
            ConstKind::Splat(lane) => self.names_thread_local(*lane),
            _ => false,
        }
    }
}
