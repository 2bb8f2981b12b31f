//! The address arithmetic of `getelementptr`.

use smallvec::SmallVec;

use crate::{Module, Type, TypeId, Value};

/// What one index adds to the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepStep {
    /// The offset of a struct's field.
    Field(u64),
    /// The index, sign-extended or truncated to the index width, times the stride in bytes.
    Scaled { index: Value, stride: u64 },
}

impl Module {
    /// One step for each index; `None` when a size is not fixed.
    pub fn gep_steps(&self, source: TypeId, indices: &[Value]) -> Option<SmallVec<[GepStep; 4]>> {
        let mut steps = SmallVec::new();
        let mut ty = source;
        for (position, &index) in indices.iter().enumerate() {
            if position > 0 && matches!(self.types[ty], Type::Struct(_)) {
                let field = self.constants.as_splat_int(index)?.to_u64()?;
                steps.push(GepStep::Field(self.layout.member_offset(ty, field)?));
                ty = self.types.member(ty, field)?;
            } else {
                let in_vector = position > 0 && self.types.is_vector(ty);
                ty = if position == 0 { ty } else { self.types.member(ty, 0)? };
                let stride = if in_vector { self.layout.store_size(ty) } else { self.layout.alloc_size(ty) };
                steps.push(GepStep::Scaled { index, stride: stride? });
            }
        }
        Some(steps)
    }

    /// The offset in bytes, if every index is constant and nothing overflows the index width.
    pub fn gep_constant_offset(&self, source: TypeId, indices: &[Value], address_space: u32) -> Option<i64> {
        let offset = self.gep_steps(source, indices)?.iter().try_fold(0i64, |sum, step| {
            sum.checked_add(match *step {
                GepStep::Field(offset) => i64::try_from(offset).ok()?,
                GepStep::Scaled { index, stride } => {
                    self.constants.as_splat_int(index)?.to_i64()?.checked_mul(i64::try_from(stride).ok()?)?
                }
            })
        })?;
        let spare_bits = 64u32.saturating_sub(self.layout.index_bits(address_space));
        (offset << spare_bits >> spare_bits == offset).then_some(offset)
    }
}
