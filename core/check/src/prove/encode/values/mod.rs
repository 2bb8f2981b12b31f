//! The instructions that only compute. A value is a list of scalars: its lanes, or its members at any depth.

mod constants;
mod float;
mod integer;
mod intrinsics;
mod shapes;

use passlens_ir::print::type_to_string;
use passlens_ir::{CastOp, Flags, Inst, Op, Type, TypeId, Value};
use smallvec::SmallVec;

pub(super) use self::shapes::regroup;
use super::memory::PROVENANCE_BITS;
use super::{Encoder, Encoding, Term, uncovered};
use crate::prove::logic::FloatTerm;

const MOST_LANES: usize = 256;
const WIDEST_INTEGER: u32 = 4096;

/// Even poison has bits, which no observer sees.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Scalar {
    pub bits: Term,
    pub poison: Term,
}

pub(crate) type Lanes = SmallVec<[Scalar; 1]>;

impl Scalar {
    pub fn defined(bits: Term) -> Self {
        Self { bits, poison: Term::FALSE }
    }

    pub fn poison(width: u32) -> Self {
        Self { bits: Term::zero(width), poison: Term::TRUE }
    }

    pub fn poison_if(self, condition: Term) -> Self {
        Self { poison: self.poison | condition, ..self }
    }

    pub fn select(condition: Term, then: Self, otherwise: Self) -> Self {
        let bits = condition.select(then.bits, otherwise.bits);
        Self { bits, poison: condition.select(then.poison, otherwise.poison) }
    }
}

/// What an operation on one lane needs to know.
#[derive(Clone, Copy)]
struct Lane<'a> {
    operands: &'a [Term],
    flags: Flags,
    /// The scalar types of the first operand and of the result.
    from: TypeId,
    to: TypeId,
}

impl Lane<'_> {
    /// Whether the instruction has the flag, and `broken` holds.
    fn breaks(self, flag: Flags, broken: impl FnOnce() -> Term) -> Term {
        if self.flags.contains(flag) { broken() } else { Term::FALSE }
    }
}

impl Encoder<'_, '_> {
    /// The bits of a scalar of the type.
    pub(super) fn width(&self, ty: TypeId) -> Encoding<u32> {
        match self.module.types[ty] {
            Type::Int(width) if width <= WIDEST_INTEGER => Ok(width),
            Type::Float(kind) if FloatTerm::supports(kind) => Ok(kind.bits()),
            Type::Ptr { address_space: 0 } => Ok(PROVENANCE_BITS + self.world.objects.pointer_bits),
            _ => uncovered!("the type {}", type_to_string(self.module, ty)),
        }
    }

    /// The type of each scalar in a value.
    pub(super) fn scalar_types(&self, ty: TypeId) -> Encoding<Vec<TypeId>> {
        let types = &self.module.types;
        let count = match types[ty] {
            Type::Void | Type::Metadata => 0,
            Type::Vector { scalable: true, .. } => return uncovered!("scalable vectors"),
            _ => match types.member_count(ty) {
                Some(count) => count,
                None => return self.width(ty).map(|_| vec![ty]),
            },
        };
        let mut scalars = Vec::new();
        for index in 0..count {
            scalars.extend(self.scalar_types(types.member(ty, index).expect("it has members"))?);
            if scalars.len().max(index as usize) > MOST_LANES {
                return uncovered!("values of more than {MOST_LANES} scalars");
            }
        }
        Ok(scalars)
    }

    /// Applies `rule` to each lane, whose result is also poison if an operand is. A scalar stands for every lane.
    fn lanewise(
        &mut self,
        inst: &Inst,
        values: &[Value],
        mut rule: impl FnMut(&mut Self, Lane) -> Encoding<Scalar>,
    ) -> Encoding<Lanes> {
        let (operands, types) = (self.operands(values)?, &self.module.types);
        let (from, to) = (types.scalar(self.module.type_of(self.func(), values[0])), types.scalar(inst.ty));
        let lanes = 0..operands.iter().map(Lanes::len).max().unwrap_or(0);
        let lane = |index: usize| {
            let scalars = || operands.iter().map(|operand| operand[index.min(operand.len() - 1)]);
            let bits: Vec<Term> = scalars().map(|scalar| scalar.bits).collect();
            let result = rule(self, Lane { operands: &bits, flags: inst.flags, from, to })?;
            Ok(result.poison_if(Term::any(scalars().map(|scalar| scalar.poison))))
        };
        lanes.map(lane).collect()
    }

