//! The SSE2 instructions that move lanes: shuffles, and conversions to lanes of another type.

use passlens_ir::{CastOp, IntPredicate, Value};

use super::Selector;
use super::packed::for_lanes;
use super::shape::Kind;
use super::values::Scalar;
use crate::error::Result;
use crate::machine::{Arg, Op, Reg, Size};

impl Selector<'_> {
    pub(super) fn packed_cast(&mut self, op: CastOp, to: Kind, value: Value) -> Result<Option<Vec<Reg>>> {
        let (ty, signed) = (self.facts.type_of(value), op == CastOp::SExt);
        if let Some((bits, masks)) = self.masks_of(value).filter(|_| signed || op == CastOp::ZExt) {
            let masks = self.resize_lanes(masks, bits, to.bits, true);
            let one = self.splat(to.bits, 1);
            let extend = |mask| if signed { mask } else { self.packed(Op::packed("pand"), mask, one) };
            return Ok(Some(masks.into_iter().map(extend).collect()));
        }
        if !self.is_packed(ty) {
            return Ok(None);
        }
        let (from, regs) = (self.lane_kind(ty)?.bits, self.packed_regs(value)?);
        let conversion = match (op, from, to.bits) {
            (CastOp::SiToFp, 32, 32) => "cvtdq2ps",
            (CastOp::FpToSi, 32, 32) => "cvttps2dq",
            (CastOp::Trunc | CastOp::ZExt | CastOp::SExt, ..) => {
                return Ok(Some(self.resize_lanes(regs, from, to.bits, signed)));
            }
            _ => return Ok(None),
        };
        Ok(Some(
            regs.into_iter().map(|reg| self.sse_unary(Op::packed(conversion), Size::Octa, reg)).collect(),
        ))
    }

    /// Doubles or halves the width of the lanes until it is `to`. Registers past the last lane may result.
    pub(super) fn resize_lanes(&mut self, regs: Vec<Reg>, from: u32, to: u32, signed: bool) -> Vec<Reg> {
        if from < to {
            let wider = regs.into_iter().flat_map(|reg| self.widen(reg, from, signed)).collect();
            self.resize_lanes(wider, 2 * from, to, signed)
        } else if from > to {
            let narrower =
                regs.chunks(2).map(|pair| self.narrow([pair[0], pair[pair.len() - 1]], from)).collect();
            self.resize_lanes(narrower, from / 2, to, signed)
        } else {
            regs
        }
    }

    fn widen(&mut self, reg: Reg, bits: u32, signed: bool) -> [Reg; 2] {
        let zero = self.splat(bits, 0);
        let signs =
            signed.then(|| self.integer_mask(IntPredicate::Slt, Kind::int(bits), reg, zero)).flatten();
        let mnemonics = match bits {
            8 => ["punpcklbw", "punpckhbw"],
            16 => ["punpcklwd", "punpckhwd"],
            _ => ["punpckldq", "punpckhdq"],
        };
        mnemonics.map(|mnemonic| self.packed(Op::packed(mnemonic), reg, signs.unwrap_or(zero)))
    }

    fn narrow(&mut self, pair: [Reg; 2], bits: u32) -> Reg {
        if bits == 64 {
            return self.packed(Op::Shufps(0b10_00_10_00), pair[0], pair[1]);
        }
        // Packing saturates, so each lane is first brought into range.
        let shifts =
            ["psll", "psra"].map(|stem| for_lanes(stem, Kind::int(bits)).expect("lanes of 16 or 32 bits"));
        let half = Arg::Imm((bits / 2).into());
        let [low, high] = pair.map(|reg| shifts.into_iter().fold(reg, |reg, op| self.packed(op, reg, half)));
        self.packed(Op::packed(if bits == 32 { "packssdw" } else { "packsswb" }), low, high)
    }

    /// One register of a shuffle, given the vector and the bit at which each of its lanes starts.
    /// SSE2 moves 32 bits at a time, and takes each half of the result from one register.
    pub(super) fn packed_shuffle(
        &mut self,
        origins: &[Option<(&[Scalar], u32)>],
        lane_bits: u32,
    ) -> Option<Reg> {
        let (mut sources, mut choices): ([Option<Scalar>; 2], [Option<u32>; 4]) = Default::default();
        for (origin, start) in origins.iter().zip((0..).step_by(lane_bits as usize)) {
            let Some((pieces, from)) = *origin else { continue };
            for part in (0..lane_bits).step_by(32) {
                let (from, to, piece) = (from % 128 + part, start + part, pieces[from as usize / 128]);
                let source = *sources[to as usize / 64].get_or_insert(piece);
                let choice = *choices[to as usize / 32].get_or_insert(from / 32);
                if (source.low, source.high) != (piece.low, piece.high) || 32 * choice + to % 32 != from {
                    return None;
                }
            }
        }
        let order = (0..4).map(|at| choices[at as usize].unwrap_or(at) << (2 * at)).sum::<u32>() as u8;
        let [low, high] =
            [sources[0].or(sources[1])?, sources[1].or(sources[0])?].map(|it| self.scalar_reg(it));
        Some(match order {
            _ if low != high => self.packed(Op::Shufps(order), low, high),
            0b11_10_01_00 => low,
            _ => self.permute(low, order),
        })
    }
}
