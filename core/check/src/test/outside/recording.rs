//! A finished call of the first run.

use passlens_interp::memory::{Kind, Memory, ObjectId};
use passlens_interp::outside::{Category, Outcome};
use passlens_interp::{Ending, Machine};
use passlens_ir::{MemoryKind, ModRef, Module};

use super::accesses::Accesses;
use super::record::{Trace, follow_pointers};
use super::{Escaped, Recorder, Snapshot};

pub(crate) struct Recording {
    pub(super) trace: Trace,
    /// For its module, and its memory and output as it has left them.
    pub(super) machine: Machine,
    pub(super) ending: Ending,
    /// The memory that the caller can see afterwards.
    pub(super) left: Snapshot,
    /// What the outside has done, in words.
    pub story: Vec<String>,
    pub accesses: Accesses,
    pub escaped: Escaped,
    /// Whether the caller can reach what the result points to without the result.
    pub result_is_known: bool,
}

impl Recording {
    /// `None` unless the call has ended in a defined way.
    pub fn of(machine: &mut Machine) -> Option<Self> {
        let ending = machine.ending().filter(|ending| ending.is_defined())?.clone();
        let Recorder { trace, mut escaped, accesses, globals, dead_after, story, .. } =
            *machine.take_outside::<Recorder>()?;
        let buffers =
            machine.memory().objects().filter(|(_, object)| object.kind == Kind::Buffer).map(|(id, _)| id);
        let mut visible: Vec<ObjectId> = buffers.chain(escaped.keys().copied()).collect();
        follow_pointers(machine, &mut visible);
        let pointers = if let Ending::Returned(result) = &ending { result.pointers() } else { Vec::new() };
        let mut returned: Vec<ObjectId> =
            pointers.iter().map(|it| machine.memory().object_of(it.provenance)).collect();
        let result_is_known = returned.iter().any(|object| visible.contains(object));
        follow_pointers(machine, &mut returned);
        visible.extend(returned);
        if matches!(ending, Ending::Returned(_)) {
            escaped.extend(
                visible.iter().map(|&object| (object, machine.memory().pointer_to(object).provenance)),
            );
        }
        visible.retain(|object| !dead_after[usize::from(ending == Ending::Threw)].contains(object));
        let left = Snapshot::of(machine, &globals, visible);
        Some(Self {
            trace,
            machine: machine.clone(),
            ending,
            left,
            accesses,
            escaped,
            result_is_known,
            story,
        })
    }

    pub(super) fn memory(&self) -> &Memory {
        self.machine.memory()
    }

    pub(super) fn module(&self) -> &Module {
        self.machine.module()
    }

    /// Whether the outside had no part in it.
    pub fn is_quiet(&self) -> bool {
        self.trace.events.is_empty() && self.trace.confined.is_empty()
    }

    /// Whether it ends in a call that does not return, and that may do anything with memory.
    pub fn ends_in_open_call(&self) -> bool {
        self.trace.events.last().is_some_and(|last| {
            last.category == Category::Call
                && last.response.outcome == Outcome::Halt
                && last.effects.get(MemoryKind::Other) == ModRef::all()
        })
    }
}
