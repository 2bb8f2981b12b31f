//! What the function holds that could make a write needless. Most writes have no prospects, and need no search.

use passlens_analysis::Facts;
use passlens_analysis::memory::{Location, WrittenPlaces};
use passlens_ir::{InstId, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::liveness::{ended_object, ends_with_function};
use super::written_location;

#[derive(Default)]
pub(super) struct Prospects {
    written: WrittenPlaces,
    /// The objects whose life some instruction ends.
    ended: FxHashSet<Value>,
    /// How many stores put each value at each address.
    stored: FxHashMap<(Value, (Value, i64)), u32>,
}

impl Prospects {
    pub fn find(facts: Facts) -> Self {
        let (func, ssa, mut found) = (facts.func(), facts.memory_ssa(), Self::default());
        for &def in func.blocks().flat_map(|block| ssa.defs(block)) {
            found.ended.extend(ended_object(facts, def));
            let Some(location) = written_location(facts, def) else { continue };
            found.written.add(facts, location);
            if matches!(func[def].op, Op::Store(_)) {
                *found.stored.entry(value_and_address(facts, def)).or_default() += 1;
            }
        }
        found
    }

    /// Whether anything could overwrite the bytes, or make them cease to exist.
    pub fn may_be_killed(&self, facts: Facts, location: Location) -> bool {
        let object = facts.underlying_object(location.pointer);
        self.ended.contains(&object)
            || ends_with_function(facts, object)
            || self.written.count_at(facts, location.pointer) > 1
    }

    /// Whether another store puts the same value in the same place.
    pub fn has_twin(&self, facts: Facts, store: InstId) -> bool {
        self.stored.get(&value_and_address(facts, store)).is_some_and(|&count| count > 1)
    }
}

fn value_and_address(facts: Facts, store: InstId) -> (Value, (Value, i64)) {
    let operands = facts.func().operands(store);
    (operands[0], facts.constant_offset(operands[1]))
}
