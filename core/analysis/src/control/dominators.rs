//! The two dominator trees, as analyses. The verifier needs the algorithm too, so that is in `passlens_ir`.

use std::rc::Rc;

use passlens_ir::DomTree;

use crate::{Analysis, Facts};

impl Analysis for DomTree {
    fn compute(facts: Facts) -> Self {
        DomTree::new(facts.func)
    }
}

/// It is a [`DomTree`] too, so it needs a type of its own to be kept under.
struct PostDominators(Rc<DomTree>);

impl Analysis for PostDominators {
    fn compute(facts: Facts) -> Self {
        Self(DomTree::post_dominators(facts.func).into())
    }
}

impl Facts<'_> {
    pub fn dominators(self) -> Rc<DomTree> {
        self.get()
    }

    pub fn post_dominators(self) -> Rc<DomTree> {
        self.get::<PostDominators>().0.clone()
    }
}
