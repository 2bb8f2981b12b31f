//! Checks what a pass has done to a module.

use std::sync::Arc;

use passlens_ir::{GlobalId, Module};

use passlens_interp::reachable;

use crate::test::Kinship;
use crate::{Checker, Options, Verdict, with_constant_arguments};

/// The functions whose body or attributes differ between two snapshots of one module.
pub fn changed_functions(before: &Module, after: &Module) -> Vec<GlobalId> {
    let is_changed = |id: &GlobalId| match (before.body(*id), after.body(*id)) {
        (Some(old), Some(new)) => {
            !Arc::ptr_eq(old, new) && old.epoch() != new.epoch() || before[*id].attrs != after[*id].attrs
        }
        _ => false,
    };
    after.functions().map(|func| func.id()).filter(is_changed).collect()
}

impl Checker {
    /// For a function in two snapshots of one module. Its callees are the old ones on both sides,
    /// so that the verdict is about the change to this function alone.
    pub fn of_change(
        before: &Module,
        after: &Module,
        function: GlobalId,
        options: Options,
    ) -> Result<Self, String> {
        let mut changed = after.clone();
        for id in reachable(after, function).into_iter().filter(|&id| id != function) {
            if let Some(body) = before.body(id) {
                changed.set_body(body.clone());
            }
        }
        let before = with_constant_arguments(before, after, function);
        Self::load([(&before, function), (&changed, function)], Kinship::OneModule, options)
    }
}

pub fn check_change(before: &Module, after: &Module, function: GlobalId, options: Options) -> Verdict {
    Checker::of_change(before, after, function, options)
        .map_or_else(Verdict::Inconclusive, |checker| checker.check())
}
