//! The instructions and intrinsics whose result depends on their operands alone.
//!
//! Each is written once, for known bits. `lanes` extends it to vectors, poison and undef.

mod address;
mod evaluator;
pub(crate) mod float;
pub(crate) mod integer;
mod intrinsics;
mod lanes;
mod shapes;

pub(crate) use address::{GepTerm, plain_offset};
use evaluator::Evaluator;
use lanes::{Dependence, Lane, Rule};
use passlens_ir::float::Float;
use passlens_ir::fold::integer_resize;
use passlens_ir::{BinOp, CastOp, Flags, IntPredicate, Op, TypeId};

use crate::Reading;
use crate::ending::{Run, undefined, unsupported};
use crate::value::{Spread, Val};

/// An operation with its operands at hand.
#[derive(Clone, Copy)]
pub(crate) struct Operation<'a> {
    pub flags: Flags,
    pub operands: &'a [Val],
    pub types: &'a [TypeId],
    pub result: TypeId,
}

impl Evaluator<'_> {
    /// Evaluates anything but `getelementptr` for which [`Op::is_computation`] holds.
    pub(crate) fn compute(&mut self, op: Op, operation: Operation) -> Run<Val> {
        let operands = operation.operands;
        match op {
            Op::Binary(op) if op.is_float() => {
                self.on_floats(operation, |floats| float::rounded(floats[0].binary(op, floats[1]), floats))
            }
            Op::Binary(op) => self.binary(op, operation),
            Op::FNeg => self.on_signs(operation, |floats| floats[0].negated()),
            Op::ICmp(predicate) => self.compare(predicate, operation),
            Op::FCmp(predicate) => self
                .on_floats(operation, |floats| Lane::truth(predicate.accepts(floats[0].compare(floats[1])))),
            Op::Cast(op) => self.cast(op, operation),
            Op::Select => self.select(operation),
            Op::ExtractElement | Op::InsertElement => self.access_element(operation),
            Op::ShuffleVector => Ok(shapes::shuffle(operands)),
            Op::ExtractValue(path) => Ok(self.module().indices[path]
                .iter()
                .fold(&operands[0], |value, &at| value.lane(at as usize))
                .clone()),
            Op::InsertValue(path) => {
                Ok(shapes::insert(&operands[0], &self.module().indices[path], &operands[1]))
            }
            _ => unsupported!("{} in a constant", op.mnemonic()),
        }
    }

    fn binary(&mut self, op: BinOp, operation: Operation) -> Run<Val> {
        let Operation { flags, operands, .. } = operation;
        if op.is_division() {
            self.check_divisors(op, operation)?;
        }
        let shifts = matches!(op, BinOp::Shl | BinOp::LShr | BinOp::AShr);
        let vague_amount = shifts && operands[1].lanes().iter().any(|amount| amount.word().is_none());
        let bitwise = shifts || matches!(op, BinOp::And | BinOp::Or | BinOp::Xor);
        let rule = Rule {
            dependence: if bitwise { Dependence::Bitwise } else { Dependence::Any },
            may_poison: !flags.is_empty() || vague_amount,
        };
        self.lanewise(operation, rule, &|values| integer::binary(op, flags, &values[0], &values[1]))
    }

    /// The undefined divisions that known bits alone do not show.
    fn check_divisors(&self, op: BinOp, operation: Operation) -> Run<()> {
        let width = self.width(operation.result)?;
        for (dividend, divisor) in operation.operands[0].lanes().iter().zip(operation.operands[1].lanes()) {
            let Some(divisor) = divisor.bits(width) else { return undefined!("division by poison") };
            let signed = matches!(op, BinOp::SDiv | BinOp::SRem);
            let vague_dividend = dividend.bits(width).is_none_or(|bits| !bits.unknown.is_zero());
            let widest = self.reading() == Reading::Widest;
            if divisor.value.is_zero() {
                return undefined!("division by {}", if divisor.is_undef() { "undef" } else { "zero" });
            } else if widest && !divisor.unknown.is_zero() {
                return undefined!("division by a value that may be zero");
            } else if signed
                && divisor.value.is_all_ones()
                && (*dividend == Val::Poison || widest && vague_dividend)
            {
                return undefined!("division by -1 of a value that may be the smallest integer");
            }
        }
        Ok(())
    }

    fn compare(&mut self, predicate: IntPredicate, operation: Operation) -> Run<Val> {
        let (left, right) = (operation.operands[0].lanes(), operation.operands[1].lanes());
        for (left, right) in left.iter().zip(right) {
            self.note_comparison(predicate, left, right);
        }
        let address = &mut |value: &Val| {
            if let Val::Ptr(pointer) = value { Val::Word(pointer.address) } else { value.clone() }
        };
        let operands = [0, 1].map(|side| operation.operands[side].map_scalars(address));
        let same_sign = operation.flags.contains(Flags::SAMESIGN);
        let rule = Rule { dependence: Dependence::Bitwise, may_poison: same_sign };
        self.lanewise(Operation { operands: &operands, ..operation }, rule, &|values| {
            let broken = same_sign && values[0].is_negative() != values[1].is_negative();
            Ok(if broken { Lane::Poison } else { Lane::truth(predicate.holds(&values[0], &values[1])) })
        })
    }

    fn cast(&mut self, op: CastOp, operation: Operation) -> Run<Val> {
        let Operation { flags, operands, types, result } = operation;
        let (from, to) = (self.width(types[0])?, self.width(result)?);
        let signed = matches!(op, CastOp::SExt | CastOp::FpToSi | CastOp::SiToFp);
        let bitwise = Rule { dependence: Dependence::Bitwise, may_poison: !flags.is_empty() };
        match op {
            CastOp::Bitcast => self.reinterpret(&operands[0], types[0], result),
            CastOp::AddrSpaceCast if from == to => Ok(operands[0].clone()),
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::PtrToAddr => self
                .lanewise(operation, bitwise, &|values| {
                    Ok(integer_resize(&values[0], to, signed, flags).map_or(Lane::Poison, Lane::from))
                }),
            CastOp::IntToPtr | CastOp::AddrSpaceCast => {
                let address =
                    self.lanewise(operation, bitwise, &|values| Ok(values[0].resize_unsigned(to).into()))?;
                Ok(address.map_scalars(&mut |lane| {
                    self.memory().resolve(lane).map_or_else(|| lane.clone(), Val::Ptr)
                }))
            }
            CastOp::FpToUi | CastOp::FpToSi => {
                let convert =
                    |floats: &[Float]| floats[0].to_int(to, signed).map_or(Lane::Poison, Lane::from);
                self.on_floats(Operation { flags: Flags::NNAN, ..operation }, convert)
            }
            CastOp::FpTrunc | CastOp::FpExt => {
                let kind = self.float_kind(result)?;
                self.on_floats(operation, |floats| {
                    float::rounded(floats[0].convert(kind).expect("the format is supported"), floats)
                })
            }
            CastOp::UiToFp | CastOp::SiToFp => {
                let kind = self.float_kind(result)?;
                let rule = Rule { dependence: Dependence::Any, ..bitwise };
                self.lanewise(operation, rule, &|values| match Float::from_int(kind, &values[0], signed) {
                    _ if flags.contains(Flags::NNEG) && values[0].is_negative() => Ok(Lane::Poison),
                    Some(converted) => Ok(converted.into()),
                    None => unsupported!("the conversion of more than 128 bits to floating point"),
                })
            }
        }
    }

    fn select(&mut self, operation: Operation) -> Run<Val> {
        let [condition, yes, no] = operation.operands else { unreachable!("select has three operands") };
        let chosen = match condition {
            Val::Members(conditions) => {
                let lane = |(index, condition)| {
                    self.choose(condition, yes.lane(index), no.lane(index), operation.result)
                };
                Val::Members(conditions.iter().enumerate().map(lane).collect::<Run<_>>()?)
            }
            _ => self.choose(condition, yes, no, operation.result)?,
        };
        self.obey_fast_math(chosen, operation)
    }

    fn choose(&mut self, condition: &Val, yes: &Val, no: &Val, ty: TypeId) -> Run<Val> {
        let Some(bit) = condition.bits(1) else { return Ok(yes.map_scalars(&mut |_| Val::Poison)) };
        let (taken, other) = if bit.value.is_zero() { (no, yes) } else { (yes, no) };
        if bit.unknown.is_zero() || yes == no {
            return Ok(taken.clone());
        } else if self.reading() == Reading::Concrete {
            return Ok(if *other == Val::Poison || self.toss() { other } else { taken }.clone());
        }
        if [yes, no].iter().any(|value| matches!(value, Val::Ptr(_) | Val::Members(_))) {
            self.doubt("a select has a choice between pointers or aggregates");
            return Ok(taken.clone());
        }
        let width = self.width(ty)?;
        let (Some(taken), Some(other)) = (taken.bits(width), other.bits(width)) else {
            return Ok(Val::Poison);
        };
        let unknown = taken.value.xor(&other.value).or(&taken.unknown).or(&other.unknown);
        let undef = bit.is_undef() || taken.is_undef() || other.is_undef();
        Ok(Val::partly(taken.value, unknown, if undef { Spread::Derived } else { Spread::Frozen }))
    }

    pub(crate) fn freeze(&mut self, value: &Val, ty: TypeId) -> Run<Val> {
        if let Val::Members(members) = value {
            let member = |(index, member)| {
                let member_ty =
                    self.module().types.member(ty, index as u64).expect("a value has its type's members");
                self.freeze(member, member_ty)
            };
            return members.iter().enumerate().map(member).collect::<Run<_>>().map(Val::Members);
        }
        if value.flaw().is_none() {
            return Ok(value.clone());
        }
        let width = self.width(ty)?;
        let bits = value.bits(width).or_else(|| Val::undef(width).bits(width)).expect("undef has bits");
        let flipped = self.toss();
        Ok(self.either(if flipped { bits.value.xor(&bits.unknown) } else { bits.value }, bits.unknown))
    }
}
