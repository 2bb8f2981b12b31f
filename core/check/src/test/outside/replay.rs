//! The second run of a pair: holds it to the recording, and gives it the recorded responses.

use std::rc::Rc;

use passlens_interp::memory::{Byte, ObjectId};
use passlens_interp::outside::{
    Category, Handle, Interaction, Observation, Outcome, Outside, Passed, hidden_access, wider_access,
};
use passlens_interp::value::Pointer;
use passlens_interp::{Ending, Machine, Run, Val, is_standard};
use passlens_ir::{Flag, Linkage, MemoryEffects, MemoryKind, ModRef};

use super::matching::{Matcher, Pairs};
use super::oversight::Oversight;
use super::record::written_invariant;
use super::{Change, Event, Recorder, Recording, end, may_sync, printed_length};
use crate::test::inputs::Dice;

pub(super) const LOCALS_DIFFER: &str = "Alive2 does not compare the objects that a function allocates";

#[derive(Clone)]
pub(crate) struct Replayer {
    pub(super) recording: Rc<Recording>,
    /// Makes up the results of the `speculatable` calls that the first run did not make.
    inventor: Recorder,
    /// How many events have come.
    pub(super) cursor: usize,
    version: usize,
    pub(super) pairs: Pairs,
    pub(super) oversight: Oversight,
}

impl Replayer {
    pub fn new(recording: Rc<Recording>, inventor: Recorder, pairs: Pairs) -> Self {
        Self { recording, inventor, cursor: 0, version: 0, pairs, oversight: Oversight::default() }
    }

    pub(super) fn matcher<'a>(&'a self, machine: &'a Machine) -> Matcher<'a> {
        let (first, pairs) = (&self.recording.machine, self.pairs.clone());
        Matcher { first, second: machine, pairs, missed_local: false, objection: None }
    }

    fn replay(&mut self, machine: &mut Machine, interaction: &Interaction) -> Run<Outcome> {
        let recording = self.recording.clone();
        let events = &recording.trace.events;
        let repeated = self.cursor.checked_sub(1).map(|last| &events[last]).filter(|last| last.repeatable);
        let mut objection = None;
        // One callee may be confined at some calls only, and those must not use up the events of the others.
        let mut alike = recording
            .trace
            .confined
            .iter()
            .filter(|it| (&it.what, it.effects) == (&interaction.what, interaction.effects));
        if let Some(next) = events.get(self.cursor).filter(|next| next.what == interaction.what)
            && (interaction.is_event()
                || !alike.any(|event| self.compare(machine, event, interaction).is_ok()))
        {
            match self.compare(machine, next, interaction) {
                Ok(pairs) => {
                    self.cursor += 1;
                    self.version += usize::from(hidden_access(next.effects).writes());
                    return self.accept(machine, next, interaction, pairs);
                }
                Err(difference) => objection = Some(difference),
            }
        }
        let candidates = repeated
            .into_iter()
            .chain(&recording.trace.confined)
            .filter(|event| event.what == interaction.what);
        let mut matches = Vec::new();
        for event in candidates {
            match self.compare(machine, event, interaction) {
                Ok(pairs) => matches.push((event, pairs)),
                Err(difference) => drop(objection.get_or_insert(difference)),
            }
        }
        if matches.iter().any(|(event, _)| event.response != matches[0].0.response) {
            machine.note_uncertainty("a call fits several that the first run made with undefined arguments");
        }
        match matches.into_iter().next() {
            Some((event, _)) if event.category != Category::Call => Ok(Outcome::default()),
            Some((event, pairs)) => self.accept(machine, event, interaction, pairs),
            None => self.reject(machine, interaction, objection),
        }
    }

