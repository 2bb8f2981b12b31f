//! The two dominator trees, as analyses. The verifier needs the algorithm too, so that is in `passlens_ir`.

use std::ops::Deref;

use passlens_ir::DomTree;

use crate::{Analysis, Facts};

impl Analysis for DomTree {
    fn compute(facts: Facts) -> Self {
        DomTree::new(facts.func)
    }
}

pub struct PostDomTree(DomTree);

impl Analysis for PostDomTree {
    fn compute(facts: Facts) -> Self {
        Self(DomTree::post_dominators(facts.func))
    }
}

impl Deref for PostDomTree {
    type Target = DomTree;

    fn deref(&self) -> &DomTree {
        &self.0
    }
}
