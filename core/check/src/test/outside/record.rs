//! The first run of a pair: notes what the outside can see at each interaction, and has it respond.

use std::collections::BTreeMap;
use std::rc::Rc;

use passlens_ir::attributes::TypedAttr;
use passlens_ir::{AttrSet, Flag, GlobalId, MemoryKind, ModRef, Tail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::Claims;
use super::matching::OBJECT_COST;
use super::{ByteSet, Event, Response, Snapshot, end, printed_length};
use crate::test::inputs::Hints;
use passlens_interp::input::Conduct;
use passlens_interp::memory::{Kind, Memory, ObjectId, Provenance, Region};
use passlens_interp::outside::{Category, Interaction, hidden_access, wider_access};
use passlens_interp::outside::{Observation, Outcome, Outside};
use passlens_interp::{Budget, Reading};
use passlens_interp::{Ending, Run};
use passlens_interp::{Machine, Val};

/// What the replay needs to know of the interactions.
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
    pub fn new(
        machine: &Machine,
        function: GlobalId,
        args: &[Val],
        conduct: Conduct,
        hints: Rc<Hints>,
    ) -> Self {
        let (memory, attrs) = (machine.memory(), machine.module().attrs_of(function));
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
            most_events: (machine.step_limit() / 8).clamp(100, 50_000) as usize,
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

    pub(super) fn note_access(&mut self, machine: &mut Machine, region: &Region, mode: ModRef) -> Run<()> {
        self.touched.insert(region.object);
        if mode.writes() && self.trace.shared_since.contains_key(&region.object) {
            self.trace.shared_writes.insert(region.object, region.range.clone());
        }
        if machine.reading() == Reading::Widest { self.claims.note(machine, region, mode) } else { Ok(()) }
    }

    pub(super) fn record(&mut self, machine: &mut Machine, interaction: &Interaction) -> Run<Outcome> {
        let mut event = self.look(machine, interaction);
        let is_same = |other: &&Event| {
            (&other.what, &other.args, other.version, other.effects)
                == (&event.what, &event.args, event.version, event.effects)
                && other.seen == event.seen
        };
        let earlier = match interaction.is_event() {
            true => self
                .trace
                .events
                .last()
                .filter(|last| last.repeatable && last.printed == event.printed)
                .filter(is_same),
            false => self.trace.confined.iter().rev().find(is_same),
        };
        machine.spend(self.trace.confined.len() * 2);
        if let Some(earlier) = earlier.map(|earlier| earlier.response.clone()) {
            return Ok(if interaction.category == Category::Call {
                self.apply(machine, &earlier)
            } else {
                Outcome::default()
            });
        } else if self.trace.events.len() + self.trace.confined.len() >= self.most_events {
            return end(Ending::Spent(Budget::Events(self.most_events)));
        }
        if interaction.is_event() && interaction.category == Category::Call {
            self.escaped.extend(interaction.handles.iter().filter(|handle| handle.may_keep).map(|handle| {
                (machine.memory().object_of(handle.pointer.provenance), handle.pointer.provenance)
            }));
        }
        event.response = Rc::new(self.respond(machine, interaction)?);
        let outcome = self.apply(machine, &event.response);
        self.version += usize::from(hidden_access(interaction.effects).writes());
        if interaction.is_event() { &mut self.trace.events } else { &mut self.trace.confined }.push(event);
        if interaction.may_sync {
            self.share(machine);
        }
        Ok(outcome)
    }

    fn look(&mut self, machine: &mut Machine, interaction: &Interaction) -> Event {
        let Interaction { what, category, args, effects, handles, .. } = interaction;
        let readable = handles.iter().filter(|handle| handle.access.reads());
        let mut roots: Vec<ObjectId> =
            readable.map(|handle| machine.memory().object_of(handle.pointer.provenance)).collect();
        let reads_all = effects.get(MemoryKind::Other).reads();
        if reads_all {
            roots.extend(self.reachable(machine, interaction).map(|(object, _)| object));
        }
        let found = if reads_all { follow_pointers(machine, &mut roots) } else { Vec::new() };
        if interaction.is_event() {
            // Whether the callee keeps a pointer that it reads is up to it.
            self.escaped.extend(
                found.into_iter().map(|provenance| (machine.memory().object_of(provenance), provenance)),
            );
        }
        let reads_what_it_writes = wider_access(*effects) == ModRef::all();
        Event {
            what: what.clone(),
            category: *category,
            args: args.clone(),
            effects: *effects,
            seen: Snapshot::of(machine, roots),
            version: (hidden_access(*effects).reads() && !interaction.is_event()).then_some(self.version),
            printed: printed_length(machine),
            repeatable: *category == Category::Synchronization
                || *category == Category::Call && !reads_what_it_writes,
            response: Rc::default(),
        }
    }

    /// The escaped objects that the interaction can reach. A tail call stays out of its caller's frame.
    pub(super) fn reachable<'a>(
        &'a self,
        machine: &'a Machine,
        interaction: &Interaction,
    ) -> impl Iterator<Item = (ObjectId, Provenance)> + 'a {
        let tail =
            interaction.call.is_some_and(|call| matches!(call.site.call.tail, Tail::Tail | Tail::MustTail));
        let escaped = self.escaped.iter().map(|(&object, &provenance)| (object, provenance));
        escaped.filter(move |(object, _)| !(tail && machine.own_locals().contains(object)))
    }

    /// From now on other threads can reach whatever has escaped.
    fn share(&mut self, machine: &Machine) {
        self.touched.clear();
        // The frames of other functions may be merged by inlining, which is no new store.
        let lasting = |object: &&ObjectId| {
            machine.memory()[**object].kind != Kind::Stack || machine.backtrace().len() == 1
        };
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
        machine.spend(OBJECT_COST + machine.memory()[object].bytes.len());
        for byte in machine.memory()[object].bytes.iter() {
            if let Some(target) = machine.memory().target_of(byte).filter(|&target| seen.insert(target)) {
                objects.push(target);
                found.push(byte.provenance);
            }
        }
    }
    found
}