    /// The pairs with which the interaction is the event, or else how they differ.
    fn compare(
        &self,
        machine: &mut Machine,
        event: &Event,
        interaction: &Interaction,
    ) -> Result<Pairs, String> {
        machine.spend(16);
        let (what, mut matcher) = (&event.what, self.matcher(machine));
        let differing = event
            .args
            .iter()
            .zip(&interaction.args)
            .position(|(first, second)| !matcher.passed(first, second));
        let difference = match differing {
            _ if event.args.len() != interaction.args.len() => {
                Some(format!("{what} has another number of arguments"))
            }
            Some(index) => Some(match matcher.objection.take() {
                Some(objection) => format!("at {what}, {objection}"),
                None => self.describe_argument(machine, event, interaction, index),
            }),
            None => matcher
                .memory(&event.seen)
                .map(|difference| format!("at {what}, which can read it, {difference}")),
        };
        let Matcher { pairs, missed_local, .. } = matcher;
        machine.spend(if differing.is_none() { event.seen.cost() } else { 0 });
        if missed_local {
            machine.dispute(LOCALS_DIFFER);
        }
        let is_ordered = event.category != Category::Call || wider_access(event.effects).writes();
        match difference {
            Some(difference) => Err(difference),
            None if event.version.is_some_and(|version| version != self.version) => {
                machine.dispute("a call reads inaccessible memory that another function has written");
                Err(format!("{what} has moved across a call that may write what it reads"))
            }
            None if is_ordered && event.printed != printed_length(machine) => {
                Err(format!("the output before {what} differs"))
            }
            None => Ok(pairs),
        }
    }

    fn describe_argument(
        &self,
        machine: &Machine,
        event: &Event,
        interaction: &Interaction,
        index: usize,
    ) -> String {
        let what = &event.what;
        let ty = interaction.call.and_then(|call| call.argument_types().get(index).copied());
        match (&event.args[index], &interaction.args[index], ty) {
            (Passed::Value(first), Passed::Value(second), Some(ty)) => {
                let (before, now) = (
                    machine.show_in(self.recording.memory(), first, ty),
                    machine.show_in(machine.memory(), second, ty),
                );
                format!("argument {} of {what} is {now} instead of {before}", index + 1)
            }
            _ if event.category == Category::Volatile => {
                format!("{what} has another {}", ["address", "value"][index])
            }
            _ => format!("operand {} of {what} differs", index + 1),
        }
    }

    /// Does again what the outside did, which the second run's attributes must allow.
    fn accept(
        &mut self,
        machine: &mut Machine,
        event: &Event,
        interaction: &Interaction,
        pairs: Pairs,
    ) -> Run<Outcome> {
        self.pairs = pairs;
        let what = &event.what;
        if hidden_access(event.effects).writes() && !hidden_access(interaction.effects).writes() {
            return end(Ending::Undefined(format!(
                "{what} may have side effects, which attributes now rule out"
            )));
        }
        // An optimizer knows what the standard functions do, and adds attributes that say so.
        let is_known = interaction.call.is_some_and(|call| is_standard(&call.name[1..]));
        if let Some(act) = newly_forbidden(machine, event, interaction).filter(|_| !is_known) {
            return end(Ending::Undefined(format!("{what} may {act}, which attributes now rule out")));
        }
        for change in &event.response.changes {
            let Some(object) = self.pairs.second(self.recording.memory(), change.object) else { continue };
            let is_nofree = || {
                change.bytes.is_none()
                    && event.may_free
                    && !machine.memory()[object].is_local()
                    && machine.is_pledged(Flag::NoFree)
            };
            if event.category == Category::Call && (!allows(machine, interaction, change) || is_nofree()) {
                if is_known {
                    machine.note_uncertainty("a standard function does here what it never does");
                }
                return end(Ending::Undefined(format!(
                    "{what} changes {}, which attributes now rule out",
                    machine.memory()[object].name
                )));
            }
            machine.undergo(object, change.bytes.as_deref());
            self.oversight.accesses.forget(object);
        }
        Ok(match &event.response.outcome {
            Outcome::Value(Val::Ptr(pointer)) => Outcome::Value(self.translate(machine, *pointer)),
            outcome => outcome.clone(),
        })
    }

    fn translate(&self, machine: &mut Machine, pointer: Pointer) -> Val {
        let first = self.recording.memory();
        let object = first.object_of(pointer.provenance);
        if first.pointer_to(object).provenance != pointer.provenance {
            machine.note_uncertainty("a call returns a pointer that is based on a parameter with attributes");
        }
        let Some(counterpart) = self.pairs.second(first, object) else {
            machine.note_uncertainty("a call returns an object that only the first run has");
            return Val::Poison;
        };
        Val::Ptr(
            machine.memory().pointer_to(counterpart).plus(pointer.address.wrapping_sub(first[object].base)),
        )
    }

