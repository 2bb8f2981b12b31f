//! Blocks of the heap, and the library's own objects.

use std::rc::Rc;

use passlens_ir::MemoryKind;

use super::Call;
use crate::Val;
use crate::ending::Run;
use crate::libc::NULL;
use crate::memory::{Byte, Kind, Life, Object};

impl Call<'_> {
    fn object(&self, address: &Val) -> Option<&Object> {
        let memory = self.machine.memory();
        memory.resolve(address).map(|pointer| &memory[memory.object_of(pointer.provenance)])
    }

    pub fn name_of(&self, address: &Val) -> Option<Rc<str>> {
        self.object(address).map(|object| object.name.clone())
    }

    /// Whether it points to an object whose contents are known.
    pub fn is_defined(&self, address: &Val) -> bool {
        let module = self.module();
        let is_declared = |name: &str| module.find_global(name).is_some_and(|it| module[it].is_declaration());
        self.object(address).is_some_and(|it| {
            it.life != Life::Elsewhere && !it.name.strip_prefix('@').is_some_and(is_declared)
        })
    }

    pub fn allocate(&mut self, size: u64, align: u64) -> Run<Val> {
        self.machine.new_block(size, align, self.machine.fresh_byte())
    }

    /// A new block, or null.
    pub fn try_allocate(&mut self, size: u64, align: u64, is_zeroed: bool) -> Run<Val> {
        self.machine.try_block(size, align, if is_zeroed { Byte::ZERO } else { self.machine.fresh_byte() })
    }

    pub fn reallocate(&mut self, block: &Val, size: u64) -> Run<Val> {
        self.machine.reallocate(block, size)
    }

    pub fn free(&mut self, block: &Val) -> Run<Val> {
        self.machine.free(block)
    }

    fn new_object(&mut self, name: &str, size: u64, life: Life) -> Run<Val> {
        let memory = self.machine.memory_mut();
        let object = memory.allocate(name.into(), Kind::Library, size, 16, Byte::ZERO)?;
        memory[object].life = life;
        Ok(Val::Ptr(memory.pointer_to(object)))
    }

    /// A new object that the program cannot look into.
    pub fn opaque(&mut self, name: &str) -> Run<Val> {
        self.new_object(name, 8, Life::Elsewhere)
    }

    /// The library's own object of that name, and whether it has only now been made.
    pub fn own(&mut self, name: &str, size: u64) -> Run<(Val, bool)> {
        if let Some(known) = self.state().objects.get(name) {
            return Ok((known.clone(), false));
        }
        let object = self.new_object(name, size, Life::Live)?;
        self.state().objects.insert(name.into(), object.clone());
        Ok((object, true))
    }

    pub fn own_string(&mut self, text: &str) -> Run<Val> {
        let (string, is_new) = self.own(&format!("\"{text}\""), text.len() as u64 + 1)?;
        if is_new { self.write(&string, text.as_bytes()) } else { Ok(()) }.map(|()| string)
    }

    /// Null if the program never looks at it.
    pub fn errno(&self) -> Val {
        self.machine.errno().map_or(NULL, |object| Val::Ptr(self.machine.memory().pointer_to(object)))
    }

    pub fn set_errno(&mut self, number: i32) {
        if let Some(object) = self.machine.errno().filter(|_| self.effects.get(MemoryKind::Errno).writes()) {
            self.machine.doubt("optimizers do not keep all that the library writes to errno");
            self.machine.memory_mut()[object].overwrite(0, &number.to_le_bytes().map(Byte::known));
        }
    }
}
