//! The handle through which analyses are asked, and the cache behind it.
//!
//! A cached result is stamped with the epoch of the function that it was built from, so it goes
//! stale by itself. Passes declare nothing about what they preserve.

use std::cell::RefCell;
use std::rc::Rc;

use passlens_ir::{CallSite, DomTree, Function, InstId, MdId, MdKind, Module, TypeId, Value};

use crate::{Frequencies, Loops, memory};

/// A lazily built result, good for one epoch.
pub struct Slot<T>(RefCell<Option<(u64, Rc<T>)>>);

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<T> Slot<T> {
    pub fn get(&self, epoch: u64, build: impl FnOnce() -> T) -> Rc<T> {
        if let Some((stamp, value)) = &*self.0.borrow()
            && *stamp == epoch
        {
            return value.clone();
        }
        let value = Rc::new(build());
        self.0.replace(Some((epoch, value.clone())));
        value
    }
}

/// The cached analyses of one function, through all its edits.
#[derive(Default)]
pub struct Analyses {
    dominators: Slot<DomTree>,
    post_dominators: Slot<DomTree>,
    pub(crate) loops: Slot<Loops>,
    pub(crate) frequencies: Slot<Frequencies>,
    pub memory: memory::Slots,
}

/// A function as it is now, with all that can be known of it.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub module: &'a Module,
    pub func: &'a Function,
    pub analyses: &'a Analyses,
}

impl<'a> Facts<'a> {
    pub fn new(module: &'a Module, func: &'a Function, analyses: &'a Analyses) -> Self {
        Self { module, func, analyses }
    }

    pub fn dominators(self) -> Rc<DomTree> {
        self.analyses.dominators.get(self.func.cfg_epoch(), || DomTree::new(self.func))
    }

    pub fn post_dominators(self) -> Rc<DomTree> {
        self.analyses.post_dominators.get(self.func.cfg_epoch(), || DomTree::post_dominators(self.func))
    }

    pub fn type_of(self, value: impl Into<Value>) -> TypeId {
        self.module.type_of(self.func, value)
    }

    pub fn call_site(self, inst: InstId) -> Option<CallSite<'a>> {
        self.module.call_site(self.func, inst)
    }

    pub fn intrinsic(self, inst: InstId) -> Option<passlens_ir::Intrinsic> {
        self.module.intrinsic(self.func, inst)
    }

    pub fn metadata(self, inst: InstId, kind: MdKind) -> Option<MdId> {
        self.module.metadata.get(self.func[inst].metadata, kind)
    }

    /// The budget of a search that may be made for every instruction: `usual`, or less in a function
    /// so large that all those searches together would take too long.
    pub fn search_budget(self, usual: usize) -> usize {
        const STEPS_FOR_FUNCTION: usize = 6_000_000;
        const LEAST: usize = 32;
        (STEPS_FOR_FUNCTION / self.func.inst_capacity()).max(LEAST).min(usual)
    }

    /// The attributes of the function itself.
    pub fn attrs(self) -> &'a passlens_ir::AttrList {
        self.module.attrs_of(self.func.id())
    }
}
