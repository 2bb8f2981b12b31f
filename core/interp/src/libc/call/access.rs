//! Reading and writing memory.

use passlens_ir::{Access, Align, ModRef, TypeId};

use super::Call;
use crate::ending::{Run, undefined};
use crate::memory::Byte;
use crate::{Reading, Val};

impl Call<'_> {
    pub fn advanced(&self, address: &Val, offset: u64) -> Run<Val> {
        Ok(Val::Ptr(self.machine.pointer(address, "a library function uses", 0)?.plus(offset)))
    }

    pub fn keeps_choices_open(&self) -> bool {
        self.machine.reading() == Reading::Widest
    }

    /// The value of a byte on which a library function depends.
    pub fn character(&self, byte: Byte) -> Run<u8> {
        // A concrete run only claims what is sure, and one more read of undef may change nothing.
        let tolerated = self.is_compared() && self.machine.reading() == Reading::Concrete && !byte.poison;
        if byte.is_known() || tolerated {
            return Ok(byte.value);
        }
        undefined!(
            "a library function depends on a byte that is {}",
            if byte.poison { "poison" } else { "undef" }
        )
    }

    pub fn byte(&mut self, address: &Val, offset: u64) -> Run<u8> {
        let address = Val::Ptr(self.machine.pointer(address, "a read of", 0)?.plus(offset));
        let region = self.machine.region(&address, 1, ModRef::REF)?;
        // Reading byte by byte costs a step for each four.
        self.spend(if offset % 4 == 3 { 16 } else { 0 });
        self.machine.readable_bytes(&region).and_then(|bytes| self.character(bytes[0]))
    }

    /// The bytes before the first that fails the test, and at most `limit` of them.
    pub fn bytes_while(&mut self, address: &Val, limit: u64, test: &dyn Fn(u8) -> bool) -> Run<Vec<u8>> {
        let bytes = (0..limit).map(|offset| self.byte(address, offset));
        bytes.take_while(|byte| byte.as_ref().map_or(true, |&byte| test(byte))).collect()
    }

    pub fn string(&mut self, address: &Val, limit: u64) -> Run<Vec<u8>> {
        self.bytes_while(address, limit, &|byte| byte != 0)
    }

    pub fn read(&mut self, address: &Val, length: u64) -> Run<Vec<Byte>> {
        self.machine.read_bytes(address, length)
    }

    pub fn write_bytes(&mut self, address: &Val, bytes: &[Byte]) -> Run<()> {
        self.machine.write_bytes(address, bytes)
    }

    pub fn write(&mut self, address: &Val, bytes: &[u8]) -> Run<()> {
        self.write_bytes(address, &bytes.iter().copied().map(Byte::known).collect::<Vec<_>>())
    }

    /// Writes the text and a terminator.
    pub fn write_string(&mut self, address: &Val, text: &[u8]) -> Run<()> {
        self.write(address, &[text, &[0]].concat())
    }

    pub fn load(&mut self, address: &Val, offset: u64, ty: TypeId) -> Run<Val> {
        self.machine.load_value(
            (&self.advanced(address, offset)?, TypeId::PTR),
            ty,
            Access::plain(Align::ONE),
        )
    }

    pub fn load_word(&mut self, address: &Val, offset: u64, ty: TypeId) -> Run<u64> {
        self.load(address, offset, ty).and_then(|value| self.number(&value))
    }

    pub fn store(&mut self, address: &Val, offset: u64, value: &Val, ty: TypeId) -> Run<()> {
        self.machine.store_value(
            (&self.advanced(address, offset)?, TypeId::PTR),
            value,
            ty,
            Access::plain(Align::ONE),
        )
    }

    pub fn copy(&mut self, to: &Val, from: &Val, length: u64, may_overlap: bool) -> Run<()> {
        self.machine.copy_bytes(&[to.clone(), from.clone(), Val::Word(length)], may_overlap)
    }

    pub fn fill(&mut self, address: &Val, byte: Val, length: u64) -> Run<()> {
        self.machine.set_bytes(&[address.clone(), byte, Val::Word(length)])
    }
}
