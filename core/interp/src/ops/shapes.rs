//! The sizes and members of types, and the operations that rearrange vectors and aggregates.

use passlens_ir::{ApInt, Type, TypeId};

use super::Operation;
use crate::ending::{Run, unsupported};
use crate::value::{Spread, Val};
use crate::{Machine, Reading};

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

    /// `bitcast`.
    pub(super) fn reinterpret(&mut self, value: &Val, from: TypeId, to: TypeId) -> Run<Val> {
        let (lanes, new_lanes) = (self.member_count(from)?, self.member_count(to)?);
        if lanes == new_lanes {
            Ok(value.clone())
        } else if self.width(from)?.is_multiple_of(8) && self.width(to)?.is_multiple_of(8) {
            let bytes = self.encode(value, from)?;
            self.decode(&bytes, to)
        } else {
            let (packed, _) = self.pack(value, from)?;
            self.unpack(&packed, to)
        }
    }

    pub(crate) fn packed_width(&self, ty: TypeId) -> Run<u32> {
        let bits = u64::from(self.width(ty)?) * self.member_count(ty)?.unwrap_or(1) as u64;
        if bits <= MOST_BITS { Ok(bits as u32) } else { self.reject_type(ty) }
    }

    /// The lowest bit of each lane in the integer that holds them all.
    fn lane_shifts(&self, ty: TypeId) -> Run<Vec<u32>> {
        let mut shifts: Vec<u32> = (0..self.packed_width(ty)?).step_by(self.width(ty)? as usize).collect();
        if self.module().layout.big_endian {
            shifts.reverse();
        }
        Ok(shifts)
    }

    /// All lanes as one integer, and its width.
    pub(crate) fn pack(&mut self, value: &Val, ty: TypeId) -> Run<(Val, u32)> {
        let (width, total) = (self.width(ty)?, self.packed_width(ty)?);
        let (mut packed, mut unknown, mut spread) = (ApInt::zero(total), ApInt::zero(total), None::<Spread>);
        for (lane, shift) in value.lanes().iter().zip(self.lane_shifts(ty)?) {
            let Some(bits) = lane.bits(width) else {
                if value.lanes().iter().any(|lane| *lane != Val::Poison) {
                    self.doubt("lanes that share a byte are only partly poison");
                }
                return Ok((Val::Poison, total));
            };
            packed = packed.or(&bits.value.resize_unsigned(total).shl(shift));
            unknown = unknown.or(&bits.unknown.resize_unsigned(total).shl(shift));
            if !bits.unknown.is_zero() {
                spread = Some(spread.map_or(bits.spread, |spread| spread.join(bits.spread)));
            }
        }
        Ok((Val::partly(packed, unknown, spread.unwrap_or(Spread::Free)), total))
    }

    pub(crate) fn unpack(&self, packed: &Val, ty: TypeId) -> Run<Val> {
        let (width, bits) = (self.width(ty)?, packed.bits(self.packed_width(ty)?));
        let mut shifts = self.lane_shifts(ty)?.into_iter();
        self.build(ty, &mut |_| {
            let (Some(bits), Some(shift)) = (&bits, shifts.next()) else { return Ok(Val::Poison) };
            let piece = |all: &ApInt| all.lshr(shift).resize_unsigned(width);
            Ok(Val::partly(piece(&bits.value), piece(&bits.unknown), bits.spread))
        })
    }

    /// `extractelement`, or `insertelement` when there are three operands.
    pub(super) fn access_element(&mut self, operation: Operation) -> Run<Val> {
        let Operation { operands, types, result, .. } = operation;
        let last = operands.len() - 1;
        let index = operands[last].bits(self.width(types[last])?);
        let index = index.filter(|bits| bits.unknown.is_zero() || self.reading() == Reading::Concrete);
        match index.and_then(|bits| bits.value.to_u64()).filter(|&at| at < operands[0].lanes().len() as u64) {
            None => self.build(result, &mut |_| Ok(Val::Poison)),
            Some(index) if last == 1 => Ok(operands[0].lane(index as usize).clone()),
            Some(index) => Ok(insert(&operands[0], &[index as u32], &operands[1])),
        }
    }
}

pub(super) fn shuffle(operands: &[Val]) -> Val {
    let (first, second) = (operands[0].lanes(), operands[1].lanes());
    let pick = |index: &Val| {
        let index = index.word()? as usize;
        first.get(index).or_else(|| second.get(index - first.len())).cloned()
    };
    Val::Members(operands[2].lanes().iter().map(|index| pick(index).unwrap_or(Val::Poison)).collect())
}

pub(super) fn insert(aggregate: &Val, path: &[u32], member: &Val) -> Val {
    let Some((&index, rest)) = path.split_first() else { return member.clone() };
    let mut members = aggregate.lanes().to_vec();
    members[index as usize] = insert(&members[index as usize], rest, member);
    Val::Members(members.into())
}
