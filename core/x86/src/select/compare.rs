//! Comparisons, and the branches and conditional moves that repeat them in place of testing their result.

use passlens_ir::{BinOp, FloatPredicate, IntPredicate};

use super::Selector;
use super::shape::Kind;
use super::values::{Scalar, Word, ones};
use crate::machine::{Arg, Cond, Inst, Label, Op, Reg, Size};

/// How many levels of `and`, `or` and `not` a branch looks through.
const DEEPEST_CONDITION: u32 = 4;

/// An instruction that sets the flags, and the question to put to them.
#[derive(Clone, Copy)]
pub struct Test {
    op: Op,
    size: Size,
    args: [Arg; 2],
    cond: Cond,
}

/// What the lowest bit of a register says.
#[derive(Clone, Copy)]
pub enum Meaning {
    Test(Test),
    Not(Reg),
    Both(Reg, Reg),
    Either(Reg, Reg),
}

fn condition(predicate: IntPredicate, signed: bool) -> Cond {
    use IntPredicate::*;
    let [if_unsigned, if_signed] = match predicate {
        Eq => [Cond::E; 2],
        Ne => [Cond::Ne; 2],
        Ugt | Sgt => [Cond::A, Cond::G],
        Uge | Sge => [Cond::Ae, Cond::Ge],
        Ult | Slt => [Cond::B, Cond::L],
        Ule | Sle => [Cond::Be, Cond::Le],
    };
    if signed { if_signed } else { if_unsigned }
}

