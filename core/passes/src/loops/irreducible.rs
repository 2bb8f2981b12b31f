//! Says why a loop pass has nothing to say about a cycle that is no natural loop.

use passlens_ir::{BlockId, Function, Module};
use strum::{AsRefStr, VariantNames};

use crate::{Editor, Explanation, Prose, Reason, Ruling, prose};

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    Irreducible { entries: Vec<BlockId> },
}

pub(crate) fn report(editor: &mut Editor) {
    if editor.options().record {
        for entries in editor.facts().irreducible_cycles() {
            editor.refuse(entries[0], Blocker::Irreducible { entries });
        }
    }
}

impl Reason for Blocker {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Blocker::Irreducible { entries } = self;
        let headline =
            prose!("the cycle through {} is irreducible, so it is not treated as a loop", entries[0]);
        let listed = Prose::list(entries.iter().copied());
        Explanation::new(Ruling::Illegal, headline)
            .failed(
                "it is a natural loop (it has one entry, which dominates all of it)",
                prose!("it can be entered at {}, so it has no header, and no place for a preheader", listed),
            )
            .blocked_by_any(entries.iter().copied())
    }
}
