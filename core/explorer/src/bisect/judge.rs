//! The verdict on the change between two modules of a log.

use std::collections::BTreeSet;

use passlens_check::{Checker, Options};
use passlens_interp::reachable;
use passlens_ir::{Function, GlobalId, Linkage, Module, Op};
use passlens_log::differences;
use passlens_views::run::Verdict;

use crate::run::verdict_view;

/// A log may have thousands of steps. This many checks get the budget of `passlens check`, and later
/// ones less and less, down to that of `passlens opt --check`.
const THOROUGH_CHECKS: u64 = 10;
const FEWEST_RUNS: u64 = 400;
/// The prover's budget falls sooner and further, to this part of the first.
const LEAST_SHARE: u64 = 200;

/// How far a pass can see.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    /// One function, so the change must be right for any caller.
    Function,
    /// Mostly one function, but perhaps its callers too.
    Calls,
    Module,
}

pub struct Judge {
    seed: u64,
    runs: Option<u64>,
    steps: Option<u64>,
    budget: u64,
    pub(super) checks: u64,
    /// How many of them did not end in a proof for all inputs.
    pub(super) unproved: u64,
}

impl Judge {
    /// `options` are those of the first check. `runs` and `steps`, if given, are those of all.
    pub fn new(Options { seed, budget, .. }: Options, runs: Option<u64>, steps: Option<u64>) -> Self {
        Self { seed, runs, steps, budget, checks: 0, unproved: 0 }
    }

    /// The function with the first counterexample, or else the first that is inconclusive.
    pub fn objection(&mut self, [before, after]: [&Module; 2], sight: Sight) -> Option<(GlobalId, Verdict)> {
        let mut verdicts = Verdicts { judge: self, before, after, checked: BTreeSet::new(), worst: None };
        let (mut internal, mut emptied) = (Vec::new(), Vec::new());
        for id in differences(before, after) {
            if before.global_by_name(after[id].name) != Some(id) || before[id].is_declaration() {
                continue;
            }
            let (linkage, was_function) = (before[id].linkage, before.body(id).is_some());
            let is_gone = after.global_by_name(after[id].name).is_none() || after[id].is_declaration();
            match sight {
                _ if is_gone && was_function && linkage == Linkage::External => verdicts.add(id),
                // Whatever used it has changed too.
                _ if is_gone => {}
                Sight::Calls | Sight::Module if is_dead(after, id) => emptied.push(id),
                Sight::Function if was_function => verdicts.add(id),
                _ if was_function && !linkage.is_local() => verdicts.add(id),
                Sight::Calls if was_function && verdicts.is_right_alone(id) => {}
                _ => internal.push(id),
            }
        }
        if !emptied.is_empty() {
            let used: BTreeSet<_> = exported(after).flat_map(|root| reachable(after, root)).collect();
            internal.extend(emptied.into_iter().filter(|id| used.contains(id)));
        }
        if !internal.is_empty() {
            verdicts.add_users(&internal);
        }
        verdicts.worst
    }

    fn options(&mut self) -> Options {
        self.checks += 1;
        let usual = Options::default();
        let share = (usual.runs * THOROUGH_CHECKS / self.checks).clamp(FEWEST_RUNS, usual.runs);
        let runs = self.runs.unwrap_or(share);
        let steps = self.steps.unwrap_or((usual.steps / usual.runs).saturating_mul(runs));
        Options {
            seed: self.seed,
            runs,
            steps,
            budget: self.budget / (self.checks * self.checks).min(LEAST_SHARE),
            ..usual
        }
    }
}

struct Verdicts<'a> {
    judge: &'a mut Judge,
    before: &'a Module,
    after: &'a Module,
    checked: BTreeSet<GlobalId>,
    worst: Option<(GlobalId, Verdict)>,
}

impl Verdicts<'_> {
    fn check(&mut self, function: GlobalId) -> Verdict {
        let checker = match self.after.body(function) {
            Some(_) => Checker::new((self.before, function), (self.after, function), self.judge.options()),
            None => Err("it has no optimized counterpart".into()),
        };
        let verdict = checker
            .map_or_else(|reason| Verdict::Inconclusive { reason }, |checker| verdict_view(checker.check()));
        self.judge.unproved += u64::from(!verdict.is_proved());
        verdict
    }

    fn is_right_alone(&mut self, function: GlobalId) -> bool {
        !objects(&self.check(function))
    }

    fn add(&mut self, function: GlobalId) {
        let is_decided = matches!(self.worst, Some((_, Verdict::Counterexample(_))));
        if !is_decided && self.checked.insert(function) {
            let verdict = self.check(function);
            if verdict.counterexample().is_some() || self.worst.is_none() && objects(&verdict) {
                self.worst = Some((function, verdict));
            }
        }
    }

    /// A pass may fit internal functions and variables to their users, so they are checked through those.
    fn add_users(&mut self, changed: &[GlobalId]) {
        let (before, after, changed) =
            (self.before, self.after, BTreeSet::from_iter(changed.iter().copied()));
        let (mut called, mut only_held) = (BTreeSet::new(), BTreeSet::new());
        for root in exported(before) {
            let reached: Vec<_> =
                reachable(before, root).into_iter().filter(|id| changed.contains(id)).collect();
            if before.body(root).is_none() {
                only_held.extend(reached);
            } else if !reached.is_empty() && after.body(root).is_some() && !is_dead(after, root) {
                called.extend(reached);
                self.add(root);
            }
        }
        // An exported table or alias leads to these. Their callers are not known, so they cannot be accused.
        for &function in only_held.difference(&called).filter(|&&id| before.body(id).is_some()) {
            if self.worst.is_none() && !self.is_right_alone(function) {
                let reason = "it may be right only for its callers, and no exported function calls it".into();
                self.worst = Some((function, Verdict::Inconclusive { reason }));
            }
        }
    }
}

fn objects(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Counterexample(_) | Verdict::Inconclusive { .. })
}

/// What code outside the module can use.
fn exported(module: &Module) -> impl Iterator<Item = GlobalId> {
    let named = module.globals().filter(|(_, global)| !global.linkage.is_local() && !global.is_declaration());
    named.map(|(id, _)| id).filter(|&id| !is_dead(module, id))
}

/// The inliner leaves only `unreachable` of a function that is no longer needed, and deletes it later.
fn is_dead(module: &Module, function: GlobalId) -> bool {
    let is_empty = |func: &Function| func.all_insts().all(|inst| func[inst].op == Op::Unreachable);
    module[function].linkage.is_discardable() && module.body(function).is_some_and(|func| is_empty(func))
}
