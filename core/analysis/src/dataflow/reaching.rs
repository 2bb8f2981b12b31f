//! Reaching definitions: a store reaches a point if some path leads there from it, with no other store
//! on the way that surely writes the same bytes. Before `mem2reg`, these are the assignments to variables.

use passlens_ir::{InstId, Op, Value};
use rustc_hash::FxHashMap;

use super::{Direction, Fact, GenKill, Paths, Unsolved};
use crate::Facts;
use crate::memory::Iteration;

pub fn reaching_definitions(facts: Facts) -> Result<GenKill, Unsolved> {
    let func = facts.func;
    let stores: Vec<InstId> =
        func.all_insts().filter(|&inst| matches!(func[inst].op, Op::Store(_))).collect();
    let definitions = stores.iter().copied().map(Fact::Store).collect();
    let mut sets = GenKill::new(func, Direction::Forward, Paths::Some, definitions)?;
    let places: Vec<_> = stores.iter().map(|&store| fixed_place(facts, store)).collect();
    let mut stores_to: FxHashMap<Place, Vec<usize>> = FxHashMap::default();
    for (fact, place) in places.iter().enumerate() {
        place.iter().for_each(|&place| stores_to.entry(place).or_default().push(fact));
    }
    // Only a block's last store to a place counts, so each block is gone through from its end.
    for (fact, &store) in stores.iter().enumerate().rev() {
        let block = func.block_of(store);
        if !sets.killed(block).contains(fact) {
            let rivals = places[fact].iter().flat_map(|place| &stores_to[place]);
            rivals.filter(|&&other| other != fact).for_each(|&other| sets.kill(block, other));
            sets.generate(block, fact, Some(store));
        }
    }
    Ok(sets)
}

/// A base, an offset from it, and a size.
type Place = (Value, i64, u64);

/// The bytes that `access` touches, if they are the same whenever it runs.
pub(crate) fn fixed_place(facts: Facts, access: InstId) -> Option<Place> {
    let location = facts.location(access)?;
    let address = facts.decompose(location.pointer);
    let (base, offset) = address.offset.as_constant().map_or((location.pointer, 0), |at| (address.base, at));
    facts.is_stable(base, Iteration::Any).then_some((base, offset, location.size.exact()?))
}
