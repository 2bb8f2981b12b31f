//! What one call has done with memory, and whether that agrees with the metadata of its accesses.

use std::ops::Range;

use passlens_interp::Machine;
use passlens_interp::memory::{ObjectId, Region};
use passlens_ir::{MdKind, ModRef};
use rustc_hash::FxHashMap;

use super::scopes::Scopes;
use super::types::Types;

/// A set of bytes of memory.
#[derive(Clone, Default)]
pub(crate) struct ByteSet(FxHashMap<ObjectId, Vec<bool>>);

impl ByteSet {
    pub fn insert(&mut self, object: ObjectId, range: Range<usize>) {
        let members = self.0.entry(object).or_default();
        members.resize(members.len().max(range.end), false);
        members[range].fill(true);
    }

    pub fn contains(&self, object: ObjectId, offset: usize) -> bool {
        self.0.get(&object).and_then(|members| members.get(offset)) == Some(&true)
    }

    pub fn meets(&self, region: &Region) -> bool {
        let members = self.0.get(&region.object).map_or(&[][..], Vec::as_slice);
        members.iter().take(region.range.end).skip(region.range.start).any(|&member| member)
    }

    pub fn has_any_of(&self, object: ObjectId) -> bool {
        self.0.contains_key(&object)
    }
}

/// An access overlaps an earlier one, and their metadata says that they do not alias.
#[derive(Clone, Copy)]
pub(super) struct Conflict {
    pub kind: MdKind,
    pub earlier: ModRef,
}

#[derive(Clone, Default)]
pub(crate) struct Accesses {
    /// Of the objects that the run has not made, the bytes that it has read before writing them.
    pub read: ByteSet,
    /// Of the same objects.
    pub written: ByteSet,
    pub(super) types: Types,
    pub(super) scopes: Scopes,
}

impl Accesses {
    pub(super) fn note(&mut self, machine: &Machine, region: &Region, mode: ModRef) -> Option<Conflict> {
        if !machine.memory()[region.object].is_local() {
            if mode.writes() {
                self.written.insert(region.object, region.range.clone());
            } else if !self.written.meets(region) {
                self.read.insert(region.object, region.range.clone());
            }
        }
        let typed =
            self.types.note(machine, region, mode).map(|earlier| Conflict { kind: MdKind::Tbaa, earlier });
        self.scopes
            .note(machine, region, mode)
            .map(|earlier| Conflict { kind: MdKind::Noalias, earlier })
            .or(typed)
    }

    /// The life of a stack object starts or ends, and what was known of it no longer holds.
    pub(super) fn forget(&mut self, object: ObjectId) {
        self.types.forget(object);
        self.scopes.forget(object);
    }

    /// How far into the object it has gone.
    pub fn extent(&self, object: ObjectId) -> u64 {
        [&self.read, &self.written]
            .map(|set| set.0.get(&object).map_or(0, Vec::len) as u64)
            .into_iter()
            .max()
            .unwrap_or(0)
    }

    /// In no order.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.read.0.keys().chain(self.written.0.keys()).copied()
    }
}
