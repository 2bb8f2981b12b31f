//! The accesses of the second run: stores that race, and aliasing metadata that is false.

use passlens_interp::memory::{ObjectId, Region};
use passlens_interp::{Machine, Site};
use passlens_ir::{MdKind, ModRef};
use rustc_hash::FxHashMap;

use super::Replayer;
use super::accesses::{Accesses, Conflict};

#[derive(Clone, Default)]
pub(super) struct Oversight {
    pub accesses: Accesses,
    /// For stack objects, the cursor when their life last started or ended.
    renewed_at: FxHashMap<ObjectId, usize>,
    /// The first store that is wrong whatever it stores.
    pub offence: Option<(String, Option<Site>)>,
    /// A load may have been speculated, so false metadata on it is harmless until its result is used.
    pub next_read_is_poison: bool,
    remark: Option<String>,
}

fn element(machine: &Machine, object: ObjectId, offset: usize) -> String {
    let object = &machine.memory()[object];
    machine.show_element(machine.memory(), object, &object.bytes, offset).0
}

impl Replayer {
    pub fn accesses(&self) -> &Accesses {
        &self.oversight.accesses
    }

    /// What a reader must know to understand a difference.
    pub fn remarks(&self) -> &[String] {
        self.oversight.remark.as_slice()
    }

    /// Whether the first run has changed the type of memory, and the second may have reordered that.
    pub fn may_rely_on_types(&self) -> bool {
        let (first, second) = (&self.recording.accesses.types, &self.accesses().types);
        let is_optimized_away = second.retypings.is_empty() && !first.has_retyped_callers_memory;
        !first.retypings.is_empty()
            && (self.oversight.remark.is_some() || first.retypings != second.retypings && !is_optimized_away)
    }

    /// The first run's object, if other threads can reach it now.
    pub(super) fn is_shared(&self, machine: &Machine, object: ObjectId) -> Option<ObjectId> {
        let first = self.pairs.first(machine.memory(), object)?;
        let since = *self.recording.trace.shared_since.get(&first)?;
        (since <= self.cursor && self.oversight.renewed_at.get(&object).is_none_or(|&at| at < since))
            .then_some(first)
    }

    pub(super) fn renew(&mut self, object: ObjectId) {
        self.oversight.renewed_at.insert(object, self.cursor);
        self.oversight.accesses.forget(object);
    }

    pub(super) fn note_access(&mut self, machine: &Machine, region: &Region, mode: ModRef) {
        let conflict = self.oversight.accesses.note(machine, region, mode);
        let claim = |Conflict { kind, earlier }| {
            let (metadata, access) = (
                if kind == MdKind::Tbaa { "!tbaa" } else { "!noalias" },
                if earlier.writes() { "store" } else { "load" },
            );
            format!(
                "{metadata} says that it does not alias an earlier {access} of {}",
                element(machine, region.object, region.range.start)
            )
        };
        self.oversight.next_read_is_poison = conflict.is_some() && !mode.writes();
        if let Some(conflict) = conflict.filter(|_| !mode.writes()) {
            self.oversight
                .remark
                .get_or_insert_with(|| format!("a load gives poison, as {}", claim(conflict)));
        } else if mode.writes() && self.oversight.offence.is_none() {
            let false_claim = conflict.filter(|&conflict| self.is_new(machine, region, conflict));
            let offence =
                false_claim.map(|conflict| format!("a store has false metadata: {}", claim(conflict)));
            self.oversight.offence =
                offence.or_else(|| self.race(machine, region)).map(|text| (text, machine.site()));
        }
    }

    /// Whether bytes that both runs write are called invariant by the second alone.
    pub(super) fn is_newly_invariant(&self, region: &Region) -> bool {
        let is_written =
            self.accesses().written.meets(region) && self.recording.accesses.written.meets(region);
        is_written && self.recording.memory()[region.object].invariant.is_empty()
    }

    /// Whether the first run has both accesses, and did not claim that they are apart.
    fn is_new(&self, machine: &Machine, region: &Region, conflict: Conflict) -> bool {
        let first = &self.recording.accesses;
        self.pairs.first(machine.memory(), region.object) == Some(region.object)
            && first.written.meets(region)
            && (conflict.earlier.writes() || first.read.meets(region))
            && (conflict.kind != MdKind::Tbaa
                || first.types.retypings.is_empty()
                    && !first.types.has_mixed(self.recording.module(), region))
    }

    /// A store that the first run did not make, to memory that other threads can see.
    fn race(&self, machine: &Machine, region: &Region) -> Option<String> {
        let first = self.is_shared(machine, region.object)?;
        let offset =
            region.range.clone().find(|&at| !self.recording.trace.shared_writes.contains(first, at))?;
        let name = element(machine, region.object, offset);
        Some(format!(
            "data race: it stores to {name}, which other threads can see, on a run that did not store there before"
        ))
    }
}
