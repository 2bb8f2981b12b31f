//! What lazy code motion says of its decisions.

use passlens_analysis::Interruption;
use passlens_analysis::dataflow::Barrier;
use passlens_ir::{Function, InstId, Module};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::legality::Edge;
use crate::evidence::memory::callee_remedies;
use crate::{Checked, Explanation, Prose, Reason, Remedy, Ruling, prose};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "some path has computed it already")]
    Redundant,
    #[strum(serialize = "it is anticipated where the other paths join: whatever follows computes it")]
    Anticipated,
    #[strum(serialize = "each edge that needs a copy can take one")]
    EdgesOpen,
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    /// All are computations of one expression. `edges` get a copy.
    Redundant { deleted: Vec<InstId>, kept: Vec<InstId>, edges: Vec<Edge> },
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Repeated {
    InBlock { inst: InstId, first: InstId },
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum TooLarge {
    TooLarge,
}

#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub at: InstId,
    pub why: Barrier,
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    NotRedundant {
        inst: InstId,
    },
    /// `away` is an edge after which it is not sure to be computed.
    NotAnticipated {
        inst: InstId,
        away: Option<Edge>,
    },
    Interrupted {
        inst: InstId,
        stop: Stop,
    },
    ClosedEdge {
        inst: InstId,
        edge: Edge,
    },
}

impl Reason for Checked<Plan> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Plan::Redundant { deleted, edges, .. } = &self.reason;
        let (verb, insts) =
            (if deleted.len() == 1 { "is" } else { "are" }, Prose::list(deleted.iter().copied()));
        let places = Prose::list(edges.iter().map(|&(from, to)| prose!("from {} to {}", from, to)));
        self.checks.done(match edges.len() {
            0 => prose!("{} {} removed: every path has computed the same already", insts, verb),
            _ => prose!("{} {} removed, and computed on the way {} instead", insts, verb, places),
        })
    }
}

impl Reason for Repeated {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Repeated::InBlock { inst, first } = *self;
        Explanation::done(prose!("{} is removed: {} computes the same, earlier in its block", inst, first))
    }
}

impl Reason for TooLarge {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        Explanation::new(Ruling::OutOfBudget, "nothing more is moved")
            .failed("the sets fit their budget", "the function has too many edges and expressions")
    }
}

impl Reason for Checked<Blocker> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let stays = |inst: InstId| prose!("{} stays, although some paths compute it twice", inst);
        match self.reason {
            Blocker::NotRedundant { inst } => {
                let headline = prose!("{} stays: it is not redundant", inst);
                self.checks
                    .refused(Ruling::NotWorthIt, headline, "no path to it has computed the same")
                    .routine()
            }
            Blocker::NotAnticipated { inst, away } => {
                let path =
                    away.map_or("some path".into(), |(from, to)| prose!("a path from {} to {}", from, to));
                let objection = prose!("{} is not sure to compute it, and must not get a copy", path);
                (self.checks.refused(Ruling::NotWorthIt, stays(inst), objection))
                    .blocked_by_any(away.map(|(_, to)| to))
                    .with_remedies([Remedy::RunFirst("loop-rotate")])
            }
            Blocker::Interrupted { inst, stop: Stop { at, why } } => {
                let objection = match why {
                    Barrier::Interruption(Interruption::MayThrow) => {
                        prose!("it may trap, and {} may throw first", at)
                    }
                    Barrier::Interruption(_) => prose!("it may trap, and {} may never return", at),
                    Barrier::Cycle => prose!("{} closes a cycle, which may never end", at),
                };
                (self.checks.refused(Ruling::NotProven, stays(inst), objection))
                    .blocked_by(at)
                    .with_remedies(callee_remedies(module, func, at, &[]))
            }
            Blocker::ClosedEdge { inst, edge: (from, to) } => {
                let objection =
                    prose!("the edge from {} to {} unwinds or is indirect, and cannot be split", from, to);
                self.checks.refused(Ruling::Illegal, stays(inst), objection).blocked_by(from)
            }
        }
    }
}
