//! A one-to-one pairing of the ids of two versions.

use std::hash::Hash;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

pub(super) struct Pairs<Id: EntityRef> {
    earlier: SecondaryMap<Id, Option<Id>>,
    later: SecondaryMap<Id, Option<Id>>,
}

impl<Id: EntityRef> Default for Pairs<Id> {
    fn default() -> Self {
        Pairs { earlier: SecondaryMap::new(), later: SecondaryMap::new() }
    }
}

impl<Id: EntityRef> Pairs<Id> {
    pub fn earlier(&self, new: Id) -> Option<Id> {
        self.earlier[new]
    }

    pub fn later(&self, old: Id) -> Option<Id> {
        self.later[old]
    }

    /// Pairs the two, unless one of them is taken.
    pub fn add(&mut self, old: Id, new: Id) -> bool {
        let are_free = self.later[old].is_none() && self.earlier[new].is_none();
        if are_free {
            (self.later[old], self.earlier[new]) = (Some(new), Some(old));
        }
        are_free
    }

    /// Pairs the free ids whose key occurs once on each side.
    pub fn add_unique<Key: Hash + Eq>(
        &mut self,
        old: impl Iterator<Item = (Id, Key)>,
        new: impl Iterator<Item = (Id, Key)>,
    ) {
        let old = alone(old.filter(|(id, _)| self.later[*id].is_none()));
        for (key, new) in alone(new.filter(|(id, _)| self.earlier[*id].is_none())) {
            if let (Some(&Some(old)), Some(new)) = (old.get(&key), new) {
                self.add(old, new);
            }
        }
    }

    pub fn into_earlier(self) -> SecondaryMap<Id, Option<Id>> {
        self.earlier
    }
}

/// For each key, its id if it has only one.
fn alone<Id, Key: Hash + Eq>(keyed: impl Iterator<Item = (Id, Key)>) -> FxHashMap<Key, Option<Id>> {
    let mut ids = FxHashMap::default();
    keyed.for_each(|(id, key)| _ = ids.entry(key).and_modify(|only| *only = None).or_insert(Some(id)));
    ids
}
