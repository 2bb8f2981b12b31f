//! Conversions between types.

use super::{Folder, MOST_MEMBERS, integer_resize};
use crate::float::Float;
use crate::{ApInt, CastOp, ConstId, ConstKind, Flags, Op, Type, TypeId};

impl Folder<'_> {
    pub(super) fn cast(self, op: CastOp, ty: TypeId, value: ConstId) -> Option<ConstId> {
        if matches!(self.module.types[ty], Type::X86Amx | Type::Target { .. }) {
            return None;
        }
        match op {
            _ if self.is_poison(value) => Some(self.poison(ty)),
            CastOp::Bitcast if self.type_of(value) == ty => Some(value),
            CastOp::Bitcast | CastOp::Trunc if self.is_undef(value) => Some(self.module.constants.undef(ty)),
            CastOp::Bitcast => self.with_bits(ty, &self.bits(value)?),
            _ => self.lanewise(ty, &[value], |ty, lane| self.cast_lane(op, ty, lane[0])),
        }
    }

    fn cast_lane(self, op: CastOp, ty: TypeId, value: ConstId) -> Option<ConstId> {
        let (types, constants) = (&self.module.types, &self.module.constants);
        let or_poison =
            |result: Option<ApInt>| Some(result.map_or(self.poison(ty), |int| constants.apint(int)));
        let is_negative = || self.int(value).is_some_and(ApInt::is_negative);
        match op {
            _ if self.is_poison(value) || self.flags.contains(Flags::NNEG) && is_negative() => {
                or_poison(None)
            }
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt => or_poison(integer_resize(
                self.int(value)?,
                types.int_width(ty)?,
                op == CastOp::SExt,
                self.flags,
            )),
            CastOp::FpTrunc | CastOp::FpExt => {
                self.float_op(ty, [value], |[value]| value.convert(types.float_kind(ty)?))
            }
            CastOp::FpToUi | CastOp::FpToSi => {
                or_poison(self.float(value)?.to_int(types.int_width(ty)?, op == CastOp::FpToSi))
            }
            CastOp::UiToFp | CastOp::SiToFp => {
                let result = Float::from_int(types.float_kind(ty)?, self.int(value)?, op == CastOp::SiToFp)?;
                Some(constants.float(ty, result.bits()))
            }
            CastOp::PtrToInt => match self.numeric_address(self.picked(value)) {
                Some(address) => Some(constants.apint(address.resize_unsigned(types.int_width(ty)?))),
                None => self.symbolic_cast(op, ty, value),
            },
            CastOp::IntToPtr if self.module.layout.is_non_integral(types.address_space(ty)?) => None,
            CastOp::IntToPtr if self.int(value)?.is_zero() => Some(constants.zero(ty)),
            CastOp::IntToPtr => self.symbolic_cast(op, ty, value),
            CastOp::PtrToAddr | CastOp::AddrSpaceCast | CastOp::Bitcast => None,
        }
    }

    fn symbolic_cast(self, op: CastOp, ty: TypeId, value: ConstId) -> Option<ConstId> {
        let can_nest = op == CastOp::IntToPtr || self.is_link_time_constant(self.address(value).base);
        can_nest.then(|| self.expression(Op::Cast(op), Flags::empty(), ty, &[value]))
    }

    /// The position of a lane in the bits of a whole vector.
    fn lane_shift(self, index: u32, len: u32, lane_width: u32) -> u32 {
        lane_width * if self.module.layout.big_endian { len - 1 - index } else { index }
    }

    /// A number or a vector of numbers as one integer. Zero is picked for `undef` and poison.
    pub(super) fn bits(self, value: ConstId) -> Option<ApInt> {
        let width = self.width_of_numbers(self.type_of(value))?;
        match self.kind(value) {
            ConstKind::Int(int) => Some(int.clone()),
            ConstKind::Float(bits) => Some(ApInt::from_u128(width, *bits)),
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => Some(ApInt::zero(width)),
            ConstKind::Splat(_) | ConstKind::Aggregate(_) => {
                let lanes = self.members(value)?;
                let len = lanes.len() as u32;
                lanes.iter().zip(0..).try_fold(ApInt::zero(width), |whole, (&lane, index)| {
                    let shift = self.lane_shift(index, len, width / len);
                    Some(whole.or(&self.bits(lane)?.resize_unsigned(width).shl(shift)))
                })
            }
            _ => None,
        }
    }

    pub(super) fn with_bits(self, ty: TypeId, bits: &ApInt) -> Option<ConstId> {
        let constants = &self.module.constants;
        let width = self.width_of_numbers(ty).filter(|&width| width == bits.width())?;
        match self.module.types[ty] {
            Type::Float(_) => Some(constants.float(ty, bits.to_u128()?)),
            Type::Vector { element, len, .. } => {
                let lane =
                    |index| bits.lshr(self.lane_shift(index, len, width / len)).resize_unsigned(width / len);
                let lanes = (0..len).map(|index| self.with_bits(element, &lane(index)));
                Some(constants.aggregate(ty, &lanes.collect::<Option<Vec<_>>>()?))
            }
            _ => Some(constants.apint(bits.clone())),
        }
    }

    /// The size of a number or a short vector of numbers. The halves of a `ppc_fp128` have no fixed order.
    fn width_of_numbers(self, ty: TypeId) -> Option<u32> {
        let types = &self.module.types;
        let is_number = match types[types.scalar(ty)] {
            Type::Float(kind) => kind != crate::FloatKind::PpcFp128,
            Type::Int(_) => true,
            _ => false,
        };
        let is_short = types.member_count(ty).is_none_or(|count| count <= MOST_MEMBERS);
        u32::try_from(self.module.layout.size_in_bits(ty).filter(|_| is_number && is_short)?).ok()
    }
}
