//! The post-dominator tree. The algorithm is in `passlens_ir`, whose verifier needs dominators.

use std::rc::Rc;

use passlens_ir::DomTree;

use crate::{Analysis, Facts};

struct PostDominators(Rc<DomTree>);

impl Analysis for PostDominators {
    fn compute(facts: Facts) -> Self {
        Self(DomTree::post_dominators(facts.func).into())
    }
}

impl Facts<'_> {
    pub fn post_dominators(self) -> Rc<DomTree> {
        self.get::<PostDominators>().0.clone()
    }
}
