//! The passes that work on MemorySSA.

use crate::{Edit, Editor, Pass};

pub(crate) const PASSES: &[Pass] = &[];

/// Brings live MemorySSA up to date with an edit that began at `epoch_before`.
pub(crate) fn after_edit(_editor: &mut Editor, _epoch_before: u64, _edit: Edit) {}

/// Called when a pass has finished a function.
pub(crate) fn count_builds(_editor: &mut Editor) {}
