//! Refinement: whether what the second run shows is one of the things that the first one may show.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use passlens_interp::memory::{Byte, Kind, Life, Memory, Object, ObjectId, Provenance};
use passlens_interp::outside::Passed;
use passlens_interp::value::{Pointer, Spread};
use passlens_interp::{Machine, Val};
use passlens_ir::print::type_to_string;

use crate::test::globals::Globals;

/// Looking at an object is as much work as looking at so many of its bytes.
pub(super) const OBJECT_COST: usize = 32;

/// The contents of some objects at one time; `None` for one that has been freed.
#[derive(Clone, PartialEq)]
pub(crate) struct Snapshot(Vec<(ObjectId, Option<Rc<[Byte]>>)>);

impl Snapshot {
    pub(super) fn of(machine: &Machine, globals: &Globals, mut objects: Vec<ObjectId>) -> Self {
        let (memory, mut seen) = (machine.memory(), FxHashSet::default());
        let is_gone = |id: ObjectId| memory[id].kind == Kind::Stack && memory[id].life != Life::Live;
        objects.retain(|&id| {
            seen.insert(id) && globals.may_differ(memory, id) && memory[id].size > 0 && !is_gone(id)
        });
        Self(
            objects
                .into_iter()
                .map(|id| (id, (!memory[id].is_dead()).then(|| memory[id].bytes.clone())))
                .collect(),
        )
    }

    /// The work of comparing it, in bytes.
    pub(super) fn cost(&self) -> usize {
        self.0.iter().flat_map(|(_, bytes)| bytes).map(|bytes| OBJECT_COST + bytes.len()).sum()
    }
}

/// The objects that are each run's own, and that the outside has seen in the same role.
#[derive(Clone)]
pub(crate) struct Pairs {
    globals: Rc<Globals>,
    seconds: FxHashMap<ObjectId, ObjectId>,
    firsts: FxHashMap<ObjectId, ObjectId>,
}

impl Pairs {
    pub(in crate::test) fn new(globals: Rc<Globals>) -> Self {
        Self { globals, seconds: FxHashMap::default(), firsts: FxHashMap::default() }
    }

    /// The second run's counterpart of an object of the first.
    pub fn second(&self, first: &Memory, object: ObjectId) -> Option<ObjectId> {
        if self.globals.is_own(first, object) { self.seconds.get(&object).copied() } else { Some(object) }
    }

    pub fn first(&self, second: &Memory, object: ObjectId) -> Option<ObjectId> {
        if self.globals.is_own(second, object) { self.firsts.get(&object).copied() } else { Some(object) }
    }
}

pub(super) struct Matcher<'a> {
    pub first: &'a Machine,
    pub second: &'a Machine,
    pub pairs: Pairs,
    /// Whether one of the first run's own objects, or a pointer to one, has failed to match.
    pub missed_local: bool,
    /// Why two pointers that look the same do not match.
    pub objection: Option<String>,
}

