//! A pair of functions, and what can be asked of it.

use passlens_interp::{Input, Machine};
use passlens_ir::print::type_to_string;
use passlens_ir::{GlobalId, Module};

use crate::Verdict;
use crate::test::{self, Kinship, Tester};
use crate::undefined::is_always_undefined;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub seed: u64,
    /// The most inputs to try.
    pub runs: u64,
    /// The steps for all runs together.
    pub steps: u64,
    /// Follows Alive2 where it reads the IR otherwise, by finding no counterexample there.
    pub alive2: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, runs: 2_000, steps: 10_000_000, alive2: false }
    }
}

/// A pair of functions, loaded and ready to be run on any input.
pub struct Checker {
    tester: Tester,
    is_vacuous: bool,
}

impl Checker {
    /// Both functions must be defined. The error says why they cannot be compared.
    pub fn new(
        before: (&Module, GlobalId),
        after: (&Module, GlobalId),
        options: Options,
    ) -> Result<Self, String> {
        let kinship = if options.alive2 { Kinship::OneModule } else { Kinship::TwoModules };
        Self::load([before, after], kinship, options)
    }

    pub(crate) fn load(
        sides: [(&Module, GlobalId); 2],
        kinship: Kinship,
        options: Options,
    ) -> Result<Self, String> {
        let [first, second] = sides.map(|(module, id)| type_to_string(module, module[id].value_type));
        let layouts = sides.map(|(module, _)| module.preamble.data_layout.map(|text| &module.symbols[text]));
        if first != second {
            return Err(format!("the functions have different types: {first} and {second}"));
        } else if layouts[0] != layouts[1] {
            return Err("the modules have different data layouts".into());
        }
        let (module, function) = sides[0];
        let is_vacuous = is_always_undefined(module, module.body(function).expect("it is defined"));
        Ok(Self { tester: Tester::new(sides, kinship, options)?, is_vacuous })
    }

    /// Searches for an input that tells the functions apart.
    pub fn check(&self) -> Verdict {
        self.decide().0
    }

    /// The verdict, and the steps that it took.
    pub(crate) fn decide(&self) -> (Verdict, u64) {
        if self.is_vacuous {
            return (Verdict::NoneFound { defined: 0, tried: 0, unreached: Default::default() }, 0);
        }
        test::search(&self.tester)
    }

    /// The verdict on one input alone: a counterexample if it tells the functions apart.
    pub fn check_input(&self, input: &Input, steps: u64) -> Verdict {
        test::judge_input(&self.tester, input, steps)
    }

    /// The input of a round, with buffers as long as the first function needs them. The first rounds
    /// have the most ordinary ones.
    pub fn generate(&self, round: u64) -> Input {
        test::fitted_input(&self.tester, round)
    }

    /// Both functions at their first step, with the outside treating them alike, to be watched.
    /// The error says why the input does not fit.
    pub fn machines(&self, input: &Input, steps: u64) -> Result<[Machine; 2], String> {
        test::watch(&self.tester, input, steps)
    }
}
