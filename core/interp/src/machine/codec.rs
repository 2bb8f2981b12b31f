//! The conversion of values to and from bytes and packed bits.

use num_bigint::{BigInt, Sign};
use passlens_ir::{ApInt, Type, TypeId};
use smallvec::SmallVec;

use crate::ending::{Run, unsupported};
use crate::memory::{Byte, Memory, Provenance};
use crate::value::{Pointer, Spread, Val};
use crate::{Machine, Reading};

fn to_le_bytes(value: &ApInt) -> impl Iterator<Item = u8> {
    value.to_unsigned().to_bytes_le().1.into_iter().chain(std::iter::repeat(0))
}

fn from_le_bytes(width: u32, bytes: impl Iterator<Item = u8>) -> ApInt {
    ApInt::from_bigint(width, &BigInt::from_bytes_le(Sign::Plus, &bytes.collect::<Vec<_>>()))
}

impl Machine {
    /// The bytes that a store of `value` writes.
    pub(crate) fn encode(&mut self, value: &Val, ty: TypeId) -> Run<Vec<Byte>> {
        // Padding is undef, and LLVM's own tools take it for poison.
        let padding = if self.reading() == Reading::Widest { Byte::POISON } else { Byte::UNDEF };
        let mut bytes = vec![padding; self.store_size(ty)? as usize];
        self.encode_into(value, ty, &mut bytes)?;
        Ok(bytes)
    }

    fn encode_into(&mut self, value: &Val, ty: TypeId, bytes: &mut [Byte]) -> Run<()> {
        if self.is_bit_vector(ty)? {
            let (packed, width) = self.pack(value, ty)?;
            return self.encode_scalar(&packed, width, bytes);
        }
        let Val::Members(members) = value else { return self.encode_scalar(value, self.width(ty)?, bytes) };
        for (index, member) in members.iter().enumerate() {
            let (member_ty, range) = self.member_bytes(ty, index)?;
            self.encode_into(member, member_ty, &mut bytes[range])?;
        }
        Ok(())
    }

    fn encode_scalar(&self, value: &Val, width: u32, bytes: &mut [Byte]) -> Run<()> {
        match value {
            Val::Word(word) => Byte::spell(*word, Provenance::NONE, bytes),
            Val::Ptr(pointer) if width < 64 && pointer.address >> width != 0 => {
                return unsupported!("an address that does not fit a pointer of {width} bits");
            }
            Val::Ptr(pointer) => Byte::spell(pointer.address, pointer.provenance, bytes),
            Val::Bits(bits) => {
                let pieces = to_le_bytes(&bits.value).zip(to_le_bytes(&bits.unknown));
                for (byte, (value, unknown)) in bytes.iter_mut().zip(pieces) {
                    let spread = if unknown == 0 { Spread::Free } else { bits.spread };
                    *byte = Byte { unknown, spread, ..Byte::known(value) };
                }
            }
            Val::Poison | Val::Members(_) => bytes.fill(Byte::POISON),
        }
        // The bits that fill up the last byte are unspecified.
        if let (Some(last), Reading::Widest, spare @ 1..) = (bytes.last_mut(), self.reading(), width % 8) {
            last.spread = if last.unknown == 0 { Spread::Frozen } else { last.spread };
            last.unknown |= 0xff << spare;
        }
        if self.module().layout.big_endian {
            bytes.reverse();
        }
        Ok(())
    }

    /// The value that a load of type `ty` makes of `bytes`.
    pub(crate) fn decode(&mut self, bytes: &[Byte], ty: TypeId) -> Run<Val> {
        if self.is_bit_vector(ty)? {
            let packed = self.decode_scalar(bytes, self.packed_width(ty)?);
            return self.unpack(&packed, ty);
        }
        let Some(count) = self.member_count(ty)? else {
            return Ok(self.decode_scalar(bytes, self.width(ty)?));
        };
        let member = |index| {
            let (member_ty, range) = self.member_bytes(ty, index)?;
            self.decode(&bytes[range], member_ty)
        };
        (0..count).map(member).collect::<Run<_>>().map(Val::Members)
    }

