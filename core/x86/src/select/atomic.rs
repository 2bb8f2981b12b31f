//! Atomic operations. x86 keeps loads and stores in order, except that a load may pass an earlier store.

use passlens_ir::{Access, BinOp, IntPredicate, Intrinsic, Ordering, RmwOp, Value};
use smallvec::{SmallVec, smallvec};

use super::Selector;
use super::shape::Kind;
use super::values::{Scalar, Scalars, Word};
use crate::error::{Result, refuse};
use crate::machine::{Address, Arg, Cond, Implicit, Inst, Op, Reg, Size};

impl Selector<'_> {
    pub(super) fn check_atomic(&self, kind: Kind, access: Access) -> Result<()> {
        if kind.bits < 8 || !kind.bits.is_power_of_two() {
            return refuse(format!("an atomic access of {} bits", kind.bits));
        }
        if access.align.bytes() < u64::from(kind.bits / 8) {
            return refuse("an atomic access that is not aligned to its size");
        }
        Ok(())
    }

    pub(super) fn fence(&mut self, ordering: Ordering) {
        // A weaker fence needs no instruction, but no load may be folded past it.
        self.push(Inst::bare(if ordering == Ordering::SeqCst { Op::Mfence } else { Op::Removed }).pin(true));
    }

    pub(super) fn atomic_load(&mut self, kind: Kind, address: Address, access: Access) -> Result<Scalar> {
        self.check_atomic(kind, access)?;
        if kind.bits <= 64 {
            return Ok(self.load(kind, address, true));
        }
        let zero = Scalar::constant(Kind::int(kind.bits), 0);
        let bits = self.compare_exchange(address, zero, zero);
        Ok(self.reinterpret(bits, kind))
    }

    pub(super) fn cmpxchg(&mut self, operands: &[Value], access: Access) -> Result<Scalars> {
        self.check_atomic(self.kind(self.facts.type_of(operands[1]))?, access)?;
        let args = self.scalars(operands)?;
        let address = self.address(args[0].low);
        let old = self.compare_exchange(address, args[1], args[2]);
        Ok(smallvec![old, self.flag(Cond::E)])
    }

    /// Gives the old value, and sets the zero flag if it was the expected one.
    fn compare_exchange(&mut self, address: Address, expected: Scalar, new: Scalar) -> Scalar {
        let old = self.fresh(expected.kind);
        let mut implicit: SmallVec<[Implicit; 6]> = SmallVec::new();
        for ((expected, old), reg) in expected.words().zip(old.words()).zip([Reg::RAX, Reg::RDX]) {
            implicit.push(Implicit::read(self.reg(expected, Size::Quad), reg));
            implicit.push(Implicit::written(self.reg(old, Size::Quad), reg));
        }
        let inst = if let Some(size) = Size::exactly(new.bits()) {
            Inst::effect(Op::Cmpxchg, size, address, self.scalar_reg(new))
        } else {
            for (word, reg) in new.words().zip([Reg::RBX, Reg::RCX]) {
                implicit.push(Implicit::read(self.reg(word, Size::Quad), reg));
            }
            Inst::effect(Op::Cmpxchg16b, Size::Octa, address, Arg::None)
        };
        self.push_with(inst.pin(true), &implicit);
        old
    }

    pub(super) fn atomicrmw(&mut self, op: RmwOp, operands: &[Value], access: Access) -> Result<Scalar> {
        let (pointer, operand) = (self.scalar(operands[0])?, self.scalar(operands[1])?);
        self.check_atomic(self.kind(self.facts.type_of(operands[1]))?, access)?;
        if self.module.types.is_vector(self.facts.type_of(operands[1])) && op != RmwOp::Xchg {
            return refuse("`atomicrmw` on a vector");
        }
        let (address, int) = (self.address(pointer.low), Kind::int(operand.bits()));
        let old = match (op, Size::exactly(int.bits)) {
            (RmwOp::Xchg | RmwOp::Add | RmwOp::Sub, Some(size)) => {
                let bits =
                    if op == RmwOp::Sub { self.negate(operand) } else { self.reinterpret(operand, int) };
                let (source, old) = (self.scalar_reg(bits), self.new_reg(false));
                let op = if op == RmwOp::Xchg { Op::Xchg } else { Op::Xadd };
                self.push(Inst::binary(op, size, old, source, address).pin(true));
                Scalar::new(int, Word::Reg(old))
            }
            _ => self.exchange_until_unchanged(op, address, operand)?,
        };
        Ok(self.reinterpret(old, operand.kind))
    }

    fn exchange_until_unchanged(&mut self, op: RmwOp, address: Address, operand: Scalar) -> Result<Scalar> {
        let int = Kind::int(operand.bits());
        let [attempt, retry, done] = [(); 3].map(|()| self.new_block());
        let guess = self.parameter(attempt, int);
        let first_guess = self.load(int, address, true);
        self.jump(attempt, &[first_guess]);
        self.start(attempt);
        let current = self.reinterpret(guess, operand.kind);
        let new = self.modified(op, current, operand)?;
        let new = self.reinterpret(new, int);
        let old = self.compare_exchange(address, guess, new);
        self.branch(Cond::Ne, [retry, done], 0.0);
        self.start(retry);
        self.jump(attempt, &[old]);
        self.start(done);
        Ok(old)
    }

    fn modified(&mut self, op: RmwOp, old: Scalar, operand: Scalar) -> Result<Scalar> {
        let mut like = |intrinsic| {
            self.scalar_intrinsic(intrinsic, old.kind, &[old, operand])
                .map(|it| it.expect("a known intrinsic"))
        };
        Ok(match op {
            RmwOp::Xchg => operand,
            RmwOp::Max => like(Intrinsic::Smax)?,
            RmwOp::Min => like(Intrinsic::Smin)?,
            RmwOp::Umax => like(Intrinsic::Umax)?,
            RmwOp::Umin => like(Intrinsic::Umin)?,
            RmwOp::Fmax => like(Intrinsic::Maxnum)?,
            RmwOp::Fmin => like(Intrinsic::Minnum)?,
            RmwOp::Fmaximum => like(Intrinsic::Maximum)?,
            RmwOp::Fminimum => like(Intrinsic::Minimum)?,
            RmwOp::UsubSat => like(Intrinsic::UsubSat)?,
            RmwOp::Add => self.binary(BinOp::Add, old, operand),
            RmwOp::Sub => self.binary(BinOp::Sub, old, operand),
            RmwOp::And => self.binary(BinOp::And, old, operand),
            RmwOp::Or => self.binary(BinOp::Or, old, operand),
            RmwOp::Xor => self.binary(BinOp::Xor, old, operand),
            RmwOp::Fadd => self.float_binary(BinOp::FAdd, old, operand),
            RmwOp::Fsub => self.float_binary(BinOp::FSub, old, operand),
            RmwOp::Nand => {
                let both = self.binary(BinOp::And, old, operand);
                self.not(both)
            }
            RmwOp::UincWrap => {
                let (wraps, next) =
                    (self.compare(IntPredicate::Uge, old, operand), self.binary_imm(BinOp::Add, old, 1));
                self.choose(wraps, old.like(0), next)
            }
            RmwOp::UdecWrap => {
                let previous = self.binary_imm(BinOp::Sub, old, 1);
                self.pick(IntPredicate::Ult, previous, operand)
            }
            RmwOp::UsubCond => {
                let (fits, rest) =
                    (self.compare(IntPredicate::Uge, old, operand), self.binary(BinOp::Sub, old, operand));
                self.choose(fits, rest, old)
            }
        })
    }
}
