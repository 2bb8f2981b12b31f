//! Every pass, as a row of one table.

use passlens_analysis::Facts;

use strum::VariantNames;

use crate::loops::{lcssa, simplify};
use crate::{Editor, ModuleEditor, licm, mem2reg, memory, printers, scalar, sink_invariant_load};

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
pub const DEFAULT_PIPELINE: &[&str] = &[
    // Values and a tidy CFG come first: they make callees small and their effects plain.
    "inferattrs",
    "sroa",
    "early-cse",
    "simplifycfg",
    "function-attrs",
    "inline",
    // Inlining exposes constants, and slots whose address no longer escapes.
    "sroa",
    "sccp",
    "instsimplify",
    "simplifycfg",
    // The body of a rotated loop is sure to run, which `licm` needs.
    "loop-rotate",
    "licm",
    "gvn",
    "gvn-hoist",
    "dse",
    "adce",
    "simplifycfg",
    // Last, so that no hoisting undoes it.
    "sink-invariant-load",
];

const LOOP_PASSES: &[Pass] = &[
    Pass {
        name: "mem2reg",
        summary: "Turns stack slots that are only loaded and stored into SSA values",
        kind: Kind::Function(mem2reg::run),
        reasons: &[mem2reg::Plan::VARIANTS, mem2reg::Blocker::VARIANTS],
    },
    Pass {
        name: "loop-simplify",
        summary: "Gives each loop a preheader, one latch and exits of its own",
        kind: Kind::Function(simplify::run),
        reasons: &[simplify::Plan::VARIANTS, simplify::Blocker::VARIANTS],
    },
    Pass {
        name: "lcssa",
        summary: "Routes each value that outlives its loop through a phi at the exit",
        kind: Kind::Function(lcssa::run),
        reasons: &[lcssa::Plan::VARIANTS],
    },
    Pass {
        name: "licm",
        summary: "Hoists and sinks code out of loops, and keeps looped-over memory in registers",
        kind: Kind::Function(licm::run),
        reasons: licm::REASONS,
    },
    Pass {
        name: "sink-invariant-load",
        summary: "Moves loads of unchanging memory to the coldest block that needs them",
        kind: Kind::Function(sink_invariant_load::run),
        reasons: &[sink_invariant_load::Plan::VARIANTS, sink_invariant_load::Blocker::VARIANTS],
    },
];

const INSPECTORS: &[Pass] = &[
    Pass::printer("print<domtree>", "Prints the dominator tree", printers::dominator_tree),
    Pass::printer("print<loops>", "Prints the loops, with their latches and exiting blocks", printers::loops),
    Pass::printer(
        "print<block-freq>",
        "Prints how often each block is expected to run",
        printers::block_frequencies,
    ),
    Pass::printer(
        "print-mustexecute",
        "Prints the loops whose first iteration is sure to run each instruction",
        printers::must_execute,
    ),
    Pass {
        name: "verify",
        summary: "Checks types, dominance and phis",
        kind: Kind::Module(|editor| editor.verify()),
        reasons: &[],
    },
];

impl Pass {
    pub(crate) const fn printer(
        name: &'static str,
        summary: &'static str,
        print: fn(Facts, &mut String),
    ) -> Self {
        Self { name, summary, kind: Kind::Print(print), reasons: &[] }
    }
}

pub fn all_passes() -> impl Iterator<Item = &'static Pass> {
    [scalar::PASSES, LOOP_PASSES, memory::PASSES, INSPECTORS].into_iter().flatten()
}

pub fn find_pass(name: &str) -> Option<&'static Pass> {
    all_passes().find(|pass| pass.name == name)
}
