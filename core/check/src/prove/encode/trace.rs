//! What one side does, on every path at once. Each entry has the condition under which a run gets to it.

use super::memory::{Own, Status};
use super::{Byte, Header, Lanes, Licence, Memory, Place, Pointer, Region, Scalar, Term};

#[derive(Default)]
pub(crate) struct Trace {
    pub args: Vec<Lanes>,
    /// The behaviour is undefined if any of these holds.
    pub undefined: Vec<Term>,
    pub events: Vec<Event>,
    pub endings: Vec<Ending>,
    pub writes: Vec<Write>,
    pub claims: Vec<Claim>,
    /// Each place that an `!invariant.load` reads, with its path and its size.
    pub invariant: Vec<(Term, Place, Term)>,
    /// The memory after each change, with its path.
    pub memories: Vec<(Term, Memory)>,
    /// The paths that go round a loop more often than it was unrolled.
    pub cut_off: Vec<Term>,
    pub headers: Vec<Header>,
    pub own: Vec<Own>,
}

/// A scalar that the outside is given.
#[derive(Clone, Copy)]
pub(crate) struct Shown {
    pub value: Scalar,
    /// If it is a pointer.
    pub address: Option<Term>,
}

impl From<Scalar> for Shown {
    fn from(value: Scalar) -> Self {
        Self { value, address: None }
    }
}

/// What the outside can see at some time.
#[derive(Clone)]
pub(crate) struct Sight {
    pub memory: Memory,
    pub regions: Vec<Region>,
    /// For each of the side's own objects that exists by then.
    pub status: Vec<Status>,
}

/// A call with side effects, or a volatile or atomic access. Both sides must make the same ones in order.
pub(crate) struct Event {
    pub path: Term,
    /// Its place in that order.
    pub number: Term,
    /// Stands for its type, calling convention and so on.
    pub kind: usize,
    pub args: Vec<Shown>,
    /// What is passed by value.
    pub copies: Vec<Byte>,
    pub sight: Sight,
    pub licence: Licence,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Return,
    Throw,
    /// A callee does not return.
    Halt,
}

pub(crate) struct Ending {
    pub end: End,
    pub path: Term,
    /// The number that the next event would have had.
    pub events: Term,
    pub result: Vec<Shown>,
    pub sight: Sight,
}

pub(crate) struct Write {
    pub path: Term,
    pub pointer: Pointer,
    pub size: Term,
    /// Whether another thread could be reading the bytes.
    pub is_shared: Term,
}

/// Metadata that says something of a place. The target may say only what the source says.
pub(crate) struct Claim {
    pub path: Term,
    pub kind: usize,
    pub place: Place,
}
