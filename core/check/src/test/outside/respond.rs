//! What the outside chooses to do on an interaction.

use passlens_ir::{ApInt, Flag, MdKind, MemoryKind, ModRef, TypeId};

use super::{Change, Recorder, Response};
use crate::test::inputs::Dice;
use passlens_interp::Run;
use passlens_interp::input::Act;
use passlens_interp::memory::{Byte, Life, Object, ObjectId, Provenance};
use passlens_interp::outside::Outcome;
use passlens_interp::outside::{Category, Interaction, USUAL_SIZE, wider_access};
use passlens_interp::value::Pointer;
use passlens_interp::{Machine, Val};

/// The outside writes only so far into an object.
const REACH: usize = 512;
/// How many of its acts are put into words.
const LONGEST_STORY: usize = 6;

/// An object that the outside may change.
struct Target {
    object: ObjectId,
    provenance: Provenance,
    via: Option<usize>,
    freeable: bool,
}

impl Recorder {
    pub(super) fn respond(&mut self, machine: &mut Machine, interaction: &Interaction) -> Run<Response> {
        let number = (self.trace.events.len() + self.trace.confined.len()) as u64;
        let hints = self.hints.clone();
        let mut dice = Dice::new(&hints, self.conduct.seed.wrapping_mul(1_000_003).wrapping_add(number), 0.2);
        let mut changes = Vec::new();
        for target in self.targets(machine, interaction) {
            // Both are thrown for every target, so that dropping one act leaves the others as they were.
            let (frees, writes) = (dice.one_in(3), dice.one_in(2));
            let bytes = scribble(machine, target.object, dice.rng.fork());
            let name = machine.memory()[target.object].name.clone();
            if frees
                && target.freeable
                && self.conduct.does(Act::Free)
                && self.lets_free(machine, interaction, &target)
            {
                self.tell(interaction, !interaction.may_free, &format!("frees {name}"));
                changes.push(Change { object: target.object, via: target.via, bytes: None });
            } else if writes
                && self.conduct.does(Act::Write)
                && self.lets_write(machine, interaction, &target)
            {
                self.tell(interaction, interaction.category != Category::Call, &format!("writes to {name}"));
                changes.push(Change { object: target.object, via: target.via, bytes: Some(bytes) });
            }
        }
        if changes.iter().any(|change| machine.memory()[change.object].is_local()) {
            machine.dispute("Alive2 lets no call change what its caller has allocated");
        }
        let (throws, halts) = (dice.one_in(3), dice.one_in(3));
        let must_throw = !interaction.may_return && !interaction.may_halt;
        let outcome = if interaction.may_throw && (must_throw || throws && self.conduct.does(Act::Throw)) {
            self.tell(interaction, false, "throws");
            machine.dispute("Alive2 lets no call throw");
            Outcome::Throw
        } else if interaction.may_halt && halts && self.conduct.does(Act::Halt) || !interaction.may_return {
            self.tell(interaction, false, "does not return");
            if interaction.may_return && !wider_access(interaction.effects).writes() {
                machine.dispute("Alive2 may take a call without side effects to return");
            }
            Outcome::Halt
        } else {
            self.answer(machine, interaction, &mut dice)?
        };
        Ok(Response { changes, outcome })
    }

    fn tell(&mut self, interaction: &Interaction, by_thread: bool, act: &str) {
        let what = &interaction.what;
        let sentence =
            if by_thread { format!("at {what}, another thread {act}") } else { format!("{what} {act}") };
        if self.story.len() < LONGEST_STORY && !self.story.contains(&sentence) {
            self.story.push(sentence);
        }
    }

    fn targets(&self, machine: &Machine, interaction: &Interaction) -> Vec<Target> {
        let memory = machine.memory();
        let mut targets = Vec::new();
        for handle in interaction.handles.iter().filter(|handle| handle.access.writes()) {
            let provenance = handle.pointer.provenance;
            let object = memory.object_of(provenance);
            // A callee that frees an object has captured it, as far as an optimizer is concerned.
            let freeable = handle.may_free && handle.may_keep && interaction.is_event();
            targets.push(Target { object, provenance, via: Some(handle.index), freeable });
        }
        if interaction.effects.get(MemoryKind::Other).writes()
            || interaction.category == Category::Synchronization
        {
            let others = self
                .reachable(machine, interaction)
                .filter(|(object, _)| targets.iter().all(|it| it.object != *object));
            let is_passed = |object| {
                interaction.handles.iter().any(|it| memory.object_of(it.pointer.provenance) == object)
            };
            let others: Vec<_> = others.collect();
            targets.extend(others.into_iter().map(|(object, provenance)| Target {
                object,
                provenance,
                via: None,
                freeable: !is_passed(object),
            }));
        }
        let can_change = |object: &Object| object.life == Life::Live && !object.read_only && object.size > 0;
        targets.retain(|target| can_change(&memory[target.object]));
        targets
    }

