//! A run that stores nothing gets back what the preheader has loaded, and that must be what was there.
//!
//! It need not be. One poison byte makes the whole loaded value poison, and the store would spread it to the
//! bytes beside it. A type with padding, such as `i1`, does not even keep all the bits.

use passlens_analysis::NotGuaranteed;
use passlens_analysis::memory::{Iteration, Location};
use passlens_ir::{InstId, Intrinsic, Ordering, Value};

use super::candidate::is_store;
use super::{Blocker, Candidate};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::motion::licm) enum FirstLoad {
    /// The location holds a value of the loop's type, or no poison at all.
    Whole,
    /// As a vector of so many bytes, in which `freeze` replaces only those that are poison.
    ByBytes(u32),
}

impl Candidate<'_> {
    pub(super) fn can_write_back(&self, object: Value, why_not: NotGuaranteed) -> Result<FirstLoad, Blocker> {
        let (facts, first) = (self.facts, self.accesses[0]);
        let location = facts.location(first).expect("a load or a store").without_tags();
        // The caller may have left anything in an argument's memory, and new memory has no poison.
        let is_whole = |birth| {
            let mixes = |inst| self.may_mix(inst, location).then_some(());
            // A plain variable has no writers but its users, which are fewer than the code on the way.
            facts.func().uses(birth).all(|site| facts.only_accesses(site) && mixes(site.user).is_none())
                || facts.search_between(Some(birth), self.nest.entry(facts.func()), mixes).is_ok()
        };
        let is_plain = self.access_of(first).ordering == Ordering::NotAtomic;
        match self.bytes_of_number() {
            _ if !self.before_any_store().reaches_exit || self.is_new(object).is_some_and(is_whole) => {
                Ok(FirstLoad::Whole)
            }
            Some(1) => Ok(FirstLoad::Whole),
            Some(bytes) if is_plain => Ok(FirstLoad::ByBytes(bytes)),
            _ => Err(Blocker::MayNotComeBackAsItWas { why_not, object }),
        }
    }

    /// The instruction that makes the object, unless that copies an old one, as `realloc` and `strdup` do.
    fn is_new(&self, object: Value) -> Option<InstId> {
        let is_pointer = |&arg: &Value| self.facts.module().types.is_pointer(self.facts.type_of(arg));
        let copies = |birth| self.facts.call_site(birth).is_some_and(|call| call.args.iter().any(is_pointer));
        object.as_inst().filter(|&birth| !copies(birth))
    }

    /// The size of the loop's type, if it is a number or a vector of them, and fills its bytes.
    fn bytes_of_number(&self) -> Option<u32> {
        let (types, ty) = (&self.facts.module().types, self.type_of(self.accesses[0]));
        let lane = types.scalar(ty);
        let bits = types.int_width(lane).or(types.float_kind(lane).map(|kind| kind.bits()))?;
        self.facts.module().layout.store_size(ty).filter(|_| bits % 8 == 0)?.try_into().ok()
    }

    /// Whether `inst` may leave bytes in the location that a load and a store would not give back.
    fn may_mix(&self, inst: InstId, location: Location) -> bool {
        let (facts, func) = (self.facts, self.facts.func());
        let ty = self.type_of(self.accesses[0]);
        let has_no_padding = self.bytes_of_number().is_some() || facts.module().types.is_pointer(ty);
        let is_clean = |value| has_no_padding && facts.is_never_poison(value);
        let is_harmless = match facts.intrinsic(inst) {
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => true,
            Some(Intrinsic::Memset) => facts.call_site(inst).is_some_and(|call| is_clean(call.args[1])),
            _ if is_store(func, inst) => {
                is_clean(func.operands(inst)[0]) || self.type_of(inst) == ty && self.is_all_or_none(inst)
            }
            _ => !facts.memory_access(inst).writes(),
        };
        !is_harmless && facts.mod_ref(inst, location, Iteration::Any).access.writes()
    }

    /// Whether a store of the loop's type cannot cover just a part of the location.
    fn is_all_or_none(&self, store: InstId) -> bool {
        let facts = self.facts;
        let (own, other) = (self.pointer(), self.pointer_of(store));
        let size = facts.module().layout.store_size(self.type_of(store));
        let is_aligned = |align: passlens_ir::Align| size.is_some_and(|size| size <= align.bytes());
        let (base, offset) = facts.constant_offset(own);
        (base, offset) == facts.constant_offset(other) && base == facts.underlying_object(own)
            || is_aligned(self.least_align()) && is_aligned(self.access_of(store).align)
    }
}
