//! The attachments whose numbers analyses compute with.

use super::{Checked, Verifier, require};
use crate::{Attachments, Inst, MdId, MdKind};

impl Verifier<'_> {
    pub(super) fn attachments(&self, inst: &Inst) -> Checked {
        if inst.metadata == Attachments::NONE {
            return Ok(());
        }
        let module = self.module;
        let on_pointer = || {
            require(
                module.types.is_pointer(inst.ty),
                "`!nonnull`, `!align` and `!dereferenceable` are for pointers",
            )
        };
        module.metadata[inst.metadata].iter().try_for_each(|&(kind, node)| match kind {
            MdKind::Range => self.range(inst, node),
            MdKind::Nonnull => on_pointer(),
            MdKind::Align | MdKind::Dereferenceable | MdKind::DereferenceableOrNull => {
                on_pointer()?;
                let bytes = module.md_int(node, 0).filter(|bytes| bytes.width() == 64);
                let fits = bytes.is_some_and(|bytes| kind != MdKind::Align || bytes.count_ones() == 1);
                require(fits, "`!align` needs an `i64` power of two, and `!dereferenceable` an `i64`")
            }
            _ => Ok(()),
        })
    }

    fn range(&self, inst: &Inst, node: MdId) -> Checked {
        let module = self.module;
        let width = module.types.int_width(module.types.scalar(inst.ty));
        let bound = |index: usize| module.md_int(node, index).filter(|bound| Some(bound.width()) == width);
        let is_pair =
            |index: usize| bound(index).zip(bound(index + 1)).is_some_and(|(start, end)| start != end);
        let count = module.metadata[node].operands().len();
        require(
            (0..count.max(1)).step_by(2).all(is_pair),
            "`!range` needs pairs of different integers of the result's type",
        )
    }
}
