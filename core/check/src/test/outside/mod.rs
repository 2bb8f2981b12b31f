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

mod claims;
mod matching;
mod record;
mod replay;
mod respond;

use std::ops::Range;
use std::rc::Rc;

use matching::Snapshot;
use passlens_interp::memory::{Byte, ObjectId};
use passlens_interp::outside::{Category, Outcome, Passed};
use passlens_interp::{Ending, Machine, Run};
use passlens_ir::MemoryEffects;
pub(crate) use record::{Recorder, Recording};
pub(crate) use replay::{Replayer, difference};
use rustc_hash::FxHashMap;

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

/// A set of bytes of memory.
#[derive(Clone, Default)]
struct ByteSet(FxHashMap<ObjectId, Vec<bool>>);

impl ByteSet {
    fn insert(&mut self, object: ObjectId, range: Range<usize>) {
        let members = self.0.entry(object).or_default();
        members.resize(members.len().max(range.end), false);
        members[range].fill(true);
    }

    fn contains(&self, object: ObjectId, offset: usize) -> bool {
        self.0.get(&object).and_then(|members| members.get(offset)) == Some(&true)
    }
}

fn end<T>(ending: Ending) -> Run<T> {
    Err(Box::new(ending))
}

fn printed_length(machine: &Machine) -> usize {
    machine.printed().iter().map(Vec::len).sum()
}