impl Matcher<'_> {
    pub fn passed(&mut self, first: &Passed, second: &Passed) -> bool {
        match (first, second) {
            (Passed::Value(first), Passed::Value(second)) => self.value(first, second),
            (Passed::Bytes(first), Passed::Bytes(second)) => {
                first.len() == second.len() && self.bytes(first, second).is_none()
            }
            _ => false,
        }
    }

    pub fn value(&mut self, first: &Val, second: &Val) -> bool {
        match (first, second) {
            (Val::Poison, _) => true,
            (Val::Members(first), Val::Members(second)) => {
                first.len() == second.len()
                    && first.iter().zip(&**second).all(|(first, second)| self.value(first, second))
            }
            (Val::Ptr(first), Val::Ptr(second)) => self.pointer(*first, *second),
            (Val::Bits(allowed), _) => second.bits(allowed.value.width()).is_some_and(|bits| {
                bits.value.width() == allowed.value.width()
                    && allowed.value.xor(&bits.value).or(&bits.unknown).and(&allowed.unknown.not()).is_zero()
                    && (allowed.is_undef() || !bits.is_undef())
            }),
            _ => first.word().is_some() && first.word() == second.word(),
        }
    }

    fn pointer(&mut self, first: Pointer, second: Pointer) -> bool {
        let memory = self.second.memory();
        let (one, other) =
            (self.first.memory().object_of(first.provenance), memory.object_of(second.provenance));
        let same_offset = first.address.wrapping_sub(self.first.memory()[one].base)
            == second.address.wrapping_sub(memory[other].base);
        let [is_own, other_is_own] = [(self.first.memory(), one), (memory, other)]
            .map(|(memory, id)| self.pairs.globals.is_own(memory, id));
        let matches = same_offset
            && if is_own {
                (other_is_own || is_fixed(&memory[other])) && self.pair(one, other)
            } else {
                !other_is_own && one == other
            };
        self.missed_local |= !matches && self.first.memory()[one].is_local();
        matches
    }

    /// An object may stand for several others, if those are never alive together.
    fn pair(&mut self, one: ObjectId, other: ObjectId) -> bool {
        let memory = self.second.memory();
        let apart = |memory: &Memory, a: ObjectId, b: ObjectId| {
            let precedes = |a: ObjectId, b: ObjectId| matches!(memory[a].life, Life::Dead { at } if at <= memory[b].base);
            a == b || precedes(a, b) || precedes(b, a)
        };
        let (known_other, known_one) =
            (self.pairs.second(self.first.memory(), one), self.pairs.first(memory, other));
        let (old, new) = (&self.first.memory()[one], &memory[other]);
        let signature = |machine: &Machine, kind| match kind {
            Kind::Function(function) => {
                Some(type_to_string(machine.module(), machine.module()[function].value_type))
            }
            _ => None,
        };
        if new.size < old.size && !old.is_dead() {
            self.objection = Some(format!("{} has {} bytes instead of {}", new.name, new.size, old.size));
            return false;
        } else if known_other != Some(other)
            && signature(self.first, old.kind) != signature(self.second, new.kind)
        {
            return false;
        }
        // Equal constants and functions may be merged, and a copy of a constant replaced by it.
        let fits = is_fixed(old)
            || is_fixed(new)
            || known_other.is_none_or(|known| apart(memory, known, other))
                && known_one.is_none_or(|known| apart(self.first.memory(), known, one));
        if fits {
            self.pairs.seconds.insert(one, other);
            self.pairs.firsts.insert(other, one);
        }
        fits
    }

    /// The first offset at which the bytes do not match.
    fn bytes(&mut self, first: &[Byte], second: &[Byte]) -> Option<usize> {
        let (length, size, mut offset) = (first.len().min(second.len()), self.second.pointer_size(), 0);
        while offset < length {
            let (one, other) = (first[offset], second[offset]);
            if one.provenance != Provenance::NONE && other.provenance != Provenance::NONE {
                // Only a whole pointer has a provenance, and an address that can be compared in any case.
                let read = |memory, bytes: &[Byte]| {
                    Some(self.second.assemble(memory, bytes.get(offset..offset + size)?, size as u32 * 8))
                };
                match (read(self.first.memory(), first), read(self.second.memory(), second)) {
                    (Some(Val::Ptr(one)), Some(Val::Ptr(other))) if !self.pointer(one, other) => {
                        return Some(offset);
                    }
                    (Some(Val::Ptr(_)), Some(Val::Ptr(_))) => offset += size - 1,
                    _ if self
                        .pairs
                        .globals
                        .is_own(self.first.memory(), self.first.memory().object_of(one.provenance))
                        || allows(one, other) => {}
                    _ => return Some(offset),
                }
            } else if !allows(one, other) {
                return Some(offset);
            }
            offset += 1;
        }
        None
    }

    /// How the second run's memory differs from the snapshot, in words.
    pub fn memory(&mut self, snapshot: &Snapshot) -> Option<String> {
        snapshot.0.iter().find_map(|(id, bytes)| {
            let object = &self.second.memory()[self.pairs.second(self.first.memory(), *id)?];
            match (bytes, object.is_dead()) {
                (None, true) => None,
                (None, false) => Some(format!("{} is not freed, as it was before", object.name)),
                (Some(_), true) => Some(format!("{} is freed, and was not before", object.name)),
                (Some(bytes), false) => {
                    let offset = self.bytes(bytes, &object.bytes)?;
                    self.missed_local |= object.is_local();
                    let (place, now) =
                        self.second.show_element(self.second.memory(), object, &object.bytes, offset);
                    let (_, before) = self.second.show_element(self.first.memory(), object, bytes, offset);
                    Some(
                        self.objection
                            .take()
                            .unwrap_or_else(|| format!("{place} holds {now} instead of {before}")),
                    )
                }
            }
        })
    }
}

fn is_fixed(object: &Object) -> bool {
    object.kind == Kind::Global && object.read_only || matches!(object.kind, Kind::Function(_))
}

fn allows(first: Byte, second: Byte) -> bool {
    let stays_frozen = first.spread != Spread::Frozen || second.unknown == 0;
    first.poison
        || !second.poison
            && ((first.value ^ second.value) | second.unknown) & !first.unknown == 0
            && stays_frozen
}
