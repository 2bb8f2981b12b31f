//! Why a test was taken out of a loop, or was not.

use passlens_ir::{BlockId, Function, InstId, Module, Value};
use strum::{AsRefStr, VariantNames};

use super::{Candidate, Test};
use crate::evidence::memory::callee_remedies;
use crate::loops::shape::{NOT_SIMPLIFIED, Unique};
use crate::{Checklist, Editor, Explanation, Prose, Reason, Remedy, Ruling, Witness, prose};

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Plan {
    TestMoved { condition: Value, is_frozen: bool },
    LoopSplit { condition: Value, versions: usize, is_frozen: bool },
    UnswitchedByForce(Blocker),
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    ConditionVaries {
        could_be_hoisted: bool,
    },
    NotSimplified,
    /// With a value that the loop computes for an exit, if that is what spoils it.
    NoTrivialExit(Option<Value>),
    /// A side effect, or a branch that may pass it by.
    ComesAfter(InstId),
    CannotBeCopied(Unique),
    TurnedOff {
        option: &'static str,
    },
    OptimizedForSize,
    LoopTooLarge {
        size: usize,
    },
    TooMuchGrowth(Growth),
}

#[derive(Clone, Copy)]
pub(crate) struct Growth {
    pub added: usize,
    pub allowance: usize,
}

impl Blocker {
    /// Whether versions of the loop would be valid IR in spite of it.
    pub(super) fn allows_versions(self) -> bool {
        match self {
            Blocker::ConditionVaries { .. } | Blocker::NotSimplified | Blocker::NoTrivialExit(_) => false,
            Blocker::CannotBeCopied(unique) => unique.is_forcible,
            _ => true,
        }
    }
}

pub(super) struct Decided {
    pub branch: InstId,
    header: BlockId,
    checks: Checklist,
    outcome: Result<Plan, Blocker>,
}

impl Decided {
    /// Hands `change` back if it is to be made: because every check held, or by force.
    pub fn new<T>(
        editor: &Editor,
        Candidate { loops, id, branch, .. }: Candidate,
        checks: Checklist,
        outcome: Result<Plan, Blocker>,
        change: Option<T>,
    ) -> (Self, Option<T>) {
        let outcome = match outcome {
            Err(blocker) if change.is_some() && editor.is_forced(branch) => {
                Ok(Plan::UnswitchedByForce(blocker))
            }
            outcome => outcome,
        };
        (Self { branch, header: loops.header(id), checks, outcome }, change.filter(|_| outcome.is_ok()))
    }

    pub fn needs_versions(&self) -> bool {
        matches!(self.outcome, Err(Blocker::NoTrivialExit(None)))
    }

    fn refusal(&self, module: &Module, func: &Function, blocker: Blocker) -> Explanation {
        let stays = |ruling, objection: Prose| {
            let headline = prose!("{} is not unswitched out of loop {}", self.branch, self.header);
            self.checks.refused(ruling, headline, objection).forcible(blocker.allows_versions())
        };
        let with_versions = Remedy::PassOption("nontrivial");
        match blocker {
            Blocker::ConditionVaries { could_be_hoisted } => {
                let condition = func.operands(self.branch)[0];
                let refusal = stays(Ruling::NotProven, prose!("{} is computed inside the loop", condition))
                    .blocked_by_any(condition.as_inst());
                match could_be_hoisted {
                    true => refusal.with_remedies(["licm", "mem2reg,licm"].map(Remedy::RunFirst)),
                    false => refusal.routine(),
                }
            }
            Blocker::NotSimplified => stays(Ruling::Illegal, NOT_SIMPLIFIED.into()),
            Blocker::NoTrivialExit(None) => stays(Ruling::Illegal, "every outcome stays in the loop".into()),
            Blocker::NoTrivialExit(Some(value)) => {
                stays(Ruling::Illegal, prose!("the exit needs {}, which the loop computes", value))
                    .blocked_by_any(value.as_inst())
                    .with_remedies([with_versions])
            }
            Blocker::ComesAfter(inst) => {
                let objection = match func[inst].op.is_terminator() {
                    true => prose!("{} comes first, and may go another way", inst),
                    false => prose!("{} comes first, and its effect would be lost with the loop", inst),
                };
                stays(Ruling::NotProven, objection)
                    .blocked_by(inst)
                    .with_remedies(callee_remedies(module, func, inst, &["memory(read) nounwind willreturn"]))
                    .with_remedies([with_versions])
            }
            Blocker::CannotBeCopied(unique) => {
                stays(Ruling::Illegal, unique.evidence()).blocked_by(unique.inst)
            }
            Blocker::TurnedOff { option } => {
                stays(Ruling::NotWorthIt, prose!("that takes `simple-loop-unswitch<{}>`", option))
                    .with_remedies([Remedy::PassOption(option)])
            }
            Blocker::OptimizedForSize => {
                stays(Ruling::NotWorthIt, "the function is optimized for size".into())
            }
            Blocker::LoopTooLarge { size } => {
                stays(Ruling::NotWorthIt, prose!("the loop has {} instructions already", size))
            }
            Blocker::TooMuchGrowth(growth) => stays(Ruling::NotWorthIt, growth.evidence()),
        }
    }
}

impl AsRef<str> for Decided {
    fn as_ref(&self) -> &str {
        self.outcome.as_ref().map_or_else(Blocker::as_ref, Plan::as_ref)
    }
}

impl Reason for Decided {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let done = |condition: Value, is_frozen, result: Prose| {
            let done = self.checks.done(prose!(
                "{} is tested once, before loop {}{}",
                condition,
                self.header,
                result
            ));
            let why = "the program might never have branched on it, so it is frozen: a branch on poison is undefined";
            if is_frozen { done.held("the early test is defined", why) } else { done }
        };
        match self.outcome {
            Ok(Plan::TestMoved { condition, is_frozen }) => done(condition, is_frozen, Prose::default()),
            Ok(Plan::LoopSplit { condition, versions, is_frozen }) => {
                done(condition, is_frozen, prose!(", which now has {} versions", versions))
            }
            Ok(Plan::UnswitchedByForce(blocker)) => self.refusal(module, func, blocker).overruled(prose!(
                "{} is forced out of loop {}",
                self.branch,
                self.header
            )),
            Err(blocker) => self.refusal(module, func, blocker),
        }
    }
}

impl Witness for Test {
    fn evidence(&self) -> Prose {
        match self.decisive {
            None => prose!("{} is known before the loop", self.condition),
            Some(value) => prose!(
                "its part {} is known before the loop, and decides it if {}",
                self.condition,
                if value { "true" } else { "false" }
            ),
        }
    }
}

impl Witness for Growth {
    fn evidence(&self) -> Prose {
        prose!("the code grows by {} instructions, and may by {}", self.added, self.allowance)
    }
}
