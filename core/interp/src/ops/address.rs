//! Pointer arithmetic, and the ways in which a program can learn where its objects lie.

use passlens_ir::{ApInt, BinOp, Flags, IntPredicate, Op};

use super::{Evaluator, Operation};
use crate::Reading;
use crate::ending::Run;
use crate::memory::{Life, Object};
use crate::value::{Pointer, Spread, Val};

/// What one index of a `getelementptr` adds to the address.
#[derive(Clone, Copy)]
pub(crate) enum GepTerm {
    Field(u64),
    Scaled { width: u32, stride: u64 },
}

/// The usual case of a term: the address after it, if that is a 64-bit one inside `object`.
#[inline]
pub(crate) fn plain_offset(
    address: u64,
    term: GepTerm,
    index: &Val,
    no_decrease: bool,
    object: &Object,
) -> Option<u64> {
    let offset = match (term, index) {
        (GepTerm::Field(offset), _) => offset as i64,
        (GepTerm::Scaled { width: width @ ..=64, stride }, Val::Word(index)) => {
            ((*index as i64) << (64 - width) >> (64 - width)).checked_mul(i64::try_from(stride).ok()?)?
        }
        _ => return None,
    };
    let allowed = offset >= 0 || !no_decrease;
    address.checked_add_signed(offset).filter(|&address| allowed && object.spans(address))
}

/// An address on its way through the terms.
struct Walk {
    flags: Flags,
    /// In the width of an index.
    address: ApInt,
    offset: ApInt,
    wrapped: bool,
}

impl Walk {
    fn add(&mut self, index: &ApInt, stride: u64) {
        let width = self.address.width();
        let (cut, stride) = (index.resize_signed(width), ApInt::new(width, stride));
        let term = cut.mul(&stride);
        let moved = self.address.add(&term);
        let signed = cut.resize_signed(index.width()) != *index
            || cut.smul_overflows(&stride)
            || self.offset.sadd_overflows(&term)
            || if term.is_negative() {
                moved.ucmp(&self.address).is_gt()
            } else {
                moved.ucmp(&self.address).is_lt()
            };
        let unsigned = index.width() > width && cut.resize_unsigned(index.width()) != *index
            || cut.umul_overflows(&stride)
            || self.address.uadd_overflows(&term);
        self.wrapped |=
            signed && self.flags.contains(Flags::NUSW) || unsigned && self.flags.contains(Flags::NUW);
        self.offset = self.offset.add(&term);
        self.address = moved;
    }
}

impl Evaluator<'_> {
    pub(crate) fn gep(&mut self, terms: &[GepTerm], operation: Operation) -> Run<Val> {
        match self.member_count(operation.result)? {
            Some(count) => (0..count)
                .map(|lane| self.gep_lane(terms, operation, lane))
                .collect::<Run<_>>()
                .map(Val::Members),
            None => self.gep_lane(terms, operation, 0),
        }
    }

    fn gep_lane(&mut self, terms: &[GepTerm], operation: Operation, lane: usize) -> Run<Val> {
        let Operation { flags, operands, result, .. } = operation;
        let space = self.module().types.address_space(result).expect("the result is a pointer");
        let (width, index_width) = (self.width(result)?, self.module().layout.index_bits(space));
        let base = operands[0].lane(lane);
        let Some(start) = base.bits(width) else { return Ok(Val::Poison) };
        let pointer = self.memory().resolve(base);
        let (mut vague, mut moves) = (!start.unknown.is_zero(), false);
        let address = start.value.resize_unsigned(index_width);
        let high_bits = start.value.xor(&address.resize_unsigned(width));
        let mut walk = Walk { flags, address, offset: ApInt::zero(index_width), wrapped: false };
        let mut inside = self.may_be_inside(pointer, &start.value, space);
        for (term, index) in terms.iter().zip(&operands[1..]) {
            let (index, stride) = match *term {
                GepTerm::Field(offset) => (ApInt::new(index_width, (offset != 0).into()), offset),
                GepTerm::Scaled { width, stride } => {
                    if let Val::Ptr(pointer) = index.lane(lane) {
                        self.observe_address(pointer.provenance);
                    }
                    let Some(bits) = index.lane(lane).bits(width) else { return Ok(Val::Poison) };
                    vague |= !bits.unknown.is_zero();
                    (bits.value, stride)
                }
            };
            moves |= !index.is_zero() && stride != 0;
            walk.add(&index, stride);
            inside &= self.may_be_inside(pointer, &high_bits.or(&walk.address.resize_unsigned(width)), space);
        }
        let widest = self.reading() == Reading::Widest;
        if walk.wrapped
            || flags.contains(Flags::INBOUNDS) && moves && !inside
            || vague && widest && !flags.is_empty()
        {
            return Ok(Val::Poison);
        }
        let address = high_bits.or(&walk.address.resize_unsigned(width));
        Ok(match (pointer, address.to_u64()) {
            _ if vague && widest => Val::partly(address, ApInt::all_ones(width), Spread::Derived),
            (Some(pointer), Some(address)) => Val::Ptr(Pointer { address, ..pointer }),
            _ => Val::int(address),
        })
    }

    /// Whether the address is in the pointer's object. Of a mere number only null is known not to be.
    fn may_be_inside(&self, pointer: Option<Pointer>, address: &ApInt, space: u32) -> bool {
        let Some(pointer) = pointer else { return !address.is_zero() || self.is_null_valid(space) };
        let object = &self.memory()[self.memory().object_of(pointer.provenance)];
        object.life == Life::Elsewhere || address.to_u64().is_some_and(|address| object.spans(address))
    }

    pub(super) fn note_comparison(&mut self, predicate: IntPredicate, left: &Val, right: &Val) {
        let settled = match (left, right) {
            (Val::Ptr(a), Val::Ptr(b)) => {
                let objects = [a, b].map(|pointer| self.memory().object_of(pointer.provenance));
                let inside = |object, address| {
                    !self.memory()[object].is_dead() && self.memory()[object].spans(address)
                };
                let apart = inside(objects[0], a.address) && inside(objects[1], b.address);
                objects[0] == objects[1] || predicate.is_equality() && apart
            }
            _ => [left, right].contains(&&Val::Word(0)),
        };
        for value in [left, right] {
            if let (Val::Ptr(pointer), false) = (value, settled) {
                self.depend_on_address(pointer.provenance);
            }
        }
    }

    /// `llvm.ptrmask`.
    pub(super) fn mask_pointer(&mut self, operation: Operation) -> Run<Val> {
        let (Val::Ptr(pointer), Some(mask)) = (&operation.operands[0], operation.operands[1].word()) else {
            return self.compute(Op::Binary(BinOp::And), operation);
        };
        self.depend_on_address(pointer.provenance);
        Ok(Val::Ptr(Pointer { address: pointer.address & mask, ..*pointer }))
    }
}
