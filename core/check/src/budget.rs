//! One budget for all the functions of a file.

use crate::{Checker, Options, Verdict};

/// Each function gets an equal share of what is left, and passes on what it does not use.
pub struct SharedBudget {
    steps: u64,
    work: u64,
    functions: u64,
}

impl SharedBudget {
    /// `work` is the prover's.
    pub fn new(steps: u64, work: u64, functions: usize) -> Self {
        Self { steps, work, functions: functions as u64 }
    }

    /// The verdict on the next function, which `load` loads only if there are steps left for it.
    pub fn check(
        &mut self,
        options: Options,
        load: impl FnOnce(Options) -> Result<Checker, String>,
    ) -> Verdict {
        let [share, work] = [self.steps, self.work].map(|left| left.div_ceil(self.functions.max(1)));
        self.functions = self.functions.saturating_sub(1);
        if share == 0 {
            return Verdict::Inconclusive("the budget for the whole file is spent".into());
        }
        let options = Options {
            steps: options.steps.min(share),
            budget: options.budget.min(work).max(options.budget.min(1)),
            ..options
        };
        let checked = load(options).map(|checker| checker.decide());
        let (verdict, steps, work) = checked.unwrap_or_else(|reason| (Verdict::Inconclusive(reason), 0, 0));
        (self.steps, self.work) = (self.steps.saturating_sub(steps), self.work.saturating_sub(work));
        verdict
    }
}
