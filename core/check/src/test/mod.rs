//! Decides refinement by running both functions.
//!
//! The first is run in the widest reading and the second concretely, so a difference between them
//! is never owed to a choice that the first was free to make otherwise.

mod attributes;
mod callback;
mod coverage;
mod fit;
mod globals;
mod inputs;
mod judge;
mod outside;
mod runs;
mod search;
mod steer;

use std::rc::Rc;

pub(crate) use attributes::initialized;
pub(crate) use fit::fitted_input;
use globals::{Globals, Survey};
pub(crate) use globals::{Kinship, changed_data, is_own};
use inputs::Hints;
pub(crate) use judge::judge_input;
use passlens_interp::{Choices, Limits, Machine, Reading};
use passlens_ir::{Function, GlobalId, Module};
pub(crate) use runs::watch;
pub(crate) use search::Search;

use crate::Options;

const MEMORY_LIMIT: u64 = 16 << 20;

/// What all runs of a pair share. Each array has the first side, then the second.
pub(crate) struct Tester {
    /// With their globals, waiting for an input.
    machines: [Machine; 2],
    functions: [GlobalId; 2],
    survey: Survey,
    globals: Rc<Globals>,
    hints: Rc<Hints>,
    options: Options,
}

impl Tester {
    pub fn new(sides: [(&Module, GlobalId); 2], kinship: Kinship, options: Options) -> Result<Self, String> {
        let survey = Survey::new(sides, kinship);
        let first = load(sides[0], &survey, Reading::Widest, options)?;
        let machines = [first, load(sides[1], &survey, Reading::Concrete, options)?];
        Ok(Self {
            functions: sides.map(|(_, function)| function),
            globals: Rc::new(Globals::new(&survey, &machines)),
            hints: Rc::new(Hints::gather(sides, &survey)),
            machines,
            survey,
            options,
        })
    }

    pub fn sides(&self) -> [(&Module, GlobalId); 2] {
        [0, 1].map(|side| (self.machines[side].module(), self.functions[side]))
    }

    /// The module of the first function, in whose types inputs are made.
    fn module(&self) -> &Module {
        self.machines[0].module()
    }

    fn func(&self) -> &Function {
        self.module().body(self.functions[0]).expect("it is defined")
    }
}

fn load(
    (module, function): (&Module, GlobalId),
    survey: &Survey,
    reading: Reading,
    options: Options,
) -> Result<Machine, String> {
    let limits = Limits { steps: 0, memory: MEMORY_LIMIT };
    let mut machine = Machine::load_module(module, function, &survey.layout, reading, limits)
        .map_err(|ending| ending.obstacle())?;
    machine.set_choices(Choices { defers_to_alive2: options.alive2, ..Choices::default() });
    machine.define_foreign_globals();
    if survey.is_null_valid {
        machine.map_null().map_err(|ending| ending.obstacle())?;
    }
    Ok(machine)
}
