//! How a program ends or is interrupted: `exit`, `abort`, signals and `longjmp`.

use std::collections::BTreeMap;

use passlens_ir::TypeId;

use super::errno::EINVAL;
use super::{Call, Next, Stream, Task, int};
use crate::ending::{Run, undefined, unsupported};
use crate::machine::Mark;
use crate::{Ending, Val};

const SIG_DFL: Val = Val::Word(0);
const SIG_IGN: Val = Val::Word(1);
const SIGABRT: u8 = 6;
const SIGKILL: u8 = 9;
const SIGSTOP: u8 = 19;
const SA_RESTART: u64 = 0x1000_0000;
/// Where a `struct sigaction` has its flags.
const SA_FLAGS: u64 = 136;

#[derive(Clone, Default)]
pub(crate) struct Process {
    /// What `exit` calls, last first: a function and its argument, if it has one.
    at_exit: Vec<(Val, Vec<Val>)>,
    /// By signal, its handler and whether that is for one time only.
    handlers: BTreeMap<u64, (Val, bool)>,
    /// A bit for each signal whose handler is under way.
    blocked: u128,
    /// By the address of a `jmp_buf`, its call of `setjmp` and the blocked signals, if it saved them.
    jumps: BTreeMap<u64, (Mark, Option<u128>)>,
}

impl Process {
    pub fn call_at_exit(&mut self, function: Val, args: Vec<Val>) {
        self.at_exit.push((function, args));
    }
}

/// Also `__cxa_atexit`, whose function has an argument.
pub(super) fn atexit(call: &mut Call) -> Run<Val> {
    let (function, args) =
        (call.arg(0).clone(), call.operation.operands.iter().skip(1).take(1).cloned().collect());
    call.keep(16)?;
    call.state().process.call_at_exit(function, args);
    Ok(int(0))
}

/// Calls the next of the functions that were registered, or else ends the run.
pub(super) fn exit(call: &mut Call, ending: Ending) -> Next {
    match call.state().process.at_exit.pop() {
        Some((function, args)) => Next::Call(function, &"vp"[..=args.len()], args, Task::Exit(ending)),
        None => Next::End(ending),
    }
}

pub(super) fn abort(call: &mut Call) -> Run<Next> {
    Ok(call_handler(call, SIGABRT, Some(Ending::Aborted)).unwrap_or(Next::End(Ending::Aborted)))
}

pub(super) fn assert_fail(call: &mut Call) -> Run<Next> {
    let line = format!(":{}: ", call.word(2)?).into();
    let (condition, file, function) = (call.text(0)?, call.text(1)?, call.text(3)?);
    let message = [file, line, function, ": Assertion `".into(), condition, "' failed.\n".into()].concat();
    call.print(Stream::Error, &message).and_then(|_| abort(call))
}

fn signal_number(call: &mut Call) -> Run<Option<u8>> {
    let number = u8::try_from(call.int(0)?).ok().filter(|number| *number <= 64);
    if number.is_none() {
        call.set_errno(EINVAL);
    }
    Ok(number)
}

/// Under a strict `-std` glibc names it `__sysv_signal`, and a handler is then for one time only.
pub(super) fn signal(call: &mut Call) -> Run<Val> {
    let handler = (call.arg(1).clone(), call.name != "signal");
    let Some(number) = signal_number(call)?.filter(|number| ![0, SIGKILL, SIGSTOP].contains(number)) else {
        call.set_errno(EINVAL);
        return Ok(int(-1));
    };
    Ok(call.state().process.handlers.insert(number.into(), handler).map_or(SIG_DFL, |(old, _)| old))
}

