//! Compares the two functions on one input.

mod attempt;

use passlens_interp::{Budget, Choices, Ending, Input};

use super::Tester;
use super::coverage::Coverage;
use crate::{Counterexample, Verdict};

/// How many ways through the first function's branches on frozen values are tried.
const MOST_WAYS: usize = 16;

pub(super) enum Finding {
    Agrees,
    Differs(Box<Counterexample>),
    /// They may differ, and the text says why that is not certain.
    Doubtful(String),
    /// The first is undefined, or could not be run to its end.
    Useless(Ending),
}

impl Finding {
    pub fn is_unfinished(&self) -> bool {
        matches!(self, Self::Useless(Ending::Spent(Budget::Steps(_) | Budget::Events(_))))
    }
}

/// What the latest input has made the functions do.
#[derive(Default)]
pub(super) struct Footprint {
    pub steps: u64,
    pub is_new: bool,
    /// For each buffer that is not a global, how many of its bytes the first run went into.
    pub reach: Vec<u64>,
    /// Whether anything but the arguments mattered: memory, or the outside.
    pub needs_more: bool,
    branches_on_frozen: usize,
    has_allocated: bool,
}

pub(super) struct Judge<'a> {
    pub tester: &'a Tester,
    pub spent: u64,
    pub coverage: Coverage,
    pub footprint: Footprint,
    /// How many second runs were given up. Ever fewer are then followed as far.
    given_up: u64,
}

pub(crate) fn judge_input(tester: &Tester, input: &Input, steps: u64) -> Verdict {
    let mut judge = Judge::new(tester);
    match judge.judge(input, steps) {
        Finding::Differs(example) => Verdict::Counterexample(example),
        Finding::Agrees => Verdict::NoneFound {
            proof: Err("it is one run".into()),
            defined: 1,
            tried: 1,
            unreached: judge.coverage.unreached(tester),
        },
        Finding::Doubtful(reason) => Verdict::Inconclusive(reason),
        Finding::Useless(Ending::Undefined(_)) => {
            Verdict::Inconclusive("the original is undefined on this input, so anything is allowed".into())
        }
        Finding::Useless(ending) => Verdict::Inconclusive(ending.obstacle()),
    }
}

impl<'a> Judge<'a> {
    pub fn new(tester: &'a Tester) -> Self {
        Self {
            tester,
            spent: 0,
            coverage: Coverage::new(tester),
            footprint: Footprint::default(),
            given_up: 0,
        }
    }

    /// A difference counts only if it stays whatever the first function chooses.
    pub fn judge(&mut self, input: &Input, steps: u64) -> Finding {
        let usual = self.tester.machines[0].choices().clone();
        let finding = self.attempt(input, usual.clone(), steps);
        let Finding::Differs(example) = &finding else { return finding };
        let (has_allocated, mut pending) =
            (self.footprint.has_allocated, other_ways(&[], self.footprint.branches_on_frozen));
        for tried in 0.. {
            let Some(turns) = pending.pop() else { break };
            if tried == MOST_WAYS {
                return Finding::Useless(Ending::Unsupported("this many branches on frozen values".into()));
            }
            match self.attempt(input, Choices { turns: turns.clone(), ..usual.clone() }, steps) {
                Finding::Differs(_) => pending.extend(other_ways(&turns, self.footprint.branches_on_frozen)),
                finding => return finding,
            }
        }
        let alive2 = self.tester.options.alive2;
        let mut attempt = |choices| self.attempt(input, choices, steps);
        if has_allocated
            && matches!(attempt(Choices { allocations_fail: true, ..usual.clone() }), Finding::Agrees)
        {
            return Finding::Agrees;
        } else if alive2
            && !matches!(attempt(Choices { fresh_memory_is_poison: true, ..usual }), Finding::Differs(_))
        {
            return doubtful(example, "Alive2 takes uninitialized memory for poison");
        }
        finding
    }
}

fn doubtful(example: &Counterexample, reason: &str) -> Finding {
    Finding::Doubtful(format!("a run differs ({}), but that may be allowed: {reason}", example.difference))
}

/// The ways that follow `turns` and then leave the straight way at one of its later branches.
fn other_ways(turns: &[bool], branches: usize) -> Vec<Vec<bool>> {
    let leaving_at = |branch: usize| {
        turns.iter().copied().chain(std::iter::repeat(false)).take(branch).chain([true]).collect()
    };
    (turns.len()..branches.min(turns.len() + MOST_WAYS + 1)).map(leaving_at).collect()
}
