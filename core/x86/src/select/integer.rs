//! Integer arithmetic other than division, and changes of width.

use passlens_ir::BinOp;

use super::Selector;
use super::compare::Meaning;
use super::shape::Kind;
use super::values::{Scalar, Word, ones};
use crate::machine::{Address, Arg, Base, Inst, Op, Reg, Size};

impl Selector<'_> {
    pub(super) fn binary(&mut self, op: BinOp, left: Scalar, right: Scalar) -> Scalar {
        let swap = op.is_commutative() && left.signed_value().is_some();
        let (left, right) = if swap { (right, left) } else { (left, right) };
        if let Some(simple) = without_code(op, left, right) {
            return simple;
        }
        if left.kind.is_wide() {
            return self.wide_binary(op, left, right);
        }
        let reg = match op {
            BinOp::Add | BinOp::Sub => self.add_or_subtract(op, left, right),
            BinOp::Mul => self.multiply(left, right),
            BinOp::And | BinOp::Or | BinOp::Xor => self.logic(op, left, right),
            _ => self.shift(op, left, right),
        };
        Scalar::in_reg(left.kind, reg)
    }

    pub(super) fn binary_imm(&mut self, op: BinOp, left: Scalar, right: impl Into<i128>) -> Scalar {
        self.binary(op, left, left.like(right.into()))
    }

    pub(super) fn negate(&mut self, value: Scalar) -> Scalar {
        self.binary(BinOp::Sub, value.like(0), value)
    }

    pub(super) fn not(&mut self, value: Scalar) -> Scalar {
        self.binary_imm(BinOp::Xor, value, -1)
    }

    /// All ones if the value is negative, and else zero.
    pub(super) fn sign_mask(&mut self, value: Scalar) -> Scalar {
        self.binary_imm(BinOp::AShr, value, value.bits() - 1)
    }

    fn add_or_subtract(&mut self, op: BinOp, left: Scalar, right: Scalar) -> Reg {
        let size = left.kind.size();
        if op == BinOp::Sub && left.signed_value() == Some(0) {
            let right = self.scalar_reg(right);
            return self.tied(Op::Neg, size, right, Arg::None);
        }
        let left = self.scalar_reg(left);
        let addend = match right.signed_value() {
            Some(value) => Word::Imm(if op == BinOp::Sub { -value } else { value } as i64),
            None if op == BinOp::Sub => {
                let right = self.scalar_reg(right);
                return self.tied(Op::Sub, size, left, right);
            }
            None => right.low,
        };
        let addend = self.operand(addend, size);
        // It becomes `lea` if the result gets a register of its own.
        self.untied(Op::Add, size, left, addend)
    }

    /// `((x >> a) & m) << s` is `(x >> (a - s)) & (m << s)`, which is how an index comes out of a field of bits.
    pub(super) fn scaled_field(&mut self, field: Reg, shift: u32) -> Option<Reg> {
        let (masking, _) = self.definition(field).filter(|&(_, is_here)| is_here)?;
        let (mask, shifted) = match (masking.op, masking.args) {
            (Op::Movzx(from), [Arg::Reg(shifted), _]) => (ones(from.bits()) as u64, shifted),
            (Op::And, [Arg::Reg(shifted), Arg::Imm(mask @ 0..)]) => (mask as u64, shifted),
            _ => return None,
        };
        let (&Inst { op: Op::Shr, size, args: [Arg::Reg(whole), Arg::Imm(count)], .. }, true) =
            self.definition(shifted)?
        else {
            return None;
        };
        let (rest, mask) =
            ((count as u32).checked_sub(shift)?, mask & ones(size.bits() - count as u32) as u64);
        let mask = i32::try_from(mask << shift).ok()?;
        let lowered = if rest == 0 { whole } else { self.tied(Op::Shr, size, whole, Arg::Imm(rest.into())) };
        Some(self.tied(Op::And, Size::Long, lowered, Arg::Imm(mask.into())))
    }

    fn multiply(&mut self, left: Scalar, right: Scalar) -> Reg {
        let (size, value) = (left.kind.size(), self.scalar_reg(left));
        match right.signed_value() {
            Some(2) => self.untied(Op::Add, size, value, value.into()),
            Some(factor @ (3 | 5 | 9)) => {
                self.unary(Op::Lea, size, Address::indexed(Base::Reg(value), value, factor as u8 - 1))
            }
            Some(factor @ 1..) if factor.count_ones() == 1 => {
                self.tied(Op::Shl, size, value, Arg::Imm(factor.ilog2().into()))
            }
            _ => match self.operand(right.low, size) {
                factor @ Arg::Imm(_) => self.untied(Op::Imul, size, value, factor),
                factor => self.tied(Op::Imul, size, value, factor),
            },
        }
    }

    fn logic(&mut self, op: BinOp, left: Scalar, right: Scalar) -> Reg {
        let (size, value) = (left.kind.size(), self.scalar_reg(left));
        let is_bool = |this: &Self, it: Scalar| it.bits() == 1 || this.unsigned_bits(it.low) <= 1;
        let on_bools = is_bool(self, left) && is_bool(self, right);
        let result = match (op, right.unsigned_value()) {
            (BinOp::And, Some(mask)) => return self.mask(value, mask as u64),
            (BinOp::Xor, Some(mask)) if mask == ones(left.bits()) && !on_bools => {
                return self.tied(Op::Not, size, value, Arg::None);
            }
            (_, constant) => {
                let right = self.operand(constant.map_or(right.low, |bits| Word::Imm(bits as i64)), size);
                self.tied(logic_op(op), size, value, right)
            }
        };
        match (op, right.low.as_reg()) {
            (BinOp::And, Some(other)) if on_bools => self.set_meaning(result, Meaning::Both(value, other)),
            (BinOp::Or, Some(other)) if on_bools => self.set_meaning(result, Meaning::Either(value, other)),
            (BinOp::Xor, None) if right.unsigned_value() == Some(1) => {
                self.set_meaning(result, Meaning::Not(value))
            }
            _ => {}
        }
        result
    }

    /// `value & mask`, in all 64 bits.
    fn mask(&mut self, value: Reg, mask: u64) -> Reg {
        if ones(self.unsigned_bits(Word::Reg(value))) as u64 & !mask == 0 {
            return value;
        }
        let mask_bits = 64 - mask.leading_zeros();
        if let Some(from) = Size::exactly(mask_bits).filter(|_| mask.count_ones() == mask_bits) {
            return self.unary(Op::Movzx(from), Size::Long, value);
        }
        let size = Size::holding(mask_bits);
        let mask = self.operand(Word::Imm(mask as i64), size);
        self.tied(Op::And, size, value, mask)
    }

    fn shift(&mut self, op: BinOp, value: Scalar, count: Scalar) -> Reg {
        let size = value.kind.size();
        let is_positive = self.unsigned_bits(value.low) < value.bits();
        let (op, value) = match op {
            BinOp::Shl => (Op::Shl, value),
            BinOp::AShr if !is_positive => (Op::Sar, self.resize(value, size.bits(), true)),
            _ => (Op::Shr, self.resize(value, size.bits(), false)),
        };
        let value = self.scalar_reg(value);
        let count = match count.unsigned_value() {
            Some(count) => Arg::Imm(count as i64),
            None => {
                let count = self.resize(count, 8, false);
                self.scalar_reg(count).into()
            }
        };
        self.tied(op, size, value, count)
    }

    /// Truncates or extends.
    pub(super) fn resize(&mut self, value: Scalar, bits: u32, signed: bool) -> Scalar {
        if bits <= value.bits() {
            return value.truncated(bits);
        }
        if value.kind.is_wide() {
            let high = self.extend(value.high, value.bits() - 64, signed);
            return Scalar { high, ..value.truncated(bits) };
        }
        let low = self.extend(value.low, value.bits(), signed);
        let high = if signed && bits > 64 { self.sign_mask(Scalar::int(64, low)).low } else { Word::ZERO };
        Scalar { kind: Kind::int(bits), low, high }
    }

    /// Extends the low `bits` of a word to all 64.
    fn extend(&mut self, word: Word, bits: u32, signed: bool) -> Word {
        let value = Scalar::int(bits, word);
        if let Some(constant) = value.signed_value() {
            return Word::Imm(if signed { constant } else { constant & ones(bits) as i128 } as i64);
        }
        if bits == 64 {
            return word;
        }
        let reg = self.reg(word, Size::Quad);
        Word::Reg(if signed { self.sign_extend(reg, bits) } else { self.mask(reg, ones(bits) as u64) })
    }

    fn sign_extend(&mut self, value: Reg, bits: u32) -> Reg {
        let known = self.known[value.number()];
        if u32::from(known.unsigned_bits) < bits || u32::from(known.signed_bits) <= bits {
            return value;
        }
        if let Some(from) = Size::exactly(bits) {
            return self.unary(Op::Movsx(from), Size::Quad, value);
        }
        if known.unsigned_bits == 1 {
            return self.tied(Op::Neg, Size::Quad, value, Arg::None);
        }
        let spare = Arg::Imm((64 - bits).into());
        let raised = self.tied(Op::Shl, Size::Quad, value, spare);
        self.tied(Op::Sar, Size::Quad, raised, spare)
    }
}

fn logic_op(op: BinOp) -> Op {
    match op {
        BinOp::And => Op::And,
        BinOp::Or => Op::Or,
        _ => Op::Xor,
    }
}

/// The result, if a constant on the right settles it. The expansions of other operations count on this.
fn without_code(op: BinOp, left: Scalar, right: Scalar) -> Option<Scalar> {
    use BinOp::*;
    let (signed, unsigned) = (right.signed_value()?, right.unsigned_value()?);
    if matches!(op, Shl | LShr | AShr) && unsigned >= left.bits().into() {
        return Some(left.like(0));
    }
    if let Some(value) = left.signed_value() {
        return Some(left.like(match op {
            Add => value.wrapping_add(signed),
            Sub => value.wrapping_sub(signed),
            Mul => value.wrapping_mul(signed),
            And => value & signed,
            Or => value | signed,
            Xor => value ^ signed,
            Shl => value << unsigned,
            AShr => value >> unsigned,
            _ => (left.unsigned_value()? >> unsigned) as i128,
        }));
    }
    match (op, signed) {
        (Mul | And, 0) | (Or, -1) => Some(right),
        (_, 0) | (And, -1) | (Mul, 1) => Some(left),
        _ => None,
    }
}
