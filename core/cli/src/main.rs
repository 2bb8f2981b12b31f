//! The `passlens` command: arguments, files and clocks around the core.

mod asm;
mod bisect;
mod check;
mod dataflow;
mod explain;
mod failure;
mod function;
mod grade;
mod graph;
mod input;
mod link;
mod linker;
mod opt;
mod opt_flags;
mod output;
mod pipeline;
mod run;
mod session;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::failure::Outcome;

#[derive(Parser)]
#[command(name = "passlens", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run passes over LLVM IR, as LLVM's opt does
    Opt(opt::Args),
    #[command(flatten)]
    Explain(explain::Command),
    #[command(flatten)]
    Link(link::Command),
    #[command(flatten)]
    Graph(graph::Command),
    /// Solve a dataflow analysis, and print the sets of each block
    Dataflow(dataflow::Args),
    #[command(flatten)]
    Run(run::Command),
    #[command(flatten)]
    Check(check::Command),
    #[command(flatten)]
    Bisect(bisect::Command),
    #[command(flatten)]
    Asm(asm::Command),
    #[command(flatten)]
    Grade(grade::Command),
    /// List the passes, with a line about each
    Passes,
    /// Print a script that completes passlens's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    passlens_course::install();
    let arguments = opt_flags::respell(std::env::args_os(), &Cli::command());
    let outcome = arguments.and_then(|arguments| Cli::parse_from(arguments).command.run());
    outcome.unwrap_or_else(|failure| failure.report())
}

impl Command {
    fn run(self) -> Outcome {
        match self {
            Command::Opt(args) => args.run(),
            Command::Explain(command) => command.run(),
            Command::Link(command) => command.run(),
            Command::Graph(command) => command.run(),
            Command::Dataflow(args) => args.run(),
            Command::Run(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::Bisect(command) => command.run(),
            Command::Asm(command) => command.run(),
            Command::Grade(command) => command.run(),
            Command::Passes => list_passes(),
            Command::Completions { shell } => completions(shell),
        }
    }
}

fn list_passes() -> Outcome {
    output::write(None, |out| {
        for pass in passlens_passes::all_passes() {
            writeln!(out, "{:<22}{}", pass.name, pass.summary)?;
        }
        writeln!(out, "{:<22}{}", "default", passlens_passes::DEFAULT_PIPELINE.join(","))
    })?;
    Ok(ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "passlens", &mut script);
    output::write(None, |out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}
