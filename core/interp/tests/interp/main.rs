//! The interpreter, from the outside.

mod folding;
mod inputs;
mod library;
mod program;
mod running;

use passlens_interp::{Input, Limits, Machine, Refusal};
use passlens_ir::Module;

const LIMITS: Limits = Limits { steps: 100_000, memory: 1 << 20 };

fn parse(ir: &str) -> Module {
    passlens_ir::parse::parse_module(ir.as_bytes())
        .unwrap_or_else(|error| panic!("{}", error.render("test", ir.as_bytes())))
}

/// `@f` at its first step. Semicolons separate the lines of `input`.
fn start(ir: &str, input: &str) -> Result<Machine, String> {
    let module = parse(ir);
    let function = module.find_global("f").unwrap();
    let input = Input::parse(&input.replace(';', "\n"), &module, module.body(function).unwrap())?;
    Machine::start(&module, function, &input, LIMITS).map_err(|refusal| match refusal {
        Refusal::BadInput(problem) => problem,
        Refusal::Ended(ending) => ending.obstacle(),
    })
}

/// How `@f` ends.
fn run(ir: &str, input: &str) -> String {
    let mut machine = start(ir, input).unwrap();
    let ending = machine.finish().clone();
    machine.describe(&ending)
}
