//! The sizes and members of the types that a run can have values of.

use passlens_ir::{FloatKind, GepStep, Type, TypeId, Value};

use crate::ending::{Run, unsupported};
use crate::ops::GepTerm;
use crate::{Machine, Val};

/// The most bits in one scalar.
const MOST_BITS: u64 = 1 << 16;
/// The most [parts](Machine::parts) in one value.
const MOST_PARTS: u64 = 1 << 17;

impl Machine {
    /// The bits in a scalar, or in one lane of a vector.
    pub fn width(&self, ty: TypeId) -> Run<u32> {
        let module = self.module();
        match module.types[module.types.scalar(ty)] {
            Type::Int(width) if u64::from(width) <= MOST_BITS => Ok(width),
            Type::Float(kind) => Ok(kind.bits()),
            Type::Ptr { address_space } if module.layout.pointer_bits(address_space) <= 64 => {
                Ok(module.layout.pointer_bits(address_space))
            }
            _ => self.reject_type(ty),
        }
    }

    pub fn pointer_size(&self) -> usize {
        self.program.pointer_size
    }

    pub(crate) fn reject_type<T>(&self, ty: TypeId) -> Run<T> {
        unsupported!("values of type {}", self.show_type(ty))
    }

    /// The bytes that a value of the type takes in memory.
    pub(crate) fn store_size(&self, ty: TypeId) -> Run<u64> {
        let size = self.module().layout.store_size(ty).filter(|&size| size <= 8 * MOST_PARTS);
        size.map_or_else(|| self.reject_type(ty), Ok)
    }

    pub(crate) fn alloc_size(&self, ty: TypeId) -> Run<u64> {
        self.module().layout.alloc_size(ty).map_or_else(|| self.reject_type(ty), Ok)
    }

    /// How many 64-bit words, lanes and members a value has, at all levels. An empty struct counts too.
    /// A value with too many is never made.
    pub(crate) fn parts(&self, ty: TypeId) -> Run<u64> {
        let known = self.program.parts.borrow().get(&ty).copied();
        let parts = known.unwrap_or_else(|| {
            let of = |ty| self.parts(ty).unwrap_or(u64::MAX);
            let inside = match &self.module().types[ty] {
                Type::Int(width) => u64::from(width - 1) / 64,
                Type::Struct(it) => it.fields.iter().fold(0, |sum, &field| of(field).saturating_add(sum)),
                &Type::Array { element, len } => of(element).saturating_mul(len),
                &Type::Vector { element, len, .. } => of(element).saturating_mul(len.into()),
                _ => 0,
            };
            *self.program.parts.borrow_mut().entry(ty).or_insert(inside.saturating_add(1))
        });
        if parts <= MOST_PARTS { Ok(parts) } else { self.reject_type(ty) }
    }

    /// `None` for a scalar.
    pub(crate) fn member_count(&self, ty: TypeId) -> Run<Option<usize>> {
        match self.module().types.member_count(ty) {
            Some(count) => self.parts(ty).map(|_| Some(count as usize)),
            None if !self.module().types.is_vector(ty) => Ok(None),
            None => self.reject_type(ty),
        }
    }

    /// A value of type `ty` with each scalar made from its own type.
    pub fn build(&self, ty: TypeId, scalar: &mut dyn FnMut(TypeId) -> Run<Val>) -> Run<Val> {
        let Some(count) = self.member_count(ty)? else { return scalar(ty) };
        let members = (0..count as u64).filter_map(|index| self.module().types.member(ty, index));
        members.map(|member| self.build(member, scalar)).collect::<Run<_>>().map(Val::Members)
    }

    pub(crate) fn float_kind(&self, ty: TypeId) -> Run<FloatKind> {
        let types = &self.module().types;
        match types.float_kind(types.scalar(ty)) {
            Some(FloatKind::PpcFp128) | None => {
                unsupported!("floating-point arithmetic on {}", self.show_type(ty))
            }
            Some(kind) => Ok(kind),
        }
    }

    pub(super) fn packed_width(&self, ty: TypeId) -> Run<u32> {
        let bits = u64::from(self.width(ty)?) * self.member_count(ty)?.unwrap_or(1) as u64;
        if bits <= MOST_BITS { Ok(bits as u32) } else { self.reject_type(ty) }
    }

    pub(super) fn gep_terms(
        &self,
        source: TypeId,
        indices: &[Value],
        types: &[TypeId],
    ) -> Run<Box<[GepTerm]>> {
        let Some(steps) = self.module().gep_steps(source, indices) else {
            return unsupported!("getelementptr into {}", self.show_type(source));
        };
        let term = |(step, &ty)| match step {
            GepStep::Field(offset) => Ok(GepTerm::Field(offset)),
            GepStep::Scaled { stride, .. } => Ok(GepTerm::Scaled { width: self.width(ty)?, stride }),
        };
        steps.into_iter().zip(types).map(term).collect()
    }
}
