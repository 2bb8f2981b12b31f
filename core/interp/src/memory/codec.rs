//! Bytes, and the conversion of values to and from them.

use num_bigint::{BigInt, Sign};
use passlens_ir::{ApInt, Type, TypeId};
use smallvec::SmallVec;

use super::{Memory, Provenance};
use crate::ending::{Run, unsupported};
use crate::value::{Pointer, Spread, Val};
use crate::{Machine, Reading};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Byte {
    pub value: u8,
    pub unknown: u8,
    pub spread: Spread,
    pub poison: bool,
    pub provenance: Provenance,
}

impl Byte {
    pub const ZERO: Self = Self::known(0);
    pub const UNDEF: Self = Self { unknown: 0xff, ..Self::ZERO };
    pub const POISON: Self = Self { poison: true, ..Self::ZERO };

    pub const fn known(value: u8) -> Self {
        Self { value, unknown: 0, spread: Spread::Free, poison: false, provenance: Provenance::NONE }
    }

    #[inline]
    pub fn is_known(self) -> bool {
        self.unknown == 0 && !self.poison
    }

    /// Writes a known word or a pointer, lowest byte first.
    #[inline]
    pub fn spell(mut word: u64, provenance: Provenance, bytes: &mut [Byte]) {
        for byte in bytes {
            *byte = Byte { provenance, ..Byte::known(word as u8) };
            word >>= 8;
        }
    }

    /// The word or the pointer in up to eight known bytes of one provenance, lowest byte first.
    #[inline]
    pub fn read_word(bytes: &[Byte]) -> Option<Val> {
        let provenance = bytes.first()?.provenance;
        let mut word = 0;
        for byte in bytes.iter().rev() {
            if !byte.is_known() || byte.provenance != provenance {
                return None;
            }
            word = word << 8 | u64::from(byte.value);
        }
        Some(if provenance == Provenance::NONE {
            Val::Word(word)
        } else {
            Val::Ptr(Pointer { address: word, provenance })
        })
    }
}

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
