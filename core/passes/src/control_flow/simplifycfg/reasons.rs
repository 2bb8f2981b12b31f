//! Why `simplifycfg` rewrote the graph, or left an empty block in it.

use passlens_ir::{BlockId, Function, InstId, Module, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use crate::dead_code::dce::explain_unreachable;
use crate::{Checklist, Explanation, Prose, Reason, Ruling, Witness, prose};

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Cleanup {
    Unreachable(Vec<BlockId>),
    ConstantCondition { block: BlockId, target: BlockId, condition: Value },
    SameTargets { block: BlockId, target: BlockId },
    ImpliedCondition { block: BlockId, target: BlockId, condition: Value, truth: bool, guard: BlockId },
    ImpossibleDefault { block: BlockId, target: BlockId },
    NeedlessCases { block: BlockId, count: usize },
    CasesInRange { block: BlockId, target: BlockId },
    NeverUnwinds(InstId),
    NeverReturns(InstId),
    TrivialPhi { phi: InstId, value: Value },
    Joined { block: BlockId, successor: BlockId },
    Empty { block: BlockId, target: BlockId },
    Threaded { block: BlockId, phi: InstId, sources: Vec<BlockId>, target: BlockId },
    Selected { head: BlockId, join: BlockId, checks: Checklist },
}

impl Reason for Cleanup {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        Explanation::done(match *self {
            Cleanup::Unreachable(ref blocks) => return explain_unreachable(blocks),
            Cleanup::ConstantCondition { block, target, condition } => {
                prose!("{} now jumps to {}: it branched on the constant {}", block, target, condition)
            }
            Cleanup::SameTargets { block, target } => {
                prose!("{} now jumps to {}: all its edges led there", block, target)
            }
            Cleanup::ImpliedCondition { block, target, condition, truth, guard } => prose!(
                "{} now jumps to {}: on the way from the branch in {}, {} can only be {}",
                block,
                target,
                guard,
                condition,
                if truth { "true" } else { "false" }
            ),
            Cleanup::ImpossibleDefault { block, target } => {
                prose!(
                    "the switch in {} now defaults to {}: its own default was `unreachable`",
                    block,
                    target
                )
            }
            Cleanup::NeedlessCases { block, count } => {
                prose!(
                    "the switch in {} loses {} of its cases: they led where the default does",
                    block,
                    count
                )
            }
            Cleanup::CasesInRange { block, target } => {
                prose!(
                    "the switch in {} becomes a comparison: its cases are one range, and all lead to {}",
                    block,
                    target
                )
            }
            Cleanup::NeverUnwinds(invoke) => prose!("{} loses its unwind edge: it is `nounwind`", invoke),
            Cleanup::NeverReturns(call) => prose!("what follows {} is removed: the call is `noreturn`", call),
            Cleanup::TrivialPhi { phi, value } => {
                prose!("{} is replaced by {}, which every edge brings", phi, value)
            }
            Cleanup::Joined { block, successor } => {
                prose!(
                    "{} is joined to {}: the one edge out of {} is the one edge into {}",
                    successor,
                    block,
                    block,
                    successor
                )
            }
            Cleanup::Empty { block, target } => {
                prose!("{} is removed: it only passed control on to {}", block, target)
            }
            Cleanup::Threaded { block, phi, ref sources, target } => prose!(
                "the way from {} now leads straight to {}: on it {} is a constant, which decides the branch in {}",
                Prose::list(sources.iter().rev().copied()),
                target,
                Value::Inst(phi),
                block
            ),
            Cleanup::Selected { head, join, ref checks } => {
                return checks.done(prose!(
                    "{} no longer branches: it does the work of both sides, then goes to {}",
                    head,
                    join
                ));
            }
        })
    }
}

/// What turning an `if` into `select`s needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "the instructions of its sides are cheap, and safe to speculate")]
    Speculatable,
    #[strum(serialize = "a few `select`s can stand in for the phis that tell the sides apart")]
    FewSelects,
}

#[derive(Clone)]
pub(super) struct Listed(pub Vec<InstId>);

impl Witness for Listed {
    fn evidence(&self) -> Prose {
        match self.0[..] {
            [] => "there are none".into(),
            _ => Prose::list(self.0.iter().map(|&inst| Value::Inst(inst))),
        }
    }
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Kept {
    LoopShape(BlockId),
    PhiNeedsEdge { block: BlockId, source: BlockId, phi: InstId },
}

impl Reason for Kept {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        match *self {
            Kept::LoopShape(block) => Explanation::new(
                Ruling::NotWorthIt,
                prose!("{} is empty, but stays: loop passes want it as a preheader, header or latch", block),
            )
            .failed("no loop needs it", "")
            .routine(),
            Kept::PhiNeedsEdge { block, source, phi } => Explanation::new(
                Ruling::Illegal,
                prose!(
                    "{} is empty, but stays: without it {} would need two values from {}",
                    block,
                    phi,
                    source
                ),
            )
            .failed("the phis after it can do without it", "")
            .blocked_by(phi),
        }
    }
}