impl Selector<'_> {
    pub(super) fn set_meaning(&mut self, reg: Reg, meaning: Meaning) {
        self.known[reg.number()].meaning = Some(self.meanings.len() as u32);
        self.meanings.push(meaning);
    }

    /// A condition that was computed outside the current loop keeps its register: it was hoisted for that.
    fn meaning(&self, reg: Reg) -> Option<Meaning> {
        let known = self.known[reg.number()];
        let home = self.code.blocks[known.definition?.1].origin;
        let is_near = self.loops.innermost(home) == self.loops.innermost(self.block);
        Some(self.meanings[known.meaning.filter(|_| is_near)? as usize])
    }

    fn set_flags(&mut self, test: Test) -> Cond {
        self.push(Inst::new(test.op, test.size, None, test.args));
        test.cond
    }

    fn outcome(&mut self, test: Test) -> Scalar {
        let cond = self.set_flags(test);
        let result = self.flag(cond);
        let reg = self.scalar_reg(result);
        self.set_meaning(reg, Meaning::Test(test));
        result
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, left: Scalar, right: Scalar) -> Scalar {
        let signed = predicate.is_signed();
        match (left.signed_value(), right.signed_value()) {
            (Some(first), Some(second)) => {
                let unsigned_order = left.unsigned_value().cmp(&right.unsigned_value());
                Scalar::bool(predicate.accepts(if signed { first.cmp(&second) } else { unsigned_order }))
            }
            (Some(_), None) => self.compare(predicate.swapped(), right, left),
            _ if left.kind.is_wide() => self.compare_wide(predicate, left, right),
            (_, Some(0)) if predicate.is_equality() && self.unsigned_bits(left.low) <= 1 => {
                if predicate == IntPredicate::Ne { left.truncated(1) } else { self.not(left.truncated(1)) }
            }
            _ => {
                let test = self.test_of_mask(predicate, left, right);
                let test = test.or_else(|| self.test_before_extension(predicate, left, right));
                let test = test.unwrap_or_else(|| self.plain_test(predicate, left, right));
                self.outcome(test)
            }
        }
    }

    fn plain_test(&mut self, predicate: IntPredicate, left: Scalar, right: Scalar) -> Test {
        let signed = predicate.is_signed();
        let size = Size::exactly(left.bits()).unwrap_or(left.kind.size());
        let [left, right] = [left, right].map(|value| self.resize(value, size.bits(), signed));
        let args = [self.scalar_reg(left).into(), self.operand(right.low, size)];
        Test { op: Op::Cmp, size, args, cond: condition(predicate, signed) }
    }

    /// `(x & y) == 0`
    fn test_of_mask(&self, predicate: IntPredicate, left: Scalar, right: Scalar) -> Option<Test> {
        let (and, is_here) = self.definition(left.low.as_reg()?)?;
        if and.op != Op::And || !is_here || !predicate.is_equality() || right.signed_value()? != 0 {
            return None;
        }
        let (mut size, mut args) = (Size::exactly(left.bits())?.min(and.size), and.args);
        if let Arg::Imm(mask) = &mut args[1] {
            size = if (0..=0xff).contains(mask) { Size::Byte } else { size };
            *mask = size.immediate(*mask);
        }
        Some(Test { op: Op::Test, size, args, cond: condition(predicate, false) })
    }

    /// C compares a `char` as an `int`. Comparing the byte itself lets the load be folded in.
    fn test_before_extension(&self, predicate: IntPredicate, left: Scalar, right: Scalar) -> Option<Test> {
        let (reg, constant) = (left.low.as_reg()?, right.signed_value()?);
        let (extension, is_here) = self.definition(reg)?;
        let (size, signed) = match extension.op {
            Op::Movzx(from) if (0..=ones(from.bits()) as i128).contains(&constant) => (from, false),
            Op::Movsx(from) if constant == from.immediate(constant as i64).into() => {
                (from, predicate.is_signed())
            }
            _ => return None,
        };
        let source = extension.args[0].as_reg().filter(|_| is_here && self.unsigned_bits(left.low) > 1);
        let args = [source.unwrap_or(reg).into(), Arg::Imm(size.immediate(constant as i64))];
        (size.bits() < left.bits()).then_some(Test {
            op: Op::Cmp,
            size,
            args,
            cond: condition(predicate, signed),
        })
    }

    pub(super) fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        left: Scalar,
        right: Scalar,
    ) -> Scalar {
        use FloatPredicate::*;
        // A NaN sets the zero, carry and parity flags, so it looks both equal and below.
        let conds: &[Cond] = match predicate {
            False | True => return Scalar::bool(predicate == True),
            Olt | Ole | Ugt | Uge => return self.compare_floats(predicate.swapped(), right, left),
            Ogt => &[Cond::A],
            Oge => &[Cond::Ae],
            Ult => &[Cond::B],
            Ule => &[Cond::Be],
            Ueq => &[Cond::E],
            One => &[Cond::Ne],
            Uno => &[Cond::P],
            Ord => &[Cond::Np],
            Oeq => &[Cond::E, Cond::Np],
            Une => &[Cond::Ne, Cond::P],
        };
        if left.kind == Kind::FP128 {
            return self.compare_fp128(predicate, left, right);
        }
        let [left, right] = [left, right].map(|value| self.promoted(value));
        let args = left.kind.is_sse().then(|| [left, right].map(|value| self.scalar_reg(value).into()));
        let mut outcome = |cond| match args {
            Some(args) => self.outcome(Test { op: Op::Ucomi, size: left.kind.size(), args, cond }),
            None => self.compare_in_x87(cond, left, right),
        };
        let first = outcome(conds[0]);
        let Some(&second) = conds.get(1) else { return first };
        let second = outcome(second);
        self.binary(if predicate == Oeq { BinOp::And } else { BinOp::Or }, first, second)
    }

    /// The test that holds when the lowest bit of `reg` is set.
    fn test_of(&self, reg: Reg) -> Test {
        let direct = |reg| if let Meaning::Test(test) = self.meaning(reg)? { Some(test) } else { None };
        let repeated = match self.meaning(reg) {
            Some(Meaning::Not(inner)) => direct(inner).map(|test| Test { cond: test.cond.inverse(), ..test }),
            _ => direct(reg),
        };
        repeated.unwrap_or(Test {
            op: Op::Test,
            size: Size::Byte,
            args: [reg.into(), Arg::Imm(1)],
            cond: Cond::Ne,
        })
    }

    /// Goes to the first target if the condition holds, which it does with the given probability.
    pub(super) fn branch_on(&mut self, condition: Scalar, targets: [Label; 2], probability: f64) {
        match condition.unsigned_value() {
            Some(holds) => {
                // Both edges stay, so that every block that is selected can be reached.
                let reg = self.reg(Word::Imm(holds as i64), Size::Long);
                self.branch_on_reg(reg, targets, probability, 0);
            }
            None => {
                let reg = self.scalar_reg(condition);
                self.branch_on_reg(reg, targets, probability, DEEPEST_CONDITION);
            }
        }
    }

    fn branch_on_reg(&mut self, reg: Reg, [yes, no]: [Label; 2], probability: f64, depth: u32) {
        match self.meaning(reg).filter(|_| depth > 0) {
            Some(Meaning::Not(inner)) => self.branch_on_reg(inner, [no, yes], 1.0 - probability, depth - 1),
            Some(Meaning::Both(first, second)) => {
                let (next, each) = (self.new_block(), probability.sqrt());
                self.branch_on_reg(first, [next, no], each, depth - 1);
                self.start(next);
                self.branch_on_reg(second, [yes, no], each, depth - 1);
            }
            Some(Meaning::Either(first, second)) => {
                let (next, each) = (self.new_block(), 1.0 - (1.0 - probability).max(0.0).sqrt());
                self.branch_on_reg(first, [yes, next], each, depth - 1);
                self.start(next);
                self.branch_on_reg(second, [yes, no], each, depth - 1);
            }
            _ => {
                let cond = self.set_flags(self.test_of(reg));
                self.branch(cond, [yes, no], probability);
            }
        }
    }

    pub(super) fn choose(&mut self, condition: Scalar, yes: Scalar, no: Scalar) -> Scalar {
        if let Some(holds) = condition.unsigned_value() {
            return if holds == 1 { yes } else { no };
        }
        if yes.kind.is_sse() {
            let [yes_bits, no_bits] = [yes, no].map(|value| self.bits_of(value));
            let chosen = self.choose(condition, yes_bits, no_bits);
            return self.reinterpret(chosen, yes.kind);
        }
        if yes.kind.is_wide() {
            return yes
                .with_halves([0, 1].map(|at| self.choose(condition, yes.halves()[at], no.halves()[at])));
        }
        let chosen = match (yes.unsigned_value(), no.unsigned_value()) {
            (Some(1), Some(0)) => self.resize(condition, yes.bits(), false),
            (Some(0), Some(1)) => {
                let opposite = self.not(condition);
                self.resize(opposite, yes.bits(), false)
            }
            (_, Some(0)) if yes.bits() == 1 => self.binary(BinOp::And, condition, yes),
            (Some(1), _) if yes.bits() == 1 => self.binary(BinOp::Or, condition, no),
            _ => {
                let [condition, if_true, if_false] = [condition, yes, no].map(|value| self.scalar_reg(value));
                let cond = self.set_flags(self.test_of(condition));
                Scalar::in_reg(yes.kind, self.tied(Op::Cmov(cond), yes.kind.size(), if_false, if_true))
            }
        };
        Scalar { kind: yes.kind, ..chosen }
    }

    /// `left` if the predicate holds, and else `right`: a minimum or a maximum.
    pub(super) fn pick(&mut self, predicate: IntPredicate, left: Scalar, right: Scalar) -> Scalar {
        let holds = self.compare(predicate, left, right);
        self.choose(holds, left, right)
    }
}
