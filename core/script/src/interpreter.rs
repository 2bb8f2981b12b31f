//! One run of monty, within its budgets. It reaches nothing but its host.

use std::borrow::Cow;
use std::sync::atomic::Ordering;
use std::time::Duration;

use monty::{MontyRepl, MontyRun, ReplFunctionCall, ReplProgress, ReplStartError};
use monty_types::{
    BASELINE_MEMORY, CompileOptions, ExcType, ExtFunctionResult, LIVE_MEMORY, MontyException, MontyObject,
    NameLookupResult, PrintWriter, PrintWriterCallback, ResourceLimits, ResourceTracker,
};
use passlens_passes::script::Fault;

use crate::dialect::{PRELUDE, Program};

/// Instructions of the interpreter, for one function.
pub const MAX_STEPS: u64 = 20_000_000;
pub const MAX_MEMORY_BYTES: usize = 128 << 20;
/// Monty checks its memory only now and then. Past this, the allocator ends the process.
const CEILING_BYTES: usize = 4 * MAX_MEMORY_BYTES;
const MAX_PRINTED_BYTES: usize = 64 << 10;
const MAX_MESSAGE_BYTES: usize = 1_000;
/// A built-in such as `sum(range(10**12))` takes no steps, so only a clock can end it.
const MAX_SECONDS: u64 = 20;
/// How often monty polls. It starts counting again after each call of the host.
const STEPS_PER_POLL: u64 = 256;

/// What monty calls the second text that it is fed. The first is the prelude.
const SCRIPT_FILE: &str = "<python-input-1>";
const HOST_FUNCTION: &str = "_host";

/// Monty knows its memory only through this allocator's count.
#[global_allocator]
static ALLOCATOR: monty_alloc::LimitedAllocator = monty_alloc::LimitedAllocator;

pub trait Host {
    /// Adds to `steps` if the work grows with the function.
    fn call(&mut self, name: &str, args: &[MontyObject], steps: &mut u64) -> Result<MontyObject, Refusal>;
}

/// Why the host gives no answer.
pub enum Refusal {
    /// Nothing has changed, so the script may catch this as a `ValueError`.
    Misuse(String),
    /// The script cannot go on.
    Fatal(String),
    NoMoreEdits,
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(message: T) -> Self {
        Refusal::Misuse(message.into())
    }
}

pub enum Stop {
    Fault(Fault),
    /// `-opt-bisect-limit` is reached.
    NoMoreEdits,
}

#[derive(Default)]
struct Meter {
    steps: u64,
    printed: String,
}

#[derive(Default)]
pub struct Interpreter {
    meter: Meter,
    /// The call in which `_serve` waits for its next request.
    waiting: Option<ReplFunctionCall>,
}

type Progress = Result<ReplProgress, Box<ReplStartError>>;

/// Where a run pauses for longer than one call.
#[allow(clippy::large_enum_variant, reason = "it is made once for a request, and taken apart at once")]
enum Pause {
    AtEnd(MontyRepl),
    Waiting(ReplFunctionCall),
}

pub fn check_syntax(program: &Program) -> Result<(), Fault> {
    let compiled = MontyRun::new(program.code.clone(), SCRIPT_FILE, Vec::new(), CompileOptions::default());
    compiled.map(drop).map_err(|error| fault(&error))
}

impl Interpreter {
    /// Runs the script's top level.
    pub fn start(&mut self, program: &Program, host: &mut dyn Host) -> Result<(), Stop> {
        BASELINE_MEMORY.store(LIVE_MEMORY.load(Ordering::Relaxed), Ordering::Relaxed);
        monty_alloc::set_limit(Some(CEILING_BYTES), false).expect("the allocator is installed");
        let limits = ResourceLimits::default()
            .max_memory(MAX_MEMORY_BYTES)
            .max_duration(Duration::from_secs(MAX_SECONDS));
        let mut repl = MontyRepl::new("script", ResourceTracker::new(limits), CompileOptions::default());
        for code in [PRELUDE, &program.code, &program.epilogue()] {
            let progress = repl.feed_start(code, Vec::new(), self.meter.writer());
            match self.drive(progress, host)? {
                Pause::AtEnd(done) => repl = done,
                Pause::Waiting(call) => {
                    self.waiting = Some(call);
                    return Ok(());
                }
            }
        }
        Err(ended())
    }

    /// Has `_serve` do one request.
    pub fn ask(
        &mut self,
        request: &str,
        args: Vec<MontyObject>,
        host: &mut dyn Host,
    ) -> Result<MontyObject, Stop> {
        let request = MontyObject::Tuple(vec![MontyObject::String(request.into()), MontyObject::Tuple(args)]);
        let progress = self.waiting.take().ok_or_else(ended)?.resume(request, self.meter.writer());
        let Pause::Waiting(call) = self.drive(progress, host)? else { return Err(ended()) };
        self.waiting.insert(call).args.pop().ok_or_else(ended)
    }

