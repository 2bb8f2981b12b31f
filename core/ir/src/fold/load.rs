//! Reads a value of any type out of the bytes of a constant.

use super::{Folder, MOST_MEMBERS};
use crate::{ApInt, ConstId, ConstKind, Type, TypeId};

impl Folder<'_> {
    pub(super) fn read(self, contents: ConstId, ty: TypeId, offset: u64) -> Option<ConstId> {
        let (layout, constants) = (&self.module.layout, &self.module.constants);
        let size = layout.store_size(ty).filter(|&size| size <= MOST_MEMBERS)?;
        if offset.checked_add(size)? > layout.store_size(self.type_of(contents))? {
            return None;
        }
        let (mut part, mut start) = (contents, offset);
        while self.type_of(part) != ty
            && let Some((member, inner)) = self.member_at(part, start)
            && inner + size <= layout.store_size(self.type_of(member))?
        {
            (part, start) = (member, inner);
        }
        match &self.module.types[ty] {
            _ if self.type_of(part) == ty => Some(part),
            Type::Target { .. } | Type::X86Amx => None,
            _ if self.is_undef(part) => Some(constants.undef(ty)),
            _ if constants.is_zero(part) => Some(constants.zero(ty)),
            Type::Struct(_) | Type::Array { .. } => {
                let count = self.module.types.member_count(ty).filter(|&count| count <= MOST_MEMBERS)?;
                let member = |index| {
                    self.read(
                        part,
                        self.module.types.member(ty, index)?,
                        start + layout.member_offset(ty, index)?,
                    )
                };
                Some(constants.aggregate(ty, &(0..count).map(member).collect::<Option<Vec<_>>>()?))
            }
            _ => self.read_number(part, ty, start, size),
        }
    }

    fn read_number(self, contents: ConstId, ty: TypeId, offset: u64, size: u64) -> Option<ConstId> {
        let width = u32::try_from(size * 8).ok().filter(|&width| width > 0)?;
        let mut bits = ApInt::zero(width);
        for index in 0..size {
            let byte = ApInt::new(width, self.byte_at(contents, offset + index)?.into());
            bits = bits.or(&byte.shl(self.byte_shift(index, size)));
        }
        if self.module.types.is_pointer(ty) {
            return bits.is_zero().then(|| self.module.constants.zero(ty));
        }
        self.with_bits(ty, &bits)
    }

    fn byte_shift(self, index: u64, size: u64) -> u32 {
        8 * if self.module.layout.big_endian { size - 1 - index } else { index } as u32
    }

    /// The last member of a struct or an array that starts at or before `offset`, and the offset in it.
    fn member_at(self, whole: ConstId, offset: u64) -> Option<(ConstId, u64)> {
        let (layout, ty) = (&self.module.layout, self.type_of(whole));
        let index = match self.module.types[ty] {
            Type::Array { element, .. } => offset.checked_div(layout.alloc_size(element)?)?,
            Type::Struct(_) => {
                layout.struct_layout(ty)?.offsets.partition_point(|&start| start <= offset).checked_sub(1)?
                    as u64
            }
            _ => return None,
        };
        Some((self.module.constants.member(whole, index)?, offset - layout.member_offset(ty, index)?))
    }

    /// Zero is picked for padding. The bytes of an address are not known.
    fn byte_at(self, mut contents: ConstId, mut offset: u64) -> Option<u8> {
        while let Some(inner) = self.member_at(contents, offset) {
            (contents, offset) = inner;
        }
        let size = self.module.layout.store_size(self.type_of(contents))?;
        if offset >= size || matches!(self.kind(contents), ConstKind::Zero | ConstKind::Undef) {
            return Some(0);
        }
        let bits = self.bits(contents).filter(|bits| bits.width().is_multiple_of(8))?;
        Some(bits.lshr(self.byte_shift(offset, size)).resize_unsigned(8).to_u64()? as u8)
    }
}
