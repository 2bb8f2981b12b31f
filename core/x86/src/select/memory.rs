//! Loads, stores, and copying and filling memory.

use passlens_ir::{Access, BinOp, Ordering, RmwOp, TypeId, Value};
use smallvec::smallvec;

use super::Selector;
use super::shape::{Class, Kind};
use super::values::{Scalar, Scalars, Word};
use crate::error::Result;
use crate::machine::{Address, Arg, Inst, Op, Reg, Size};

/// Longer runs are left to the C library.
const MOST_INLINE_BYTES: u64 = 128;

/// The offsets and sizes of accesses that cover `bytes` exactly once, none wider than `widest`.
fn pieces(bytes: u64, widest: Size) -> impl Iterator<Item = (u32, Size)> {
    let piece = move |offset: u32| {
        let rest = bytes - u64::from(offset);
        (rest > 0).then(|| (offset, Size::within(rest).min(widest)))
    };
    std::iter::successors(piece(0), move |&(offset, size)| piece(offset + size.bytes()))
}

/// The instruction that moves exactly such a value between memory and an SSE register.
fn sse_move(kind: Kind) -> Option<(Op, Size)> {
    match (kind.class, kind.bits) {
        (Class::Packed, 128) => Some((Op::Movups, Size::Octa)),
        (Class::Packed | Class::Float, 32 | 64) => Some((Op::FloatMov, kind.size())),
        _ => None,
    }
}

fn inline_length(length: Scalar, most: u64) -> Option<u64> {
    length.unsigned_value().filter(|&bytes| bytes <= most.into()).map(|bytes| bytes as u64)
}

