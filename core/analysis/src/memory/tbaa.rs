//! Type-based alias analysis: the source language's promise that accesses of unrelated types, or
//! to different fields of a struct, do not overlap.

use std::cell::RefCell;
use std::iter::successors;

use cranelift_entity::EntityRef;
use passlens_ir::{MdId, MdOperand, Module, TypeId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Analysis, Facts, Validity};

/// Bounds every walk over type nodes, which malformed input may make cyclic.
const LONGEST_WALK: usize = 256;

/// Metadata never changes, so neither do these answers.
#[derive(Default)]
struct TypesApart(RefCell<FxHashMap<(MdId, MdId), bool>>);

impl Analysis for TypesApart {
    const VALIDITY: Validity = Validity::Always;

    fn compute(_: Facts) -> Self {
        Self::default()
    }
}

/// An access of type `access`, at `offset` in an object of type `base`.
#[derive(Clone, Copy)]
struct Tag {
    base: MdId,
    access: MdId,
    offset: u64,
    immutable: bool,
}

/// Reads type nodes. The old format is `{name, (member, offset)...}`, where a scalar's only member
/// is its parent. The new one is `{parent, size, name, (member, offset, size)...}`.
#[derive(Clone, Copy)]
struct TypeGraph<'a>(&'a Module);

impl Facts<'_> {
    pub(super) fn apart_by_type(self, a: MdId, b: MdId) -> bool {
        let pair = if a.index() < b.index() { (a, b) } else { (b, a) };
        a != b
            && *(self.get::<TypesApart>().0.borrow_mut().entry(pair))
                .or_insert_with(|| TypeGraph(self.module).are_apart(a, b).unwrap_or(false))
    }

    pub(super) fn is_immutable_type(self, tag: MdId) -> bool {
        TypeGraph(self.module).tag(tag).is_some_and(|tag| tag.immutable)
    }

    /// A tag for an access that stands for two: their nearest common type.
    pub(super) fn merge_type_tags(self, a: MdId, b: MdId) -> Option<MdId> {
        let graph = TypeGraph(self.module);
        let common = graph.common_type(graph.tag(a)?.access, graph.tag(b)?.access)?;
        let zero = MdOperand::Const(self.module.constants.int(TypeId::I64, 0));
        let is_old_scalar = graph.parent(common).is_some() && !graph.is_new_format(common);
        is_old_scalar
            .then(|| self.module.metadata.tuple(&[MdOperand::Node(common), MdOperand::Node(common), zero]))
    }
}

impl TypeGraph<'_> {
    fn len(self, node: MdId) -> usize {
        self.0.metadata[node].operands().len()
    }

    fn node(self, node: MdId, index: usize) -> Option<MdId> {
        self.0.metadata[node].operands().get(index)?.as_node()
    }

    fn number(self, node: MdId, index: usize) -> Option<u64> {
        self.0.md_int(node, index)?.to_u64()
    }

    fn is_new_format(self, ty: MdId) -> bool {
        self.len(ty) >= 3 && self.node(ty, 0).is_some()
    }

    fn tag(self, tag: MdId) -> Option<Tag> {
        let base = self.node(tag, 0).filter(|_| self.len(tag) >= 3);
        // Before struct paths, a tag was the scalar type itself.
        let Some(base) = base else {
            return Some(Tag {
                base: tag,
                access: tag,
                offset: 0,
                immutable: self.number(tag, 2) == Some(1),
            });
        };
        let access = self.node(tag, 1)?;
        let immutable = self.number(tag, if self.is_new_format(access) { 4 } else { 3 }) == Some(1);
        Some(Tag { base, access, offset: self.number(tag, 2)?, immutable })
    }

    fn parent(self, ty: MdId) -> Option<MdId> {
        self.node(ty, if self.is_new_format(ty) { 0 } else { 1 })
    }

    fn members(self, ty: MdId) -> impl Iterator<Item = (MdId, u64)> {
        let (first, step) = if self.is_new_format(ty) { (3, 3) } else { (1, 2) };
        (first..self.len(ty))
            .step_by(step)
            .filter_map(move |index| Some((self.node(ty, index)?, self.number(ty, index + 1).unwrap_or(0))))
    }

    /// The member that holds the byte at `offset`, and the byte's offset in that member.
    fn member_at(self, ty: MdId, offset: u64) -> Option<(MdId, u64)> {
        let holder = self.members(ty).take_while(|&(_, start)| start <= offset).last();
        // An old scalar may hold its `immutable` flag where a struct holds its first offset.
        let (member, start) = holder.or_else(|| self.members(ty).next())?;
        Some((member, offset.saturating_sub(start)))
    }

    /// The last type on both paths from the root. `None` for different roots, which are different type systems.
    fn common_type(self, a: MdId, b: MdId) -> Option<MdId> {
        let [a, b] = [a, b].map(|ty| {
            let ancestors = successors(Some(ty), |&ty| self.parent(ty)).take(LONGEST_WALK);
            ancestors.collect::<SmallVec<[MdId; 8]>>().into_iter().rev()
        });
        a.zip(b).take_while(|(a, b)| a == b).last().map(|(ty, _)| ty)
    }

    fn are_apart(self, a: MdId, b: MdId) -> Option<bool> {
        let (a, b) = (self.tag(a)?, self.tag(b)?);
        let common = self.common_type(a.access, b.access)?;
        let overlap = self.overlap_within(a, b, common).or_else(|| self.overlap_within(b, a, common));
        Some(overlap != Some(true))
    }

    /// If `inner`'s object may be a part of `outer`'s: whether the accesses then may overlap.
    fn overlap_within(self, outer: Tag, inner: Tag, common: MdId) -> Option<bool> {
        if outer.base == common && outer.access == common {
            return Some(true);
        }
        let (mut ty, mut offset) = (outer.base, outer.offset);
        for _ in 0..LONGEST_WALK {
            if ty == inner.base {
                return Some(offset == inner.offset || ty == outer.access || inner.base == inner.access);
            }
            if ty == outer.access && self.is_new_format(ty) {
                return self.may_contain(ty, inner.base).then_some(true);
            }
            (ty, offset) = self.member_at(ty, offset)?;
        }
        Some(true)
    }

    fn may_contain(self, aggregate: MdId, wanted: MdId) -> bool {
        let mut stack = vec![aggregate];
        for _ in 0..LONGEST_WALK {
            match stack.pop() {
                None => return false,
                Some(ty) if ty == wanted => break,
                Some(ty) => stack.extend(self.members(ty).map(|(member, _)| member)),
            }
        }
        true
    }
}
