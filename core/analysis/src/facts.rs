//! The handle through which analyses are asked, and the cache behind it.
//!
//! A cached result is stamped with the epoch of the function that it was built from, so it goes
//! stale by itself. Passes declare nothing about what they preserve.

use std::any::{self, Any};
use std::cell::RefCell;
use std::rc::Rc;

use passlens_ir::{BlockId, CallSite, DomTree, Function, InstId, MdId, MdKind, Module, TypeId, Value, cfg};

use crate::memory::Live;

/// A result that is built on first use and then kept. Implementing this is all that a new one needs.
pub trait Analysis: Any {
    const VALIDITY: Validity = Validity::Cfg;

    fn compute(facts: Facts) -> Self;
}

/// How long a result is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Validity {
    /// Until the CFG changes.
    Cfg,
    /// Until the next pass. It must follow the edits of this one by itself.
    Pass,
    /// Until either.
    CfgAndPass,
    /// No edit changes it.
    Always,
}

/// The cached analyses of one function, through all its edits.
#[derive(Default)]
pub struct Analyses {
    /// Nearly every question needs it, so it is not searched for.
    dominators: RefCell<Option<(u64, Rc<DomTree>)>>,
    /// Nor is this, which hears of every edit.
    memory_ssa: Live,
    others: RefCell<Vec<Cached>>,
}

struct Cached {
    analysis: any::TypeId,
    validity: Validity,
    cfg_epoch: u64,
    result: Rc<dyn Any>,
}

impl Analyses {
    pub fn begin_pass(&mut self) {
        self.others.get_mut().retain(|cached| matches!(cached.validity, Validity::Cfg | Validity::Always));
        self.memory_ssa = Live::default();
    }
}

struct ReversePostorder(Rc<[BlockId]>);

impl Analysis for ReversePostorder {
    fn compute(facts: Facts) -> Self {
        Self(cfg::reverse_postorder(facts.func).into())
    }
}

/// A function as it is now, with all that can be known of it.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub(crate) module: &'a Module,
    pub(crate) func: &'a Function,
    analyses: &'a Analyses,
}

impl<'a> Facts<'a> {
    pub fn new(module: &'a Module, func: &'a Function, analyses: &'a Analyses) -> Self {
        Self { module, func, analyses }
    }

    pub fn module(self) -> &'a Module {
        self.module
    }

    pub fn func(self) -> &'a Function {
        self.func
    }

    /// The analysis that the caller names, as in `facts.get::<Loops>()`.
    pub fn get<A: Analysis>(self) -> Rc<A> {
        let analysis = any::TypeId::of::<A>();
        let result = self
            .cached(analysis)
            .unwrap_or_else(|| self.keep(analysis, A::VALIDITY, Rc::new(A::compute(self))));
        result.downcast().unwrap_or_else(|_| unreachable!("it is kept under its type"))
    }

    fn cached(self, analysis: any::TypeId) -> Option<Rc<dyn Any>> {
        let all = self.analyses.others.borrow();
        let cached = all.iter().find(|cached| cached.analysis == analysis)?;
        (matches!(cached.validity, Validity::Pass | Validity::Always)
            || cached.cfg_epoch == self.func.cfg_epoch())
        .then(|| cached.result.clone())
    }

    fn keep(self, analysis: any::TypeId, validity: Validity, result: Rc<dyn Any>) -> Rc<dyn Any> {
        let mut all = self.analyses.others.borrow_mut();
        all.retain(|stale| stale.analysis != analysis);
        all.push(Cached { analysis, validity, cfg_epoch: self.func.cfg_epoch(), result: result.clone() });
        result
    }

    pub fn dominators(self) -> Rc<DomTree> {
        match &mut *self.analyses.dominators.borrow_mut() {
            Some((epoch, tree)) if *epoch == self.func.cfg_epoch() => tree.clone(),
            stale => {
                let tree = DomTree::with_order(self.func, &self.reverse_postorder());
                stale.insert((self.func.cfg_epoch(), tree.into())).1.clone()
            }
        }
    }

    /// The reachable blocks, for a pass that changes the CFG too often to afford dominators.
    pub fn reverse_postorder(self) -> Rc<[BlockId]> {
        self.get::<ReversePostorder>().0.clone()
    }

    pub(crate) fn live_memory_ssa(self) -> &'a Live {
        &self.analyses.memory_ssa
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
