//! `passlens run`.

use std::cell::Cell;
use std::io::{BufRead, Write};
use std::process::ExitCode;
use std::rc::Rc;

use passlens_check::{Checker, Options};
use passlens_explorer::names::demangled_in;
use passlens_interp::{Ending, Input, Limits, Machine, Refusal, Stream, Terminal, Totals, is_main};
use passlens_ir::Module;

use crate::failure::{Failure, Outcome, note};
use crate::function;
use crate::input::InputArgs;
use crate::output;

/// As `timeout` reports a time limit.
const SPENT: u8 = 124;
const UNDEFINED: u8 = 125;
const UNSUPPORTED: u8 = 126;
/// A shell reports this plus the number of the signal that has ended a command.
const SIGNALLED: u8 = 128;
const SIGABRT: u8 = 6;

/// The output is written after so many steps at the latest.
const STEPS_BETWEEN_WRITES: u64 = 1 << 22;
const FRAMES_SHOWN: usize = 20;
const ELEMENTS_SHOWN: usize = 32;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Interpret a program, and stop at undefined behaviour
    #[command(
        after_help = "The exit status is the program's, or 124 when a budget is spent, 125 on undefined \
                            behaviour, 126 on something unsupported and 134 when the program aborts."
    )]
    Run(Args),
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// Run this function, not main, and print its result and the memory that it leaves
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Its arguments, such as -5, 1.5, null, 'i32 [1, 2, 3]' or '@g = i32 [7]'; must come last
    #[arg(long, value_name = "VALUE", num_args = 1.., allow_hyphen_values = true)]
    args: Vec<String>,
    /// Stop after this many instructions
    #[arg(long, value_name = "N", default_value_t = 20_000_000_000)]
    max_steps: u64,
    /// Stop when the program holds more memory than this; each byte takes eight of the host's
    #[arg(long, value_name = "MIB", default_value_t = 128, value_parser = clap::value_parser!(u64).range(1..=1 << 20))]
    max_memory: u64,
    /// Print how many instructions, loads and stores have run, to standard error
    #[arg(long)]
    stats: bool,
}

impl Command {
    pub fn run(self) -> Outcome {
        let Self::Run(args) = self;
        let source = args.input.read()?;
        let mut machine = args.start(&source.parse()?, &source.name)?;
        let trouble = Rc::new(Cell::new(None));
        machine.attach_terminal(terminal(trouble.clone()));
        while machine.ending().is_none() {
            machine.run_until(machine.steps() + STEPS_BETWEEN_WRITES);
            trouble.take().map_or_else(|| pass_on_output(&mut machine), Err)?;
        }
        if let Some(notice) = machine.invention_notice() {
            note(format!("note: {}", demangled_in(&notice)));
        }
        if args.stats {
            let Totals { instructions, loads, stores } = machine.totals();
            note(format!("{instructions} instructions, {loads} loads, {stores} stores"));
        }
        let ending = machine.finish().clone();
        match (&ending, ending.status()) {
            (Ending::Returned(_), _) if args.function.is_some() => print_result(&machine, &ending),
            (_, Some(status)) => Ok(status.into()),
            _ => Err(failure(&machine, &ending)),
        }
    }
}

impl Args {
    fn start(&self, module: &Module, file: &str) -> Result<Machine, Failure> {
        let function =
            self.function.as_deref().map(|it| function::in_module(module, it, file)).transpose()?;
        let missing =
            || Failure::new(format!("{file} does not define main; --function names the function to run"));
        let func =
            function.or(module.find_global("main")).and_then(|it| module.body(it)).ok_or_else(missing)?;
        let bad_input = |problem| Failure::new(format!("in --args: {problem}"));
        let input = match is_main(module, func.id()) && self.args.is_empty() {
            true => Input::of_program(module, func),
            false => Input::parse(&self.args.join("\n"), module, func),
        };
        let input = input.map_err(bad_input)?;
        if input.needs_outside() {
            let checker = Checker::new((module, func.id()), (module, func.id()), Options::default());
            let [_, machine] =
                checker.map_err(Failure::new)?.machines(&input, self.max_steps).map_err(bad_input)?;
            return Ok(machine);
        }
        let limits = Limits { steps: self.max_steps, memory: self.max_memory << 20 };
        Machine::start(module, func.id(), &input, limits).map_err(|refusal| match refusal {
            Refusal::BadInput(problem) => bad_input(problem),
            Refusal::Ended(ending) => {
                Failure { text: format!("error: {}", ending.obstacle()), status: status(&ending) }
            }
        })
    }
}

fn pass_on_output(machine: &mut Machine) -> Result<(), Failure> {
    output::write(None, |out| out.write_all(&machine.take_output(Stream::Output)))?;
    // If standard error is closed, there is nobody left to tell.
    let _ = std::io::stderr().write_all(&machine.take_output(Stream::Error));
    Ok(())
}

/// Shows the program's prompt, and then waits for its input. A failure is left in `trouble`.
fn terminal(trouble: Rc<Cell<Option<Failure>>>) -> Terminal {
    let read = || -> std::io::Result<Vec<u8>> {
        let mut stdin = std::io::stdin().lock();
        let bytes = stdin.fill_buf()?.to_vec();
        stdin.consume(bytes.len());
        Ok(bytes)
    };
    Rc::new(move |machine| {
        let unreadable = |error| Failure::new(format!("cannot read standard input: {error}"));
        pass_on_output(machine).and_then(|()| read().map_err(unreadable)).unwrap_or_else(|failure| {
            trouble.set(Some(failure));
            Vec::new()
        })
    })
}

fn print_result(machine: &Machine, ending: &Ending) -> Outcome {
    output::write(None, |out| {
        writeln!(out, "{}", machine.describe(ending))?;
        for object in machine.objects(ELEMENTS_SHOWN) {
            let more = if object.is_cut_short { ", ..." } else { "" };
            let remark = object.remark.map(|remark| format!(" ; {remark}")).unwrap_or_default();
            writeln!(
                out,
                "{} = {} [{}{more}]{remark}",
                object.name,
                object.shape,
                object.elements.join(", ")
            )?;
        }
        Ok(())
    })?;
    Ok(ExitCode::SUCCESS)
}

/// For a run that has no exit status of its own.
fn status(ending: &Ending) -> u8 {
    match ending {
        Ending::Undefined(_) | Ending::Returned(_) => UNDEFINED,
        Ending::Unsupported(_) => UNSUPPORTED,
        Ending::Spent(_) => SPENT,
        Ending::Killed(signal) => SIGNALLED + signal,
        _ => SIGNALLED + SIGABRT,
    }
}

fn failure(machine: &Machine, ending: &Ending) -> Failure {
    let message = match ending {
        Ending::Undefined(_) | Ending::Unsupported(_) | Ending::Spent(_) => ending.obstacle(),
        Ending::Returned(_) => format!("main {}, which is no exit status", machine.describe(ending)),
        _ => format!("the program {}", machine.describe(ending)),
    };
    let mut text = format!("error: {message}");
    for (depth, site) in machine.backtrace().take(FRAMES_SHOWN).enumerate() {
        text += &format!(
            "\n  {} {}",
            if depth == 0 { "in" } else { "called from" },
            site.describe(machine.module())
        );
    }
    if let Some(hidden @ 1..) = machine.backtrace().len().checked_sub(FRAMES_SHOWN) {
        text += &format!("\n  and {hidden} more calls");
    }
    Failure { text: demangled_in(&text), status: status(ending) }
}
