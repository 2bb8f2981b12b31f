//! Every pass, as a row of one table. The headings are those of docs/passes.md, and each is a folder.

use strum::VariantNames;

use crate::Pass;
use crate::calls::{function_attrs, infer_attrs, inline, ipsccp, tail_recursion};
use crate::control_flow::{jump_threading, simplifycfg};
use crate::dead_code::{adce, dce, dse, globaldce};
use crate::loops::{deletion, indvars, lcssa, reduce, rotate, rounds, simplify, unroll, unswitch};
use crate::motion::{gvn_hoist, lazy_code_motion, licm, sink_invariant_load};
use crate::print::{control_flow, evolution, memory};
use crate::ssa::{mem2reg, sroa};
use crate::values::{correlated, gvn, instcombine, instsimplify, reassociate, sccp};

/// What `default` stands for.
pub const DEFAULT_PIPELINE: &[&str] = &[
    // Values and a tidy CFG come first: they make callees small and their effects plain.
    "inferattrs",
    "sroa",
    "early-cse",
    "instcombine",
    "simplifycfg",
    "function-attrs",
    "inline",
    // Inlining exposes constants, and slots whose address no longer escapes.
    "sroa",
    "sccp",
    "simplifycfg",
    "instcombine",
    "jump-threading",
    // A needless bounds check would keep code from moving.
    "correlated-propagation",
    "simplifycfg",
    "tailcallelim",
    "reassociate",
    // The body of a rotated loop is sure to run, which `licm` needs.
    "loop-rotate",
    "licm",
    "simple-loop-unswitch",
    "indvars",
    "loop-deletion",
    "loop-unroll-full",
    // What the loop passes have moved or copied may be redundant or dead.
    "gvn",
    "gvn-hoist",
    "instcombine",
    "correlated-propagation",
    "dse",
    "adce",
    "simplifycfg",
    // Last, so that no hoisting undoes it.
    "sink-invariant-load",
];

