//! All that a library function can do with the machine. Its accesses are checked like the program's.

use std::rc::Rc;

use passlens_ir::float::Float;
use passlens_ir::{
    Access, Align, ApInt, FloatKind, Intrinsic, MemoryEffects, MemoryKind, ModRef, Module, Op, Type, TypeId,
};

use super::{NULL, Runtime, Stream, plain_name, size};
use crate::ending::{Run, undefined, unsupported};
use crate::machine::Mark;
use crate::memory::{Byte, Kind, Life, Object};
use crate::ops::{Operation, float};
use crate::{Machine, Reading, Val};

pub(crate) struct Call<'a> {
    machine: &'a mut Machine,
    /// As the table has it.
    pub name: &'a str,
    /// Whether the headers chose the variant of C23.
    pub is_c23: bool,
    pub operation: Operation<'a>,
    /// What the attributes of the call allow.
    effects: MemoryEffects,
}

/// The arguments, and the target's types.
impl<'a> Call<'a> {
    pub fn new(
        machine: &'a mut Machine,
        name: &'a str,
        operation: Operation<'a>,
        effects: MemoryEffects,
    ) -> Self {
        Self { machine, name: plain_name(name), is_c23: name.starts_with("__isoc23_"), operation, effects }
    }

    /// For work that belongs to no call of the program.
    pub fn bare(machine: &'a mut Machine) -> Self {
        let operation =
            Operation { flags: Default::default(), operands: &[], types: &[], result: TypeId::VOID };
        Self::new(machine, "", operation, MemoryEffects::ANY)
    }

    pub(super) fn arg(&self, index: usize) -> &'a Val {
        &self.operation.operands[index]
    }

    /// An argument that is there and is not null.
    pub(super) fn optional(&self, index: usize) -> Option<&'a Val> {
        self.operation.operands.get(index).filter(|arg| **arg != NULL)
    }

    pub(super) fn number(&self, value: &Val) -> Run<u64> {
        self.machine.number(value, "a value on which a library function depends")
    }

    pub(super) fn word(&self, index: usize) -> Run<u64> {
        self.machine.number(self.arg(index), "an argument of a library function")
    }

    pub(super) fn int(&self, index: usize) -> Run<i32> {
        self.word(index).map(|word| word as i32)
    }

    /// The argument that only the variant with a limit has.
    pub(super) fn limit(&self, index: usize) -> Run<u64> {
        if index < self.operation.operands.len() { self.word(index) } else { Ok(u64::MAX) }
    }

    pub(super) fn text(&mut self, index: usize) -> Run<Vec<u8>> {
        self.string(self.arg(index), u64::MAX)
    }

    /// A number or an address that is about to be printed.
    pub(super) fn reveal(&mut self, value: &Val) -> Run<u64> {
        if let Val::Ptr(pointer) = value {
            self.machine.observe_address(pointer.provenance);
        }
        self.machine.number(value, "an argument of printf")
    }

    pub(super) fn float(&self, value: &Val, ty: TypeId) -> Run<Float> {
        let kind = self.float_kind(ty)?;
        match value.bits(kind.bits()).filter(|bits| bits.unknown.is_zero()) {
            Some(bits) => Ok(float::from_bits(kind, &bits.value)),
            None => self.number(value).and_then(|_| unsupported!("a float that is only partly known")),
        }
    }

    /// An argument of any width.
    pub(super) fn integer(&self, index: usize) -> Run<ApInt> {
        let bits = self.arg(index).bits(self.machine.width(self.operation.types[index])?);
        bits.map_or_else(
            || unsupported!("the exceptions that a conversion of poison raises"),
            |bits| Ok(bits.value),
        )
    }

    pub(super) fn next_vararg(&mut self, list: &Val, ty: TypeId) -> Run<Val> {
        if !self.machine.passes_lists_by_address() {
            return unsupported!("{} on this target", self.name);
        }
        self.machine.next_vararg(list, ty)
    }

    pub(super) fn module(&self) -> &Module {
        self.machine.module()
    }

    pub(super) fn long_bits(&self) -> u32 {
        self.machine.pointer_size() as u32 * 8
    }

    pub(super) fn long(&self) -> TypeId {
        self.module().types.int(self.long_bits())
    }

    pub(super) fn long_double(&self) -> Run<TypeId> {
        let triple = self.module().triple();
        if !triple.is_empty() && !triple.starts_with("x86_64") || triple.contains("windows") {
            return unsupported!("long double on this target");
        }
        Ok(self.module().types.intern(Type::Float(FloatKind::X86Fp80)))
    }

    pub(super) fn float_kind(&self, ty: TypeId) -> Run<FloatKind> {
        self.machine.float_kind(ty)
    }
}

