//! Every pass, as a row of one table.

use passlens_analysis::Facts;

use crate::{Editor, ModuleEditor, memory, scalar};

pub struct Pass {
    pub name: &'static str,
    /// One line, for `passlens passes` and the page.
    pub summary: &'static str,
    pub kind: Kind,
    /// The variant names of each enum of reasons that the pass records.
    pub reasons: &'static [&'static [&'static str]],
}

pub enum Kind {
    /// Runs on each function that is not `optnone`.
    Function(fn(&mut Editor)),
    Module(fn(&mut ModuleEditor)),
    /// Describes each function, and changes nothing.
    Print(fn(Facts, &mut String)),
}

/// What `default` stands for.
pub(crate) const DEFAULT_PIPELINE: &[&str] = &["verify"];

const PASSES: &[Pass] = &[Pass {
    name: "verify",
    summary: "Checks types, dominance and phis",
    kind: Kind::Module(|editor| editor.verify()),
    reasons: &[],
}];

pub fn all_passes() -> impl Iterator<Item = &'static Pass> {
    [scalar::PASSES, PASSES, memory::PASSES].into_iter().flatten()
}

pub fn find_pass(name: &str) -> Option<&'static Pass> {
    all_passes().find(|pass| pass.name == name)
}
