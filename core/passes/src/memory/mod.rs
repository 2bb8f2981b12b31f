//! The passes that work on MemorySSA, and what they share with other passes that move memory accesses.

mod dse;
mod expression;
mod gvn;
pub mod gvn_hoist;
mod infer_attrs;
pub mod merge;
mod print;
pub mod prose;

use passlens_analysis::memory::Update;

use crate::{Edit, Editor, Pass};

pub(crate) const PASSES: &[Pass] = &[
    infer_attrs::PASS,
    gvn_hoist::PASS,
    gvn::EARLY_CSE,
    gvn::GVN,
    dse::PASS,
    print::MEMORY_SSA,
    print::ALIAS_SETS,
];

/// Brings live MemorySSA up to date with an edit that began at `epoch_before`.
pub(crate) fn after_edit(editor: &mut Editor, epoch_before: u64, edit: Edit) {
    let facts = editor.facts();
    let update = match edit {
        Edit::Inserted(inst) => Update::Inst { inst, from: None },
        Edit::Moved { inst, from } | Edit::Erased { inst, from } => Update::Inst { inst, from: Some(from) },
        Edit::Changed(inst) if facts.func.has_inst(inst) => {
            Update::Inst { inst, from: Some(facts.func.block_of(inst)) }
        }
        Edit::Changed(_) | Edit::Renamed => Update::Nothing,
        Edit::SplitPredecessors { block, new } => Update::SplitPredecessors { block, new },
    };
    if facts.update_memory_ssa(epoch_before, update)
        && editor.options().verify_memory_ssa
        && let Err(block) = facts.verify_memory_ssa()
    {
        editor.fail(format!("after {edit:?}, MemorySSA differs from a rebuilt one in {block}"));
    }
}

/// Called when a pass has finished a function.
pub(crate) fn count_builds(editor: &mut Editor) {
    let builds = editor.facts().memory_ssa_builds();
    editor.count("MemorySSA builds", builds);
}
