//! Whether anything may free an object between two points.

use passlens_ir::attributes::{Captured, TypedAttr};
use passlens_ir::{Bundles, CallSite, Flag, InstId, Intrinsic, MemoryKind, Op, Value};

use crate::memory::{AliasKind, Iteration, Location, Moment, Size, Tags};
use crate::{Facts, Obstacle};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freeing {
    /// A call that may free the object itself.
    Call,
    /// Synchronization, after which another thread may.
    Synchronization,
    /// The end of a stack slot's life.
    StackRelease,
}

impl Facts<'_> {
    /// Whether the object behind `pointer` outlasts every path from `start` to `end`.
    pub fn not_freed_between(
        self,
        pointer: Value,
        start: Option<InstId>,
        end: InstId,
    ) -> Result<(), Obstacle<Freeing>> {
        let object = self.underlying_object(pointer);
        let on_stack = object.as_inst().is_some_and(|inst| matches!(self.func[inst].op, Op::Alloca { .. }));
        let outlasts_call = match object {
            Value::Const(constant) => self.module.constants.as_global(constant).is_some(),
            Value::Arg(arg) => {
                let (own, set) = (&self.attrs().function, self.attrs().param(arg.as_u32() as usize));
                let frees_nothing =
                    own.has(Flag::NoFree) && own.has(Flag::NoSync) || !own.memory().overall().writes();
                frees_nothing
                    || [TypedAttr::ByVal, TypedAttr::SRet].iter().any(|&kind| set.typed(kind).is_some())
            }
            Value::Inst(_) => false,
        };
        if outlasts_call {
            return Ok(());
        }
        let location = Location { pointer, size: Size::Unknown, tags: Tags::default() };
        let may_write = |inst| self.mod_ref(inst, location, Iteration::Any).access.writes();
        let is_shared = || {
            !matches!(object, Value::Inst(_) if self.object_kind(object).is_local())
                || self.capture(object, Captured::PROVENANCE, Moment::Before(end)).is_some()
        };
        // `nofree` on a parameter speaks of that pointer only, so there must be no other way to the object.
        let is_kept = object.as_arg().is_some_and(|arg| {
            [Flag::NoFree, Flag::NoAlias].iter().all(|&flag| self.argument_attrs(arg).has(flag))
        });
        let is_kept_by = |site: CallSite| {
            let is_safe = |(index, &pointer): (usize, &Value)| {
                let ty = self.type_of(pointer);
                let is_apart = || {
                    self.alias(Location { pointer, ..location }, location, Iteration::Any).kind
                        == AliasKind::No
                };
                !self.module.types.is_pointer(self.module.types.scalar(ty))
                    || site.param_has(index, Flag::NoFree)
                    || self.module.types.is_pointer(ty) && is_apart()
            };
            let writes_elsewhere = site.memory().without(MemoryKind::Argument).overall().writes();
            site.args.iter().enumerate().all(is_safe)
                && site.call.bundles == Bundles::NONE
                && !(writes_elsewhere && is_shared())
        };
        let may_free =
            |site: CallSite| !is_kept && !site.has(Flag::NoFree) && may_write(site.inst) && !is_kept_by(site);
        self.search_between(start, end, |inst| {
            let site = self.call_site(inst);
            match site.and_then(|site| site.intrinsic()) {
                Some(Intrinsic::LifetimeEnd | Intrinsic::LifetimeStart) => {
                    may_write(inst).then_some(Freeing::StackRelease)
                }
                Some(Intrinsic::Stackrestore) => {
                    (!matches!(object, Value::Arg(_))).then_some(Freeing::StackRelease)
                }
                Some(Intrinsic::Guard | Intrinsic::Assume) => None,
                _ if on_stack => None,
                _ if site.is_some_and(may_free) => Some(Freeing::Call),
                _ => (self.may_synchronize(inst) && is_shared()).then_some(Freeing::Synchronization),
            }
        })
    }
}
