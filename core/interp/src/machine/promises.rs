//! Holds a running function to what its attributes promise: `memory`, `nofree`, and on its
//! parameters `noalias`, `readonly`, `writeonly`, `readnone` and `captures`.

use std::rc::Rc;

use passlens_ir::attributes::{Captured, Captures};
use passlens_ir::{AttrList, AttrSet, Flag, MemoryEffects, MemoryKind, ModRef};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ending::{Run, undefined};
use crate::memory::{Byte, Kind, Memory, ObjectId, Provenance, Region};
use crate::outside::Observation;
use crate::value::Pointer;
use crate::{Machine, Reading, Val};

/// Only so many of the innermost calls are watched, so that an access takes constant time.
const MOST_WATCHED: usize = 8;
/// How many calls deep a pointer is followed back to a parameter.
const LONGEST_ANCESTRY: usize = 1024;
/// How many stores of pointers that it must not capture are looked at when a function returns.
const MOST_COPIES: usize = 64;
/// C declares their destination `restrict`, whether or not the module repeats that.
const RESTRICTED: [&str; 9] = [
    "@sprintf",
    "@snprintf",
    "@vsprintf",
    "@vsnprintf",
    "@strcpy",
    "@stpcpy",
    "@strncpy",
    "@strcat",
    "@strncat",
];

#[derive(Clone)]
pub(super) struct Watch {
    /// How many frames there are while the function runs.
    depth: usize,
    name: Rc<str>,
    effects: MemoryEffects,
    nofree: bool,
    /// The objects above it are the function's own, of which it promises nothing.
    first_address: u64,
    params: Vec<Param>,
    watched_below: u64,
    /// The addresses that it has written, if there is memory that it may write but not read.
    written: Option<FxHashSet<u64>>,
    /// Where in older objects it has stored pointers that it promises not to capture.
    copies: Vec<(ObjectId, usize)>,
}

#[derive(Clone)]
struct Param {
    number: usize,
    tag: Provenance,
    object: ObjectId,
    access: ModRef,
    captures: Captures,
    /// For `noalias`: by offset, what was done through the parameter and what in other ways.
    touched: Option<FxHashMap<usize, [ModRef; 2]>>,
}

/// What the attributes of a parameter allow through it.
pub fn allowed_access(sets: [&AttrSet; 2]) -> ModRef {
    let has = |flag| sets.iter().any(|set| set.has(flag) || set.has(Flag::ReadNone));
    let mut access = ModRef::all();
    access.set(ModRef::MOD, !has(Flag::ReadOnly));
    access.set(ModRef::REF, !has(Flag::WriteOnly));
    access
}

fn verb(mode: ModRef) -> &'static str {
    if mode.writes() { "writes" } else { "reads" }
}

impl Watch {
    /// The parameter that a pointer is based on.
    fn origin(&self, memory: &Memory, provenance: Provenance) -> Option<&Param> {
        let object = memory.object_of(provenance);
        let based_on =
            |param: &&Param| memory.ancestry(provenance).take(LONGEST_ANCESTRY).any(|tag| tag == param.tag);
        self.params.iter().filter(|param| param.object == object).find(based_on)
    }

    fn permits(&self, memory: &Memory, provenance: Provenance, mode: ModRef) -> Run<()> {
        let (name, object) = (&self.name, &memory[memory.object_of(provenance)]);
        let origin = self.origin(memory, provenance);
        let kind = if origin.is_some() { MemoryKind::Argument } else { MemoryKind::Other };
        // The copy of a `byval` argument is as new as the function's own objects, but is the caller's.
        let is_own = object.base >= self.first_address && !(origin.is_some() && mode.writes());
        let exempt = is_own || object.kind == Kind::Global && object.read_only;
        match origin {
            Some(param) if !param.access.contains(mode) => {
                undefined!(
                    "{name} {} through argument {}, which its attributes forbid",
                    verb(mode),
                    param.number
                )
            }
            _ if exempt || self.effects.get(kind).contains(mode) => Ok(()),
            _ => undefined!("{name} {} {}, which its memory attribute forbids", verb(mode), object.name),
        }
    }

    /// The parameter that a pointer is based on, if no copy of it may outlive the call.
    fn uncaptured(&self, memory: &Memory, provenance: Provenance) -> Option<&Param> {
        self.origin(memory, provenance).filter(|param| !param.captures.other.intersects(Captured::PROVENANCE))
    }

