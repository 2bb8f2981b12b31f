//! The first run of a pair: notes what the outside can see at each interaction, and has it respond.

use std::collections::BTreeMap;
use std::rc::Rc;

use passlens_interp::input::Conduct;
use passlens_interp::memory::{Kind, ObjectId, Provenance, Region};
use passlens_interp::outside::{
    Category, Interaction, Observation, Outcome, Outside, hidden_access, wider_access,
};
use passlens_interp::{Budget, Ending, Machine, Reading, Run, Val};
use passlens_ir::attributes::TypedAttr;
use passlens_ir::{AttrSet, Flag, GlobalId, MdKind, MemoryKind, ModRef, Tail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::{Accesses, ByteSet};
use super::matching::OBJECT_COST;
use super::{Event, Response, Snapshot, end, may_sync, printed_length};
use crate::tbaa;
use crate::test::globals::Globals;
use crate::test::inputs::Hints;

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

/// The objects that the outside can reach by itself, with the provenance that it has for them.
pub(crate) type Escaped = BTreeMap<ObjectId, Provenance>;

#[derive(Clone)]
pub(crate) struct Recorder {
    pub(super) conduct: Conduct,
    pub(super) hints: Rc<Hints>,
    pub(super) trace: Trace,
    pub(super) globals: Rc<Globals>,
    pub(super) escaped: Escaped,
    /// What the run has accessed since it last let other threads in. They cannot have written it.
    pub(super) touched: FxHashSet<ObjectId>,
    pub(super) accesses: Accesses,
    /// What the run has written in its own objects, and the outside in any.
    other_writes: ByteSet,
    pub(super) story: Vec<String>,
    /// The buffers that are not looked at after a return, and after an exception.
    pub(super) dead_after: [FxHashSet<ObjectId>; 2],
    version: usize,
}

impl Recorder {
    /// For a machine that is about to call a function. Earlier calls have let `escaped` escape.
    pub(in crate::test) fn new(
        machine: &Machine,
        (function, args): (GlobalId, &[Val]),
        conduct: Conduct,
        hints: Rc<Hints>,
        globals: Rc<Globals>,
        escaped: &Escaped,
    ) -> Self {
        let (memory, attrs) = (machine.memory(), machine.module().attrs_of(function));
        let buffers = |wanted: &dyn Fn(&AttrSet) -> bool| -> FxHashSet<ObjectId> {
            let pointers = args.iter().enumerate().filter(|(index, _)| wanted(attrs.param(*index)));
            pointers.filter_map(|(_, arg)| Some(memory.object_of(memory.resolve(arg)?.provenance))).collect()
        };
        let private = buffers(&|param| param.has(Flag::NoAlias) && param.typed(TypedAttr::ByVal).is_none());
        let writable = buffers(&|param| param.has(Flag::Writable) || param.typed(TypedAttr::SRet).is_some());
        let given = memory.objects().filter(|(_, object)| object.kind == Kind::Buffer).map(|(id, _)| id);
        let known: Vec<ObjectId> = globals.visible.iter().copied().chain(given).collect();
        let shared_since = known.iter().filter(|id| !writable.contains(id)).map(|&id| (id, 0)).collect();
        let public = known.iter().chain(escaped.keys()).filter(|id| !private.contains(id));
        Self {
            escaped: public.map(|&id| (id, memory.pointer_to(id).provenance)).collect(),
            trace: Trace { shared_since, ..Trace::default() },
            dead_after: [Flag::DeadOnReturn, Flag::DeadOnUnwind]
                .map(|flag| buffers(&|param| param.has(flag))),
            conduct,
            hints,
            globals,
            touched: FxHashSet::default(),
            accesses: Accesses::default(),
            other_writes: ByteSet::default(),
            story: Vec::new(),
            version: 0,
        }
    }

    pub(super) fn has_escaped(&self, object: ObjectId) -> bool {
        self.escaped.contains_key(&object)
    }

    /// An optimizer may rely on metadata, so a first run that breaks it is undefined and proves nothing.
    fn note_access(&mut self, machine: &mut Machine, region: &Region, mode: ModRef) -> Run<()> {
        self.touched.insert(region.object);
        if mode.writes() && self.trace.shared_since.contains_key(&region.object) {
            self.trace.shared_writes.insert(region.object, region.range.clone());
        }
        if machine.reading() == Reading::Concrete {
            return Ok(());
        }
        let is_unknown = |tag| !tbaa::is_modelled(machine.module(), tag);
        if machine.current_metadata(MdKind::Tbaa).is_some_and(is_unknown)
            || machine.current_metadata(MdKind::InvariantGroup).is_some()
        {
            machine.note_uncertainty("an access has metadata that the checker does not model");
        }
        if mode.writes() && machine.memory()[region.object].is_local() {
            self.other_writes.insert(region.object, region.range.clone());
        }
        match self.accesses.note(machine, region, mode) {
            Some(conflict) if conflict.kind != MdKind::Tbaa || !mode.writes() => {
                end(Ending::Undefined("two accesses overlap whose metadata says that they do not".into()))
            }
            _ => Ok(()),
        }
    }

    fn record(&mut self, machine: &mut Machine, interaction: &Interaction) -> Run<Outcome> {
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
        let most_events = (machine.step_limit() / 8).clamp(100, 50_000) as usize;
        if let Some(earlier) = earlier.map(|earlier| earlier.response.clone()) {
            return Ok(if interaction.category == Category::Call {
                self.apply(machine, &earlier)
            } else {
                Outcome::default()
            });
        } else if self.trace.events.len() + self.trace.confined.len() >= most_events {
            return end(Ending::Spent(Budget::Events(most_events)));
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
            seen: Snapshot::of(machine, &self.globals, roots),
            version: (hidden_access(*effects).reads() && !interaction.is_event()).then_some(self.version),
            printed: printed_length(machine),
            repeatable: *category == Category::Synchronization
                || *category == Category::Call && !reads_what_it_writes,
            may_sync: may_sync(machine, interaction),
            may_free: interaction.may_free,
            kept: handles.iter().filter(|handle| handle.may_keep).map(|handle| handle.index).collect(),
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
                self.other_writes.insert(change.object, *offset..offset + 1);
                self.accesses.types.clear(change.object, *offset..offset + 1);
            }
        }
        response.outcome.clone()
    }
}

/// Adds to `objects` all that their pointers lead to, and returns the provenance of each addition.
pub(super) fn follow_pointers(machine: &mut Machine, objects: &mut Vec<ObjectId>) -> Vec<Provenance> {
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

/// What `!invariant.load` reads must have been the same all along.
pub(super) fn written_invariant(machine: &Machine, region: &Region) -> Run<()> {
    let name = &machine.memory()[region.object].name;
    end(Ending::Undefined(format!("an invariant load reads {name}, which has been written")))
}

impl Outside for Recorder {
    fn interact(&mut self, machine: &mut Machine, interaction: &Interaction) -> Run<Outcome> {
        self.record(machine, interaction)
    }

    fn observe(&mut self, machine: &mut Machine, observation: Observation) -> Run<()> {
        match observation {
            Observation::Access(region, mode) => self.note_access(machine, region, mode)?,
            Observation::InvariantLoad(region)
                if self.accesses.written.meets(region) || self.other_writes.meets(region) =>
            {
                return written_invariant(machine, region);
            }
            Observation::Lifetime(object) => self.accesses.forget(object),
            Observation::ScopesDeclared(list) => self.accesses.scopes.declare(machine.module(), list),
            Observation::InvariantLoad(_) | Observation::Read(..) => {}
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
