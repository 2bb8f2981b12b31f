//! A run of `main` is a run of the whole program, in which nothing is invented.

use passlens_interp::{Input, Limits, Machine, Refusal, is_main, reads_standard_input};
use passlens_views::run::STEP_BUDGET;
use passlens_views::{Pair, Problem, Side};

use super::{Contest, bad_input, cannot_run};

const LIMITS: Limits = Limits { steps: STEP_BUDGET, memory: 16 << 20 };

impl Contest {
    /// What a program gets when it is started without arguments; `None` for any function but `main`.
    pub(super) fn usual_input(&self) -> Option<Input> {
        let (module, function) = (&self.programs[Side::Before], self.step.function());
        let input =
            Input::of_program(module, module.body(function).filter(|_| is_main(module, function))?).ok()?;
        Some(Input { stdin: reads_standard_input(module, function).then(Vec::new), ..input })
    }

    /// Both sides at their first instruction.
    pub(super) fn machines(&self, input: &Input) -> Result<Pair<Machine>, Problem> {
        let function = self.step.function();
        if !is_main(&self.programs[Side::Before], function) || input.needs_outside() {
            let [before, after] = self.checker()?.machines(input, STEP_BUDGET).map_err(bad_input)?;
            return Ok(Pair { before, after });
        }
        let start = |side| {
            Machine::start(&self.programs[side], function, input, LIMITS).map_err(|refusal| match refusal {
                Refusal::BadInput(problem) => bad_input(problem),
                Refusal::Ended(ending) => cannot_run(ending.obstacle()),
            })
        };
        Ok(Pair { before: start(Side::Before)?, after: start(Side::After)? })
    }
}