    /// A parameter of which it has left a copy against its promise.
    fn captured(&self, memory: &Memory) -> Option<&Param> {
        let bytes = self.copies.iter().filter_map(|&(object, offset)| memory[object].bytes.get(offset));
        bytes
            .filter(|byte| byte.provenance != Provenance::NONE)
            .find_map(|byte| self.uncaptured(memory, byte.provenance))
    }

    fn check_noalias(&mut self, memory: &Memory, region: &Region, mode: ModRef) -> Run<()> {
        let origin = self.origin(memory, region.pointer.provenance).map(|param| param.number);
        for param in self.params.iter_mut().filter(|param| param.object == region.object) {
            let Some(touched) = &mut param.touched else { continue };
            for offset in region.range.clone() {
                let ways = touched.entry(offset).or_default();
                ways[usize::from(origin != Some(param.number))] |= mode;
                if !ways[0].is_empty() && !ways[1].is_empty() && (ways[0] | ways[1]).writes() {
                    let (number, name) = (param.number, &self.name);
                    return undefined!(
                        "argument {number} of {name} is noalias, but its memory is also reached another way"
                    );
                }
            }
        }
        Ok(())
    }
}

impl Machine {
    /// Starts to watch a call, and marks its pointer arguments so that they can be followed.
    pub(super) fn watch(
        &mut self,
        depth: usize,
        name: &Rc<str>,
        args: &mut [Val],
        attrs: [&AttrList; 2],
        first_address: u64,
    ) {
        let mut params = Vec::new();
        for (index, arg) in args.iter_mut().enumerate() {
            let Val::Ptr(pointer) = arg else { continue };
            let Some(tag) = self.memory.tag(pointer.provenance) else { return };
            *pointer = Pointer { provenance: tag, ..*pointer };
            let sets = attrs.map(|list| list.param(index));
            let [site, declared] = sets.map(AttrSet::captures);
            params.push(Param {
                number: index + 1,
                tag,
                object: self.memory.object_of(tag),
                access: allowed_access(sets),
                captures: Captures { ret: site.ret & declared.ret, other: site.other & declared.other },
                touched: (index == 0 && RESTRICTED.contains(&&**name)
                    || sets.iter().any(|set| set.has(Flag::NoAlias)))
                .then(FxHashMap::default),
            });
        }
        let effects = attrs[0].function.memory() & attrs[1].function.memory();
        let restricted = effects.get(MemoryKind::Argument) & effects.get(MemoryKind::Other) != ModRef::all()
            || params.iter().any(|param| param.access != ModRef::all() || param.touched.is_some());
        if restricted {
            self.watched_below = self.watched_below.max(self.memory.next_address());
        }
        let nofree = attrs.iter().any(|list| list.function.has(Flag::NoFree));
        let mut accesses = params
            .iter()
            .map(|param| param.access)
            .chain([MemoryKind::Argument, MemoryKind::Other].map(|kind| effects.get(kind)));
        let written = accesses.any(|access| access == ModRef::MOD).then(FxHashSet::default);
        let (name, watched_below) = (name.clone(), self.watched_below);
        self.watches.push(Watch {
            depth,
            name,
            effects,
            nofree,
            first_address,
            params,
            watched_below,
            written,
            copies: Vec::new(),
        });
    }

    /// Stops watching the calls that are deeper than `depth`.
    pub(super) fn end_watches(&mut self, depth: usize) {
        while self.watches.pop_if(|watch| watch.depth > depth).is_some() {}
        let unwatched = if self.outside.is_some() { u64::MAX } else { 0 };
        self.watched_below = self.watches.last().map_or(unwatched, |watch| watch.watched_below);
    }

    fn innermost_watches(&self) -> impl Iterator<Item = &Watch> {
        self.watches.iter().rev().take(MOST_WATCHED)
    }

    /// Whether the attributes of the calls under way allow the access.
    pub fn permits(&self, provenance: Provenance, mode: ModRef) -> Run<()> {
        self.innermost_watches().try_for_each(|watch| watch.permits(&self.memory, provenance, mode))
    }

    /// A read is checked by [`Self::readable_bytes`] instead, except for `noalias`.
    pub(super) fn check_promises(&mut self, region: &Region, mode: ModRef) -> Run<()> {
        if mode.writes() {
            self.permits(region.pointer.provenance, mode)?;
        }
        for watch in self.watches.iter_mut().rev().take(MOST_WATCHED) {
            watch.check_noalias(&self.memory, region, mode)?;
            if let Some(written) = watch.written.as_mut().filter(|_| mode.writes()) {
                written.extend((region.pointer.address..).take(region.range.len()));
            }
        }
        Ok(())
    }

