//! What the attributes of a call leave the outside free to do.

use passlens_interp::allowed_access;
use passlens_ir::attributes::{Captured, Captures, TypedAttr};
use passlens_ir::{CallSite, Flag, MemoryEffects, MemoryKind, ModRef, Module};

use super::Term;
use crate::prove::attributes::unmodelled_claims;

#[derive(Clone, Debug)]
pub(crate) struct Licence {
    /// Within those of the calling function.
    pub effects: MemoryEffects,
    /// For each argument that is a pointer, in order.
    pub pointers: Vec<(ModRef, Captures)>,
    pub may_free: bool,
    pub may_sync: bool,
    /// The other promises, as text.
    pub claims: Vec<String>,
    pub is_tail: bool,
    /// Whether it has a way to the caller's stack objects.
    pub reaches_frame: Term,
}

impl Licence {
    pub fn new(effects: MemoryEffects) -> Self {
        let (pointers, claims) = Default::default();
        Self {
            effects,
            pointers,
            may_free: true,
            may_sync: true,
            claims,
            is_tail: false,
            reaches_frame: Term::FALSE,
        }
    }

    pub fn of(module: &Module, site: &CallSite, pointers: impl Iterator<Item = usize>) -> Self {
        let mut effects = site.memory();
        if site.inline_asm().is_some_and(|asm| asm.side_effect) || site.has(Flag::Convergent) {
            effects = effects | MemoryEffects::only(MemoryKind::Inaccessible, ModRef::all());
        }
        let access = |index| allowed_access(site.param_attrs(index)) & effects.get(MemoryKind::Argument);
        let claims = site.attr_lists().into_iter().flat_map(|list| unmodelled_claims(module, list));
        // The callee gets a copy, so such an argument is none of the pointers.
        let about_copy = |index: usize| {
            let own = site.param_attrs(index)[0];
            let limits = (allowed_access([own; 2]), own.captures());
            (site.param_type(index, TypedAttr::ByVal).is_some() && limits != (ModRef::all(), Captures::ALL))
                .then(|| format!("copy {index} {limits:?}"))
        };
        let claims = claims.chain((0..site.args.len()).filter_map(about_copy));
        Self {
            pointers: pointers.map(|index| (access(index), site.param_captures(index))).collect(),
            may_free: !site.has(Flag::NoFree),
            may_sync: !site.has(Flag::NoSync),
            claims: claims.collect::<std::collections::BTreeSet<_>>().into_iter().collect(),
            ..Self::new(effects)
        }
    }

    /// Whether the outside may do under this licence all that it may under `other`.
    pub fn covers(&self, other: &Self) -> Term {
        let allows = |(mine, theirs): (&(ModRef, Captures), &(ModRef, Captures))| {
            let has = |get: fn(Captures) -> Captured| get(mine.1).contains(get(theirs.1));
            mine.0.contains(theirs.0) && has(|it| it.other) && has(|it| it.ret | it.other)
        };
        let wider = |licence: &Self| licence.effects.without(MemoryKind::Argument);
        let is_covered = wider(self) & wider(other) == wider(other)
            && self.pointers.len() == other.pointers.len()
            && self.pointers.iter().zip(&other.pointers).all(allows)
            && (self.may_free >= other.may_free && self.may_sync >= other.may_sync)
            && self.claims.iter().all(|claim| other.claims.contains(claim));
        Term::from(is_covered) & !(Term::from(self.is_tail && !other.is_tail) & other.reaches_frame)
    }
}