impl Selector<'_> {
    pub(super) fn load_value(&mut self, ty: TypeId, pointer: Value, access: Access) -> Result<Scalars> {
        let pointer = self.scalar(pointer)?;
        let address = self.address(pointer.low);
        if access.ordering != Ordering::NotAtomic {
            return Ok(smallvec![self.atomic_load(self.kind(ty)?, address, access)?]);
        }
        if self.module.types.member_count(ty).is_none() && !self.is_huge(ty) {
            return Ok(smallvec![self.load(self.kind(ty)?, address, access.volatile)]);
        }
        let leaves = self.leaves(ty)?;
        Ok(leaves
            .iter()
            .map(|leaf| self.load(leaf.kind, address.plus(leaf.offset), access.volatile))
            .collect())
    }

    pub(super) fn store_value(&mut self, value: Value, pointer: Value, access: Access) -> Result<()> {
        let (scalars, target) = (self.value(value)?, self.scalar(pointer)?);
        if access.ordering != Ordering::NotAtomic {
            self.check_atomic(self.kind(self.facts.type_of(value))?, access)?;
            // A plain store may pass a later load, and is not atomic beyond 64 bits.
            if access.ordering == Ordering::SeqCst || scalars[0].bits() > 64 {
                return self.atomicrmw(RmwOp::Xchg, &[pointer, value], access).map(drop);
            }
        }
        let address = self.address(target.low);
        for (leaf, scalar) in self.leaves(self.facts.type_of(value))?.iter().zip(scalars) {
            self.store(scalar, address.plus(leaf.offset), !access.is_simple());
        }
        Ok(())
    }

    pub(super) fn load(&mut self, kind: Kind, address: Address, pinned: bool) -> Scalar {
        if kind.is_sse() {
            let Some((op, size)) = sse_move(kind) else {
                let bits = self.load(Kind::int(kind.bits), address, pinned);
                return self.reinterpret(bits, kind);
            };
            let result = self.new_reg(true);
            self.push(Inst::unary(op, size, result, address).pin(pinned));
            return Scalar::in_reg(kind, result);
        }
        if kind.is_wide() {
            let low = self.load(Kind::int(64), address, pinned).low;
            return Scalar {
                kind,
                low,
                high: self.load(Kind::int(kind.bits - 64), address.plus(8), pinned).low,
            };
        }
        let mut value = Scalar::int(64, Word::ZERO);
        for (offset, size) in pieces(kind.bits.div_ceil(8).into(), Size::Quad) {
            let (op, result) =
                (if size < Size::Long { Op::Movzx(size) } else { Op::Mov }, self.new_reg(false));
            self.push(Inst::unary(op, size.max(Size::Long), result, address.plus(offset)).pin(pinned));
            let piece = self.binary_imm(BinOp::Shl, Scalar::in_reg(value.kind, result), 8 * offset);
            value = self.binary(BinOp::Or, value, piece);
        }
        Scalar::new(kind, value.low)
    }

    pub(super) fn store(&mut self, value: Scalar, address: Address, pinned: bool) {
        if let Some((op, size)) =
            sse_move(value.kind).filter(|it| it.1 == Size::Octa || value.low.as_reg().is_some())
        {
            let reg = self.scalar_reg(value);
            return self.push(Inst::effect(op, size, address, reg).pin(pinned));
        }
        let value = self.bits_of(value);
        if value.kind.is_wide() {
            self.store(value.truncated(64), address, pinned);
            return self.store(Scalar::int(value.bits() - 64, value.high), address.plus(8), pinned);
        }
        // Other compilers' code counts on the padding of an `i1` being zero.
        let bytes = value.bits().div_ceil(8);
        let value = self.resize(value, 8 * bytes, false).truncated(64);
        for (offset, size) in pieces(bytes.into(), Size::Quad) {
            let piece = self.binary_imm(BinOp::LShr, value, 8 * offset);
            let piece = self.operand(piece.low, size);
            self.push(Inst::effect(Op::Mov, size, address.plus(offset), piece).pin(pinned));
        }
    }

    /// The two ranges are the same or do not overlap.
    pub(super) fn copy_memory(&mut self, to: Scalar, from: Scalar, length: Scalar, volatile: bool) {
        let Some(bytes) = inline_length(length, MOST_INLINE_BYTES) else {
            return self.call_on_memory("memcpy", to, from, length);
        };
        let (to, from) = (self.address(to.low), self.address(from.low));
        for (offset, size) in pieces(bytes, Size::Octa) {
            if size == Size::Octa {
                self.push(Inst::unary(Op::Movups, size, Reg::SCRATCH, from.plus(offset)));
                self.push(Inst::effect(Op::Movups, size, to.plus(offset), Reg::SCRATCH));
            } else {
                let piece = self.load(Kind::int(size.bits()), from.plus(offset), volatile);
                self.store(piece, to.plus(offset), volatile);
            }
        }
    }

    pub(super) fn move_memory(&mut self, to: Scalar, from: Scalar, length: Scalar, volatile: bool) {
        let Some(bytes @ 1..) = inline_length(length, 16) else {
            return self.call_on_memory("memmove", to, from, length);
        };
        let (to, from) = (self.address(to.low), self.address(from.low));
        let value = self.load(Kind::int(8 * bytes as u32), from, volatile);
        self.store(value, to, volatile);
    }

    pub(super) fn fill_memory(&mut self, to: Scalar, byte: Scalar, length: Scalar, volatile: bool) {
        let is_zero = byte.unsigned_value() == Some(0);
        let byte = self.resize(byte, 64, false);
        let Some(bytes) = inline_length(length, if is_zero { MOST_INLINE_BYTES } else { 32 }) else {
            return self.call_on_memory("memset", to, byte, length);
        };
        let (to, pattern) = (self.address(to.low), self.binary_imm(BinOp::Mul, byte, u64::MAX / 0xff));
        if is_zero && bytes >= 16 {
            self.push(Inst::unary(Op::Clear, Size::Octa, Reg::SCRATCH, Arg::None));
        }
        for (offset, size) in pieces(bytes, if is_zero { Size::Octa } else { Size::Quad }) {
            if size == Size::Octa {
                self.push(Inst::effect(Op::Movups, size, to.plus(offset), Reg::SCRATCH));
            } else {
                self.store(pattern.truncated(size.bits()), to.plus(offset), volatile);
            }
        }
    }

    fn call_on_memory(&mut self, name: &'static str, to: Scalar, source: Scalar, length: Scalar) {
        let length = self.resize(length, 64, false);
        self.call_runtime(name, &[to, source, length], Kind::POINTER);
    }
}