    pub(super) fn compute(&mut self, inst: &Inst, values: &[Value]) -> Encoding<Lanes> {
        self.scalar_types(inst.ty)?;
        match inst.op {
            Op::Binary(op) if op.is_float() => {
                self.lanewise(inst, values, |it, lane| it.float_binary(op, lane))
            }
            Op::Binary(op) => {
                if op.is_division() {
                    self.check_division(op, values)?;
                }
                self.lanewise(inst, values, |_, lane| Ok(integer::binary(op, lane)))
            }
            Op::FNeg => self.lanewise(inst, values, |it, lane| it.on_signs(lane, |x| x[0].negated())),
            Op::FCmp(predicate) => self.lanewise(inst, values, |it, lane| it.float_compare(predicate, lane)),
            Op::ICmp(predicate) => self.lanewise(inst, values, |it, lane| {
                let [left, right] = [lane.operands[0], lane.operands[1]];
                let [left, right] =
                    if lane.from == TypeId::PTR { it.compared_addresses(left, right) } else { [left, right] };
                let poison = lane.breaks(Flags::SAMESIGN, || left.is_negative() ^ right.is_negative());
                Ok(Scalar { bits: integer::compare(predicate, left, right), poison })
            }),
            Op::Cast(CastOp::Bitcast) => self.bitcast(inst.ty, values[0]),
            Op::Cast(op) => self.lanewise(inst, values, |it, lane| it.cast(op, lane)),
            Op::Gep { source } => self.gep(inst, source, values),
            Op::Select => {
                let [condition, then, otherwise] = &self.operands(values)?[..] else { unreachable!() };
                let lane = |index: usize| {
                    let condition = condition[index.min(condition.len() - 1)];
                    Scalar::select(condition.bits, then[index], otherwise[index]).poison_if(condition.poison)
                };
                self.obey_fast_math(inst, (0..then.len()).map(lane).collect())
            }
            Op::Freeze => Ok(self.operand(values[0])?.into_iter().map(|lane| self.freeze(lane)).collect()),
            _ => self.rearrange(inst, values),
        }
    }

    fn freeze(&mut self, scalar: Scalar) -> Scalar {
        let Scalar { bits, poison } = self.world.pick(self.side, scalar);
        if poison == Term::FALSE {
            return Scalar::defined(bits);
        }
        Scalar::defined(poison.select(self.world.choose(self.side, &[], scalar.bits), bits))
    }

    fn cast(&mut self, op: CastOp, lane: Lane) -> Encoding<Scalar> {
        let (value, width) = (lane.operands[0], self.width(lane.to)?);
        Ok(match op {
            CastOp::Trunc => {
                let bits = value.resize_unsigned(width);
                let poison = lane.breaks(Flags::NUW, || bits.resize_unsigned(value.width()).differs(value))
                    | lane.breaks(Flags::NSW, || bits.resize_signed(value.width()).differs(value));
                Scalar { bits, poison }
            }
            CastOp::ZExt => {
                let poison = lane.breaks(Flags::NNEG, || value.is_negative());
                Scalar { bits: value.resize_unsigned(width), poison }
            }
            CastOp::SExt => Scalar::defined(value.resize_signed(width)),
            CastOp::PtrToInt | CastOp::PtrToAddr => {
                Scalar::defined(self.reveal_address(value, op == CastOp::PtrToInt).resize_unsigned(width))
            }
            CastOp::IntToPtr => {
                let address = value.resize_unsigned(self.world.objects.pointer_bits);
                Scalar::defined(self.pointer_from(address).bits())
            }
            CastOp::Bitcast | CastOp::AddrSpaceCast => return uncovered!("address spaces"),
            _ => self.float_cast(op, lane)?,
        })
    }
}

pub(super) use float::class_test;
pub(crate) use integer::compare;
