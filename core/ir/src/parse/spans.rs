//! Where the parts of each function stand in the source.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Span;
use crate::{BlockId, GlobalId, InstId};

pub(super) type SourceMap = FxHashMap<GlobalId, FunctionSpans>;

#[derive(Clone, Debug, Default)]
pub struct FunctionSpans {
    /// From `define` to the closing brace, or all of a declaration.
    pub whole: Span,
    /// Up to, but without, the opening brace.
    pub header: Span,
    pub args: Vec<ArgSpans>,
    /// The offset at which a space and a function attribute can be inserted.
    pub attributes_at: u32,
    /// These two are kept only while the body is read.
    pub(super) insts: SecondaryMap<InstId, Span>,
    pub(super) blocks: SecondaryMap<BlockId, Span>,
}

#[derive(Clone, Copy, Debug)]
pub struct ArgSpans {
    pub whole: Span,
    /// The offset at which a space and a parameter attribute can be inserted.
    pub attributes_at: u32,
}

impl FunctionSpans {
    /// From the result's name to the last attachment. `None` for an instruction that the text does not have.
    pub(super) fn inst(&self, inst: InstId) -> Option<Span> {
        Some(self.insts[inst]).filter(|span| span.end > 0)
    }

    /// Moves the function along its text, backwards if `distance` has wrapped.
    pub(super) fn shift(&mut self, distance: u32) {
        let Self { whole, header, args, attributes_at, .. } = self;
        let of_args = args
            .iter_mut()
            .flat_map(|arg| [&mut arg.whole.start, &mut arg.whole.end, &mut arg.attributes_at]);
        let own = [&mut whole.start, &mut whole.end, &mut header.start, &mut header.end, attributes_at];
        of_args.chain(own).for_each(|offset| *offset = offset.wrapping_add(distance));
    }
}