/// Reading and writing memory.
impl Call<'_> {
    pub(super) fn advanced(&self, address: &Val, offset: u64) -> Run<Val> {
        Ok(Val::Ptr(self.machine.pointer(address, "a library function uses", 0)?.plus(offset)))
    }

    /// The value of a byte on which a library function depends.
    pub(super) fn character(&self, byte: Byte) -> Run<u8> {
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

    pub(super) fn byte(&mut self, address: &Val, offset: u64) -> Run<u8> {
        let address = Val::Ptr(self.machine.pointer(address, "a read of", 0)?.plus(offset));
        let region = self.machine.region(&address, 1, ModRef::REF)?;
        // Reading byte by byte costs a step for each four.
        self.spend(if offset % 4 == 3 { 16 } else { 0 });
        self.machine.readable_bytes(&region).and_then(|bytes| self.character(bytes[0]))
    }

    /// The bytes before the first that fails the test, and at most `limit` of them.
    pub(super) fn bytes_while(
        &mut self,
        address: &Val,
        limit: u64,
        test: &dyn Fn(u8) -> bool,
    ) -> Run<Vec<u8>> {
        let bytes = (0..limit).map(|offset| self.byte(address, offset));
        bytes.take_while(|byte| byte.as_ref().map_or(true, |&byte| test(byte))).collect()
    }

    pub(super) fn string(&mut self, address: &Val, limit: u64) -> Run<Vec<u8>> {
        self.bytes_while(address, limit, &|byte| byte != 0)
    }

    pub(super) fn read(&mut self, address: &Val, length: u64) -> Run<Vec<Byte>> {
        self.machine.read_bytes(address, length)
    }

    pub(super) fn write_bytes(&mut self, address: &Val, bytes: &[Byte]) -> Run<()> {
        self.machine.write_bytes(address, bytes)
    }

    pub(super) fn write(&mut self, address: &Val, bytes: &[u8]) -> Run<()> {
        self.write_bytes(address, &bytes.iter().copied().map(Byte::known).collect::<Vec<_>>())
    }

    /// Writes the text and a terminator.
    pub(super) fn write_string(&mut self, address: &Val, text: &[u8]) -> Run<()> {
        self.write(address, &[text, &[0]].concat())
    }

    pub(super) fn load(&mut self, address: &Val, offset: u64, ty: TypeId) -> Run<Val> {
        self.machine.load_value(
            (&self.advanced(address, offset)?, TypeId::PTR),
            ty,
            Access::plain(Align::ONE),
        )
    }

    pub(super) fn load_word(&mut self, address: &Val, offset: u64, ty: TypeId) -> Run<u64> {
        self.load(address, offset, ty).and_then(|value| self.number(&value))
    }

    pub(super) fn store(&mut self, address: &Val, offset: u64, value: &Val, ty: TypeId) -> Run<()> {
        self.machine.store_value(
            (&self.advanced(address, offset)?, TypeId::PTR),
            value,
            ty,
            Access::plain(Align::ONE),
        )
    }

    pub(super) fn copy(&mut self, to: &Val, from: &Val, length: u64, may_overlap: bool) -> Run<()> {
        self.machine.copy_bytes(&[to.clone(), from.clone(), Val::Word(length)], may_overlap)
    }

    pub(super) fn fill(&mut self, address: &Val, byte: Val, length: u64) -> Run<()> {
        self.machine.set_bytes(&[address.clone(), byte, Val::Word(length)])
    }
}

