//! Which writes could cover an address. Most accesses have no such partner, and need no search for one.
//!
//! A wrong answer here could only lose an optimization. It counts every pair that alias analysis may find
//! to start at a known distance: those with equal bases and variable indices, and those behind a phi or a select.

use passlens_ir::{Op, Value};
use rustc_hash::FxHashMap;

use super::Location;
use crate::Facts;

#[derive(Default)]
pub struct WrittenPlaces {
    /// For 64 bytes from an origin, a bit for each that is written at least once, and at least twice.
    bytes: FxHashMap<(Origin, i64), [u64; 2]>,
    /// How many writes each object has, and how many of those are not in `bytes`.
    objects: FxHashMap<Value, [u32; 2]>,
}

/// A base, and a digest of the variable indices that are added to it.
type Origin = (Value, i64);

/// The object behind `pointer`, or one that stands for all its choices. If there is no choice, also where it points.
fn place(facts: Facts, pointer: Value) -> (Value, Option<(Origin, i64)>) {
    let object = facts.underlying_object(pointer);
    if facts.choices(object).is_some() {
        let choices = facts.underlying_objects(object).into_iter().flatten();
        return (choices.min_by_key(|&choice| facts.module.ordered(choice)).unwrap_or(object), None);
    }
    let (base, offset) = facts.constant_offset(pointer);
    if !base.as_inst().is_some_and(|inst| matches!(facts.func[inst].op, Op::Gep { .. })) {
        return (object, Some(((base, 0), offset)));
    }
    let indexed = facts.decompose(base);
    let digest = indexed.offset.terms.iter().fold(0i64, |digest, term| {
        let number = term.value.as_inst().map_or(1, |inst| i64::from(inst.as_u32()) + 2);
        digest.wrapping_add(number.wrapping_mul(term.scale))
    });
    (object, Some(((indexed.base, digest), offset.wrapping_add(indexed.offset.constant))))
}

impl WrittenPlaces {
    /// A write of an unknown size covers nothing for sure.
    pub fn add(&mut self, facts: Facts, written: Location) {
        let Some(size @ 1..) = written.size.exact() else { return };
        let (object, start) = place(facts, written.pointer);
        let start = start.filter(|&(_, offset)| size <= 64 - (offset & 63) as u64);
        let [all, vague] = self.objects.entry(object).or_default();
        *all += 1;
        let Some((origin, offset)) = start else { return *vague += 1 };
        let [once, twice] = self.bytes.entry((origin, offset >> 6)).or_default();
        let bytes = u64::MAX >> (64 - size) << (offset & 63);
        *twice |= *once & bytes;
        *once |= bytes;
    }

    /// How many of the writes may be found to cover the byte at `pointer`. Above 1 it only means several.
    pub fn count_at(&self, facts: Facts, pointer: Value) -> u32 {
        if self.objects.is_empty() {
            return 0;
        }
        let (object, start) = place(facts, pointer);
        let [all, vague] = self.objects.get(&object).copied().unwrap_or_default();
        let Some((origin, offset)) = start else { return all };
        let masks = self.bytes.get(&(origin, offset >> 6)).into_iter().flatten();
        vague + masks.filter(|&mask| mask >> (offset & 63) & 1 == 1).count() as u32
    }
}
