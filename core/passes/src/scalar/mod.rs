//! The scalar and control-flow passes that a course teaches.

mod adce;
mod call_graph;
pub(crate) mod dce;
mod function_attrs;
mod inline;
mod instsimplify;
mod loop_rotate;
mod records;
mod sccp;
mod simplifycfg;
mod sroa;

use strum::VariantNames;

use crate::{Kind, Pass};

pub(crate) const PASSES: &[Pass] = &[
    Pass {
        name: "sroa",
        summary: "Splits structs and arrays on the stack into scalars, and puts those into SSA form",
        kind: Kind::Function(sroa::run),
        reasons: &[sroa::Plan::VARIANTS, sroa::Blocker::VARIANTS],
    },
    Pass {
        name: "instsimplify",
        summary: "Folds constants, and replaces instructions by values that already exist",
        kind: Kind::Function(instsimplify::run),
        reasons: &[instsimplify::Simplification::VARIANTS, dce::Dead::VARIANTS],
    },
    Pass {
        name: "sccp",
        summary: "Propagates constants along the edges that can be taken, and removes the other edges",
        kind: Kind::Function(sccp::run),
        reasons: &[sccp::Finding::VARIANTS],
    },
    Pass {
        name: "simplifycfg",
        summary: "Folds branches, joins blocks, removes empty ones, and turns small diamonds into selects",
        kind: Kind::Function(simplifycfg::run),
        reasons: &[simplifycfg::Cleanup::VARIANTS, simplifycfg::Kept::VARIANTS],
    },
    Pass {
        name: "loop-rotate",
        summary: "Moves a loop's test to the bottom, so that its body is sure to run",
        kind: Kind::Function(loop_rotate::run),
        reasons: &[loop_rotate::Plan::VARIANTS, loop_rotate::Blocker::VARIANTS],
    },
    Pass {
        name: "dce",
        summary: "Erases instructions that have no user and no side effect",
        kind: Kind::Function(dce::run),
        reasons: &[dce::Dead::VARIANTS, dce::Kept::VARIANTS],
    },
    Pass {
        name: "adce",
        summary: "Erases all that no side effect depends on, including cycles of phis and whole branches",
        kind: Kind::Function(adce::run),
        reasons: &[adce::Liveness::VARIANTS],
    },
    Pass {
        name: "function-attrs",
        summary: "Infers from each function's body what it may do to memory, to pointers and to control flow",
        kind: Kind::Module(function_attrs::run),
        reasons: &[function_attrs::Inferred::VARIANTS, function_attrs::NotInferred::VARIANTS],
    },
    Pass {
        name: "inline",
        summary: "Replaces calls to small functions by their bodies",
        kind: Kind::Module(inline::run),
        reasons: &[inline::Plan::VARIANTS, inline::Preparation::VARIANTS, inline::Blocker::VARIANTS],
    },
];
