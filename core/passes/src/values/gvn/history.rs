//! What the last round found out about each load that stayed. Most of `gvn`'s time goes into walking
//! MemorySSA, and a round changes the outcome of few walks.

use passlens_analysis::memory::{Clobber, MemoryAccess};
use passlens_ir::{Function, Inst, InstId, Value};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct History(FxHashMap<InstId, Entry>);

struct Entry {
    clobber: Clobber,
    /// What the walk depended on: the load with its metadata, its address, and that of the write in its way.
    inputs: (Inst, Value, Option<Value>),
    /// How many loads its address had when the paths into a join were searched in vain.
    searched_with: Option<usize>,
}

fn inputs(func: &Function, load: InstId, clobber: Clobber) -> (Inst, Value, Option<Value>) {
    (func[load], func.operands(load)[0], clobber.cause.and_then(|(write, _)| func.pointer_operand(write)))
}

impl History {
    /// The clobber of `load`, if another walk would find no better one.
    pub fn clobber(&self, func: &Function, load: InstId) -> Option<Clobber> {
        let entry = self.0.get(&load).filter(|entry| entry.inputs == inputs(func, load, entry.clobber))?;
        let is_gone = matches!(entry.clobber.access, MemoryAccess::Def(def) if !func.has_inst(def));
        (!is_gone).then_some(entry.clobber)
    }

    pub fn note_clobber(&mut self, func: &Function, load: InstId, clobber: Clobber) {
        self.0.insert(load, Entry { clobber, inputs: inputs(func, load, clobber), searched_with: None });
    }

    pub fn was_searched(&self, load: InstId, peers: usize) -> bool {
        self.0.get(&load).is_some_and(|entry| entry.searched_with == Some(peers))
    }

    pub fn note_search(&mut self, load: InstId, peers: usize) {
        self.0.entry(load).and_modify(|entry| entry.searched_with = Some(peers));
    }
}
