//! `!alias.scope` and `!noalias`: what is left of `restrict` after inlining.

use std::cell::RefCell;

use passlens_ir::{InstId, MdId, MdOperand};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{AliasRule, Iteration, Tags};
use crate::{Analysis, Facts, Validity};

/// The scopes on each list. Inlining makes long lists, which many accesses share.
#[derive(Default)]
struct ScopeLists(RefCell<FxHashMap<MdId, FxHashSet<MdId>>>);

impl Analysis for ScopeLists {
    const VALIDITY: Validity = Validity::Always;

    fn compute(_: Facts) -> Self {
        Self::default()
    }
}

impl<'a> Facts<'a> {
    fn is_listed(self, scope: MdId, list: MdId) -> bool {
        let lists = self.get::<ScopeLists>();
        let mut lists = lists.0.borrow_mut();
        lists.entry(list).or_insert_with(|| self.scopes_in(list).collect()).contains(&scope)
    }

    pub(super) fn scopes_in(self, list: MdId) -> impl Iterator<Item = MdId> + Clone + use<'a> {
        self.module.metadata[list].operands().iter().filter_map(|operand| operand.as_node())
    }

    fn domain_of(self, scope: MdId) -> Option<MdId> {
        self.module.metadata[scope].operands().get(1)?.as_node()
    }

    /// The rule by which scopes keep two accesses apart. The error tells of one that nearly did.
    pub(super) fn apart_by_scopes(
        self,
        a: Tags,
        b: Tags,
        iteration: Iteration,
    ) -> Result<AliasRule, Option<AliasRule>> {
        self.excludes(a.scopes, b.noalias, iteration)
            .or_else(|near| self.excludes(b.scopes, a.noalias, iteration).map_err(|other| near.or(other)))
    }

    /// In some domain, every scope of one access is on the other's `!noalias` list.
    fn excludes(
        self,
        scopes: Option<MdId>,
        noalias: Option<MdId>,
        iteration: Iteration,
    ) -> Result<AliasRule, Option<AliasRule>> {
        let (Some(scopes), Some(noalias)) = (scopes, noalias) else { return Err(None) };
        let is_excluded = |scope| self.is_listed(scope, noalias);
        let mut near = None;
        for scope in self.scopes_in(scopes).filter(|&scope| is_excluded(scope)) {
            let Some(domain) = self.domain_of(scope) else { continue };
            let in_domain = self.scopes_in(scopes).filter(|&other| self.domain_of(other) == Some(domain));
            if !in_domain.clone().all(is_excluded) {
                continue;
            }
            // Each run of a declaration starts a new scope, which says nothing of the earlier ones.
            let mut declarations = in_domain.flat_map(|scope| self.scope_declarations(scope));
            match declarations.find(|&call| !self.is_stable(call.into(), iteration)) {
                Some(declaration) => near = Some(AliasRule::ScopePerIteration { declaration }),
                None => return Ok(AliasRule::Scopes { scope }),
            }
        }
        Err(near)
    }

    /// `tags`, for an access that is moved up to `point`. Above its declaration a scope means nothing.
    pub fn tags_valid_at(self, tags: Tags, point: InstId) -> Tags {
        let is_declared = |&list: &MdId| {
            let mut declarations = self.scopes_in(list).flat_map(|scope| self.scope_declarations(scope));
            declarations.all(|call| self.dominators().precedes(self.func, call, point))
        };
        Tags { scopes: tags.scopes.filter(is_declared), noalias: tags.noalias.filter(is_declared), ..tags }
    }

    /// An `!alias.scope` list for an access that stands for two: their scopes in the domains of both.
    pub(super) fn merge_scopes(self, a: MdId, b: MdId) -> Option<MdId> {
        let has_domain =
            |list, scope| self.scopes_in(list).any(|s| self.domain_of(s) == self.domain_of(scope));
        let only_in_b = self.scopes_in(b).filter(|&scope| self.scopes_in(a).all(|other| other != scope));
        self.scope_list(self.scopes_in(a).chain(only_in_b).filter(|&s| has_domain(a, s) && has_domain(b, s)))
    }

    pub(super) fn intersect_scopes(self, a: MdId, b: MdId) -> Option<MdId> {
        self.scope_list(self.scopes_in(a).filter(|&scope| self.scopes_in(b).any(|other| other == scope)))
    }

    fn scope_list(self, scopes: impl Iterator<Item = MdId>) -> Option<MdId> {
        let operands: Vec<_> = scopes.map(MdOperand::Node).collect();
        (!operands.is_empty()).then(|| self.module.metadata.tuple(&operands))
    }
}
