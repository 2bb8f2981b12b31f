//! A value as a string of bits, cut into scalars of one width: registers, lanes or words. Cutting it in
//! another way is all there is to a `bitcast`, to taking a vector apart and to putting one together.

use passlens_ir::{BinOp, TypeId};

use super::Selector;
use super::shape::{Class, Kind};
use super::values::{Scalar, Scalars, Word};
use crate::error::Result;
use crate::machine::{Op, Size};

impl Selector<'_> {
    /// The bits of `pieces`, held as a value of type `ty` is.
    pub(super) fn regroup(&mut self, pieces: &[Scalar], ty: TypeId) -> Result<Scalars> {
        Ok(self.leaves(ty)?.iter().map(|leaf| self.field(pieces, 8 * leaf.offset, leaf.kind)).collect())
    }

    /// The bits from `start` up. Only the last piece may be narrower than the others, and zeros follow it.
    pub(super) fn field(&mut self, pieces: &[Scalar], start: u32, kind: Kind) -> Scalar {
        let step = pieces[0].bits();
        match (pieces.get((start / step) as usize), start % step) {
            (Some(&piece), 0) if piece.bits() == kind.bits => return self.reinterpret(piece, kind),
            (Some(&piece), within)
                if kind.is_sse() && within % 32 == 0 && within + kind.bits <= piece.bits() =>
            {
                if let Some(reg) = piece.low.as_reg().filter(|reg| reg.is_sse()) {
                    let order = 0b11_10_01_00 >> (within / 16);
                    return Scalar::in_reg(kind, if within == 0 { reg } else { self.permute(reg, order) });
                }
            }
            _ => {}
        }
        let low = self.gather(pieces, start, kind.bits.min(64));
        let high = if kind.bits > 64 { self.gather(pieces, start + 64, kind.bits - 64) } else { Word::ZERO };
        self.reinterpret(Scalar { kind: Kind::int(kind.bits), low, high }, kind)
    }

    /// At most 64 bits.
    fn gather(&mut self, pieces: &[Scalar], start: u32, bits: u32) -> Word {
        let (step, mut word, mut done) = (pieces[0].bits(), Scalar::int(64, Word::ZERO), 0);
        while done < bits {
            let (index, within) = ((start + done) / step, (start + done) % step);
            let Some(&piece) = pieces.get(index as usize).filter(|piece| within < piece.bits()) else {
                break;
            };
            let count = (bits - done).min(piece.bits() - within).min(64 - within % 64);
            let source = self.bits_of(piece).halves()[within as usize / 64];
            let part = self.binary_imm(BinOp::LShr, source, within % 64);
            let part = if done + count < bits { self.resize(part.truncated(count), 64, false) } else { part };
            let placed = self.binary_imm(BinOp::Shl, part, done);
            word = self.binary(BinOp::Or, word, placed);
            done += count;
        }
        word.low
    }

    /// The same bits as an integer.
    pub(super) fn bits_of(&mut self, value: Scalar) -> Scalar {
        self.reinterpret(value, Kind::int(value.bits()))
    }

    /// The same bits as another type of the same width.
    pub(super) fn reinterpret(&mut self, value: Scalar, to: Kind) -> Scalar {
        if value.kind.is_sse() == to.is_sse() {
            return Scalar { kind: to, ..value };
        }
        if value.unsigned_value().is_some() {
            return Scalar { kind: to, ..if to.bits > 64 { value.frozen() } else { value } };
        }
        if to.is_sse() { self.move_to_sse(value, to) } else { self.move_from_sse(value, to) }
    }

    fn move_to_sse(&mut self, value: Scalar, to: Kind) -> Scalar {
        let mut transfer = |word| {
            let source = self.reg(word, to.size());
            self.sse_unary(Op::Transfer, to.size(), source)
        };
        let mut reg = transfer(value.low);
        if to.bits > 64 {
            let high = transfer(value.high);
            reg = self.tied(Op::packed("punpcklqdq"), Size::Octa, reg, high);
        }
        if to.class == Class::Packed {
            self.transfers.insert((reg.number(), to.bits), (self.current, value));
        }
        Scalar::in_reg(to, reg)
    }

    fn move_from_sse(&mut self, value: Scalar, to: Kind) -> Scalar {
        let source = self.scalar_reg(value);
        let key = (source.number(), to.bits);
        if let Some(&(_, known)) = self.transfers.get(&key).filter(|(block, _)| *block == self.current) {
            return Scalar { kind: to, ..known };
        }
        let mut result = Scalar::in_reg(to, self.unary(Op::Transfer, to.size(), source));
        if to.bits > 64 {
            let upper = self.permute(source, 0b11_10_11_10);
            result.high = Word::Reg(self.unary(Op::Transfer, Size::Quad, upper));
        }
        if value.kind.class == Class::Packed {
            self.transfers.insert(key, (self.current, result));
        }
        result
    }
}
