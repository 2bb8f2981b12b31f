//! Vectors of at most 64 bits, such as the `<2 x float>` in which C passes small structs. They are held
//! packed in a general register, and worked on one lane at a time.

use passlens_ir::{BinOp, Op, TypeId, Value};
use smallvec::SmallVec;

use super::Selector;
use super::shape::{Class, Kind};
use super::values::{Scalar, Scalars, Word, ones};
use crate::error::Result;

impl Selector<'_> {
    /// Applies `operation` to scalars, or to each lane of vectors. It is told the kind of its result.
    pub(super) fn lanewise(
        &mut self,
        ty: TypeId,
        operands: &[Value],
        mut operation: impl FnMut(&mut Self, Kind, &[Scalar]) -> Result<Scalar>,
    ) -> Result<Scalar> {
        let (args, kind) = (self.scalars(operands)?, self.kind(ty)?);
        if kind.class != Class::Vector {
            return operation(self, kind, &args);
        }
        let lane_kind = self.lane_kind(ty)?;
        let unpacked = operands.iter().map(|&operand| self.lanes(operand)).collect::<Result<Vec<_>>>()?;
        let mut results = Scalars::new();
        for lane in 0..(kind.bits / lane_kind.bits) as usize {
            // A scalar operand, such as the flag of `llvm.abs`, goes to every lane.
            let args: SmallVec<[Scalar; 3]> =
                unpacked.iter().map(|lanes| lanes[lane % lanes.len()]).collect();
            results.push(operation(self, lane_kind, &args)?);
        }
        Ok(self.pack(&results))
    }

    fn lane_kind(&self, ty: TypeId) -> Result<Kind> {
        self.kind(self.module.types.scalar(ty))
    }

    pub(super) fn lanes(&mut self, value: Value) -> Result<Scalars> {
        let (packed, kind) = (self.scalar(value)?, self.lane_kind(self.facts.type_of(value))?);
        if packed.kind.class != Class::Vector {
            return self.value(value);
        }
        let starts = (0..packed.bits()).step_by(kind.bits as usize);
        Ok(starts.map(|start| self.lane_at(packed, Scalar::int(64, Word::Imm(start.into())), kind)).collect())
    }

    fn lane_at(&mut self, packed: Scalar, start: Scalar, kind: Kind) -> Scalar {
        let lowered = self.binary(BinOp::LShr, packed.truncated(64), start);
        self.reinterpret(lowered.truncated(kind.bits), kind)
    }

    /// The bits of `lane`, moved up to `start`.
    fn lane_bits(&mut self, lane: Scalar, start: Scalar) -> Scalar {
        let bits = self.reinterpret(lane, Kind::int(lane.bits()));
        let bits = self.resize(bits, 64, false);
        self.binary(BinOp::Shl, bits, start)
    }

    pub(super) fn pack(&mut self, lanes: &[Scalar]) -> Scalar {
        let (mut packed, mut bits) = (Scalar::int(64, Word::ZERO), 0);
        for &lane in lanes {
            let placed = self.lane_bits(lane, packed.like(bits.into()));
            packed = self.binary(BinOp::Or, packed, placed);
            bits += lane.bits();
        }
        Scalar::new(Kind { class: Class::Vector, bits }, packed.low)
    }

    /// `extractelement`, `insertelement` and `shufflevector`.
    pub(super) fn rearrange_lanes(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Result<Scalar> {
        let (kind, lane_kind) = (self.kind(ty)?, self.lane_kind(ty)?);
        if op == Op::ShuffleVector {
            return self.shuffle(operands, lane_kind);
        }
        let args = self.scalars(operands)?;
        let index = self.resize(args[args.len() - 1], 64, false);
        let start = self.binary_imm(BinOp::Mul, index, lane_kind.bits);
        if op == Op::ExtractElement {
            return Ok(self.lane_at(args[0], start, lane_kind));
        }
        let hole = self.binary(BinOp::Shl, start.like(ones(lane_kind.bits) as i128), start);
        let others = self.not(hole);
        let kept = self.binary(BinOp::And, args[0].truncated(64), others);
        let placed = self.lane_bits(args[1], start);
        Ok(Scalar::new(kind, self.binary(BinOp::Or, kept, placed).low))
    }

    fn shuffle(&mut self, operands: &[Value], lane_kind: Kind) -> Result<Scalar> {
        let mut sources = self.lanes(operands[0])?;
        sources.extend(self.lanes(operands[1])?);
        let (constants, mask) = (&self.module.constants, operands[2].as_const().expect("a constant mask"));
        let chosen = |entry| sources.get(constants.as_int(entry)?.to_u64()? as usize).copied();
        let entries = (0..).map_while(|lane| constants.member(mask, lane));
        let lanes: Scalars =
            entries.map(|entry| chosen(entry).unwrap_or(Scalar::constant(lane_kind, 0))).collect();
        Ok(self.pack(&lanes))
    }
}