impl Outside for Recorder {
    fn interact(&mut self, machine: &mut Machine, interaction: &Interaction) -> Run<Outcome> {
        self.record(machine, interaction)
    }

    fn observe(&mut self, machine: &mut Machine, observation: Observation) -> Run<()> {
        match observation {
            Observation::Access(region, mode) => self.note_access(machine, region, mode)?,
            Observation::InvariantLoad(region) => self.claims.note_invariant(machine, region)?,
            Observation::Lifetime(object) => self.claims.forget(object),
            Observation::ScopesDeclared(list) => self.claims.open_scopes(machine, list),
            Observation::Read(..) => {}
        }
        Ok(())
    }

    fn can_reach(&self, _: &Machine, object: ObjectId) -> bool {
        self.has_escaped(object)
    }

    fn story(&self) -> &[String] {
        &self.story
    }

    fn duplicate(&self) -> Box<dyn Outside> {
        Box::new(self.clone())
    }
}

impl Recording {
    /// The record of a first run that has ended.
    pub fn of(machine: &mut Machine) -> Option<Self> {
        let ending = machine.ending()?.clone();
        let recorder = machine.outside::<Recorder>()?.clone();
        let buffers =
            machine.memory().objects().filter(|(_, object)| object.kind == Kind::Buffer).map(|(id, _)| id);
        let mut visible: Vec<ObjectId> = buffers.chain(recorder.escaped.keys().copied()).collect();
        if let Ending::Returned(result) = &ending {
            visible.extend(
                result.pointers().iter().map(|pointer| machine.memory().object_of(pointer.provenance)),
            );
        }
        follow_pointers(machine, &mut visible);
        visible.retain(|object| !recorder.dead_after[usize::from(ending == Ending::Threw)].contains(object));
        let left = Snapshot::of(machine, visible);
        Some(Recording {
            trace: recorder.trace,
            memory: machine.memory().clone(),
            ending,
            left,
            printed: machine.printed().clone(),
        })
    }
}
