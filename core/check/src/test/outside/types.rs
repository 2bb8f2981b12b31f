//! Type-based aliasing metadata. As in C, a store gives memory its type, and a load must agree with that.
//!
//! A store of another type is therefore valid, but LLVM may still move it past the accesses of the old
//! one. Such *retypings* are listed, so that a run that has been reordered in this way can be set aside.

use std::ops::Range;

use passlens_interp::Machine;
use passlens_interp::memory::{ObjectId, Region};
use passlens_ir::{MdId, MdKind, ModRef, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tbaa::{may_alias, type_name};

const MOST_RETYPINGS: usize = 256;

/// The tags of the last store to a byte, and of the loads since.
#[derive(Clone, Copy, Default, PartialEq)]
struct Cell {
    stored: Option<MdId>,
    loaded: [Option<MdId>; 3],
}

#[derive(Clone, Default)]
pub(super) struct Types {
    /// With the address of the object, whose id may be used again.
    cells: FxHashMap<ObjectId, (u64, Vec<Cell>)>,
    /// The tagged accesses to the objects that the run has not made.
    log: FxHashSet<(ObjectId, Range<usize>, MdId)>,
    /// The names of the old and the new type, and how the old one was last used.
    pub retypings: Vec<(Vec<u8>, ModRef, Vec<u8>)>,
    pub has_retyped_callers_memory: bool,
}

impl Types {
    /// What the earlier access did, if the tags of the two say that they do not alias.
    pub fn note(&mut self, machine: &Machine, region: &Region, mode: ModRef) -> Option<ModRef> {
        let (module, object) = (machine.module(), &machine.memory()[region.object]);
        let Some(tag) = machine.current_metadata(MdKind::Tbaa) else {
            if mode.writes() {
                self.clear(region.object, region.range.clone());
            }
            return None;
        };
        if !object.is_local() {
            self.log.insert((region.object, region.range.clone(), tag));
        }
        let (base, cells) = self.cells.entry(region.object).or_default();
        if std::mem::replace(base, object.base) != object.base {
            cells.clear();
        }
        cells.resize(cells.len().max(region.range.end), Cell::default());
        let (mut conflict, mut last) = (None, Cell::default());
        for cell in &mut cells[region.range.clone()] {
            if *cell != last && conflict.is_none() {
                let loads = cell.loaded.map(|old| (old.filter(|_| mode.writes()), ModRef::REF));
                let mut earlier = [(cell.stored, ModRef::MOD)].into_iter().chain(loads);
                conflict = earlier.find_map(|(old, mode)| {
                    old.filter(|&old| !may_alias(module, old, tag)).map(|old| (old, mode))
                });
                last = *cell;
            }
            if mode.writes() {
                *cell = Cell { stored: Some(tag), ..Cell::default() };
            } else if let Some(slot) = cell.loaded.iter_mut().find(|slot| slot.is_none_or(|old| old == tag)) {
                *slot = Some(tag);
            }
        }
        let (old, earlier) = conflict?;
        if mode.writes() && self.retypings.len() < MOST_RETYPINGS {
            self.retypings.push((type_name(module, old), earlier, type_name(module, tag)));
            self.has_retyped_callers_memory |= !object.is_local();
        }
        Some(earlier)
    }

    /// The bytes have been written without a type.
    pub fn clear(&mut self, object: ObjectId, range: Range<usize>) {
        if let Some((_, cells)) = self.cells.get_mut(&object) {
            cells.iter_mut().take(range.end).skip(range.start).for_each(|cell| *cell = Cell::default());
        }
    }

    pub fn forget(&mut self, object: ObjectId) {
        self.cells.remove(&object);
    }

    /// Whether these bytes of the caller's were ever accessed with tags that do not alias.
    pub fn has_mixed(&self, module: &Module, region: &Region) -> bool {
        let overlaps =
            |range: &Range<usize>| range.start < region.range.end && region.range.start < range.end;
        let tags: FxHashSet<MdId> =
            self.log.iter().filter(|it| it.0 == region.object && overlaps(&it.1)).map(|it| it.2).collect();
        tags.iter().any(|&one| tags.iter().any(|&other| !may_alias(module, one, other)))
    }
}
