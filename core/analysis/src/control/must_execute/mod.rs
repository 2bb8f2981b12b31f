//! Which instructions are sure to run in the first iteration of a loop, once it is entered.
//!
//! Take the paths that the first iteration can follow. An instruction is sure to run unless one of
//! them leaves the loop, starts the next iteration, stalls or jumps past before reaching it. The
//! blocks of a loop are in topological order, so one sweep over them finds all of these.

mod first_iteration;
mod termination;

pub use first_iteration::RuledOut;
use passlens_ir::{BlockId, InstId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Facts, Interruption, LoopId, Loops};

/// Why an instruction may not run on the first iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotGuaranteed {
    Interrupted {
        by: InstId,
        how: Interruption,
    },
    Exit {
        branch: InstId,
        to: BlockId,
    },
    /// An edge within the loop that leads around it, or on to the next iteration.
    Bypass {
        branch: InstId,
        to: BlockId,
    },
    /// An edge back to `to` closes an inner cycle that may not end.
    InnerCycle {
        branch: InstId,
        to: BlockId,
    },
    /// No path of the first iteration leads to it.
    NotReached,
}

pub struct MustExecute {
    header: BlockId,
    blocks: FxHashMap<BlockId, Passage>,
    /// The edges that the first iteration is known not to take, in the order of their blocks.
    pub ruled_out: Vec<RuledOut>,
}

/// How the first iteration gets into a block, through it, and out of it.
struct Passage {
    on_entry: Result<(), NotGuaranteed>,
    interruption: Option<(InstId, Interruption)>,
    /// An edge out of it that ends or stalls the first iteration.
    escape: Option<NotGuaranteed>,
    onward: Vec<BlockId>,
}

impl Facts<'_> {
    /// Stays right while instructions move out of the loop, unless they were interruptions.
    pub fn must_execute(self, loops: &Loops, id: LoopId) -> MustExecute {
        let (func, header) = (self.func, loops.header(id));
        let paths = first_iteration::paths(self, loops, id);
        let mut blocks = FxHashMap::default();
        let mut stopped = None;
        let mut farthest_jump: Option<(u32, NotGuaranteed)> = None;
        for (block, successors) in paths.blocks {
            let (here, branch) = (loops.position(block), func.terminator(block));
            let jumped_over = farthest_jump.filter(|&(target, _)| target > here).map(|(_, reason)| reason);
            let mut passage = Passage {
                on_entry: jumped_over.or(stopped).map_or(Ok(()), Err),
                interruption: func.insts(block).find_map(|inst| Some((inst, self.interruption(inst)?))),
                escape: None,
                onward: Vec::new(),
            };
            for to in successors {
                if !loops.contains(id, to) {
                    passage.escape = Some(NotGuaranteed::Exit { branch, to });
                } else if to == header {
                    passage.escape.get_or_insert(NotGuaranteed::Bypass { branch, to });
                } else if loops.position(to) <= here && !termination::cycle_ends(self, loops, block, to) {
                    passage.escape.get_or_insert(NotGuaranteed::InnerCycle { branch, to });
                } else {
                    passage.onward.push(to);
                    if farthest_jump.is_none_or(|(target, _)| loops.position(to) > target) {
                        farthest_jump = Some((loops.position(to), NotGuaranteed::Bypass { branch, to }));
                    }
                }
            }
            stopped = stopped.or(passage.interrupted()).or(passage.escape);
            blocks.insert(block, passage);
        }
        MustExecute { header, blocks, ruled_out: paths.ruled_out }
    }
}

impl Passage {
    fn interrupted(&self) -> Option<NotGuaranteed> {
        self.interruption.map(|(by, how)| NotGuaranteed::Interrupted { by, how })
    }

    fn reaches(&self, facts: Facts, inst: InstId) -> Result<(), NotGuaranteed> {
        let earlier = self.interruption.is_some_and(|(by, _)| facts.func.comes_before(by, inst));
        self.interrupted().filter(|_| earlier).map_or(Ok(()), Err)
    }
}

impl MustExecute {
    pub fn reaches(&self, facts: Facts, inst: InstId) -> Result<(), NotGuaranteed> {
        let passage = self.blocks.get(&facts.func.block_of(inst)).ok_or(NotGuaranteed::NotReached)?;
        passage.on_entry?;
        passage.reaches(facts, inst)
    }

    /// Whether every path of the first iteration runs at least one of `insts`.
    pub fn reaches_one_of(&self, facts: Facts, insts: &[InstId]) -> Result<(), NotGuaranteed> {
        let reached_from_entry = |&&inst: &&InstId| {
            self.blocks
                .get(&facts.func.block_of(inst))
                .is_some_and(|passage| passage.reaches(facts, inst).is_ok())
        };
        let mut done: FxHashSet<_> =
            insts.iter().filter(reached_from_entry).map(|&i| facts.func.block_of(i)).collect();
        let mut work = vec![self.header];
        while let Some(block) = work.pop() {
            if done.insert(block) {
                let passage = &self.blocks[&block];
                if let Some(reason) = passage.interrupted().or(passage.escape) {
                    return Err(reason);
                }
                work.extend(&passage.onward);
            }
        }
        Ok(())
    }
}