pub fn all_passes() -> impl Iterator<Item = Pass> {
    [
        // Into SSA form
        Pass::function("mem2reg", mem2reg::run)
            .about("Turns stack slots that are only loaded and stored into SSA values")
            .giving(&[mem2reg::Plan::VARIANTS, mem2reg::Blocker::VARIANTS]),
        Pass::function("sroa", sroa::run)
            .about("Splits structs and arrays on the stack into scalars, and puts those into SSA form")
            .accepting(&["modify-cfg", "preserve-cfg"])
            .giving(&[sroa::Plan::VARIANTS, sroa::Blocker::VARIANTS]),
        // Values
        Pass::function("instsimplify", instsimplify::run)
            .about("Folds constants, and replaces instructions by values that already exist")
            .giving(&[instsimplify::Simplification::VARIANTS, dce::Dead::VARIANTS]),
        Pass::function("instcombine", instcombine::run)
            .about("Rewrites short sequences of instructions by a table of proved rules")
            .accepting(&["verify-fixpoint", "no-verify-fixpoint", "max-iterations=N"])
            .giving(&[
                instcombine::Plan::VARIANTS,
                instcombine::Combined::VARIANTS,
                instcombine::Blocker::VARIANTS,
            ]),
        Pass::function("reassociate", reassociate::run)
            .about("Regroups sums and products, so that terms cancel, constants fold and invariants meet")
            .giving(&[reassociate::Plan::VARIANTS, reassociate::Blocker::VARIANTS]),
        Pass::function("sccp", sccp::run)
            .about("Propagates constants along the edges that can be taken, and removes the other edges")
            .giving(&[sccp::Finding::VARIANTS]),
        Pass::function("correlated-propagation", correlated::run)
            .about("Settles comparisons and bounds checks by the branches and the loops on the way")
            .giving(correlated::REASONS),
        Pass::function("early-cse", gvn::early_cse)
            .about("Reuses the computations and loads that dominate an equal one")
            .accepting(&["memssa"])
            .giving(&[gvn::Redundant::VARIANTS, gvn::LoadStays::VARIANTS]),
        Pass::function("gvn", gvn::gvn)
            .about("Reuses equal values, and replaces loads by what each path stored or loaded")
            .accepting(gvn::OPTIONS)
            .giving(&[gvn::AcrossPaths::VARIANTS]),
        // Dead code
        Pass::function("dce", dce::run)
            .about("Erases instructions that have no user and no side effect")
            .giving(&[dce::Dead::VARIANTS, dce::Kept::VARIANTS]),
        Pass::function("adce", adce::run)
            .about("Erases all that no side effect depends on, including cycles of phis and whole branches")
            .giving(&[adce::Liveness::VARIANTS]),
        Pass::function("dse", dse::run)
            .about("Removes stores that are overwritten, never read, or change nothing")
            .giving(&[dse::Dead::VARIANTS, dse::Live::VARIANTS]),
        Pass::module("globaldce", globaldce::run)
            .about("Removes the functions and variables that nothing needed names")
            .reading_callers()
            .giving(&[globaldce::Plan::VARIANTS, globaldce::Need::VARIANTS]),
        // Control flow
        Pass::function("simplifycfg", simplifycfg::run)
            .about("Folds branches, joins blocks, removes empty ones, and turns small diamonds into selects")
            .accepting(simplifycfg::OPTIONS)
            .giving(&[simplifycfg::Cleanup::VARIANTS, simplifycfg::Kept::VARIANTS]),
        Pass::function("jump-threading", jump_threading::run)
            .about("Copies a small block for the ways into it that decide its branch")
            .giving(&[jump_threading::Plan::VARIANTS, jump_threading::Blocker::VARIANTS]),
        // Loops
        Pass::function("loop-simplify", simplify::run)
            .about("Gives each loop a preheader, one latch and exits of its own")
            .giving(&[simplify::Plan::VARIANTS, simplify::Blocker::VARIANTS]),
        Pass::function("lcssa", lcssa::run)
            .about("Routes each value that outlives its loop through a phi at the exit")
            .giving(&[lcssa::Plan::VARIANTS]),
        Pass::function("loop-rotate", rotate::run)
            .about("Moves a loop's test to the bottom, so that its body is sure to run")
            .accepting(&["header-duplication", "no-prepare-for-lto"])
            .giving(&[rotate::Plan::VARIANTS, rotate::Blocker::VARIANTS]),
        Pass::function("simple-loop-unswitch", unswitch::run)
            .about("Moves a test that never changes to before its loop, with a version of the loop for each outcome")
            .accepting(&["nontrivial", "no-nontrivial", "trivial", "no-trivial"])
            .giving(&[unswitch::Plan::VARIANTS, unswitch::Blocker::VARIANTS, rounds::Blocker::VARIANTS]),
        Pass::function("indvars", indvars::run)
            .about("Widens and merges induction variables, and finds their comparisons and last values")
            .giving(indvars::REASONS),
        Pass::function("loop-deletion", deletion::run)
            .about("Removes loops that end, have no effect, and compute nothing that is used")
            .giving(&[deletion::Plan::VARIANTS, deletion::Unlooping::VARIANTS, deletion::Blocker::VARIANTS]),
        Pass::function("loop-unroll", unroll::run)
            .about("Writes out several iterations of a loop, or all of them, to save the tests between them")
            .accepting(unroll::OPTIONS)
            .giving(unroll::REASONS),
        Pass::function("loop-unroll-full", unroll::run_fully)
            .about("Writes out all iterations of a short loop, or peels off first ones that differ")
            .giving(&[&["Fully"]]),
        Pass::function("loop-reduce", reduce::run)
            .about("Replaces products of a counter by variables that only add, and then the test of the counter")
            .giving(&[reduce::Plan::VARIANTS, reduce::Blocker::VARIANTS]),
        // Code motion
        Pass::function("licm", licm::run)
            .about("Hoists and sinks code out of loops, and keeps looped-over memory in registers")
            .accepting(&["allowspeculation", "no-allowspeculation"])
            .giving(licm::REASONS),
        Pass::function("gvn-hoist", gvn_hoist::run)
            .about("Moves what every path from a branch does to before the branch")
            .giving(&[gvn_hoist::Merger::VARIANTS, gvn_hoist::Blocker::VARIANTS]),
        Pass::function("lazy-code-motion", lazy_code_motion::run)
            .about("Removes what some paths compute twice, by computing it on the others")
            .giving(lazy_code_motion::REASONS),
        Pass::function("sink-invariant-load", sink_invariant_load::run)
            .about("Moves loads of unchanging memory to the coldest block that needs them")
            .giving(&[sink_invariant_load::Plan::VARIANTS, sink_invariant_load::Blocker::VARIANTS]),
        // Across functions
        Pass::module("inferattrs", infer_attrs::run)
            .about("Gives the declarations of known library functions their attributes")
            .giving(&[infer_attrs::Inference::VARIANTS]),
        Pass::module("function-attrs", function_attrs::run)
            .about(
                "Infers from each function's body what it may do to memory, to pointers and to control flow",
            )
            .accepting(&["skip-non-recursive-function-attrs"])
            .giving(&[function_attrs::Inferred::VARIANTS, function_attrs::NotInferred::VARIANTS]),
        Pass::module("inline", inline::run)
            .about("Replaces calls to small functions by their bodies")
            .accepting(&["only-mandatory"])
            .giving(&[inline::Plan::VARIANTS, inline::Preparation::VARIANTS, inline::Blocker::VARIANTS]),
        Pass::function("tailcallelim", tail_recursion::run)
            .about("Turns a function that ends by calling itself into a loop")
            .giving(&[tail_recursion::Plan::VARIANTS, tail_recursion::Blocker::VARIANTS]),
        Pass::module("ipsccp", ipsccp::run)
            .about("Propagates constants into the arguments of local functions, and out of results")
            .accepting(&["no-func-spec"])
            .reading_callers()
            .giving(&[ipsccp::Plan::VARIANTS, ipsccp::Blocker::VARIANTS]),
        // Checking and printing
        Pass::module("verify", |editor| editor.verify()).about("Checks types, dominance and phis"),
        Pass::printer("print<domtree>", control_flow::dominator_tree).about("Prints the dominator tree"),
        Pass::printer("print<loops>", control_flow::loops)
            .about("Prints the loops, with their latches and exiting blocks"),
        Pass::printer("print<scalar-evolution>", evolution::scalar_evolution)
            .about("Prints each value as a recurrence, and how often each loop goes round"),
        Pass::printer("print<block-freq>", control_flow::block_frequencies)
            .about("Prints how often each block is expected to run"),
        Pass::printer("print-mustexecute", control_flow::must_execute)
            .about("Prints the loops whose first iteration is sure to run each instruction"),
        Pass::printer("print<memoryssa>", memory::memory_ssa)
            .about("Prints each function with its MemorySSA"),
        Pass::printer("print-alias-sets", memory::alias_sets).about("Prints the alias sets of each function"),
    ]
    .into_iter()
    .map(Pass::in_table)
}

pub fn find_pass(name: &str) -> Option<Pass> {
    all_passes().find(|pass| *pass.name == *name)
}
