//! How a run ends.

use std::fmt;

use crate::Val;

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Returned(Val),
    /// An exception left the function.
    Threw,
    /// By `exit`, with this status.
    Exited(i32),
    /// By `abort` or a trap.
    Aborted,
    /// By another signal that it has raised.
    Killed(u8),
    /// Something that need not return did not; the text says what.
    Halted(String),
    /// It came back to a state that it had been in before.
    Endless,
    /// Undefined behaviour, and its cause.
    Undefined(String),
    /// The thing that the interpreter cannot run.
    Unsupported(String),
    Spent(Budget),
    /// While replaying another run it did something else; the text says what.
    Diverged(String),
}

/// A budget that ran out, with its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    Steps(u64),
    Memory(u64),
    Depth(usize),
    Events(usize),
}

impl fmt::Display for Budget {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Steps(count) => write!(out, "the budget of {count} steps"),
            Self::Memory(bytes) => write!(out, "the budget of {bytes} bytes of memory"),
            Self::Depth(count) => write!(out, "the budget of {count} nested calls"),
            Self::Events(count) => write!(out, "the budget of {count} external calls and volatile accesses"),
        }
    }
}

impl Ending {
    /// Whether the program itself ended it, in a way that the Language Reference defines.
    pub fn is_defined(&self) -> bool {
        !matches!(self, Self::Undefined(_) | Self::Unsupported(_) | Self::Spent(_) | Self::Diverged(_))
    }

    /// The status with which a process ends, if `main` ends so.
    pub fn status(&self) -> Option<u8> {
        match self {
            Self::Returned(value) => value.word().map(|word| word as u8),
            Self::Exited(status) => Some(*status as u8),
            _ => None,
        }
    }

    /// For an ending that is not defined, why the run could not go on.
    pub fn obstacle(&self) -> String {
        match self {
            Self::Undefined(cause) => format!("undefined behaviour: {cause}"),
            Self::Unsupported(what) => format!("the interpreter does not support {what}"),
            Self::Spent(budget) => format!("{budget} is spent"),
            Self::Diverged(difference) => difference.clone(),
            _ => String::new(),
        }
    }
}

/// The outcome of a piece of a run. The ending is boxed to keep the usual outcome small.
pub type Run<T> = Result<T, Box<Ending>>;

pub(crate) fn end<T>(ending: Ending) -> Run<T> {
    Err(Box::new(ending))
}

/// Ends the run with undefined behaviour, whose cause is written as for `format!`.
macro_rules! undefined {
    ($($cause:tt)*) => { $crate::ending::end($crate::Ending::Undefined(format!($($cause)*))) };
}

/// Ends the run by naming what cannot be run.
macro_rules! unsupported {
    ($($what:tt)*) => { $crate::ending::end($crate::Ending::Unsupported(format!($($what)*))) };
}

pub(crate) use {undefined, unsupported};