    pub fn printed(&self) -> &str {
        &self.meter.printed
    }

    fn drive(&mut self, mut progress: Progress, host: &mut dyn Host) -> Result<Pause, Stop> {
        loop {
            self.meter.steps += STEPS_PER_POLL;
            progress = match progress.map_err(|failed| Stop::Fault(fault(&failed.error)))? {
                ReplProgress::Complete { repl, .. } => return Ok(Pause::AtEnd(repl)),
                ReplProgress::FunctionCall(call) if self.meter.steps > MAX_STEPS => {
                    call.abort(out_of_steps(), self.meter.writer())
                }
                ReplProgress::FunctionCall(call) => match (call.function_name.as_str(), &call.args[..]) {
                    (HOST_FUNCTION, [MontyObject::String(name), ..]) if name == "wait" => {
                        return Ok(Pause::Waiting(call));
                    }
                    (HOST_FUNCTION, [MontyObject::String(name), args @ ..]) => {
                        let answer = host.call(name, args, &mut self.meter.steps);
                        self.reply(call, answer)?
                    }
                    (unknown, _) => {
                        let unknown = ExtFunctionResult::NotFound(unknown.into());
                        call.resume(unknown, self.meter.writer())
                    }
                },
                ReplProgress::NameLookup(lookup) => {
                    lookup.resume(NameLookupResult::Undefined, self.meter.writer())
                }
                ReplProgress::OsCall(call) => {
                    let refusal =
                        exception(ExcType::PermissionError, "a script cannot reach files or the system");
                    call.abort(refusal, self.meter.writer())
                }
                ReplProgress::ResolveFutures(_) => return Err(ended()),
            }
        }
    }

    fn reply(
        &mut self,
        call: ReplFunctionCall,
        answer: Result<MontyObject, Refusal>,
    ) -> Result<Progress, Stop> {
        let writer = self.meter.writer();
        Ok(match answer {
            Ok(value) => call.resume(value, writer),
            Err(Refusal::Misuse(message)) => call.resume(exception(ExcType::ValueError, message), writer),
            Err(Refusal::Fatal(message)) => call.abort(exception(ExcType::ValueError, message), writer),
            Err(Refusal::NoMoreEdits) => return Err(Stop::NoMoreEdits),
        })
    }
}

impl Drop for Interpreter {
    fn drop(&mut self) {
        monty_alloc::set_limit(None, false).expect("the allocator is installed");
    }
}

impl Meter {
    fn writer(&mut self) -> PrintWriter<'_> {
        PrintWriter::Callback(self)
    }
}

impl PrintWriterCallback for Meter {
    fn stdout_write(&mut self, text: Cow<'_, str>) -> Result<(), MontyException> {
        if let Some(room) = MAX_PRINTED_BYTES.checked_sub(self.printed.len()) {
            self.printed += &text[..text.floor_char_boundary(room)];
            if text.len() > room {
                self.printed += "\n(what was printed after this is left out)\n";
            }
        }
        Ok(())
    }

    fn stdout_push(&mut self, end: char) -> Result<(), MontyException> {
        self.stdout_write(end.to_string().into())
    }

    fn poll_flush(&mut self) -> Result<(), MontyException> {
        self.steps += STEPS_PER_POLL;
        if self.steps > MAX_STEPS { Err(out_of_steps()) } else { Ok(()) }
    }
}

fn exception(kind: ExcType, message: impl Into<String>) -> MontyException {
    MontyException::new(kind, Some(message.into()))
}

fn out_of_steps() -> MontyException {
    let millions = MAX_STEPS / 1_000_000;
    exception(
        ExcType::RuntimeError,
        format!("the script is past its {millions} million steps for one function"),
    )
}

fn ended() -> Stop {
    Stop::Fault(Fault::new("the script has ended"))
}

/// The line is the innermost one that is the script's own.
fn fault(error: &MontyException) -> Fault {
    let line = error.traceback().iter().rev().find(|frame| frame.filename == SCRIPT_FILE);
    let said = error.message().unwrap_or_default();
    let mut message = match error.exc_type() {
        ExcType::MemoryError => {
            format!("MemoryError: the script is past its {} MiB of memory", MAX_MEMORY_BYTES >> 20)
        }
        ExcType::TimeoutError if said.starts_with("time limit") => {
            format!("TimeoutError: the script was still running after {MAX_SECONDS} seconds")
        }
        ExcType::NotImplementedError if said.contains(HOST_FUNCTION) => {
            "edits and analyses cannot be used from `key=`, `map`, `filter` or a special method; use a loop"
                .into()
        }
        _ => match said.split_once("does not yet support ") {
            Some((_, feature)) => format!("this Python lacks {feature}"),
            None => error.summary(),
        },
    };
    message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
    Fault { line: line.map(|frame| frame.start.line), message }
}
