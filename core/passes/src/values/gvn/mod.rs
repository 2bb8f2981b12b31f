//! `early-cse` and `gvn`: do not compute or load again what is known already.
//!
//! `early-cse` is one walk down the dominator tree, so it reuses only what dominates an instruction.
//! `gvn` adds loads whose value differs from path to path, and repeats both until nothing is left.

mod conditions;
mod dominating;
mod history;
mod joins;
mod loads;
mod phis;
mod reasons;

pub(crate) use loads::is_unchanged_since;
use passlens_ir::InstId;
pub(crate) use reasons::{AcrossPaths, LoadStays, Redundant};

use crate::Editor;
use history::History;

/// Each round takes linear time, and few functions need more than three.
const MOST_ROUNDS: usize = 6;

pub(crate) const OPTIONS: &[&str] = &[
    "pre",
    "no-pre",
    "load-pre",
    "no-load-pre",
    "no-split-backedge-load-pre",
    "memdep",
    "no-memdep",
    "memoryssa",
    "no-memoryssa",
];

pub(crate) fn early_cse(editor: &mut Editor) {
    for load in dominating::walk(editor, Some(&mut History::default())).remaining {
        keep_load(editor, load);
    }
}

/// A load that nothing could give a value has had no walk, but the explanation names its clobber.
fn keep_load(editor: &mut Editor, load: InstId) {
    if editor.options().record {
        editor.refuse(load, LoadStays::new(load, history::find_clobber(editor.facts(), load)));
    }
}

pub(crate) fn gvn(editor: &mut Editor) {
    // LLVM has two analyses of memory to choose from. Either stands for MemorySSA here.
    let sees_memory = editor.switch("memdep") != Some(false) || editor.switch("memoryssa") == Some(true);
    let (mut rounds, mut history) = (0, History::default());
    editor.repeat_until_stable(|editor| {
        rounds += 1;
        let epoch = editor.func().epoch();
        let walk = dominating::walk(editor, sees_memory.then_some(&mut history));
        let critical_edges = joins::eliminate_loads(editor, &walk.loads, walk.remaining, &mut history);
        if rounds < MOST_ROUNDS {
            joins::split_edges(editor, critical_edges);
        }
        rounds < MOST_ROUNDS && editor.func().epoch() != epoch
    });
}
