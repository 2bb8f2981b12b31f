//! The backend's tests. They run what it makes, so they need `cc` on x86-64 Linux.

mod generated;
mod lines;
mod operations;
mod pressure;
mod programs;
mod quality;
mod refusals;
mod symbols;

use std::path::{Path, PathBuf};
use std::process::Command;

use passlens_interp::{Ending, Input, Limits, Machine, Stream};
use passlens_ir::Module;
use passlens_x86::{Options, Syntax};

fn parse(ir: &str) -> Module {
    passlens_ir::parse::parse_module(ir.as_bytes())
        .unwrap_or_else(|error| panic!("{}", error.render("test", ir.as_bytes())))
}

fn program_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/backend/programs").join(name)
}

fn program_text(name: &str) -> String {
    std::fs::read_to_string(program_path(name)).unwrap()
}

/// What `main` prints in the interpreter.
fn interpret(module: &Module) -> String {
    let limits = Limits { steps: 10_000_000, memory: 1 << 24 };
    let mut machine =
        Machine::start(module, module.find_global("main").unwrap(), &Input::default(), limits).unwrap();
    assert!(matches!(machine.finish(), Ending::Returned(_)), "{:?}", machine.ending());
    String::from_utf8(machine.take_output(Stream::Output)).unwrap()
}

fn assembly(module: &Module, syntax: Syntax) -> String {
    passlens_x86::compile(module, Options { syntax, check_allocation: true })
        .unwrap_or_else(|error| panic!("{error}"))
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [out, errors] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    assert!(output.status.success() && errors.is_empty(), "{command:?}: {}\n{out}{errors}", output.status);
    out
}

/// Links the module with the C or C++ files, once in each syntax, and gives what both programs print.
fn run(module: &Module, c_files: &[&Path]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("module.s"), folder.path().join("program"));
    let is_cpp = c_files.iter().any(|file| file.extension().is_some_and(|it| it == "cpp"));
    let [att, intel] = [Syntax::Att, Syntax::Intel].map(|syntax| {
        std::fs::write(&source, assembly(module, syntax)).unwrap();
        succeed(
            Command::new(if is_cpp { "c++" } else { "cc" })
                .args(["-O2", "-Wno-psabi"])
                .arg(&source)
                .args(c_files)
                .args(["-lm", "-pthread", "-o"])
                .arg(&program),
        );
        succeed(&mut Command::new(&program))
    });
    assert_eq!(att, intel, "the two syntaxes make different programs");
    att
}
