//! `loop-simplify`: gives each loop a preheader, one latch, and exits that it alone leads to.
//!
//! Each of the three is a new block on some edges into an old one. All of one kind are planned
//! from one analysis of the loops and made afterwards, so the analysis is not rebuilt for each.

use passlens_analysis::{Facts, LoopId, Loops};
use passlens_ir::{BlockId, Function, MdKind, Module};
use rustc_hash::FxHashSet;
use strum::{AsRefStr, VariantNames};

use crate::{Editor, Explanation, Prose, Reason, Ruling, prose};

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Preheader(Split),
    DedicatedExit(Split),
    SingleLatch(Split),
}

/// The edges from `sources` to `block`, on behalf of the loop of `header`.
pub(crate) struct Split {
    header: BlockId,
    block: BlockId,
    sources: Vec<BlockId>,
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    EdgesCannotBeSplit { header: BlockId, block: BlockId },
}

pub(crate) fn run(editor: &mut Editor) {
    for plan_for_loop in [preheader, dedicated_exits, single_latch] {
        editor.repeat_until_stable(|editor| {
            let (facts, loops) = (editor.facts(), editor.facts().get::<Loops>());
            let plans: Vec<Plan> =
                loops.inner_first().into_iter().flat_map(|id| plan_for_loop(facts, &loops, id)).collect();
            let mut changed = false;
            for plan in plans {
                let Split { header, block, ref sources } = *plan.split();
                // An earlier split may have moved some of its edges. Then it is planned anew in the next round.
                if sources.iter().any(|&source| !editor.func().has_edge(source, block)) {
                    continue;
                }
                if !editor.can_split_predecessors(block, sources) {
                    editor.refuse(header, Blocker::EdgesCannotBeSplit { header, block });
                } else {
                    changed |= editor.commit(header, plan, apply).is_some();
                }
            }
            changed
        });
    }
}

fn sources(func: &Function, block: BlockId, wanted: impl Fn(BlockId) -> bool) -> Vec<BlockId> {
    let mut seen = FxHashSet::default();
    func.predecessors(block).iter().copied().filter(|&source| wanted(source) && seen.insert(source)).collect()
}

fn preheader(facts: Facts, loops: &Loops, id: LoopId) -> Vec<Plan> {
    let header = loops.header(id);
    let split = || Split {
        header,
        block: header,
        sources: sources(facts.func(), header, |b| !loops.contains(id, b)),
    };
    loops.preheader(facts.func(), id).is_none().then(|| Plan::Preheader(split())).into_iter().collect()
}

fn dedicated_exits(facts: Facts, loops: &Loops, id: LoopId) -> Vec<Plan> {
    let (func, header) = (facts.func(), loops.header(id));
    let shared =
        loops.exit_blocks(func, id).into_iter().filter(|&exit| !loops.is_dedicated_exit(func, id, exit));
    let split = |block| Split { header, block, sources: sources(func, block, |b| loops.contains(id, b)) };
    shared.map(split).map(Plan::DedicatedExit).collect()
}

fn single_latch(facts: Facts, loops: &Loops, id: LoopId) -> Vec<Plan> {
    let header = loops.header(id);
    let split =
        || Split { header, block: header, sources: sources(facts.func(), header, |b| loops.contains(id, b)) };
    let back_edges = loops.latches(facts.func(), id).count();
    (back_edges > 1).then(|| Plan::SingleLatch(split())).into_iter().collect()
}

impl Plan {
    fn split(&self) -> &Split {
        let (Plan::Preheader(split) | Plan::DedicatedExit(split) | Plan::SingleLatch(split)) = self;
        split
    }
}

fn apply(editor: &mut Editor, plan: &Plan) {
    let Split { block, ref sources, .. } = *plan.split();
    let suffix = match plan {
        Plan::Preheader(_) => ".preheader",
        Plan::DedicatedExit(_) => ".loopexit",
        Plan::SingleLatch(_) => ".backedge",
    };
    let name = editor.derived_name(editor.func()[block].name, suffix);
    let new = editor.split_predecessors(block, sources, name, matches!(plan, Plan::DedicatedExit(_)));
    if matches!(plan, Plan::SingleLatch(_)) {
        let last = *sources.last().expect("a loop has a latch");
        editor.move_block_after(new, last);
        move_loop_metadata(editor, sources, new);
    }
}

/// `!llvm.loop` belongs on the back edge. It speaks for the loop only if every latch had the same.
fn move_loop_metadata(editor: &mut Editor, old_latches: &[BlockId], latch: BlockId) {
    let metadata = &editor.module.metadata;
    let branches: Vec<_> = old_latches.iter().map(|&block| editor.func().terminator(block)).collect();
    let nodes: Vec<_> =
        branches.iter().map(|&branch| editor.facts().metadata(branch, MdKind::Loop)).collect();
    let agreed = nodes[0].filter(|_| nodes.iter().all(|&node| node == nodes[0]));
    for branch in branches {
        editor.update(branch, |inst| inst.metadata = metadata.with(inst.metadata, MdKind::Loop, None));
    }
    let branch = editor.func().terminator(latch);
    editor.update(branch, |inst| inst.metadata = metadata.with(inst.metadata, MdKind::Loop, agreed));
}

impl Reason for Plan {
    fn is_scaffolding(&self) -> bool {
        true
    }

    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Split { header, block, ref sources } = *self.split();
        let sources = Prose::list(sources.iter().copied());
        match self {
            Plan::Preheader(_) => Explanation::done(prose!("loop {} gets a preheader", header)).held(
                "hoisted code needs a block that runs once, and only on the way into the loop",
                prose!("the loop was entered straight from {}", sources),
            ),
            Plan::DedicatedExit(_) => {
                Explanation::done(prose!("loop {} gets an exit of its own before {}", header, block)).held(
                    "sunk code needs a block that runs only on the way out of the loop",
                    prose!("{} is reached from {} in the loop, and from outside it too", block, sources),
                )
            }
            Plan::SingleLatch(_) => Explanation::done(prose!("loop {} gets a single latch", header))
                .held("loop passes expect one back edge", prose!("there were several, from {}", sources)),
        }
    }
}

impl Reason for Blocker {
    fn is_scaffolding(&self) -> bool {
        true
    }

    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Blocker::EdgesCannotBeSplit { header, block } = *self;
        Explanation::new(Ruling::Illegal, prose!("loop {} cannot be given its simple form", header))
            .failed(
                prose!("a new block can stand on the edges into {}", block),
                "they come from an `indirectbr`, or unwind into a funclet",
            )
            .blocked_by(block)
    }
}
