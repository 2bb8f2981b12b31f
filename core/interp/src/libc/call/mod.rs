//! All that a library function can do with the machine. Its accesses are checked like the program's.

mod access;
mod objects;
mod run;

use passlens_ir::float::Float;
use passlens_ir::{ApInt, FloatKind, MemoryEffects, Module, Type, TypeId};

use super::{NULL, plain_name};
use crate::ending::{Run, unsupported};
use crate::ops::{Operation, float};
use crate::{Machine, Val};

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

    pub fn arg(&self, index: usize) -> &'a Val {
        &self.operation.operands[index]
    }

    /// An argument that is there and is not null.
    pub fn optional(&self, index: usize) -> Option<&'a Val> {
        self.operation.operands.get(index).filter(|arg| **arg != NULL)
    }

    pub fn number(&self, value: &Val) -> Run<u64> {
        self.machine.number(value, "a value on which a library function depends")
    }

    pub fn word(&self, index: usize) -> Run<u64> {
        self.machine.number(self.arg(index), "an argument of a library function")
    }

    pub fn int(&self, index: usize) -> Run<i32> {
        self.word(index).map(|word| word as i32)
    }

    /// The argument that only the variant with a limit has.
    pub fn limit(&self, index: usize) -> Run<u64> {
        if index < self.operation.operands.len() { self.word(index) } else { Ok(u64::MAX) }
    }

    pub fn text(&mut self, index: usize) -> Run<Vec<u8>> {
        self.string(self.arg(index), u64::MAX)
    }

    /// A number or an address that is about to be printed.
    pub fn reveal(&mut self, value: &Val) -> Run<u64> {
        if let Val::Ptr(pointer) = value {
            self.machine.observe_address(pointer.provenance);
        }
        self.machine.number(value, "an argument of printf")
    }

    pub fn float(&self, value: &Val, ty: TypeId) -> Run<Float> {
        let kind = self.float_kind(ty)?;
        match value.bits(kind.bits()).filter(|bits| bits.unknown.is_zero()) {
            Some(bits) => Ok(float::from_bits(kind, &bits.value)),
            None => self.number(value).and_then(|_| unsupported!("a float that is only partly known")),
        }
    }

    /// An argument of any width.
    pub fn integer(&self, index: usize) -> Run<ApInt> {
        let bits = self.arg(index).bits(self.machine.width(self.operation.types[index])?);
        bits.map_or_else(
            || unsupported!("the exceptions that a conversion of poison raises"),
            |bits| Ok(bits.value),
        )
    }

    pub fn next_vararg(&mut self, list: &Val, ty: TypeId) -> Run<Val> {
        if !self.machine.passes_lists_by_address() {
            return unsupported!("{} on this target", self.name);
        }
        self.machine.next_vararg(list, ty)
    }

    pub fn module(&self) -> &Module {
        self.machine.module()
    }

    /// Whether the result is a struct or a vector of just these two types.
    pub fn returns_pair(&self, first: TypeId, second: TypeId) -> bool {
        let (types, result) = (&self.module().types, self.operation.result);
        types.member_count(result) == Some(2)
            && [0, 1].map(|index| types.member(result, index)) == [Some(first), Some(second)]
    }

    pub fn long_bits(&self) -> u32 {
        self.machine.pointer_size() as u32 * 8
    }

    pub fn long(&self) -> TypeId {
        self.module().types.int(self.long_bits())
    }

    pub fn long_double(&self) -> Run<TypeId> {
        let triple = self.module().triple();
        if !triple.is_empty() && !triple.starts_with("x86_64") || triple.contains("windows") {
            return unsupported!("long double on this target");
        }
        Ok(self.module().types.intern(Type::Float(FloatKind::X86Fp80)))
    }

    pub fn float_kind(&self, ty: TypeId) -> Run<FloatKind> {
        self.machine.float_kind(ty)
    }
}
