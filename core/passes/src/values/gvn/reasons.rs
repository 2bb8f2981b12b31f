//! Why `early-cse` and `gvn` replace an instruction, or keep a load.

use passlens_analysis::memory::{Clobber, Effect};
use passlens_analysis::simplify::Rule;
use passlens_ir::{BlockId, Function, InstId, Module, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::joins::{Incoming, Join};
use super::loads::Source;
use crate::evidence::memory::{effect, effect_remedies};
use crate::{Checklist, Explanation, Prose, Reason, Ruling, prose};

const LOAD_IS_AVAILABLE: &str = "its value is available (an earlier access gives it)";

/// What reusing an earlier computation needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "both apply the same operation to the same operands")]
    SameExpression,
    #[strum(serialize = "the earlier one dominates it (has run on every path to it)")]
    Available,
    #[strum(serialize = "what it reads, if anything, has not changed")]
    SameMemory,
    #[strum(serialize = "one instruction can stand for both")]
    Mergeable,
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Redundant {
    Unused(InstId),
    Simplified { inst: InstId, value: Value, rule: Rule },
    KnownOperand { inst: InstId, value: Value, constant: Value, branch: InstId },
    DecidedByBranch { inst: InstId, value: Value, branch: InstId },
    SameAsEarlier { inst: InstId, earlier: InstId, checks: Checklist },
    LoadedEarlier { load: InstId, earlier: InstId },
    StoreForwarded { load: InstId, store: InstId },
    NeverWritten { load: InstId, start: InstId, value: Value },
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum AcrossPaths {
    KnownOnEveryPath { load: InstId, joins: Vec<Join> },
    KnownOnAllButOnePath { load: InstId, joins: Vec<Join>, from: BlockId },
    EdgeSplit { load: InstId, from: BlockId, to: BlockId },
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum LoadStays {
    FirstRead(InstId),
    MayHaveChanged { load: InstId, by: InstId, effect: Effect },
    TooFarToSearch(InstId),
}

impl Redundant {
    pub fn of_load(load: InstId, source: Source) -> Self {
        match source {
            Source::Load(earlier) => Self::LoadedEarlier { load, earlier },
            Source::Store { store, .. } | Source::Fill { call: store, .. } => {
                Self::StoreForwarded { load, store }
            }
            Source::Fresh { start, value } => Self::NeverWritten { load, start, value: value.into() },
        }
    }
}

impl AcrossPaths {
    pub fn joins(&self) -> &[Join] {
        match self {
            Self::KnownOnEveryPath { joins, .. } | Self::KnownOnAllButOnePath { joins, .. } => joins,
            Self::EdgeSplit { .. } => &[],
        }
    }
}

impl LoadStays {
    pub fn new(load: InstId, clobber: Clobber) -> Self {
        match clobber.cause {
            Some((by, effect)) => Self::MayHaveChanged { load, by, effect },
            None if clobber.out_of_budget => Self::TooFarToSearch(load),
            None => Self::FirstRead(load),
        }
    }
}

impl Reason for Redundant {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        match *self {
            Self::Unused(inst) => {
                Explanation::done(prose!("{} is removed", inst)).held("it has no user and no side effect", "")
            }
            Self::Simplified { inst, value, rule } => {
                Explanation::done(prose!("{} is replaced by {}", inst, value)).held("it simplifies", rule.0)
            }
            Self::KnownOperand { inst, value, constant, branch } => {
                Explanation::done(prose!("{} uses {} in place of {}", inst, constant, value)).held(
                    "the two are equal here",
                    prose!("otherwise {} would have gone another way", branch),
                )
            }
            Self::DecidedByBranch { inst, value, branch } => {
                Explanation::done(prose!("{} is replaced by {}", inst, value)).held(
                    "a dominating condition settles it",
                    prose!("it follows from the way that {} went", branch),
                )
            }
            Self::SameAsEarlier { inst, earlier, ref checks } => {
                checks.done(prose!("{} is replaced by {}", inst, Value::Inst(earlier)))
            }
            Self::LoadedEarlier { load, earlier } => available(
                prose!("{} is replaced by {}", load, Value::Inst(earlier)),
                prose!("{} reads the same bytes on every path to it", earlier),
            ),
            Self::StoreForwarded { load, store } => available(
                prose!("{} is replaced by the value that {} wrote", load, store),
                prose!("that write, its clobber in MemorySSA, covers all the bytes that it reads"),
            ),
            Self::NeverWritten { load, start, value } => available(
                prose!("{} is replaced by {}", load, value),
                prose!("the object's life begins with {}", start),
            ),
        }
    }
}

fn available(headline: Prose, source: Prose) -> Explanation {
    Explanation::done(headline)
        .held(LOAD_IS_AVAILABLE, prose!("{}, and no write in between may alias it", source))
}

impl Reason for AcrossPaths {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let explanation = match *self {
            Self::KnownOnEveryPath { load, ref joins } => Explanation::done(prose!(
                "{} is replaced by the values that the paths into {} already have",
                load,
                joins[0].block
            )),
            Self::KnownOnAllButOnePath { load, ref joins, from } => Explanation::done(prose!(
                "{} moves to {}, the only path into {} that does not have its value yet",
                load,
                from,
                joins[0].block
            ))
            .held("the load was sure to run after that edge", ""),
            Self::EdgeSplit { load, from, to } => {
                return Explanation::done(prose!("the edge from {} to {} gets a block of its own", from, to))
                    .held(prose!("only this edge needs {}", load), "the other paths already have its value");
            }
        };
        let joins = self.joins();
        joins[0].incoming.iter().fold(explanation, |explanation, &(from, incoming)| {
            let evidence: Prose = match incoming {
                Incoming::Known(source) if source.inst() == self.load() => {
                    prose!("it is the value of the previous iteration")
                }
                Incoming::Known(source) => prose!("it comes from {}", source.inst()),
                Incoming::Merged(phi) => prose!("it comes from {}", phi),
                Incoming::Joined(index) => prose!("it is known on every path into {}", joins[index].block),
                Incoming::Unreachable | Incoming::Missing(_) => return explanation,
            };
            explanation.held(prose!("the value is known at the end of {}", from), evidence)
        })
    }
}

impl AcrossPaths {
    fn load(&self) -> InstId {
        let (Self::KnownOnEveryPath { load, .. }
        | Self::KnownOnAllButOnePath { load, .. }
        | Self::EdgeSplit { load, .. }) = *self;
        load
    }
}

impl Reason for LoadStays {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let stays = |ruling, load: InstId| Explanation::new(ruling, prose!("{} stays", load));
        match *self {
            Self::FirstRead(load) => stays(Ruling::NotProven, load)
                .failed(LOAD_IS_AVAILABLE, "none was found that runs on every path to it")
                .routine(),
            Self::MayHaveChanged { load, by, effect: what } => {
                let evidence = prose!(
                    "none was found after the last possible write, where {}",
                    effect(module, func, by, what)
                );
                let explanation =
                    stays(Ruling::NotProven, load).failed(LOAD_IS_AVAILABLE, evidence).blocked_by(by);
                explanation.with_remedies(effect_remedies(module, func, by, what))
            }
            Self::TooFarToSearch(load) => stays(Ruling::OutOfBudget, load)
                .failed(LOAD_IS_AVAILABLE, "there are too many writes before it to look past them all"),
        }
    }
}
