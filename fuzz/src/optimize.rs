//! Takes a module through passes, their reasons, the printer, the backend and the interpreter.

use passlens_check::{self as check, changed_functions, check_change};
use passlens_ir::Module;
use passlens_ir::parse::parse_module;
use passlens_ir::print::module_to_string;
use passlens_ir::verify::verify_module;
use passlens_passes::{Options, Pass, Runner};

pub fn run(input: Module, passes: impl IntoIterator<Item = Pass>) {
    let mut module = input.clone();
    let mut runner = Runner::new(Options { record: true, verify_memory_ssa: true, ..Options::default() });
    for pass in passes {
        let report = runner.run(&pass, &mut module).unwrap_or_else(|error| panic!("{error}"));
        if report.functions.iter().any(|function| function.changed) {
            verify_module(&module).unwrap_or_else(|error| panic!("after {}: {error}", pass.name));
        }
        for function in &report.functions {
            let Some(body) = module.body(function.function) else { continue };
            function.decisions.iter().for_each(|decision| _ = decision.reason.explain(&module, body));
        }
    }
    let printed = module_to_string(&module);
    if let Err(error) = parse_module(printed.as_bytes()) {
        panic!("the output does not read back: {}", error.render("output.ll", printed.as_bytes()));
    }
    let options = passlens_x86::Options { check_allocation: true, ..passlens_x86::Options::default() };
    _ = passlens_x86::compile(&input, options);
    if let Some(function) = changed_functions(&input, &module).into_iter().next() {
        let briefly = check::Options { runs: 3, steps: 500, budget: 20_000, ..check::Options::default() };
        check_change(&input, &module, function, briefly);
    }
}
