//! Judges the steps of a log, up to the first with a counterexample.

mod judge;

use std::collections::{BTreeMap, BTreeSet};

use passlens_ir::GlobalId;
use passlens_log::{Ending, PassRun, Recourse, differences};
use passlens_views::run::Verdict;

pub use judge::Judge;
use judge::Sight;

/// How many steps without a verdict are kept, so that memory does not grow with the log.
const MOST_LISTED: usize = 20;

pub struct Culprit {
    pub run: PassRun,
    pub function: GlobalId,
    pub verdict: Verdict,
}

pub struct Undecided {
    pub step: u64,
    pub pass: String,
    pub unit: String,
    pub reason: String,
}

#[derive(Default)]
pub struct Findings {
    pub culprit: Option<Culprit>,
    runs: u64,
    /// The runs that changed the IR, or may have.
    pub steps: u64,
    /// The steps that were judged together with others, or without their metadata.
    pub partly_shown: u64,
    /// The steps in which every function that was checked is proved for all inputs.
    pub proved: u64,
    pub undecided: u64,
    pub listed: Vec<Undecided>,
    /// By function, the passes whose result is still to come.
    deferred: BTreeMap<String, BTreeSet<String>>,
    ending: Option<Ending>,
    /// Why the log does not reach the end of its pipeline.
    pub shortfall: Option<String>,
}

impl Findings {
    pub fn add(&mut self, run: PassRun, judge: &mut Judge) {
        self.runs += 1;
        if run.lacking.is_none() && differences(&run.before, &run.after).is_empty() {
            return;
        }
        self.steps += 1;
        let sight = match run.is_interprocedural() {
            true if run.functions.is_empty() => Sight::Module,
            true => Sight::Calls,
            false => Sight::Function,
        };
        let tally = (judge.checks, judge.unproved);
        let names = run.functions.iter().map(|&function| run.before.name_of(function).into_owned());
        let reason = match (&run.lacking, &run.recourse) {
            (None, _) => match judge.objection([&run.before, &run.after], sight) {
                Some((function, verdict @ Verdict::Counterexample(_))) => {
                    return self.culprit = Some(Culprit { run, function, verdict });
                }
                objection => objection.map(|(id, verdict)| format!("@{}: {verdict}", run.before.name_of(id))),
            },
            (Some(lack), Recourse::None) => Some(lack.clone()),
            (Some(_), Recourse::Later) => {
                names.for_each(|name| _ = self.deferred.entry(name).or_default().insert(run.name.clone()));
                None
            }
            (Some(lack), Recourse::Compare(modules)) => {
                let sight = if sight == Sight::Function { Sight::Calls } else { sight };
                let earlier: Vec<_> =
                    names.filter_map(|name| self.deferred.remove(&name)).flatten().collect();
                judge.objection(modules.each_ref(), sight).map(|(function, verdict)| {
                    let function = modules[0].name_of(function);
                    let Some(example) = verdict.counterexample() else {
                        return format!("@{function}: {verdict}");
                    };
                    let others: String = earlier.iter().map(|pass| format!(" or {pass}")).collect();
                    format!(
                        "this pass{others} may have broken @{function} ({}), but {lack}",
                        example.difference
                    )
                })
            }
        };
        self.proved +=
            u64::from(run.lacking.is_none() && judge.checks > tally.0 && judge.unproved == tally.1);
        self.partly_shown += u64::from(run.lacking.is_some() && reason.is_none());
        if let Some(reason) = reason {
            self.undecided += 1;
            let undecided = Undecided { step: self.steps, pass: run.name, unit: run.unit, reason };
            self.listed.extend((self.listed.len() < MOST_LISTED).then_some(undecided));
        }
    }

    /// `unseen` are the functions whose last changes the log does not show.
    pub fn end(&mut self, ending: &Ending, unseen: Vec<String>) {
        self.shortfall = match ending {
            Ending::CutOff => Some("the log is cut off".into()),
            Ending::Unreadable(why) => Some(why.clone()),
            Ending::Crash { pass: Some(pass), message } => Some(format!("the log ends in a crash in {pass}: {message}")),
            Ending::Crash { message, .. } => Some(format!("the log ends in a crash: {message}")),
            Ending::Complete if self.runs == 0 => {
                Some("the log has no passes; make it with -print-changed -print-module-scope, from standard error".into())
            }
            Ending::Complete => unseen.first().map(|name| {
                format!("the log does not have the last changes to @{name}; add -print-after-all -print-module-scope")
            }),
        };
        self.ending = Some(ending.clone());
    }

    /// Whether nothing in the log itself has stopped the reading.
    pub fn has_read_all(&self) -> bool {
        self.ending == Some(Ending::Complete)
    }
}
