//! Keeps live MemorySSA right through each edit.

use passlens_analysis::memory::Update;

use crate::{Edit, Editor};

/// Brings live MemorySSA up to date with an edit that began at `epoch_before`.
pub(crate) fn after_edit(editor: &mut Editor, epoch_before: u64, edit: Edit) {
    let facts = editor.facts();
    let update = match edit {
        Edit::Inserted(inst) => Update::Inst { inst, from: None },
        Edit::Moved { inst, from } | Edit::Erased { inst, from } => Update::Inst { inst, from: Some(from) },
        Edit::Changed(inst) if facts.func().has_inst(inst) => {
            Update::Inst { inst, from: Some(facts.func().block_of(inst)) }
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
