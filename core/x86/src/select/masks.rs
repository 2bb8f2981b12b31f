//! Comparing vectors with SSE2, which gives all ones or all zeros in each lane.
//!
//! A vector of `i1` is held as bits, so each such mask is turned into them. A `select` or an extension looks
//! the mask up instead, and the bits go away if nothing else reads them.

use passlens_ir::{self as ir, FloatPredicate, IntPredicate, TypeId, Value};

use super::Selector;
use super::packed::for_lanes;
use super::shape::Kind;
use super::values::{Scalar, Scalars};
use crate::error::Result;
use crate::machine::{Op, Reg, Size};

impl Selector<'_> {
    pub(super) fn packed_comparison(
        &mut self,
        op: ir::Op,
        ty: TypeId,
        operands: &[Value],
    ) -> Result<Option<Scalars>> {
        let compared = self.facts.type_of(operands[0]);
        if !self.is_packed(compared) {
            return Ok(None);
        }
        let lane = self.lane_kind(compared)?;
        let masks = self.each_register(operands, |this, args| match op {
            ir::Op::ICmp(predicate) => this.integer_mask(predicate, lane, args[0], args[1]),
            ir::Op::FCmp(predicate) => this.float_mask(predicate, lane, args[0], args[1]),
            _ => None,
        })?;
        let Some(masks) = masks else { return Ok(None) };
        let bits: Scalars = masks.iter().map(|&mask| self.sign_bits(mask, lane.bits)).collect();
        if let Some(inst) = self.origin.filter(|&inst| self.func[inst].op == op) {
            self.masks.insert(inst, (lane.bits, masks));
        }
        self.regroup(&bits, ty).map(Some)
    }

    fn sign_bits(&mut self, mask: Reg, lane_bits: u32) -> Scalar {
        let mask = if lane_bits == 16 { self.packed(Op::packed("packsswb"), mask, mask) } else { mask };
        let op = for_lanes("movmsk", Kind::float(lane_bits)).filter(|_| lane_bits >= 32);
        let bits = self.unary(op.unwrap_or(Op::packed("pmovmskb")), Size::Long, mask);
        Scalar::in_reg(Kind::int(128 / lane_bits), bits)
    }

    fn invert(&mut self, mask: Reg) -> Reg {
        let ones = self.splat(1, 1);
        self.packed(Op::packed("pxor"), mask, ones)
    }

    pub(super) fn integer_mask(
        &mut self,
        predicate: IntPredicate,
        lane: Kind,
        left: Reg,
        right: Reg,
    ) -> Option<Reg> {
        use IntPredicate::*;
        Some(match predicate {
            Eq => self.packed(for_lanes("pcmpeq", lane)?, left, right),
            Sgt => self.packed(for_lanes("pcmpgt", lane)?, left, right),
            Slt | Ult => self.integer_mask(predicate.swapped(), lane, right, left)?,
            Ugt => {
                let signs = self.splat(lane.bits, 1 << (lane.bits - 1));
                let [left, right] = [left, right].map(|reg| self.packed(Op::packed("pxor"), reg, signs));
                self.integer_mask(Sgt, lane, left, right)?
            }
            _ => {
                let opposite = self.integer_mask(predicate.inverse(), lane, left, right)?;
                self.invert(opposite)
            }
        })
    }

    fn float_mask(&mut self, predicate: FloatPredicate, lane: Kind, left: Reg, right: Reg) -> Option<Reg> {
        use FloatPredicate::*;
        let stem = match predicate {
            Oeq => "cmpeq",
            Olt => "cmplt",
            Ole => "cmple",
            Ord => "cmpord",
            False | True => return None,
            Ogt | Oge => return self.float_mask(predicate.swapped(), lane, right, left),
            One => {
                let (below, above) =
                    (self.float_mask(Olt, lane, left, right)?, self.float_mask(Ogt, lane, left, right)?);
                return Some(self.packed(Op::Orps, below, above));
            }
            _ => {
                let opposite = self.float_mask(predicate.inverse(), lane, left, right)?;
                return Some(self.invert(opposite));
            }
        };
        Some(self.packed(for_lanes(stem, lane)?, left, right))
    }

    /// The masks that a comparison left, and the width of their lanes.
    pub(super) fn masks_of(&self, condition: Value) -> Option<(u32, Vec<Reg>)> {
        self.masks.get(&condition.as_inst()?).cloned()
    }

    pub(super) fn packed_select(&mut self, lane: Kind, operands: &[Value]) -> Result<Option<Vec<Reg>>> {
        let Some((bits, masks)) = self.masks_of(operands[0]) else { return Ok(None) };
        let mut masks = self.resize_lanes(masks, bits, lane.bits, true).into_iter();
        self.each_register(&operands[1..], |this, args| Some(this.blend(masks.next()?, args[0], args[1])))
    }

    pub(super) fn blend(&mut self, mask: Reg, yes: Reg, no: Reg) -> Reg {
        let (yes, no) =
            (self.packed(Op::packed("pand"), yes, mask), self.packed(Op::packed("pandn"), mask, no));
        self.packed(Op::packed("por"), yes, no)
    }
}
