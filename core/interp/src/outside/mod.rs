//! Everything outside the checked function: the functions that are only declared, other threads,
//! and the devices behind volatile accesses.
//!
//! The first run of a pair is *recorded*. The outside acts at random, within what attributes
//! allow, and each occasion is noted with all that the outside could see then. The second run is
//! *replayed* against those notes: it must show the outside the same, or something more defined,
//! and gets the same responses.
//!
//! Most occasions are events, which must come in order. A call whose attributes confine it to
//! reading, or to writing through its arguments, is instead a function of what it sees, and may be
//! made any number of times.

mod claims;
mod matching;
mod occasion;
mod record;
mod replay;
mod respond;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use matching::Snapshot;
use occasion::{Category, Occasion, Passed};
use passlens_ir::{Access, MemoryEffects, ModRef, Ordering, Symbol};
pub(crate) use record::{Recorder, Recording};
pub(crate) use replay::Replayer;
use rustc_hash::FxHashMap;

use crate::ending::{Ending, Run, end, unsupported};
use crate::machine::Invocation;
use crate::memory::{Byte, ObjectId, Place};
use crate::{Machine, Val};

/// The address of an exception that the outside throws.
const EXCEPTION: Val = Val::Word(8);

#[derive(Clone)]
pub(crate) enum Outside {
    Recording(Recorder),
    Replaying(Replayer),
}

/// An occasion as it was recorded.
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

#[derive(Clone, PartialEq)]
enum Outcome {
    Value(Val),
    Argument(usize),
    /// A pointer to a new object of this size.
    Fresh(u64),
    Throw,
    Halt,
}

impl Default for Outcome {
    fn default() -> Self {
        Self::Value(Val::VOID)
    }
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

impl Machine {
    /// Lends the outside to `act`. Without one, nothing happens.
    fn with_outside<T: Default>(&mut self, act: impl FnOnce(&mut Self, &mut Outside) -> Run<T>) -> Run<T> {
        let Some(mut outside) = self.outside.take() else { return Ok(T::default()) };
        let result = act(self, &mut outside);
        self.outside = Some(outside);
        result
    }

    /// Lets the outside act. The result is `None` if it throws.
    fn occur(&mut self, occasion: &Occasion) -> Run<Option<Val>> {
        let outcome = self.with_outside(|machine, outside| match outside {
            Outside::Recording(recorder) => recorder.record(machine, occasion),
            Outside::Replaying(replayer) => replayer.replay(machine, occasion),
        })?;
        match outcome {
            Outcome::Value(value) => Ok(Some(value)),
            Outcome::Argument(index) => Ok(occasion.args[index].value().cloned()),
            Outcome::Fresh(size) => self.new_block(size, occasion.result_align(), Byte::known(1)).map(Some),
            Outcome::Throw => self.unwind(EXCEPTION).map(|()| None),
            Outcome::Halt => self.halt(Ending::Halted(format!("{} does not return", occasion.what))),
        }
    }

    pub(crate) fn call_outside(&mut self, call: Invocation) -> Run<Option<Val>> {
        if let Some(result) = self.call_allocator(call)? {
            return Ok(Some(result));
        }
        let occasion = self.call_occasion(call)?;
        self.occur(&occasion)
    }

    /// A guard has failed: the run goes on in another form, which can read all memory.
    pub(crate) fn deoptimize(&mut self, call: Invocation) -> Run<Val> {
        if self.outside.is_none() {
            return unsupported!("the deoptimization that {} asks for", call.name);
        }
        self.occur(&Occasion::deoptimization(call.bundle_operands))?;
        end(Ending::Halted("it deoptimizes".into()))
    }

    /// Shows the outside an access that has just been made, if it is volatile or synchronizes.
    pub(crate) fn publish_access(&mut self, place: &Place, access: Access, mode: ModRef) -> Run<()> {
        if self.outside.is_none() {
            return Ok(());
        } else if access.volatile {
            self.occur(&self.volatile_occasion(place, mode))?;
        }
        let is_shared = |outside: &Outside| match outside {
            Outside::Recording(recorder) => recorder.has_escaped(place.object),
            Outside::Replaying(replayer) => replayer.has_escaped(self, place.object),
        };
        if access.ordering > Ordering::Monotonic && self.outside.as_deref().is_some_and(is_shared) {
            self.synchronize(access.ordering, access.scope, mode)?;
        }
        Ok(())
    }

    pub(crate) fn fence(&mut self, ordering: Ordering, scope: Option<Symbol>) -> Run<Val> {
        self.synchronize(ordering, scope, ModRef::all()).map(|()| Val::VOID)
    }

    fn synchronize(&mut self, ordering: Ordering, scope: Option<Symbol>, mode: ModRef) -> Run<()> {
        if scope.is_none_or(|scope| self.module().symbols[scope] != *b"singlethread") {
            self.occur(&self.synchronization(ordering, mode))?;
        }
        Ok(())
    }

    /// Called before each access to memory.
    pub(crate) fn note_access(&mut self, place: &Place, mode: ModRef) -> Run<()> {
        self.with_outside(|machine, outside| match outside {
            Outside::Recording(recorder) => recorder.note_access(machine, place, mode),
            Outside::Replaying(replayer) => {
                replayer.note_access(machine, place, mode);
                Ok(())
            }
        })
    }

    /// The life of a stack object starts or ends, and what was known of it no longer holds.
    pub(crate) fn forget_accesses(&mut self, object: ObjectId) {
        match self.outside.as_deref_mut() {
            Some(Outside::Recording(recorder)) => recorder.claims.forget(object),
            Some(Outside::Replaying(replayer)) => replayer.forget(object),
            None => {}
        }
    }

    /// What the outside has done so far, in words.
    pub fn circumstances(&self) -> &[String] {
        match self.outside.as_deref() {
            Some(Outside::Recording(recorder)) => &recorder.story,
            _ => &[],
        }
    }
}
