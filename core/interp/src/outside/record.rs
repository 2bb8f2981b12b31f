//! The first run of a pair: notes what the outside can see at each occasion, and has it respond.

use std::collections::BTreeMap;
use std::rc::Rc;

use passlens_ir::attributes::TypedAttr;
use passlens_ir::{AttrSet, Flag, MemoryKind, ModRef, Tail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::Claims;
use super::matching::OBJECT_COST;
use super::occasion::{Category, Occasion, hidden_access, wider_access};
use super::{ByteSet, Event, Outcome, Outside, Response, Snapshot};
use crate::ending::{Budget, Ending, Run, end};
use crate::input::{Conduct, Hints};
use crate::memory::{Byte, Kind, Life, Memory, ObjectId, Place, Provenance};
use crate::{Machine, Val};

/// What the replay needs to know of the occasions.
#[derive(Clone, Default)]
pub(super) struct Trace {
    pub events: Vec<Event>,
    /// The calls that are no events, each with different things to see.
    pub confined: Vec<Event>,
    /// For each object that other threads can reach, the number of events since which they can.
    pub shared_since: FxHashMap<ObjectId, usize>,
    /// What was written while other threads could reach it.
    pub shared_writes: ByteSet,
}

/// A finished first run.
pub(crate) struct Recording {
    pub(super) trace: Trace,
    pub(super) memory: Memory,
    pub(super) ending: Ending,
    /// The memory that the caller can see afterwards.
    pub(super) left: Snapshot,
    pub(super) printed: [Vec<u8>; 2],
}

#[derive(Clone)]
pub(crate) struct Recorder {
    pub(super) conduct: Conduct,
    pub(super) hints: Rc<Hints>,
    pub(super) trace: Trace,
    /// The objects that the outside can reach by itself, with the provenance that it has for them.
    pub(super) escaped: BTreeMap<ObjectId, Provenance>,
    /// What the run has accessed since it last let other threads in. They cannot have written it.
    pub(super) touched: FxHashSet<ObjectId>,
    pub(super) claims: Claims,
    pub(super) story: Vec<String>,
    /// The buffers that are not looked at after a return, and after an exception.
    dead_after: [Vec<ObjectId>; 2],
    version: usize,
    most_events: usize,
}

impl Recorder {
    /// For a machine that is about to call its function with `args`.
    pub fn new(machine: &Machine, args: &[Val], conduct: Conduct, hints: Rc<Hints>) -> Self {
        let (memory, attrs) = (&machine.memory, machine.module().attrs_of(machine.program.entry));
        let buffers = |wanted: &dyn Fn(&AttrSet) -> bool| -> Vec<ObjectId> {
            let pointers = args.iter().enumerate().filter(|(index, _)| wanted(attrs.param(*index)));
            pointers.filter_map(|(_, arg)| Some(memory.object_of(memory.resolve(arg)?.provenance))).collect()
        };
        let private = buffers(&|param| param.has(Flag::NoAlias) && param.typed(TypedAttr::ByVal).is_none());
        let writable = buffers(&|param| param.has(Flag::Writable) || param.typed(TypedAttr::SRet).is_some());
        let known = memory
            .objects()
            .filter(|(_, object)| object.kind == Kind::Buffer || hints.is_visible(&object.name));
        let known: Vec<ObjectId> = known.map(|(id, _)| id).collect();
        let shared_since = known.iter().filter(|id| !writable.contains(id)).map(|&id| (id, 0)).collect();
        Self {
            escaped: known
                .iter()
                .filter(|id| !private.contains(id))
                .map(|&id| (id, memory.pointer_to(id).provenance))
                .collect(),
            trace: Trace { shared_since, ..Trace::default() },
            dead_after: [Flag::DeadOnReturn, Flag::DeadOnUnwind]
                .map(|flag| buffers(&|param| param.has(flag))),
            most_events: (machine.step_limit / 8).clamp(100, 50_000) as usize,
            conduct,
            hints,
            touched: FxHashSet::default(),
            claims: Claims::default(),
            story: Vec::new(),
            version: 0,
        }
    }

    pub(super) fn has_escaped(&self, object: ObjectId) -> bool {
        self.escaped.contains_key(&object)
    }

    pub(super) fn note_access(&mut self, machine: &mut Machine, place: &Place, mode: ModRef) -> Run<()> {
        self.touched.insert(place.object);
        if mode.writes() && self.trace.shared_since.contains_key(&place.object) {
            self.trace.shared_writes.insert(place.object, place.range.clone());
        }
        self.claims.note(machine, place, mode)
    }

    pub(super) fn record(&mut self, machine: &mut Machine, occasion: &Occasion) -> Run<Outcome> {
        let mut event = self.observe(machine, occasion);
        let is_same = |other: &&Event| {
            (&other.what, &other.args, other.version, other.effects)
                == (&event.what, &event.args, event.version, event.effects)
                && other.seen == event.seen
        };
        let earlier = match occasion.is_event() {
            true => self
                .trace
                .events
                .last()
                .filter(|last| last.repeatable && last.printed == event.printed)
                .filter(is_same),
            false => self.trace.confined.iter().rev().find(is_same),
        };
        machine.steps += self.trace.confined.len() as u64 / 8;
        if let Some(earlier) = earlier.map(|earlier| earlier.response.clone()) {
            return Ok(if occasion.category == Category::Call {
                self.apply(machine, &earlier)
            } else {
                Outcome::default()
            });
        } else if self.trace.events.len() + self.trace.confined.len() >= self.most_events {
            return end(Ending::Spent(Budget::Events(self.most_events)));
        }
        if occasion.is_event() && occasion.category == Category::Call {
            self.escaped.extend(occasion.handles.iter().filter(|handle| handle.may_keep).map(|handle| {
                (machine.memory.object_of(handle.pointer.provenance), handle.pointer.provenance)
            }));
        }
        event.response = Rc::new(self.respond(machine, occasion)?);
        let outcome = self.apply(machine, &event.response);
        self.version += usize::from(hidden_access(occasion.effects).writes());
        if occasion.is_event() { &mut self.trace.events } else { &mut self.trace.confined }.push(event);
        if occasion.may_sync {
            self.share(machine);
        }
        Ok(outcome)
    }

    fn observe(&mut self, machine: &mut Machine, occasion: &Occasion) -> Event {
        let Occasion { what, category, args, effects, handles, .. } = occasion;
        let readable = handles.iter().filter(|handle| handle.access.reads());
        let mut roots: Vec<ObjectId> =
            readable.map(|handle| machine.memory.object_of(handle.pointer.provenance)).collect();
        let reads_all = effects.get(MemoryKind::Other).reads();
        if reads_all {
            roots.extend(self.reachable(machine, occasion).map(|(object, _)| object));
        }
        let found = if reads_all { follow_pointers(machine, &mut roots) } else { Vec::new() };
        if occasion.is_event() {
            // Whether the callee keeps a pointer that it reads is up to it.
            self.escaped.extend(
                found.into_iter().map(|provenance| (machine.memory.object_of(provenance), provenance)),
            );
        }
        let reads_what_it_writes = wider_access(*effects) == ModRef::all();
        Event {
            what: what.clone(),
            category: *category,
            args: args.clone(),
            effects: *effects,
            seen: Snapshot::of(machine, roots),
            version: (hidden_access(*effects).reads() && !occasion.is_event()).then_some(self.version),
            printed: machine.runtime.printed_length(),
            repeatable: *category == Category::Synchronization
                || *category == Category::Call && !reads_what_it_writes,
            response: Rc::default(),
        }
    }

    /// The escaped objects that the occasion can reach. A tail call stays out of its caller's frame.
    pub(super) fn reachable<'a>(
        &'a self,
        machine: &'a Machine,
        occasion: &Occasion,
    ) -> impl Iterator<Item = (ObjectId, Provenance)> + 'a {
        let tail =
            occasion.call.is_some_and(|call| matches!(call.site.call.tail, Tail::Tail | Tail::MustTail));
        let escaped = self.escaped.iter().map(|(&object, &provenance)| (object, provenance));
        escaped.filter(move |(object, _)| !(tail && machine.own_locals().contains(object)))
    }

    /// From now on other threads can reach whatever has escaped.
    fn share(&mut self, machine: &Machine) {
        self.touched.clear();
        // The frames of other functions may be merged by inlining, which is no new store.
        let lasting =
            |object: &&ObjectId| machine.memory[**object].kind != Kind::Stack || machine.frames.len() == 1;
        for &object in self.escaped.keys().filter(lasting) {
            self.trace.shared_since.entry(object).or_insert(self.trace.events.len());
        }
    }

    fn apply(&mut self, machine: &mut Machine, response: &Response) -> Outcome {
        for change in &response.changes {
            machine.undergo(change.object, change.bytes.as_deref());
            for (offset, _) in change.bytes.iter().flatten() {
                self.claims.written.insert(change.object, *offset..offset + 1);
            }
        }
        response.outcome.clone()
    }
}