    fn lets_write(&self, machine: &Machine, interaction: &Interaction, target: &Target) -> bool {
        let acquires =
            interaction.effects.get(MemoryKind::Other).writes() && !self.touched.contains(&target.object);
        (interaction.category == Category::Call || acquires)
            && machine.permits(target.provenance, ModRef::MOD).is_ok()
    }

    fn lets_free(&self, machine: &mut Machine, interaction: &Interaction, target: &Target) -> bool {
        let start = Pointer { address: machine.memory()[target.object].base, provenance: target.provenance };
        // Alive2 knows no other threads.
        let by_thread = interaction.may_sync && !machine.choices().defers_to_alive2;
        (interaction.may_free || by_thread) && machine.freeable(start).is_ok()
    }

    /// A result that keeps the promises of the call, most of the time.
    pub(super) fn answer(
        &self,
        machine: &Machine,
        interaction: &Interaction,
        dice: &mut Dice,
    ) -> Run<Outcome> {
        let Some(call) = interaction.call.filter(|call| call.result_type() != TypeId::VOID) else {
            return Ok(Outcome::default());
        };
        let (site, ty, module) = (call.site, call.result_type(), machine.module());
        if let Some(index) = (0..site.args.len()).find(|&index| site.param_has(index, Flag::Returned)) {
            return Ok(Outcome::Argument(index));
        } else if dice.one_in(4) && self.conduct.does(Act::Poison) && !site.ret_has(Flag::NoUndef) {
            return machine.build(ty, &mut |_| Ok(Val::Poison)).map(Outcome::Value);
        } else if module.types.is_pointer(ty) {
            return Ok(self.pointer_answer(machine, interaction, dice));
        }
        let listed = module.metadata.get(call.inst.metadata, MdKind::Range);
        let range = site.ret_attrs().iter().find_map(|set| set.range());
        let range = range.or_else(|| module.md_int(listed?, 0).zip(module.md_int(listed?, 1)));
        let scalar = &mut |ty| match range {
            Some(range) => Ok(Val::int(dice.within(range))),
            None if self.conduct.seed == 0 || module.types.is_pointer(ty) => {
                Ok(Val::int(ApInt::zero(machine.width(ty)?)))
            }
            None => machine.number_value(&dice.number(module, ty), ty),
        };
        machine.build(ty, scalar).map(Outcome::Value)
    }

    fn pointer_answer(&self, machine: &Machine, interaction: &Interaction, dice: &mut Dice) -> Outcome {
        let site = interaction.call.expect("only a call has a result").site;
        let (memory, size) = (machine.memory(), interaction.result_size());
        let may_be_null =
            !site.ret_has(Flag::NonNull) && site.ret_attrs().iter().all(|set| set.dereferenceable() == 0);
        let own = interaction
            .handles
            .iter()
            .filter(|handle| handle.may_return)
            .map(|handle| Outcome::Argument(handle.index));
        let fits = |object: ObjectId| memory[object].life == Life::Live && memory[object].size >= size.max(8);
        // A function that reads no memory cannot have found a pointer that the run has made.
        let findable = |object: ObjectId| {
            self.globals.is_addressable(object)
                && (!self.globals.is_own(memory, object) || interaction.is_event())
        };
        let known = self.escaped.iter().filter(|(object, _)| fits(**object) && findable(**object));
        let known = known.map(|(&object, &provenance)| Pointer { address: memory[object].base, provenance });
        let offset = if dice.one_in(6) { 1 } else { 0 };
        let candidates: Vec<Outcome> =
            own.chain(known.map(|pointer| Outcome::Value(Val::Ptr(pointer.plus(offset))))).collect();
        match dice.pick(&candidates).cloned() {
            _ if may_be_null && dice.one_in(6) => Outcome::Value(Val::Word(0)),
            Some(candidate) if !site.ret_has(Flag::NoAlias) => candidate,
            _ if interaction.is_event() || site.ret_has(Flag::NoAlias) => {
                Outcome::Fresh(size.max(USUAL_SIZE))
            }
            _ => Outcome::Value(Val::Word(0)),
        }
    }
}

/// New contents for an object: small numbers, wherever no pointer and nothing invariant is.
fn scribble(machine: &Machine, object: ObjectId, mut rng: fastrand::Rng) -> Vec<(usize, Byte)> {
    let object = &machine.memory()[object];
    let stride = [1, 4, 4, 4, 8][usize::from(rng.u8(..5))];
    let is_free = |(offset, byte): &(usize, &Byte)| {
        byte.provenance == Provenance::NONE && !object.invariant.iter().any(|range| range.contains(offset))
    };
    let new = |(offset, _)| (offset, Byte::known(if offset % stride == 0 { rng.u8(1..10) } else { 0 }));
    object.bytes.iter().enumerate().take(REACH).filter(is_free).map(new).collect()
}
