//! Everything outside the checked function: the functions that are only declared, other threads,
//! and the devices behind volatile accesses.
//!
//! The first run of a pair is *recorded*. The outside acts at random, within what attributes
//! allow, and each interaction is noted with all that the outside could see then. The second run is
//! *replayed* against those notes: it must show the outside the same, or something more defined,
//! and gets the same responses.
//!
//! Most interactions are events, which must come in order. A call whose attributes confine it to
//! reading, or to writing through its arguments, is instead a function of what it sees, and may be
//! made any number of times.

mod accesses;
mod conclude;
mod matching;
mod oversight;
mod record;
mod recording;
mod replay;
mod respond;
mod scopes;
mod types;

use std::rc::Rc;

pub(super) use matching::Pairs;
use matching::Snapshot;
use passlens_interp::memory::{Byte, ObjectId};
use passlens_interp::outside::{Category, Interaction, Outcome, Passed};
use passlens_interp::{Ending, Machine, Run};
use passlens_ir::{Flag, MemoryEffects};
pub(super) use record::{Escaped, Recorder};
pub(super) use recording::Recording;
pub(super) use replay::Replayer;

/// An interaction as it was recorded.
#[derive(Clone)]
struct Event {
    what: Rc<str>,
    category: Category,
    args: Vec<Passed>,
    effects: MemoryEffects,
    seen: Snapshot,
    /// How many calls had changed inaccessible memory, if it reads that.
    version: Option<usize>,
    printed: usize,
    /// Whether doing it again at once, with the same to see, changes nothing.
    repeatable: bool,
    /// What the outside is allowed, whether or not it does so on this run.
    may_sync: bool,
    may_free: bool,
    kept: Vec<usize>,
    response: Rc<Response>,
}

#[derive(Default, PartialEq)]
struct Response {
    changes: Vec<Change>,
    outcome: Outcome,
}

#[derive(PartialEq)]
struct Change {
    object: ObjectId,
    /// The argument through which the object is reached.
    via: Option<usize>,
    /// The new bytes by offset; `None` if it is freed.
    bytes: Option<Vec<(usize, Byte)>>,
}

fn end<T>(ending: Ending) -> Run<T> {
    Err(Box::new(ending))
}

fn may_sync(machine: &Machine, interaction: &Interaction) -> bool {
    if interaction.category == Category::Call {
        interaction.may_sync
    } else {
        !machine.is_pledged(Flag::NoSync)
    }
}

fn printed_length(machine: &Machine) -> usize {
    machine.printed().iter().map(Vec::len).sum()
}
