//! Type-based aliasing metadata. As in C, a store gives memory its type, and a load must agree with that.
//!
//! A store of another type is therefore valid, but LLVM may still move it past the accesses of the old
//! one. Such *retypings* are listed, so that a run that has been reordered in this way can be set aside.

use std::ops::Range;

use passlens_interp::Machine;
use passlens_interp::memory::{ObjectId, Region};
use passlens_ir::{MdId, MdKind, ModRef, Module};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many parents of a type are looked at.
const DEEPEST_TYPE: usize = 64;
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

fn node(module: &Module, parent: MdId, index: usize) -> Option<MdId> {
    module.metadata[parent].operands().get(index)?.as_node()
}

fn number(module: &Module, node: MdId, index: usize) -> u64 {
    module.md_int(node, index).and_then(|it| it.to_u64()).unwrap_or(0)
}

/// Whether the checker knows what the tag means: it neither has sizes nor calls memory immutable.
pub(super) fn is_modelled(module: &Module, tag: MdId) -> bool {
    let Tag { base, .. } = Tag::new(module, tag);
    node(module, base, 0).is_none() && number(module, tag, if base == tag { 2 } else { 3 }) == 0
}

fn type_name(module: &Module, tag: MdId) -> Vec<u8> {
    module.md_string(Tag::new(module, tag).access, 0).unwrap_or_default().to_vec()
}

/// An access of a scalar type, at an offset in a base type.
#[derive(Clone, Copy)]
struct Tag {
    base: MdId,
    access: MdId,
    offset: u64,
}

impl Tag {
    fn new(module: &Module, tag: MdId) -> Self {
        match node(module, tag, 0).zip(node(module, tag, 1)) {
            Some((base, access)) => Self { base, access, offset: number(module, tag, 2) },
            None => Self { base: tag, access: tag, offset: 0 },
        }
    }

    /// The base type, the member of it that is accessed, and so on up to the root, each with the offset in it.
    fn path(self, module: &Module) -> impl Iterator<Item = (MdId, u64)> {
        let inner = |&(ty, offset): &(MdId, u64)| {
            let members = (1..)
                .step_by(2)
                .map_while(|index| Some((node(module, ty, index)?, number(module, ty, index + 1))));
            members
                .take_while(|&(_, start)| start <= offset)
                .last()
                .map(|(member, start)| (member, offset - start))
        };
        std::iter::successors(Some((self.base, self.offset)), inner).take(DEEPEST_TYPE)
    }

    fn root(self, module: &Module) -> Option<MdId> {
        Self { base: self.access, offset: 0, ..self }.path(module).last().map(|(root, _)| root)
    }
}

/// Two tags of one tree alias if the path of one leads through the other.
fn may_alias(module: &Module, left: MdId, right: MdId) -> bool {
    if left == right || !is_modelled(module, left) || !is_modelled(module, right) {
        return true;
    }
    let [left, right] = [left, right].map(|tag| Tag::new(module, tag));
    let leads_through = |one: Tag, other: Tag| {
        let is_whole = |ty| ty == one.access || other.base == other.access;
        one.path(module).any(|(ty, offset)| ty == other.base && (offset == other.offset || is_whole(ty)))
    };
    leads_through(left, right) || leads_through(right, left) || left.root(module) != right.root(module)
}
