//! Casts, addresses, and putting together what was just taken apart.

use passlens_ir::{CastOp, Indices, Op, TypeId, Value};

use super::{Simplified, by};
use crate::Facts;

/// How many insertions to look through for the member that is extracted.
const LONGEST_CHAIN: usize = 64;

impl Facts<'_> {
    /// `inttoptr (ptrtoint p)` is not `p`: it may point into any object whose address was exposed.
    pub(super) fn simplify_cast(self, op: CastOp, ty: TypeId, value: Value) -> Simplified {
        if op == CastOp::Bitcast && self.type_of(value) == ty {
            return by(value, "it casts a value to its own type");
        }
        let inner = value.as_inst()?;
        let Op::Cast(inner_op) = self.func[inner].op else { return None };
        let source = self.func.operands(inner)[0];
        let bits = |ty| self.module.layout.size_in_bits(self.module.types.scalar(ty));
        let undoes = match (inner_op, op) {
            (CastOp::ZExt | CastOp::SExt, CastOp::Trunc) | (CastOp::Bitcast, CastOp::Bitcast) => true,
            (CastOp::IntToPtr, CastOp::PtrToInt) => {
                let space = self.module.types.address_space(self.type_of(value))?;
                bits(ty) <= bits(self.type_of(value)) && !self.module.layout.is_non_integral(space)
            }
            _ => false,
        };
        by((undoes && self.type_of(source) == ty).then_some(source)?, "it undoes a cast that lost nothing")
    }

    pub(super) fn simplify_shape(self, op: Op, ty: TypeId, operands: &[Value]) -> Simplified {
        let constants = &self.module.constants;
        match (op, operands) {
            (Op::Gep { .. }, &[base, ref indices @ ..]) => {
                let stays = self.type_of(base) == ty && indices.iter().all(|&index| constants.is_zero(index));
                by(stays.then_some(base)?, "it adds nothing to the address")
            }
            (Op::ExtractValue(path), &[whole]) => {
                by(self.inserted_member(whole, path)?, "that is what was inserted")
            }
            (Op::ExtractElement, &[vector, index]) => {
                by(self.inserted_lane(vector, index)?, "that is what was inserted")
            }
            (Op::InsertValue(_) | Op::InsertElement, &[whole, member, ..]) if self.is_poison(member) => {
                by(whole, "poison may be any value, such as the one that is there")
            }
            (Op::InsertValue(path), &[whole, member]) => {
                let source = self.operands_if(member, Op::ExtractValue(path))?[0];
                let restores = source == whole || self.is_poison(whole) && self.type_of(source) == ty;
                by(restores.then_some(source)?, "it puts a member back where it came from")
            }
            _ => None,
        }
    }

    fn inserted_member(self, mut whole: Value, path: Indices) -> Option<Value> {
        let wanted = &self.module.indices[path];
        for _ in 0..LONGEST_CHAIN {
            let insertion = whole.as_inst()?;
            let Op::InsertValue(at) = self.func[insertion].op else { return None };
            if at == path {
                return Some(self.func.operands(insertion)[1]);
            }
            if self.module.indices[at].iter().zip(wanted).all(|(a, b)| a == b) {
                return None;
            }
            whole = self.func.operands(insertion)[0];
        }
        None
    }

    fn inserted_lane(self, mut vector: Value, index: Value) -> Option<Value> {
        let wanted = self.as_int(index)?.to_u64()?;
        for _ in 0..LONGEST_CHAIN {
            let &[rest, lane, at] = self.operands_if(vector, Op::InsertElement)? else { return None };
            if self.as_int(at)?.to_u64()? == wanted {
                return Some(lane);
            }
            vector = rest;
        }
        None
    }
}
