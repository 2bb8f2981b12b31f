//! A guess at what holds whenever the two sides are at the start of an iteration.
//!
//! Nothing here is trusted: `refine::loops` checks all of it, and weakens what fails.

use passlens_ir::{BlockId, InstId, IntPredicate};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prove::encode::{Pointer, Side, Term};
use crate::prove::plan::Plan;

/// For each loop around a place, its label and how far induction has got with it. The loops of the two sides
/// that go in step have the same label.
pub(crate) type Context = Vec<(usize, u8)>;

/// A part of the state that a loop may change.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct VariableId {
    pub side: Side,
    pub context: Context,
    pub header: BlockId,
    pub what: What,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum What {
    /// A lane of an instruction's result.
    Value(InstId, usize),
    /// A lane of the memory that this store of the source writes, where the target has no store in the loop.
    Cell(InstId, usize),
    Epoch,
    Hidden,
    IsAlive(usize),
    HasEscaped(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Number,
    Pointer,
    /// The prover's own bookkeeping, which is never poison.
    Control,
}

impl Sort {
    /// What is compared and counted: of a pointer, its offset.
    pub fn number(self, bits: Term) -> Term {
        if self == Self::Pointer { Pointer::of(bits).place.offset } else { bits }
    }
}

/// From the strongest guess to the weakest.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rung {
    Unchanged,
    /// It goes on as it did in the first iteration, by adding the same amount.
    Stepping,
    /// It is one of the target's, and equals what the cell with this index holds.
    Mirrors(usize),
    /// It equals the other variables of this class and width, on either side.
    Class(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fact {
    /// It is neither poison nor undef.
    Defined,
    HasProvenance(Term),
    /// It points to a foreign object, or, if so stated, to one of the own objects that are no slots.
    IsPublic {
        or_own: bool,
    },
    /// Unless it is poison.
    Compares(IntPredicate, Term),
}

#[derive(Default)]
pub(crate) struct Guess {
    pub plan: Plan,
    /// Whether to guess steps and inequalities too.
    pub is_arithmetic: bool,
    /// The number of the newest class.
    pub classes: u32,
    pub rungs: FxHashMap<VariableId, Rung>,
    /// By their place among the variable's facts.
    pub refuted: FxHashSet<(VariableId, usize)>,
    /// The loops that may write any memory.
    pub widened: FxHashSet<Context>,
    /// For a loop that must be shown to end, how many measures of its progress have failed.
    pub measures: FxHashMap<Context, usize>,
}
