//! Variable arguments. Clang reads a `va_list` itself, so it has the layout of the target, in the
//! state where the registers are used up and every further argument lies in memory.

use passlens_ir::attributes::TypedAttr;
use passlens_ir::{Access, Align, AttrList, TypeId};

use crate::ending::{Run, undefined};
use crate::memory::Byte;
use crate::value::Pointer;
use crate::{Machine, Val};

pub(super) struct VaList {
    pub size: u64,
    /// Where it keeps the pointer to the next argument.
    next: u64,
}

/// The two offsets at the start of an x86-64 list that say that no register is left.
const NO_REGISTER_LEFT: u64 = 48 | 176 << 32;

impl Machine {
    pub(super) fn va_list(&self) -> VaList {
        let triple = self.module().triple();
        let plain = triple.contains("windows") || self.pointer_size() != 8;
        if !plain && (triple.is_empty() || triple.starts_with("x86_64")) {
            VaList { size: 24, next: 8 }
        } else if !plain && triple.starts_with("aarch64") && !triple.contains("apple") {
            VaList { size: 32, next: 0 }
        } else {
            VaList { size: self.pointer_size() as u64, next: 0 }
        }
    }

    pub(crate) fn passes_lists_by_address(&self) -> bool {
        self.va_list().size > self.pointer_size() as u64
    }

    fn slot_align(&self, ty: TypeId) -> u64 {
        self.module().layout.abi_align(ty).bytes().max(self.pointer_size() as u64)
    }

    /// Lays out the arguments after the first `fixed` in a stack object of the callee.
    pub(super) fn spill_varargs(
        &mut self,
        args: &[Val],
        types: &[TypeId],
        fixed: usize,
        attrs: &AttrList,
    ) -> Run<Pointer> {
        let mut bytes = Vec::new();
        for (index, (arg, &ty)) in args.iter().zip(types).enumerate().skip(fixed) {
            let copied = attrs.param(index).typed(TypedAttr::ByVal);
            bytes.resize(
                bytes.len().next_multiple_of(self.slot_align(copied.unwrap_or(ty)) as usize),
                Byte::UNDEF,
            );
            bytes.extend(match copied {
                Some(copied) => self.read_bytes(arg, self.alloc_size(copied)?)?,
                None => self.encode(arg, ty)?,
            });
        }
        bytes.resize(bytes.len().next_multiple_of(self.pointer_size()), Byte::UNDEF);
        let object = self.push_local("the variable arguments".into(), bytes.len() as u64, 64, Byte::ZERO)?;
        self.memory[object].bytes = bytes.into();
        Ok(self.memory.pointer_to(object))
    }

    pub(super) fn start_varargs(&mut self, list: &Val) -> Run<()> {
        let Some(first) = self.frame().varargs else {
            return undefined!("va_start in a function that is not variadic");
        };
        let VaList { size, next } = self.va_list();
        let mut bytes = vec![Byte::ZERO; size as usize];
        Byte::spell(NO_REGISTER_LEFT, Byte::ZERO.provenance, &mut bytes[..next as usize]);
        bytes[next as usize..][..self.pointer_size()]
            .copy_from_slice(&self.encode(&Val::Ptr(first), TypeId::PTR)?);
        self.write_bytes(list, &bytes)
    }

    pub(crate) fn next_vararg(&mut self, list: &Val, ty: TypeId) -> Run<Val> {
        let unaligned = Access::plain(Align::ONE);
        let cell = Val::Ptr(self.pointer(list, "va_arg on", 0)?.plus(self.va_list().next));
        let next = self.load_value((&cell, TypeId::PTR), TypeId::PTR, unaligned)?;
        let next = self.pointer(&next, "va_arg on a list that holds", 0)?;
        let argument = next.plus(next.address.wrapping_neg() % self.slot_align(ty));
        let after = argument.plus(self.store_size(ty)?.next_multiple_of(self.pointer_size() as u64));
        self.store_value((&cell, TypeId::PTR), &Val::Ptr(after), TypeId::PTR, unaligned)?;
        self.load_value((&Val::Ptr(argument), TypeId::PTR), ty, unaligned)
    }
}
