//! MemorySSA: all of memory as one variable in SSA form. Each instruction that may write defines a
//! new version, each that only reads uses one, and a phi stands wherever versions meet.
//!
//! Only the defs of each block and the version on entry to it are stored. Every edge of the graph
//! follows from those, so an edit has no use lists to repair, and moving a load costs nothing.
//! Edges lead to the nearest version; [`Facts::clobber`] walks on to the one that matters.

mod numbering;
mod rows;
mod update;
mod walker;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use passlens_ir::{BlockId, Function, InstId, Intrinsic};
use rows::Row;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub use update::Update;
pub use walker::{Clobber, LoopClobber, StepOutcome, WalkStep};

use super::Location;
use crate::Facts;

/// A version of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryAccess {
    LiveOnEntry,
    Def(InstId),
    Phi(BlockId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Use,
    Def,
}

#[derive(Clone, Default)]
pub struct MemorySsa {
    kinds: SecondaryMap<InstId, Option<AccessKind>>,
    defs: SecondaryMap<BlockId, SmallVec<[InstId; 4]>>,
    entering: SecondaryMap<BlockId, Source>,
    cfg_epoch: u64,
    /// They only shorten walks. An edit keeps the address of each store, so they hold until the block gains a def.
    rows: FxHashMap<BlockId, Rc<[Row]>>,
    /// For a location and a loop's header, how a search that met no clobber ended. It holds until a def changes.
    searched_loops: RefCell<SearchedLoops>,
}

type SearchedLoops = FxHashMap<(Location, BlockId), Result<(), LoopClobber>>;

/// Where a version comes from. It names a block rather than its last def, which often changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Source {
    #[default]
    Unreachable,
    LiveOnEntry,
    Phi(BlockId),
    LastDef(BlockId),
}

/// MemorySSA with the epoch for which it is right.
#[derive(Default)]
pub(crate) struct Live {
    current: RefCell<Option<(u64, Rc<MemorySsa>)>>,
    builds: Cell<u64>,
}

impl Facts<'_> {
    /// Holding on to the result across an edit makes the update copy it.
    pub fn memory_ssa(self) -> Rc<MemorySsa> {
        let live = self.live_memory_ssa();
        if let Some((epoch, ssa)) = &*live.current.borrow()
            && *epoch == self.func.epoch()
        {
            return ssa.clone();
        }
        let ssa = Rc::new(MemorySsa::build(self));
        live.builds.set(live.builds.get() + 1);
        live.current.replace(Some((self.func.epoch(), ssa.clone())));
        ssa
    }

    /// Makes the next use of MemorySSA build it anew.
    pub fn discard_memory_ssa(self) {
        self.live_memory_ssa().current.take();
    }

    /// How often MemorySSA has been built for this function.
    pub fn memory_ssa_builds(self) -> u64 {
        self.live_memory_ssa().builds.get()
    }

    /// A volatile or ordered read is a def, so that it keeps its place among the others.
    pub fn access_kind(self, inst: InstId) -> Option<AccessKind> {
        use Intrinsic::{AllowRuntimeCheck, AllowUbsanCheck, Assume, NoaliasScopeDecl, Pseudoprobe};
        let access = self.memory_access(inst);
        match access {
            _ if access.is_empty() => None,
            _ if !access.writes() => Some(AccessKind::Use),
            _ => match self.intrinsic(inst) {
                Some(Assume | NoaliasScopeDecl | Pseudoprobe | AllowRuntimeCheck | AllowUbsanCheck) => None,
                _ => Some(AccessKind::Def),
            },
        }
    }
}

impl MemorySsa {
    /// Phis go on the iterated dominance frontier of the defs. Any other block starts with the
    /// version that leaves its immediate dominator.
    fn build(facts: Facts) -> Self {
        let (func, dominators) = (facts.func, facts.dominators());
        let mut ssa = Self { cfg_epoch: func.cfg_epoch(), ..Self::default() };
        ssa.kinds.resize(func.inst_capacity());
        ssa.defs.resize(func.block_capacity());
        ssa.entering.resize(func.block_capacity());
        for inst in func.all_insts().filter(|&inst| !func[inst].op.is_computation()) {
            ssa.kinds[inst] = facts.access_kind(inst);
            if ssa.kinds[inst] == Some(AccessKind::Def) {
                ssa.defs[func.block_of(inst)].push(inst);
            }
        }
        let writing = dominators.preorder().iter().copied().filter(|&block| !ssa.defs[block].is_empty());
        for (block, _) in dominators.iterated_frontier(func, writing, |_| true) {
            ssa.entering[block] = Source::Phi(block);
        }
        for &block in dominators.preorder() {
            ssa.find_rows(facts, block);
            if !ssa.has_phi(block) {
                ssa.entering[block] =
                    dominators.parent(block).map_or(Source::LiveOnEntry, |up| ssa.leaving(up));
            }
        }
        ssa
    }

    pub fn kind(&self, inst: InstId) -> Option<AccessKind> {
        self.kinds[inst]
    }

    pub fn defs(&self, block: BlockId) -> &[InstId] {
        &self.defs[block]
    }

    pub fn has_phi(&self, block: BlockId) -> bool {
        self.entering[block] == Source::Phi(block)
    }

    /// The operands of the block's phi, one for each edge.
    pub fn incoming(&self, func: &Function, block: BlockId) -> impl Iterator<Item = (BlockId, MemoryAccess)> {
        func.predecessors(block).iter().map(|&from| (from, self.on_exit(from)))
    }

    pub fn on_entry(&self, block: BlockId) -> MemoryAccess {
        self.resolve(self.entering[block])
    }

    pub fn on_exit(&self, block: BlockId) -> MemoryAccess {
        self.resolve(self.leaving(block))
    }

    /// The version just before `inst`, which need not be an access itself.
    pub fn defining(&self, func: &Function, inst: InstId) -> MemoryAccess {
        let block = func.block_of(inst);
        match self.defs_before(func, inst).last() {
            Some(&def) if self.entering[block] != Source::Unreachable => MemoryAccess::Def(def),
            _ => self.on_entry(block),
        }
    }

    /// The defs that stand before `inst` in its block.
    pub fn defs_before(&self, func: &Function, inst: InstId) -> &[InstId] {
        let defs = self.defs(func.block_of(inst));
        &defs[..defs.partition_point(|&def| func.comes_before(def, inst))]
    }

    fn leaving(&self, block: BlockId) -> Source {
        match self.entering[block] {
            source if source == Source::Unreachable || self.defs[block].is_empty() => source,
            _ => Source::LastDef(block),
        }
    }

    fn resolve(&self, source: Source) -> MemoryAccess {
        match source {
            Source::Unreachable | Source::LiveOnEntry => MemoryAccess::LiveOnEntry,
            Source::Phi(block) => MemoryAccess::Phi(block),
            Source::LastDef(block) => {
                MemoryAccess::Def(*self.defs[block].last().expect("a source has a def"))
            }
        }
    }
}
