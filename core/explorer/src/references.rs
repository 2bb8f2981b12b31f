//! Which functions the passes may read on behalf of a function.

use passlens_ir::{GlobalId, Module};
pub(crate) use passlens_passes::references::{constants_of, globals_in};
use rustc_hash::FxHashSet;

/// `functions`, and all that a pass can find them to call. No pass reads a variable that may change.
pub(crate) fn possible_callees(module: &Module, functions: &[GlobalId]) -> FxHashSet<GlobalId> {
    let (mut reached, mut pending) = (FxHashSet::from_iter(functions.iter().copied()), functions.to_vec());
    let mut seen = FxHashSet::default();
    while let Some(global) = pending.pop() {
        if module[global].as_variable().is_none_or(|variable| variable.constant) {
            let named = globals_in(module, constants_of(module, global), &mut seen);
            pending.extend(named.into_iter().map(|(named, _)| named).filter(|&named| reached.insert(named)));
        }
    }
    reached
}
