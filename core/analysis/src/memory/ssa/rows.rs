//! Long rows of stores, indexed by address, so that a walk need not look at each one.
//!
//! Generated and unrolled code fills a whole array in one block. The stores of such a row fall into a few
//! groups, within which the addresses are constant distances apart. A location is then either in another
//! object than a group, or at a known place among its stores.

use passlens_ir::{BlockId, InstId, Op, Value, sort_by_key};
use rustc_hash::FxHashMap;

use super::MemorySsa;
use crate::Facts;
use crate::memory::{Iteration, Location, ObjectKind};

/// A shorter row is quick to walk.
const SHORTEST: usize = 32;
const MOST_GROUPS: usize = 4;
/// No store of a row has more bytes than this.
const WIDEST: i64 = 16;

/// Plain stores with no other def between them. Some may have left the block since.
#[derive(Default)]
pub(super) struct Row {
    stores: Vec<InstId>,
    positions: FxHashMap<InstId, usize>,
    groups: Vec<Group>,
}

struct Group {
    base: Value,
    /// The offset at which each store starts, its position in the row and its size, in that order.
    stores: Vec<(i64, usize, i64)>,
}

impl MemorySsa {
    pub(super) fn find_rows(&mut self, facts: Facts, block: BlockId) {
        if self.defs[block].len() < SHORTEST {
            return;
        }
        let mut rows = vec![Row::default()];
        for &def in &self.defs[block] {
            if rows.last_mut().and_then(|row| row.add(facts, def)).is_none() {
                rows.pop_if(|row| row.stores.len() < SHORTEST);
                rows.push(Row::default());
            }
        }
        rows.pop_if(|row| row.stores.len() < SHORTEST);
        rows.iter_mut()
            .flat_map(|row| &mut row.groups)
            .for_each(|group| sort_by_key(&mut group.stores, |&store| store));
        self.rows.insert(block, rows.into());
    }

    /// The first and the last of a stretch of defs around `def`, none of which touches `location`.
    pub(super) fn harmless_stretch(
        &self,
        facts: Facts,
        def: InstId,
        location: Location,
        iteration: Iteration,
    ) -> Option<(InstId, InstId)> {
        let block = facts.func.block_of(def);
        let (row, &here) =
            self.rows.get(&block)?.iter().find_map(|row| Some((row, row.positions.get(&def)?)))?;
        let is_left = |store: &InstId| facts.func.has_inst(*store) && facts.func.block_of(*store) == block;
        let ((base, start), size) = (facts.constant_offset(location.pointer), location.size.exact()?);
        let (mut first, mut end) = (0, row.stores.len());
        for group in &row.groups {
            // An edit may have replaced the base, so a store is asked what it is now.
            let Some(&(offset, position, _)) = group.stores.iter().find(|it| is_left(&row.stores[it.1]))
            else {
                continue;
            };
            let pointer = facts.func.pointer_operand(row.stores[position])?;
            let (own_base, own_offset) = facts.constant_offset(pointer);
            // Then this store never runs, and says nothing of the others.
            (facts.object_kind(facts.underlying_object(pointer)) != ObjectKind::Null).then_some(())?;
            if own_base != base {
                facts.alias(Location::around(pointer), location, iteration).is_no().then_some(())?;
                continue;
            }
            facts.is_stable(base, iteration).then_some(())?;
            let start = small(start)? - small(own_offset)? + offset;
            for position in group.nearest_overlaps(start, start + small(size)?, here) {
                if position < here {
                    first = first.max(position + 1);
                } else {
                    end = end.min(position);
                }
            }
        }
        let mut stretch = row.stores[first..end].iter().copied().filter(is_left);
        (here < end).then(|| stretch.clone().next().zip(stretch.next_back()))?
    }
}

/// Sums of a few such numbers wrap in no width that addresses have.
fn small(number: impl TryInto<i64>) -> Option<i64> {
    number.try_into().ok().filter(|number| number.unsigned_abs() < 1 << 28)
}

impl Row {
    fn add(&mut self, facts: Facts, def: InstId) -> Option<()> {
        let is_plain = matches!(facts.func[def].op, Op::Store(access) if access.is_simple());
        let Location { pointer, size, .. } = facts.location(def).filter(|_| is_plain)?;
        let space = facts.module.types.address_space(facts.type_of(pointer))?;
        (facts.module.layout.index_bits(space) >= 32).then_some(())?;
        let ((base, offset), position) = (facts.constant_offset(pointer), self.stores.len());
        let entry = (small(offset)?, position, small(size.exact()?).filter(|&size| size <= WIDEST)?);
        match self.groups.iter().position(|group| group.base == base) {
            Some(index) => self.groups[index].stores.push(entry),
            None if self.groups.len() < MOST_GROUPS => self.groups.push(Group { base, stores: vec![entry] }),
            None => return None,
        }
        self.stores.push(def);
        self.positions.insert(def, position);
        Some(())
    }
}

impl Group {
    /// The positions of stores that may touch the bytes from `start` to `end`. Of those that start at one
    /// offset, only the nearest on each side of `here` matter.
    fn nearest_overlaps(&self, start: i64, end: i64, here: usize) -> Vec<usize> {
        let mut rest = &self.stores[self.stores.partition_point(|store| store.0 <= start - WIDEST)..];
        let mut positions = Vec::new();
        while let Some(&(offset, ..)) = rest.first().filter(|store| store.0 < end) {
            let same;
            (same, rest) = rest.split_at(rest.partition_point(|store| store.0 == offset));
            let (before, after) = same.split_at(same.partition_point(|store| store.1 < here));
            let overlaps = |store: &&(i64, usize, i64)| offset + store.2 > start;
            let nearest = before.iter().rfind(overlaps).into_iter().chain(after.iter().find(overlaps));
            positions.extend(nearest.map(|store| store.1));
        }
        positions
    }
}