    /// The first run has no such interaction.
    fn reject(
        &mut self,
        machine: &mut Machine,
        interaction: &Interaction,
        objection: Option<String>,
    ) -> Run<Outcome> {
        let (what, later) = (&interaction.what, &self.recording.trace.events[self.cursor..]);
        if !interaction.is_event() && interaction.call.is_some_and(|call| call.site.has(Flag::Speculatable)) {
            if interaction.result_size() > 0 {
                machine.note_uncertainty("a speculated call promises a dereferenceable result");
            }
            return self.inventor.answer(machine, interaction, &mut Dice::new(&self.inventor.hints, 0, 0.0));
        }
        let callee = interaction
            .call
            .and_then(|call| self.recording.module().find_global(call.name.strip_prefix('@')?));
        if callee
            .is_some_and(|callee| self.recording.module()[callee].linkage == Linkage::AvailableExternally)
        {
            machine.note_uncertainty(
                "a function that the original defines as available_externally is only declared",
            );
        }
        let is_hidden = |effects: MemoryEffects| !effects.get(MemoryKind::Other).writes();
        let next = later.first().filter(|next| next.what != *what);
        if next.is_some_and(|next| is_hidden(next.effects) || is_hidden(interaction.effects))
            && (later.iter().any(|it| it.what == *what)
                || !matches!(self.recording.ending, Ending::Returned(_)))
        {
            machine.dispute("calls that write inaccessible memory have changed places");
        }
        if objection.is_none()
            && [Some(interaction.category), next.map(|next| next.category)]
                .contains(&Some(Category::Synchronization))
        {
            machine.note_uncertainty("fences or atomic operations were merged, moved or removed");
        }
        end(Ending::Diverged(objection.unwrap_or_else(|| match next {
            _ if !interaction.is_event() => {
                format!("{what} is new on this run, and without speculatable it may be undefined behaviour")
            }
            Some(next) => format!("{what} comes in place of {}", next.what),
            None => format!("{what} is new on this run"),
        })))
    }
}

/// What the outside was allowed at the event and no longer is, whether or not it did so on this run.
fn newly_forbidden(machine: &Machine, event: &Event, interaction: &Interaction) -> Option<String> {
    let is_lent = |handle: &&Handle| !handle.may_keep && event.kept.contains(&handle.index);
    let lent = interaction.handles.iter().find(is_lent).filter(|_| wider_access(event.effects).writes());
    let keep = lent.map(|handle| format!("keep argument {}", handle.index + 1));
    keep.or_else(|| (event.may_sync && !may_sync(machine, interaction)).then(|| "synchronize".into()))
}

fn allows(machine: &Machine, interaction: &Interaction, change: &Change) -> bool {
    let handle = interaction.handles.iter().find(|handle| Some(handle.index) == change.via);
    let writes = match handle {
        Some(handle) => {
            handle.access.writes() && machine.permits(handle.pointer.provenance, ModRef::MOD).is_ok()
        }
        None => change.via.is_some() || interaction.effects.get(MemoryKind::Other).writes(),
    };
    writes && (change.bytes.is_some() || interaction.may_free || interaction.may_sync)
}

impl Outside for Replayer {
    fn interact(&mut self, machine: &mut Machine, interaction: &Interaction) -> Run<Outcome> {
        self.replay(machine, interaction)
    }

    fn observe(&mut self, machine: &mut Machine, observation: Observation) -> Run<()> {
        match observation {
            Observation::Access(region, mode) => self.note_access(machine, region, mode),
            Observation::Read(_, bytes) if std::mem::take(&mut self.oversight.next_read_is_poison) => {
                bytes.fill(Byte::POISON)
            }
            Observation::InvariantLoad(region) if self.is_newly_invariant(region) => {
                return written_invariant(machine, region);
            }
            Observation::Lifetime(object) => self.renew(object),
            Observation::ScopesDeclared(list) => {
                self.oversight.accesses.scopes.declare(machine.module(), list)
            }
            Observation::Read(..) | Observation::InvariantLoad(_) => {}
        }
        Ok(())
    }

    fn can_reach(&self, machine: &Machine, object: ObjectId) -> bool {
        self.inventor.has_escaped(object) || self.is_shared(machine, object).is_some()
    }

    fn story(&self) -> &[String] {
        &[]
    }

    fn duplicate(&self) -> Box<dyn Outside> {
        Box::new(self.clone())
    }
}
