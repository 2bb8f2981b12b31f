//! A pair of functions, and what can be asked of it.

use passlens_interp::{Input, Machine};
use passlens_ir::print::type_to_string;
use passlens_ir::{GlobalId, Module};

use crate::prove::logic::Effort;
use crate::prove::{self, Finding, Pair};
use crate::test::{self, Kinship, Search, Tester};
use crate::{Proof, Verdict};

/// Most faults show within so many steps of testing. Then it is the prover's turn, and then testing goes on.
const FIRST_STEPS: u64 = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub seed: u64,
    /// The most inputs to try.
    pub runs: u64,
    /// The steps for all runs together.
    pub steps: u64,
    /// The prover's work, of which a unit takes about a microsecond. With none, the checker only tests.
    pub budget: u64,
    /// Follows Alive2 where it reads the IR otherwise, by finding no counterexample there.
    pub alive2: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, runs: 2_000, steps: 10_000_000, budget: 5_000_000, alive2: false }
    }
}

/// A pair of functions, loaded and ready to be run on any input.
pub struct Checker {
    tester: Tester,
    kinship: Kinship,
    options: Options,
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
        Ok(Self { tester: Tester::new(sides, kinship, options)?, kinship, options })
    }

    /// Searches for an input that tells the functions apart and, failing that, for a proof that there is none.
    pub fn check(&self) -> Verdict {
        self.decide().0
    }

    /// The verdict, and the steps and the prover's work that it took.
    pub(crate) fn decide(&self) -> (Verdict, u64, u64) {
        let (mut search, mut effort) = (Search::new(&self.tester), Effort::new(self.options.budget));
        let mut proof = Err("the prover has no budget".into());
        let mut example = search.run(FIRST_STEPS);
        if example.is_none() && self.options.budget > 0 {
            match self.prove_within(&mut effort) {
                Finding::Proved(found) => proof = Ok(found),
                Finding::Unproved { reason, suspects } => {
                    (proof, example) = (Err(reason), search.confirm(suspects))
                }
            }
        }
        if example.is_none() && matches!(proof, Ok(Proof::Bounded { .. })) {
            example = search.run_far();
        }
        if example.is_none() && proof != Ok(Proof::Complete) {
            example = search.run(u64::MAX);
        }
        let (steps, work) = (search.spent(), self.options.budget - effort.left());
        (example.map_or_else(|| search.verdict(proof), Verdict::Counterexample), steps, work)
    }

    /// What the prover finds without the help of any run.
    pub fn prove(&self) -> Finding {
        self.prove_within(&mut Effort::new(self.options.budget))
    }

    fn prove_within(&self, effort: &mut Effort) -> Finding {
        match Pair::new(self.tester.sides(), self.kinship, self.options.alive2) {
            Ok(mut pair) => prove::prove(&mut pair, effort),
            Err(reason) => Finding::Unproved { reason, suspects: Vec::new() },
        }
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