    fn decode_scalar(&mut self, bytes: &[Byte], width: u32) -> Val {
        let value = self.assemble(&self.memory, bytes, width);
        if matches!(value, Val::Word(_) | Val::Bits(_)) {
            for byte in bytes.iter().filter(|byte| byte.provenance != Provenance::NONE) {
                self.observe_address(byte.provenance);
            }
        }
        value
    }

    /// The scalar in some bytes of `memory`, which may be that of another run.
    pub fn assemble(&self, memory: &Memory, bytes: &[Byte], width: u32) -> Val {
        let mut bytes = SmallVec::<[Byte; 8]>::from_slice(bytes);
        if self.module().layout.big_endian {
            bytes.reverse();
        }
        // Fewer bytes than a pointer has are a piece of one, or one of a narrower address space.
        let is_whole = |pointer: Pointer| {
            bytes.len() == self.pointer_size()
                || memory[memory.object_of(pointer.provenance)].spans(pointer.address)
        };
        match (width <= 64 && width.is_multiple_of(8)).then(|| Byte::read_word(&bytes)).flatten() {
            Some(Val::Ptr(pointer)) if !is_whole(pointer) => Val::Word(pointer.address),
            Some(value) => value,
            None if bytes.iter().any(|byte| byte.poison) => Val::Poison,
            None => {
                let spreads = bytes.iter().filter(|byte| byte.unknown != 0).map(|byte| byte.spread);
                Val::partly(
                    from_le_bytes(width, bytes.iter().map(|byte| byte.value)),
                    from_le_bytes(width, bytes.iter().map(|byte| byte.unknown)),
                    spreads.reduce(Spread::join).unwrap_or(Spread::Free),
                )
            }
        }
    }

    /// `bitcast`.
    pub(crate) fn reinterpret(&mut self, value: &Val, from: TypeId, to: TypeId) -> Run<Val> {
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

    /// The lowest bit of each lane in the integer that holds them all.
    fn lane_shifts(&self, ty: TypeId) -> Run<Vec<u32>> {
        let mut shifts: Vec<u32> = (0..self.packed_width(ty)?).step_by(self.width(ty)? as usize).collect();
        if self.module().layout.big_endian {
            shifts.reverse();
        }
        Ok(shifts)
    }

    /// All lanes as one integer, and its width.
    fn pack(&mut self, value: &Val, ty: TypeId) -> Run<(Val, u32)> {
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

    fn unpack(&self, packed: &Val, ty: TypeId) -> Run<Val> {
        let (width, bits) = (self.width(ty)?, packed.bits(self.packed_width(ty)?));
        let mut shifts = self.lane_shifts(ty)?.into_iter();
        self.build(ty, &mut |_| {
            let (Some(bits), Some(shift)) = (&bits, shifts.next()) else { return Ok(Val::Poison) };
            let piece = |all: &ApInt| all.lshr(shift).resize_unsigned(width);
            Ok(Val::partly(piece(&bits.value), piece(&bits.unknown), bits.spread))
        })
    }

    /// Whether `ty` is a vector whose lanes do not start on bytes.
    fn is_bit_vector(&self, ty: TypeId) -> Run<bool> {
        Ok(self.module().types.is_vector(ty) && !self.width(ty)?.is_multiple_of(8))
    }

    /// The type of a member, and where it lies.
    pub(crate) fn member_bytes(&self, ty: TypeId, index: usize) -> Run<(TypeId, std::ops::Range<usize>)> {
        let module = self.module();
        let member = module.types.member(ty, index as u64).expect("a value has the members of its type");
        let size = self.store_size(member)? as usize;
        let start = match module.types[ty] {
            Type::Vector { .. } => index * size,
            _ => module.layout.member_offset(ty, index as u64).expect("the type is sized") as usize,
        };
        Ok((member, start..start + size))
    }
}
