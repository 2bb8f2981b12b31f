//! What the last round found out about each load that stayed. Most of `gvn`'s time goes into walking
//! MemorySSA, and a round changes the outcome of few walks.

use passlens_analysis::Facts;
use passlens_analysis::memory::{Clobber, MemoryAccess};
use passlens_ir::{Function, Inst, InstId, Value};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct History {
    walks: FxHashMap<InstId, Entry>,
    /// How many loads its address had when the paths into a join were searched in vain.
    searched_with: FxHashMap<InstId, usize>,
}

struct Entry {
    clobber: Clobber,
    /// What the walk depended on: the load with its metadata, its address, and that of the write in its way.
    inputs: (Inst, Value, Option<Value>),
}

fn inputs(func: &Function, load: InstId, clobber: Clobber) -> (Inst, Value, Option<Value>) {
    (func[load], func.operands(load)[0], clobber.cause.and_then(|(write, _)| func.pointer_operand(write)))
}

/// The clobber of a load, by a new walk.
pub(super) fn find_clobber(facts: Facts, load: InstId) -> Clobber {
    let location = facts.location(load).expect("a load has a location");
    facts.clobber_from(facts.memory_ssa().defining(facts.func(), load), load, location)
}

impl History {
    /// The clobber of `load`. It walks again only if that may find a better one.
    pub fn clobber(&mut self, facts: Facts, load: InstId) -> Clobber {
        let func = facts.func();
        let is_current = |entry: &&Entry| {
            entry.inputs == inputs(func, load, entry.clobber)
                && !matches!(entry.clobber.access, MemoryAccess::Def(def) if !func.has_inst(def))
        };
        if let Some(entry) = self.walks.get(&load).filter(is_current) {
            return entry.clobber;
        }
        let clobber = find_clobber(facts, load);
        self.walks.insert(load, Entry { clobber, inputs: inputs(func, load, clobber) });
        self.searched_with.remove(&load);
        clobber
    }

    /// Whether this is the first search for the load since its clobber or its number of peers changed.
    pub fn begin_search(&mut self, load: InstId, peers: usize) -> bool {
        self.searched_with.insert(load, peers) != Some(peers)
    }

    pub fn search_again(&mut self, load: InstId) {
        self.searched_with.remove(&load);
    }
}
