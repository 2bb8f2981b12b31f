//! The instructions that move lanes and members about.

use passlens_ir::{Inst, Op, TypeId, Value};

use super::{Encoder, Encoding, Lanes, Scalar, Term, uncovered};

/// The same bits in lanes of another width. A lane is poison if any part of it was.
pub(in crate::prove::encode) fn regroup(lanes: &[Scalar], width: u32, big_endian: bool) -> Lanes {
    let lowest_first = |mut lanes: Lanes| {
        if big_endian {
            lanes.reverse();
        }
        lanes
    };
    let (lanes, old) = (lowest_first(lanes.into()), lanes[0].bits.width());
    let whole = Term::concat_all(&lanes.iter().rev().map(|lane| lane.bits).collect::<Vec<_>>());
    let lane = |low: u32| {
        let parts = &lanes[(low / old) as usize..=((low + width - 1) / old) as usize];
        Scalar { bits: whole.extract(low, width), poison: Term::any(parts.iter().map(|part| part.poison)) }
    };
    lowest_first((0..whole.width()).step_by(width as usize).map(lane).collect())
}

impl Encoder<'_, '_> {
    pub(super) fn bitcast(&mut self, to: TypeId, value: Value) -> Encoding<Lanes> {
        let width = self.width(self.module.types.scalar(to))?;
        Ok(regroup(&self.operand(value)?, width, self.module.layout.big_endian))
    }

    /// How many scalars come before a member.
    fn position(&self, mut ty: TypeId, path: &[u32]) -> Encoding<usize> {
        let mut position = 0;
        for &index in path {
            let member = |index: u32| self.module.types.member(ty, index.into()).expect("it has that member");
            for earlier in 0..index {
                position += self.scalar_types(member(earlier))?.len();
            }
            ty = member(index);
        }
        Ok(position)
    }

    pub(super) fn rearrange(&mut self, inst: &Inst, values: &[Value]) -> Encoding<Lanes> {
        if !inst.op.is_computation() {
            return uncovered!("{}", inst.op.mnemonic());
        }
        let (operands, ty) = (self.operands(values)?, self.module.type_of(self.func(), values[0]));
        let (mut whole, last) = (operands[0].clone(), &operands[operands.len() - 1]);
        // An index may be too narrow for the number of lanes.
        let index = || last[0].bits.resize_unsigned(last[0].bits.width().max(32));
        let number = |lane: usize| Term::int(index().width(), lane as u64);
        let is_outside = || last[0].poison | number(operands[0].len()).ule(index());
        match inst.op {
            Op::ExtractValue(path) => {
                let start = self.position(ty, &self.module.indices[path])?;
                whole = whole[start..][..self.scalar_types(inst.ty)?.len()].into();
            }
            Op::InsertValue(path) => {
                whole[self.position(ty, &self.module.indices[path])?..][..last.len()].copy_from_slice(last);
            }
            Op::ExtractElement => {
                let pick = |rest, (at, &lane)| Scalar::select(index().equals(number(at)), lane, rest);
                whole =
                    Lanes::from_buf([whole.iter().enumerate().fold(whole[0], pick).poison_if(is_outside())]);
            }
            Op::InsertElement => {
                for (at, lane) in whole.iter_mut().enumerate() {
                    *lane = Scalar::select(index().equals(number(at)), operands[1][0], *lane)
                        .poison_if(is_outside());
                }
            }
            _ => {
                whole.extend_from_slice(&operands[1]);
                let pick = |choice: &Scalar| {
                    let at = choice.bits.as_constant().filter(|_| choice.poison == Term::FALSE);
                    let lane = at.and_then(|at| whole.get(at.to_u64()? as usize).copied());
                    lane.unwrap_or(Scalar::poison(whole[0].bits.width()))
                };
                whole = last.iter().map(pick).collect();
            }
        }
        Ok(whole)
    }
}