pub(super) fn sigaction(call: &mut Call) -> Run<Val> {
    let (old, new) = (call.optional(2), call.optional(1));
    let is_fixed = |number: &u8| *number == 0 || new.is_some() && [SIGKILL, SIGSTOP].contains(number);
    let Some(number) = signal_number(call)?.filter(|number| !is_fixed(number)) else {
        call.set_errno(EINVAL);
        return Ok(int(-1));
    };
    let (handler, _) = call.state().process.handlers.get(&number.into()).cloned().unwrap_or((SIG_DFL, false));
    if let Some(new) = new {
        let (mask, flags) =
            (call.load_word(new, 8, TypeId::I64)?, call.load_word(new, SA_FLAGS, TypeId::I32)?);
        if mask != 0 || flags & !SA_RESTART != 0 || call.long_bits() != 64 {
            return unsupported!("sigaction with a mask or flags");
        }
        let handler = call.load(new, 0, TypeId::PTR)?;
        call.state().process.handlers.insert(number.into(), (handler, false));
    }
    if let Some(old) = old {
        call.write(old, &[0; SA_FLAGS as usize + 4])?;
        call.store(old, 0, &handler, TypeId::PTR)?;
    }
    Ok(int(0))
}

/// `None` if the program has no handler that can be called now. `then` is what follows its return.
fn call_handler(call: &mut Call, number: u8, then: Option<Ending>) -> Option<Next> {
    let process = &mut call.state().process;
    let (handler, is_for_once) = process.handlers.get(&number.into())?.clone();
    let blocked = process.blocked;
    if [SIG_DFL, SIG_IGN].contains(&handler) || blocked >> number & 1 == 1 {
        return None;
    } else if is_for_once {
        process.handlers.remove(&number.into());
    } else {
        process.blocked |= 1 << number;
    }
    Some(Next::Call(handler, "vi", vec![int(number)], Task::Handle { blocked, then }))
}

pub(super) fn handled(call: &mut Call, blocked: u128, then: Option<Ending>) -> Next {
    call.state().process.blocked = blocked;
    then.map_or(Next::Return(int(0)), Next::End)
}

pub(super) fn raise(call: &mut Call) -> Run<Next> {
    let Some(number) = signal_number(call)? else { return Ok(Next::Return(int(-1))) };
    if let Some(next) = call_handler(call, number, None) {
        return Ok(next);
    }
    let process = &call.state().process;
    match number {
        _ if process.blocked >> number & 1 == 1 => {
            unsupported!("raising signal {number} while it is blocked")
        }
        _ if process.handlers.get(&number.into()).is_some_and(|it| it.0 == SIG_IGN) => {
            Ok(Next::Return(int(0)))
        }
        // No signal, and those that are ignored unless they are handled.
        0 | 17 | 18 | 23 | 28 => Ok(Next::Return(int(0))),
        SIGSTOP..=22 => unsupported!("stopping the process"),
        SIGABRT => Ok(Next::End(Ending::Aborted)),
        _ => Ok(Next::End(Ending::Killed(number))),
    }
}

/// Also `sigsetjmp`, whose second argument says whether to save the blocked signals.
pub(super) fn setjmp(call: &mut Call) -> Run<Val> {
    // `__builtin_setjmp` has filled the first words itself.
    call.write(&call.advanced(call.arg(0), call.long_bits() as u64 / 8)?, &[0])?;
    let (address, mark, saves) = (call.word(0)?, call.mark()?, call.optional(1).is_some());
    let process = &mut call.state().process;
    process.jumps.insert(address, (mark, saves.then_some(process.blocked)));
    Ok(int(0))
}

pub(super) fn longjmp(call: &mut Call) -> Run<Next> {
    call.read(call.arg(0), 1)?;
    let (address, code) = (call.word(0)?, call.optional(1).map_or(Ok(1), |code| call.number(code))?);
    let process = &mut call.state().process;
    let Some(&(mark, blocked)) = process.jumps.get(&address) else {
        return undefined!("a longjmp to a buffer that no setjmp of this run has filled");
    };
    process.blocked = blocked.unwrap_or(process.blocked);
    Ok(Next::Jump(mark, Val::Word(code)))
}
