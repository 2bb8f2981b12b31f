//! Bounds the search over all refusals of a function, which would grow with the square of its size.

use std::cell::Cell;

use passlens_ir::Module;

/// Each step may cost as much as this many passes over the whole module,
const PASSES_OVER_THE_MODULE: usize = 20;
/// or over a module of this many instructions, so that the search is complete on examples.
const SMALLEST_MODULE: usize = 20_000;

/// Work is counted in instructions that a pass goes over, so that the outcome is the same on every machine.
pub(crate) struct Allowance {
    per_step: usize,
    left: Cell<usize>,
}

pub(super) fn size(module: &Module) -> usize {
    module.functions().map(|func| func.inst_capacity()).sum()
}

impl Allowance {
    pub fn unlimited() -> Self {
        Allowance { per_step: 0, left: usize::MAX.into() }
    }

    pub fn for_module(module: &Module) -> Self {
        Allowance { per_step: PASSES_OVER_THE_MODULE * size(module).max(SMALLEST_MODULE), left: 0.into() }
    }

    /// What earlier steps did not use is kept.
    pub(super) fn start_step(&self) {
        self.left.set(self.left.get() + self.per_step);
    }

    pub(super) fn left(&self) -> usize {
        self.left.get()
    }

    pub(super) fn spend(&self, work: usize) {
        self.left.set(self.left.get().saturating_sub(work));
    }
}