/// Objects.
impl Call<'_> {
    fn object(&self, address: &Val) -> Option<&Object> {
        let memory = self.machine.memory();
        memory.resolve(address).map(|pointer| &memory[memory.object_of(pointer.provenance)])
    }

    pub(super) fn name_of(&self, address: &Val) -> Option<Rc<str>> {
        self.object(address).map(|object| object.name.clone())
    }

    /// Whether it points to an object whose contents are known.
    pub(super) fn is_defined(&self, address: &Val) -> bool {
        let module = self.module();
        let is_declared = |name: &str| module.find_global(name).is_some_and(|it| module[it].is_declaration());
        self.object(address).is_some_and(|it| {
            it.life != Life::Elsewhere && !it.name.strip_prefix('@').is_some_and(is_declared)
        })
    }

    pub(super) fn allocate(&mut self, size: u64, align: u64) -> Run<Val> {
        self.machine.new_block(size, align, self.machine.fresh_byte())
    }

    /// A new block, or null.
    pub(super) fn try_allocate(&mut self, size: u64, align: u64, is_zeroed: bool) -> Run<Val> {
        self.machine.try_block(size, align, if is_zeroed { Byte::ZERO } else { self.machine.fresh_byte() })
    }

    pub(super) fn reallocate(&mut self, block: &Val, size: u64) -> Run<Val> {
        self.machine.reallocate(block, size)
    }

    pub(super) fn free(&mut self, block: &Val) -> Run<Val> {
        self.machine.free(block)
    }

    fn new_object(&mut self, name: &str, size: u64, life: Life) -> Run<Val> {
        let memory = self.machine.memory_mut();
        let object = memory.allocate(name.into(), Kind::Library, size, 16, Byte::ZERO)?;
        memory[object].life = life;
        Ok(Val::Ptr(memory.pointer_to(object)))
    }

    /// A new object that the program cannot look into.
    pub(super) fn opaque(&mut self, name: &str) -> Run<Val> {
        self.new_object(name, 8, Life::Elsewhere)
    }

    /// The library's own object of that name, and whether it has only now been made.
    pub(super) fn own(&mut self, name: &str, size: u64) -> Run<(Val, bool)> {
        if let Some(known) = self.state().objects.get(name) {
            return Ok((known.clone(), false));
        }
        let object = self.new_object(name, size, Life::Live)?;
        self.state().objects.insert(name.into(), object.clone());
        Ok((object, true))
    }

    pub(super) fn own_string(&mut self, text: &str) -> Run<Val> {
        let (string, is_new) = self.own(&format!("\"{text}\""), text.len() as u64 + 1)?;
        if is_new { self.write(&string, text.as_bytes()) } else { Ok(()) }.map(|()| string)
    }

    /// Null if the program never looks at it.
    pub(super) fn errno(&self) -> Val {
        self.machine.errno().map_or(NULL, |object| Val::Ptr(self.machine.memory().pointer_to(object)))
    }

    pub(super) fn set_errno(&mut self, number: i32) {
        if let Some(object) = self.machine.errno().filter(|_| self.effects.get(MemoryKind::Errno).writes()) {
            self.machine.doubt("optimizers do not keep all that the library writes to errno");
            self.machine.memory_mut()[object].overwrite(0, &number.to_le_bytes().map(Byte::known));
        }
    }
}

/// The run as a whole.
impl Call<'_> {
    pub(super) fn state(&mut self) -> &mut Runtime {
        self.machine.runtime_mut()
    }

    /// Whether another run must be able to do the same, so that only what C specifies may show.
    pub(super) fn is_compared(&self) -> bool {
        self.machine.has_outside()
    }

    pub(super) fn steps(&self) -> u64 {
        self.machine.steps()
    }

    pub(super) fn spend(&mut self, bytes: usize) {
        self.machine.spend(bytes);
    }

    pub(super) fn afford(&self, bytes: u64) -> Run<()> {
        self.machine.memory().afford(bytes)
    }

    /// Counts memory that the library holds against the budget.
    pub(super) fn keep(&mut self, bytes: usize) -> Run<()> {
        self.machine.memory_mut().charge(bytes as u64)
    }

    /// Returns the length.
    pub(super) fn print(&mut self, stream: Stream, text: &[u8]) -> Run<Val> {
        if !text.is_empty() && !self.effects.without(MemoryKind::Argument).overall().writes() {
            return undefined!("@{} prints, which its memory attribute forbids", self.name);
        }
        self.keep(text.len())?;
        self.spend(text.len());
        self.state().printed[stream as usize].extend(text);
        Ok(size(text.len()))
    }

    /// Empty at the end of the input.
    pub(super) fn ask_for_input(&mut self) -> Vec<u8> {
        self.state().input.terminal.clone().map(|terminal| terminal(self.machine)).unwrap_or_default()
    }

    pub(super) fn either(&self, value: ApInt, open: ApInt) -> Val {
        self.machine.either(value, open)
    }

    pub(super) fn compute(&mut self, op: Op, operation: Operation) -> Run<Val> {
        self.machine.evaluator().compute(op, operation)
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, operation: Operation) -> Run<Val> {
        self.machine.evaluator().compute_intrinsic(intrinsic, self.name, operation)
    }

    pub(super) fn through_double(&mut self, function: &dyn Fn(&[f64]) -> f64) -> Run<Val> {
        self.machine.evaluator().through_double(self.operation, false, function)
    }

    /// The program's own version of the operator that is called.
    pub(super) fn replacement(&mut self) -> Option<Val> {
        let own = self.module().address_of(super::replacement(self.module(), self.name)?);
        self.machine.constant(own).ok()
    }

    /// An address that stands for the frame of a call under way, or for the place that it returns to.
    pub(super) fn frame_address(&mut self, of_return: bool) -> Run<Val> {
        self.machine.frame_address(self.word(0)?, of_return)
    }

    pub(super) fn mark(&self) -> Run<Mark> {
        self.machine.mark().map_or_else(|| undefined!("a setjmp outside any function"), Ok)
    }

    /// In a whole program, the clauses of each `landingpad` that an exception would meet.
    pub(super) fn landing_pads(&mut self) -> Option<Vec<Vec<Val>>> {
        self.machine.landing_pads()
    }

    pub(super) fn type_id(&self, type_info: &Val) -> u64 {
        self.machine.type_id(type_info)
    }
}
