//! `!alias.scope` and `!noalias`.
//!
//! A scope holds from one `noalias.scope.decl` of it to the next. One that is never declared holds for
//! some stretch that the IR does not name, such as one execution of a loop. Against the first run it is
//! taken to hold throughout, and against the second only until an access with scopes runs again.

use passlens_interp::memory::{ObjectId, Region};
use passlens_interp::{Machine, Reading};
use passlens_ir::{GlobalId, InstId, MdId, MdKind, ModRef, Module};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
struct Claim {
    within: Option<MdId>,
    apart_from: Option<MdId>,
    mode: ModRef,
    time: u64,
    /// The address of the object, whose id may be used again, and the number of calls under way.
    base: u64,
    depth: usize,
}

#[derive(Clone, Default)]
pub(super) struct Scopes {
    /// By object and offset, the latest of each kind of access.
    claims: FxHashMap<ObjectId, FxHashMap<usize, SmallVec<[Claim; 2]>>>,
    time: u64,
    declared_at: FxHashMap<MdId, u64>,
    /// The accesses that have run since `repeated_at`.
    recent: FxHashSet<(GlobalId, InstId)>,
    repeated_at: u64,
}

fn scopes(module: &Module, list: Option<MdId>) -> impl Iterator<Item = MdId> + Clone {
    list.map_or(&[][..], |list| module.metadata[list].operands()).iter().filter_map(|scope| scope.as_node())
}

impl Scopes {
    /// What the earlier access did, if the scopes of the two say that they do not alias.
    pub fn note(&mut self, machine: &Machine, region: &Region, mode: ModRef) -> Option<ModRef> {
        let [within, apart_from] =
            [MdKind::AliasScope, MdKind::Noalias].map(|kind| machine.current_metadata(kind));
        let site = within.or(apart_from).and_then(|_| machine.site())?;
        self.time += 1;
        if !self.recent.insert((site.function, site.inst)) {
            (self.recent, self.repeated_at) = (FxHashSet::from_iter([(site.function, site.inst)]), self.time);
        }
        let (base, depth) = (machine.memory()[region.object].base, machine.backtrace().len());
        let (new, mut conflict, mut judged) = (
            Claim { within, apart_from, mode, time: self.time, base, depth },
            None,
            SmallVec::<[u64; 4]>::new(),
        );
        let mut claims = self.claims.remove(&region.object).unwrap_or_default();
        for offset in region.range.clone() {
            let made = claims.entry(offset).or_default();
            for old in made.iter().filter(|old| old.base == base && (old.mode | mode).writes()) {
                if conflict.is_none() && !judged.contains(&old.time) {
                    judged.push(old.time);
                    conflict = self.excludes(machine, old, &new).then_some(old.mode);
                }
            }
            made.retain(|old| (old.within, old.apart_from, old.mode) != (within, apart_from, mode));
            made.push(new);
        }
        self.claims.insert(region.object, claims);
        conflict
    }

    /// Whether, in some domain, one access is apart from all the scopes that the other is in.
    fn excludes(&self, machine: &Machine, old: &Claim, new: &Claim) -> bool {
        let (module, is_first) = (machine.module(), machine.reading() == Reading::Widest);
        let domain = |scope: MdId| module.metadata[scope].operands().get(1).and_then(|it| it.as_node());
        let still_holds = |scope| match self.declared_at.get(&scope) {
            Some(&time) => time < old.time,
            None => is_first || self.repeated_at <= old.time,
        };
        let is_apart = |within, apart_from| {
            let is_excluded =
                |scope| still_holds(scope) && scopes(module, apart_from).any(|other| other == scope);
            let all = scopes(module, within);
            all.clone().any(|one| all.clone().filter(|&other| domain(other) == domain(one)).all(is_excluded))
        };
        (is_first || old.depth == new.depth)
            && (is_apart(old.within, new.apart_from) || is_apart(new.within, old.apart_from))
    }

    /// The scopes start anew, and say nothing of the accesses so far.
    pub fn declare(&mut self, module: &Module, list: MdId) {
        self.declared_at.extend(scopes(module, Some(list)).map(|scope| (scope, self.time)));
    }

    pub fn forget(&mut self, object: ObjectId) {
        self.claims.remove(&object);
    }
}
