//! What a model of the outside may ask of a machine, and do to it.

use std::any::Any;

use crate::ending::Run;
use crate::memory::{Byte, Kind, Life, Memory, ObjectId};
use crate::outside::{Outside, USUAL_SIZE};
use crate::{Choices, Machine};

impl Machine {
    /// From the next call on, `outside` plays all that the module only declares.
    pub fn set_outside(&mut self, outside: Box<dyn Outside>) {
        self.outside = Some(outside);
    }

    pub fn outside<T: Outside>(&self) -> Option<&T> {
        (self.outside.as_deref()? as &dyn Any).downcast_ref()
    }

    pub fn take_outside<T: Outside>(&mut self) -> Option<Box<T>> {
        (self.outside.take()? as Box<dyn Any>).downcast().ok()
    }

    /// Lends the outside to `act`. Without one, nothing happens.
    pub(crate) fn with_outside<T: Default>(
        &mut self,
        act: impl FnOnce(&mut Self, &mut dyn Outside) -> Run<T>,
    ) -> Run<T> {
        let Some(mut outside) = self.outside.take() else { return Ok(T::default()) };
        let result = act(self, &mut *outside);
        self.outside = Some(outside);
        result
    }

    pub(crate) fn is_shared(&self, object: ObjectId) -> bool {
        self.outside.as_deref().is_some_and(|outside| outside.can_reach(self, object))
    }

    /// What the outside has done so far, in words.
    pub fn circumstances(&self) -> &[String] {
        self.outside.as_deref().map_or(&[], Outside::story)
    }

    /// Gives zeros to the globals that other modules define.
    pub fn define_foreign_globals(&mut self) {
        let foreign = self.memory.objects().filter(|(_, object)| object.life == Life::Elsewhere);
        for object in foreign.map(|(id, _)| id).collect::<Vec<_>>() {
            self.memory[object].life = Life::Live;
        }
    }

    /// Puts an object at null, for a function in which that is a valid address.
    pub fn map_null(&mut self) -> Run<()> {
        let object = self.memory.allocate("null".into(), Kind::Global, USUAL_SIZE, 1, Byte::ZERO)?;
        self.memory[object].base = 0;
        self.memory.expose(self.memory.pointer_to(object).provenance);
        Ok(())
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The outside writes `bytes` into an object, each at its offset, or, given none, frees it.
    pub fn undergo(&mut self, object: ObjectId, bytes: Option<&[(usize, Byte)]>) {
        match bytes {
            _ if self.memory[object].life != Life::Live => {}
            Some(bytes) => {
                bytes.iter().for_each(|&(offset, byte)| self.memory[object].overwrite(offset, &[byte]))
            }
            None => self.memory.destroy(object),
        }
    }

    /// By [`crate::Stream`], what has been printed and not yet taken.
    pub fn printed(&self) -> &[Vec<u8>; 2] {
        &self.runtime.printed
    }

    pub fn has_allocated(&self) -> bool {
        self.runtime.allocations > 0
    }

    pub fn choices(&self) -> &Choices {
        &self.choices
    }

    pub fn set_choices(&mut self, choices: Choices) {
        self.choices = choices;
    }

    pub fn step_limit(&self) -> u64 {
        self.step_limit
    }

    pub fn set_step_limit(&mut self, steps: u64) {
        self.step_limit = steps;
    }

    /// Why the program might also have done otherwise than this run shows.
    pub fn uncertainty(&self) -> Option<&'static str> {
        self.doubt
    }

    pub fn note_uncertainty(&mut self, reason: &'static str) {
        self.doubt.get_or_insert(reason);
    }
}