/// Adds to `objects` all that their pointers lead to, and returns the provenance of each addition.
fn follow_pointers(machine: &mut Machine, objects: &mut Vec<ObjectId>) -> Vec<Provenance> {
    let mut seen: FxHashSet<ObjectId> = objects.iter().copied().collect();
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(&object) = objects.get(next) {
        next += 1;
        machine.spend(OBJECT_COST + machine.memory[object].bytes.len());
        for byte in machine.memory[object].bytes.iter() {
            if let Some(target) = machine.memory.target_of(byte).filter(|&target| seen.insert(target)) {
                objects.push(target);
                found.push(byte.provenance);
            }
        }
    }
    found
}

impl Machine {
    /// The outside writes `bytes` into an object or, given none, frees it.
    pub(super) fn undergo(&mut self, object: ObjectId, bytes: Option<&[(usize, Byte)]>) {
        match bytes {
            _ if self.memory[object].life != Life::Live => {}
            Some(bytes) => {
                bytes.iter().for_each(|&(offset, byte)| self.memory[object].overwrite(offset, &[byte]))
            }
            None => self.memory.destroy(object),
        }
    }

    /// The record of a first run that has ended.
    pub(crate) fn recording(&mut self) -> Option<Recording> {
        let ending = self.ending.clone()?;
        let Outside::Recording(recorder) = self.outside.as_deref()?.clone() else { return None };
        let buffers =
            self.memory.objects().filter(|(_, object)| object.kind == Kind::Buffer).map(|(id, _)| id);
        let mut visible: Vec<ObjectId> = buffers.chain(recorder.escaped.keys().copied()).collect();
        if let Ending::Returned(result) = &ending {
            visible.extend(result.pointers().iter().map(|pointer| self.memory.object_of(pointer.provenance)));
        }
        follow_pointers(self, &mut visible);
        visible.retain(|object| !recorder.dead_after[usize::from(ending == Ending::Threw)].contains(object));
        let left = Snapshot::of(self, visible);
        Some(Recording {
            trace: recorder.trace,
            memory: self.memory.clone(),
            ending,
            left,
            printed: self.runtime.printed.clone(),
        })
    }
}
