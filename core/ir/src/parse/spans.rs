//! Where the parts of each function stand in the source.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Span;
use crate::{BlockId, GlobalId, InstId};

#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    pub(super) functions: FxHashMap<GlobalId, FunctionSpans>,
}

impl SourceMap {
    /// `None` for an intrinsic that the text does not declare in its present form.
    pub fn function(&self, function: GlobalId) -> Option<&FunctionSpans> {
        self.functions.get(&function)
    }
}

#[derive(Clone, Debug, Default)]
pub struct FunctionSpans {
    /// From `define` to the closing brace, or all of a declaration.
    pub whole: Span,
    /// Up to, but without, the opening brace.
    pub header: Span,
    pub args: Vec<ArgSpans>,
    /// The offset at which a space and a function attribute can be inserted.
    pub attributes_at: u32,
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
    /// From the result's name to the last attachment. `None` for an instruction that a pass made.
    pub fn inst(&self, inst: InstId) -> Option<Span> {
        Some(self.insts[inst]).filter(|span| span.end > 0)
    }

    /// The label, or the first token of a block without one.
    pub fn block(&self, block: BlockId) -> Option<Span> {
        Some(self.blocks[block]).filter(|span| span.end > 0)
    }
}
