//! A pair of functions, and the search for an input that tells them apart.

use std::mem::discriminant;
use std::rc::Rc;

use passlens_interp::{Choices, Ending, Input, Layout, Limits, Machine, Reading};
use passlens_ir::print::type_to_string;
use passlens_ir::{GlobalId, Module};
use rustc_hash::FxHashSet;

use crate::test::inputs::{Hints, generate, shrink};
use crate::test::judge::Finding;
use crate::{Counterexample, Verdict};

/// The steps that a run gets at first. Most loops with large bounds are not worth following.
const FIRST_STEP_LIMIT: u64 = 2_000;

const MEMORY_LIMIT: u64 = 16 << 20;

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
    pub(crate) before: Machine,
    pub(crate) after: Machine,
    pub(crate) layout: Layout,
    pub(crate) hints: Rc<Hints>,
    pub(crate) functions: [GlobalId; 2],
    pub(crate) options: Options,
}

/// What the runs so far have shown.
#[derive(Default)]
struct Tally {
    tried: u64,
    defined: u64,
    doubt: Option<String>,
    /// The first of each kind of ending that made a run useless.
    obstacles: Vec<Ending>,
    /// The inputs that needed more than the usual steps.
    unfinished: u64,
}

impl Checker {
    /// Both functions must be defined. The error says why they cannot be compared.
    pub fn new(
        before: (&Module, GlobalId),
        after: (&Module, GlobalId),
        options: Options,
    ) -> Result<Self, String> {
        let mut layout = Layout::default();
        layout.add(before.0, before.1);
        layout.add(after.0, after.1);
        let checker = Self {
            before: load(before, &layout, Reading::Widest, options)?,
            after: load(after, &layout, Reading::Concrete, options)?,
            hints: Rc::new(Hints::gather([before, after])),
            functions: [before.1, after.1],
            layout,
            options,
        };
        let [first, second] =
            [before, after].map(|(module, id)| type_to_string(module, module[id].value_type));
        let layout_of =
            |module: &Module| module.preamble.data_layout.map(|text| module.symbols[text].to_vec());
        if first != second {
            Err(format!("the functions have different types: {first} and {second}"))
        } else if layout_of(before.0) != layout_of(after.0) {
            Err("the modules have different data layouts".into())
        } else {
            Ok(checker)
        }
    }

    /// The input of a round. The first rounds have the most ordinary ones.
    pub fn generate(&self, round: u64) -> Input {
        let (module, entry) = (self.before.module(), self.functions[0]);
        generate(module, module.body(entry).expect("it is defined"), &self.hints, self.options.seed, round)
    }

    pub fn check(&self) -> Verdict {
        let (mut tally, mut seen) = (Tally::default(), FxHashSet::default());
        let (mut budget, mut usual_steps) = (self.options.steps, FIRST_STEP_LIMIT);
        for input in (0..self.options.runs).map(|round| self.generate(round)) {
            if budget == 0 {
                break;
            } else if !seen.insert(input.clone()) {
                continue;
            }
            let (mut steps, mut finding) = (usual_steps, self.judge(&input, usual_steps, &mut budget));
            tally.unfinished += u64::from(finding.is_unfinished());
            // Ever fewer of the long runs are followed further, in case the fault needs one.
            if finding.is_unfinished() && tally.unfinished.is_power_of_two() {
                steps = usual_steps.max(budget / if tally.tried == 0 { 3 } else { 16 });
                finding = self.judge(&input, steps, &mut budget);
                if !finding.is_unfinished() && tally.unfinished > tally.defined {
                    usual_steps = steps.min(usual_steps * 8);
                }
            }
            match finding {
                Finding::Differs(example) => return Verdict::Counterexample(self.shrunk(example, steps)),
                finding => tally.add(finding),
            }
        }
        tally.verdict()
    }

    fn shrunk(&self, mut example: Box<Counterexample>, step_limit: u64) -> Box<Counterexample> {
        let mut budget = self.options.steps / 4;
        // The fault stays the same, whatever numbers it is about.
        let kind = |example: &Counterexample| -> String {
            example.difference.chars().filter(|it| it.is_alphabetic()).take(30).collect()
        };
        shrink(example.input.clone(), |input| {
            match (budget > 0).then(|| self.judge(input, step_limit, &mut budget))? {
                Finding::Differs(smaller) if kind(&smaller) == kind(&example) => {
                    example = smaller;
                    Some(true)
                }
                _ => Some(false),
            }
        });
        example
    }
}

pub(crate) fn load(
    (module, function): (&Module, GlobalId),
    layout: &Layout,
    reading: Reading,
    options: Options,
) -> Result<Machine, String> {
    let limits = Limits { steps: FIRST_STEP_LIMIT, memory: MEMORY_LIMIT };
    let mut machine = Machine::load_module(module, function, layout, reading, limits)
        .map_err(|ending| ending.obstacle())?;
    machine.set_choices(Choices { defers_to_alive2: options.alive2, ..Choices::default() });
    machine.define_foreign_globals();
    Ok(machine)
}

impl Tally {
    fn add(&mut self, finding: Finding) {
        self.tried += 1;
        match finding {
            Finding::Agrees => self.defined += 1,
            Finding::Doubtful(reason) => _ = self.doubt.get_or_insert(reason),
            Finding::Useless(ending) => {
                if self.obstacles.iter().all(|known| discriminant(known) != discriminant(&ending)) {
                    self.obstacles.push(ending);
                }
            }
            Finding::Differs(_) => {}
        }
    }

    fn verdict(self) -> Verdict {
        let Self { tried, defined, doubt, obstacles, .. } = self;
        let unsupported = obstacles.iter().find(|ending| matches!(ending, Ending::Unsupported(_)));
        let spent = obstacles.iter().find(|ending| matches!(ending, Ending::Spent(_)));
        Verdict::Inconclusive(match (doubt, unsupported.or(spent).or(obstacles.first())) {
            (Some(reason), _) => reason,
            _ if defined > 0 => return Verdict::NoneFound { defined, tried },
            (_, Some(Ending::Undefined(cause))) => {
                format!("the original is undefined on every input that was tried: {cause}")
            }
            (_, Some(ending)) => format!("no run could be compared: {}", ending.obstacle()),
            (_, None) => "the budget allows no run".into(),
        })
    }
}