    /// What a read sees. Memory that a function may only write is poison until it has written it.
    pub(crate) fn readable_bytes(&mut self, region: &Region) -> Run<SmallVec<[Byte; 8]>> {
        let (mut bytes, provenance) =
            (SmallVec::from_slice(self.memory.bytes(region)), region.pointer.provenance);
        let mut is_hidden = false;
        for watch in self.innermost_watches() {
            let Err(ending) = watch.permits(&self.memory, provenance, ModRef::REF) else { continue };
            // A read whose result goes unused is not observed, so optimizers speculate such reads.
            let tolerated = self.outside.is_some() && self.reading() == Reading::Concrete;
            if !tolerated && watch.permits(&self.memory, provenance, ModRef::MOD).is_err() {
                return Err(ending);
            }
            is_hidden = true;
            for (byte, address) in bytes.iter_mut().zip(region.pointer.address..) {
                if watch.written.as_ref().is_none_or(|written| !written.contains(&address)) {
                    *byte = Byte::POISON;
                }
            }
        }
        if is_hidden && self.reading() == Reading::Widest {
            self.dispute("Alive2 lets no function read what it may only write");
        }
        self.tell_outside(Observation::Read(region, &mut bytes))?;
        Ok(bytes)
    }

    pub(crate) fn permits_free(&self, provenance: Provenance) -> Run<()> {
        let object = &self.memory[self.memory.object_of(provenance)];
        match self.innermost_watches().find(|watch| watch.nofree && object.base < watch.first_address) {
            Some(watch) => undefined!("{} frees {}, but is marked nofree", watch.name, object.name),
            None => self.permits(provenance, ModRef::MOD),
        }
    }

    /// The effects that every function under way allows.
    pub(crate) fn allowed_effects(&self) -> MemoryEffects {
        self.innermost_watches().fold(MemoryEffects::ANY, |effects, watch| effects & watch.effects)
    }

    /// Whether a function that was called during the run has a `noalias` parameter.
    pub(crate) fn has_inner_noalias(&self) -> bool {
        let inner = self.innermost_watches().filter(|watch| watch.depth > 1);
        inner.flat_map(|watch| &watch.params).any(|param| param.touched.is_some())
    }

    pub(crate) fn may_capture(&self, provenance: Provenance) -> bool {
        let mut origins = self.innermost_watches().filter_map(|watch| watch.origin(&self.memory, provenance));
        origins.all(|param| param.captures.other.contains(Captured::PROVENANCE))
    }

    /// Whether a copy of a pointer outlives the call cannot be told when it is made.
    pub(crate) fn note_capture(&mut self, provenance: Provenance) {
        if self.outside.is_some() && !self.may_capture(provenance) {
            self.doubt("a pointer is copied that its function promises not to capture");
        }
    }

    /// A pointer is stored.
    pub(super) fn note_copy(&mut self, provenance: Provenance, region: &Region) {
        let (memory, copy) = (&self.memory, (region.object, region.range.start));
        for watch in self.watches.iter_mut().rev().take(MOST_WATCHED) {
            let lasts = memory[region.object].base < watch.first_address;
            if lasts && watch.copies.len() < MOST_COPIES && watch.uncaptured(memory, provenance).is_some() {
                watch.copies.push(copy);
            }
        }
    }

    /// Holds a function that returns `result` to its `captures` attributes.
    pub(super) fn check_returned_pointer(&self, result: &Val) -> Run<()> {
        let Some(watch) = self.watches.last().filter(|watch| watch.depth == self.frames.len()) else {
            return Ok(());
        };
        if let Some(Param { number, .. }) = watch.captured(&self.memory) {
            return undefined!(
                "{} leaves argument {number} in memory, which it promises not to capture",
                watch.name
            );
        }
        let Val::Ptr(pointer) = result else { return Ok(()) };
        match watch.origin(&self.memory, pointer.provenance) {
            Some(Param { captures, number, .. }) if (captures.ret | captures.other).is_empty() => {
                undefined!("{} returns argument {number}, which it promises not to capture", watch.name)
            }
            _ => Ok(()),
        }
    }
}
