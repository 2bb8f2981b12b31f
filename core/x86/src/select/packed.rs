//! The vector arithmetic that SSE2 has, 128 bits at a time. `None` leaves an operation to go lane by lane.

use passlens_ir::{self as ir, BinOp, IntPredicate, Intrinsic, TypeId, Value};

use super::Selector;
use super::shape::{Class, Kind};
use super::values::{Scalar, Scalars, ones};
use crate::error::Result;
use crate::machine::{Arg, Inst, Op, Packed, Reg, Size};

const WHOLE: Kind = Kind { class: Class::Packed, bits: 128 };

/// The instruction that does `stem` to such lanes.
pub fn for_lanes(stem: &str, lane: Kind) -> Option<Op> {
    let suffix = match (lane.class, lane.bits) {
        (Class::Float, 32) => "ps",
        (Class::Float, _) => "pd",
        (Class::Int, bits) => ["b", "w", "d", "q"].get(bits.ilog2().checked_sub(3)? as usize)?,
        _ => return None,
    };
    Packed::find(stem, suffix).map(Op::Packed)
}

impl Selector<'_> {
    pub(super) fn is_packed(&self, ty: TypeId) -> bool {
        self.module.types.is_vector(ty) && self.leaves(ty).is_ok_and(|it| it[0].kind.class == Class::Packed)
    }

    pub(super) fn packed(&mut self, op: Op, left: Reg, right: impl Into<Arg>) -> Reg {
        self.tied(op, Size::Octa, left, right)
    }

    /// Each two bits of `order` say which 32 bits of `source` come next.
    pub(super) fn permute(&mut self, source: Reg, order: u8) -> Reg {
        let (result, args) = (self.new_reg(true), [source.into(), Arg::Imm(order.into())]);
        self.push(Inst::new(Op::packed("pshufd"), Size::Octa, Some(result), args));
        result
    }

    pub(super) fn splat(&mut self, lane_bits: u32, value: u128) -> Reg {
        self.scalar_reg(Scalar::constant(WHOLE, u128::MAX / ones(lane_bits) * value))
    }

    pub(super) fn packed_regs(&mut self, value: Value) -> Result<Vec<Reg>> {
        Ok(self.value(value)?.into_iter().map(|piece| self.scalar_reg(piece)).collect())
    }

    pub(super) fn held_in(&self, ty: TypeId, regs: &[Reg]) -> Result<Scalars> {
        Ok(self.leaves(ty)?.iter().zip(regs).map(|(leaf, &reg)| Scalar::in_reg(leaf.kind, reg)).collect())
    }

    /// Applies `operation` to the first register of each operand, then to the second, and so on.
    pub(super) fn each_register(
        &mut self,
        operands: &[Value],
        mut operation: impl FnMut(&mut Self, &[Reg]) -> Option<Reg>,
    ) -> Result<Option<Vec<Reg>>> {
        let columns = operands.iter().map(|&operand| self.value(operand)).collect::<Result<Vec<_>>>()?;
        let row = |at: usize| {
            let args: Vec<Reg> = columns.iter().map(|pieces| self.scalar_reg(pieces[at])).collect();
            operation(self, &args)
        };
        Ok((0..columns[0].len()).map(row).collect())
    }

    pub(super) fn packed_operation(
        &mut self,
        op: ir::Op,
        ty: TypeId,
        operands: &[Value],
    ) -> Result<Option<Scalars>> {
        if matches!(op, ir::Op::ICmp(_) | ir::Op::FCmp(_)) {
            return self.packed_comparison(op, ty, operands);
        }
        if !self.is_packed(ty) {
            return Ok(None);
        }
        let lane = self.lane_kind(ty)?;
        let regs = match op {
            ir::Op::FNeg => self.each_register(operands, |this, args| {
                let signs = this.splat(lane.bits, 1 << (lane.bits - 1));
                Some(this.packed(Op::Xorps, args[0], signs))
            })?,
            ir::Op::Binary(op) => {
                let count = self.module.constants.as_splat_int(operands[1]).and_then(|count| count.to_u64());
                self.each_register(operands, |this, args| {
                    this.packed_binary(op, lane, args[0], args[1], count)
                })?
            }
            ir::Op::Select => self.packed_select(lane, operands)?,
            ir::Op::Cast(op) => self.packed_cast(op, lane, operands[0])?,
            _ => None,
        };
        regs.map(|regs| self.held_in(ty, &regs)).transpose()
    }

    /// `count` is what every lane of `right` holds, if that is known.
    fn packed_binary(
        &mut self,
        op: BinOp,
        lane: Kind,
        left: Reg,
        right: Reg,
        count: Option<u64>,
    ) -> Option<Reg> {
        use BinOp::*;
        let (op, right) = match op {
            Mul if lane.bits == 32 => return Some(self.multiply_doublewords(left, right)),
            And | Or | Xor => (Op::Packed(Packed::find("p", op.into())?), right.into()),
            Shl | LShr | AShr => {
                let stem = if op == Shl {
                    "psll"
                } else if op == LShr {
                    "psrl"
                } else {
                    "psra"
                };
                (for_lanes(stem, lane)?, Arg::Imm(count?.min(64) as i64))
            }
            Add => (for_lanes("padd", lane)?, right.into()),
            Sub => (for_lanes("psub", lane)?, right.into()),
            Mul => (for_lanes("pmull", lane)?, right.into()),
            _ => (for_lanes(<&str>::from(op).strip_prefix('f')?, lane)?, right.into()),
        };
        Some(self.packed(op, left, right))
    }

    /// SSE2 multiplies only the even lanes, into 64 bits each.
    fn multiply_doublewords(&mut self, left: Reg, right: Reg) -> Reg {
        let odd = [left, right].map(|reg| self.permute(reg, 0b11_11_01_01));
        let [even, odd] = [[left, right], odd].map(|[left, right]| {
            let products = self.packed(Op::packed("pmuludq"), left, right);
            self.permute(products, 0b10_00)
        });
        self.packed(Op::packed("punpckldq"), even, odd)
    }

    pub(super) fn packed_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: TypeId,
        args: &[Value],
    ) -> Result<Option<Scalars>> {
        use Intrinsic::*;
        let is_known = matches!(intrinsic, SaddSat | UaddSat | SsubSat | UsubSat | Smax | Smin | Umax | Umin)
            || matches!(intrinsic, Abs | Fabs | Sqrt | Fmuladd);
        if !is_known || !self.is_packed(ty) {
            return Ok(None);
        }
        let (lane, args) = (self.lane_kind(ty)?, if intrinsic == Abs { &args[..1] } else { args });
        let regs =
            self.each_register(args, |this, args| this.intrinsic_in_register(intrinsic, lane, args))?;
        regs.map(|regs| self.held_in(ty, &regs)).transpose()
    }

    fn intrinsic_in_register(&mut self, intrinsic: Intrinsic, lane: Kind, args: &[Reg]) -> Option<Reg> {
        use {IntPredicate::*, Intrinsic::*};
        let (stem, picks_first) = match intrinsic {
            Sqrt => return Some(self.sse_unary(for_lanes("sqrt", lane)?, Size::Octa, args[0])),
            Fabs => {
                let magnitudes = self.splat(lane.bits, ones(lane.bits - 1));
                return Some(self.packed(Op::Andps, args[0], magnitudes));
            }
            Fmuladd => {
                let product = self.packed_binary(BinOp::FMul, lane, args[0], args[1], None)?;
                return self.packed_binary(BinOp::FAdd, lane, product, args[2], None);
            }
            Abs => {
                let zero = self.splat(lane.bits, 0);
                let negated = self.packed_binary(BinOp::Sub, lane, zero, args[0], None)?;
                return self.intrinsic_in_register(Smax, lane, &[args[0], negated]);
            }
            SaddSat => ("padds", None),
            UaddSat => ("paddus", None),
            SsubSat => ("psubs", None),
            UsubSat => ("psubus", None),
            Smax => ("pmaxs", Some(Sgt)),
            Smin => ("pmins", Some(Slt)),
            Umax => ("pmaxu", Some(Ugt)),
            _ => ("pminu", Some(Ult)),
        };
        if let Some(op) = for_lanes(stem, lane) {
            return Some(self.packed(op, args[0], args[1]));
        }
        let mask = self.integer_mask(picks_first?, lane, args[0], args[1])?;
        Some(self.blend(mask, args[0], args[1]))
    }

    /// `llvm.x86.sse.NAME` and `llvm.x86.sse2.NAME`, where the name spells an instruction on two vectors or one.
    pub(super) fn sse_intrinsic(
        &mut self,
        name: &str,
        ty: TypeId,
        args: &[Value],
    ) -> Result<Option<Scalars>> {
        let mnemonic = name.trim_end_matches(".128").replace('.', "");
        let is_shift_by_scalar = ["pslli", "psrli", "psrai"].iter().any(|stem| mnemonic.starts_with(stem));
        let mnemonic = if is_shift_by_scalar { mnemonic.replace('i', "") } else { mnemonic };
        let is_suitable = |(at, &arg): (usize, &Value)| match self.facts.type_of(arg) {
            ty if is_shift_by_scalar && at == 1 => ty == TypeId::I32,
            ty => self.kind(ty).is_ok_and(|kind| kind == WHOLE),
        };
        let Some(op) = Packed::find(&mnemonic, "").filter(|_| args.iter().enumerate().all(is_suitable))
        else {
            return Ok(None);
        };
        let (op, kind, mut regs) = (Op::Packed(op), self.kind(ty)?, Vec::new());
        for arg in self.scalars(args)? {
            // A count in a register has 64 bits.
            let arg = if arg.kind.is_sse() { arg } else { self.resize(arg, 64, false) };
            let arg = self.reinterpret(arg, Kind { class: Class::Packed, ..arg.kind });
            regs.push(self.scalar_reg(arg));
        }
        let result = match regs[..] {
            [source] if ty == TypeId::I32 => self.unary(op, Size::Long, source),
            [source] if kind == WHOLE => self.sse_unary(op, Size::Octa, source),
            [left, right] if kind == WHOLE => self.packed(op, left, right),
            _ => return Ok(None),
        };
        self.held_in(ty, &[result]).map(Some)
    }
}
