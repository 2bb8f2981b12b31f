//! Whether a cycle is sure to end. LLVM IR allows an endless loop unless it is told otherwise.

use std::cell::RefCell;

use cranelift_entity::EntitySet;
use passlens_ir::{BlockId, Flag, InstId, MemoryEffects, MemoryKind, Op};

use crate::{Analysis, Facts, LoopId, Loops, Validity};

/// Whether the edge back from `latch` to `header` can be taken only finitely often in a row.
pub(super) fn cycle_ends(facts: Facts, loops: &Loops, latch: BlockId, header: BlockId) -> bool {
    let Some(id) = loops.with_header(header).filter(|&id| loops.contains(id, latch)) else {
        return facts.attrs().function.has(Flag::WillReturn);
    };
    let finite = &facts.get::<FiniteLoops>().0;
    let ends = finite.borrow().contains(header) || facts.loop_ends(loops, id);
    finite.borrow_mut().extend(ends.then_some(header));
    ends
}

/// Their headers. Each loop around one asks about it again.
#[derive(Default)]
struct FiniteLoops(RefCell<EntitySet<BlockId>>);

impl Analysis for FiniteLoops {
    const VALIDITY: Validity = Validity::CfgAndPass;

    fn compute(_: Facts) -> Self {
        Self::default()
    }
}

impl Facts<'_> {
    /// Whether the loop runs finitely many iterations. Cycles inside it are a question of their own.
    pub fn loop_ends(self, loops: &Loops, id: LoopId) -> bool {
        self.is_promised_to_end(loops, id) || self.scalar_evolution().is_finite(id)
    }

    /// Whether it would be undefined for the loop to go on for ever.
    pub fn is_promised_to_end(self, loops: &Loops, id: LoopId) -> bool {
        self.attrs().function.has(Flag::WillReturn) || must_progress(self, loops, id)
    }

    /// Whether the world outside the program could notice that it ran.
    pub fn is_observable(self, inst: InstId) -> bool {
        let writes_beyond_arguments = || {
            let memory = self.call_site(inst).map_or(MemoryEffects::NONE, |site| self.call_memory(site));
            memory.without(MemoryKind::Argument).overall().writes()
        };
        match self.func[inst].op {
            Op::Fence { .. } => true,
            op => {
                op.access().is_some_and(|access| !access.is_unordered())
                    || self.is_volatile(inst)
                    || writes_beyond_arguments()
            }
        }
    }
}

/// A `mustprogress` loop may go on for ever only if it keeps doing something observable.
fn must_progress(facts: Facts, loops: &Loops, id: LoopId) -> bool {
    let func = facts.func;
    (facts.attrs().function.has(Flag::MustProgress)
        || facts.loop_is_marked(loops, id, "llvm.loop.mustprogress"))
        && !loops.blocks(id).iter().flat_map(|&block| func.insts(block)).any(|inst| facts.is_observable(inst))
}
