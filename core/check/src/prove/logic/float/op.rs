//! The operations on floats that have a node: their values, their rewrites, and cheap facts.

use passlens_ir::float::{Float, Round};
use passlens_ir::{ApInt, BinOp, FloatKind};

use super::super::arena::{Term, scope, size};
use super::{FloatTerm, field_widths, meaning};

/// [`Round`], which cannot be hashed.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Rounding {
    Even,
    Away,
    Up,
    Down,
    TowardZero,
}

const ROUNDINGS: [(Rounding, Round); 5] = [
    (Rounding::Even, Round::NearestTiesToEven),
    (Rounding::Away, Round::NearestTiesToAway),
    (Rounding::Up, Round::TowardPositive),
    (Rounding::Down, Round::TowardNegative),
    (Rounding::TowardZero, Round::TowardZero),
];

impl From<Round> for Rounding {
    fn from(mode: Round) -> Self {
        ROUNDINGS.iter().find(|row| row.1 == mode).expect("every mode has a row").0
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operation {
    Add,
    Mul,
    Div,
    Rem,
    MulAdd,
    Sqrt,
    Round(Rounding),
    /// From this kind.
    Convert(FloatKind),
    FromInt {
        signed: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FloatOp {
    pub operation: Operation,
    /// Of the result.
    pub kind: FloatKind,
}

impl FloatOp {
    pub fn commutes(self) -> bool {
        matches!(self.operation, Operation::Add | Operation::Mul | Operation::MulAdd)
    }

    pub fn operand_kind(self) -> FloatKind {
        if let Operation::Convert(kind) = self.operation { kind } else { self.kind }
    }

    /// The first, the second and the last operand, as far as there are that many.
    pub(super) fn floats(self, operands: &[Term]) -> [FloatTerm; 3] {
        [0, 1, 2].map(|index| FloatTerm {
            kind: self.operand_kind(),
            bits: operands[index.min(operands.len() - 1)],
        })
    }

    pub fn compute(self, operands: &[ApInt]) -> ApInt {
        let float = |index: usize| Float::new(self.operand_kind(), operands[index].to_u128()?);
        let binary = |op| Some(float(0)?.binary(op, float(1)?));
        let result = || match self.operation {
            Operation::Add => binary(BinOp::FAdd),
            Operation::Mul => binary(BinOp::FMul),
            Operation::Div => binary(BinOp::FDiv),
            Operation::Rem => binary(BinOp::FRem),
            Operation::MulAdd => Some(float(0)?.mul_add(float(1)?, float(2)?)),
            Operation::Round(mode) => Some(float(0)?.round(ROUNDINGS[mode as usize].1)),
            Operation::Convert(_) => float(0)?.convert(self.kind),
            Operation::FromInt { signed } => Float::from_int(self.kind, &operands[0], signed),
            // `Float` has no square root, so the circuit is its definition.
            Operation::Sqrt => {
                let root = || self.meaning(&[Term::constant(operands[0].clone())]).as_constant();
                Float::new(self.kind, scope(root)?.to_u128()?)
            }
        };
        let result = result().expect("only supported formats have terms");
        if result.is_nan() {
            return FloatTerm::nan(self.kind).bits.as_constant().expect("its fields are constants");
        }
        ApInt::from_u128(self.kind.bits(), result.bits())
    }

    pub fn rewrite(self, operands: &[Term]) -> Option<Term> {
        let ([a, b, _], kind) = (self.floats(operands), self.kind);
        let same = || a.unless(a.is_nan(), FloatTerm::nan(kind));
        let constant = b.bits.as_constant();
        let result = match (self.operation, power_of_two(b)) {
            (Operation::Add, _) if constant.as_ref().is_some_and(ApInt::is_signed_min) => same(),
            (Operation::Add, _) if constant.as_ref().is_some_and(ApInt::is_zero) => {
                same().unless(a.is_zero(), b)
            }
            (Operation::Add, _) if a.bits == b.bits => a.mul(two_to_the(kind, 1)?),
            (Operation::Mul, Some(0)) => same(),
            (Operation::Div, Some(power)) => a.mul(two_to_the(kind, -power)?),
            (Operation::Convert(from), _) if from == kind => same(),
            _ => return None,
        };
        Some(result.bits)
    }

    /// That `-a + -b` is `-(a + b)` unless it is zero or a NaN, if both sums have been written.
    pub fn theorem(self, operands: &[Term], result: Term) -> Option<Term> {
        let [a, b, _] = (self.operation == Operation::Add).then(|| self.floats(operands))?;
        let (a, b, result) = (a.negated(), b.negated(), FloatTerm { kind: self.kind, bits: result });
        let written = size();
        let mirror = Some(a.add(b)).filter(|mirror| (mirror.bits.number() as usize) < written)?;
        let signs_differ = mirror.is_negative() ^ result.is_negative();
        Some(
            mirror.magnitude().equals(result.magnitude())
                & (signs_differ | result.is_zero() | result.is_nan()),
        )
    }

    /// Formulas that hold of `result`, and need none of the arithmetic.
    pub fn facts(self, operands: &[Term], result: Term) -> Vec<Term> {
        let (kind, result) = (self.kind, FloatTerm { kind: self.kind, bits: result });
        let mut facts = Vec::new();
        let mut ordinary = Term::TRUE;
        for (condition, value) in meaning::special_cases(self, operands) {
            facts.push((ordinary & condition).implies(result.bits.equals(value.bits)));
            ordinary &= !condition;
        }
        facts.push(ordinary.implies(!result.is_nan()));
        facts.push(result.is_nan().implies(result.bits.equals(FloatTerm::nan(kind).bits)));
        let [a, b, _] = self.floats(operands);
        let has_sign = |negative: Term| result.is_negative().equals(negative);
        let sign = match self.operation {
            Operation::Add => a.is_negative().equals(b.is_negative()).implies(has_sign(a.is_negative())),
            Operation::Mul | Operation::Div => has_sign(a.is_negative() ^ b.is_negative()),
            Operation::MulAdd => Term::TRUE,
            Operation::FromInt { signed: false } => has_sign(Term::FALSE),
            _ => has_sign(a.is_negative()),
        };
        facts.push(ordinary.implies(sign));
        facts
    }
}

pub(super) fn bias(kind: FloatKind) -> i64 {
    (1 << (field_widths(kind).0 - 1)) - 1
}

/// `None` unless it is a normal number.
fn two_to_the(kind: FloatKind, power: i64) -> Option<FloatTerm> {
    let bits = ApInt::signed(kind.bits(), power.wrapping_add(bias(kind))).shl(field_widths(kind).1);
    (1 - bias(kind)..=bias(kind)).contains(&power).then(|| FloatTerm { kind, bits: Term::constant(bits) })
}

/// `k`, if `float` is the normal constant 2 to the `k`.
fn power_of_two(float: FloatTerm) -> Option<i64> {
    let exponent = float.bits.as_constant()?.lshr(field_widths(float.kind).1).to_i64()?;
    let power = exponent.checked_sub(bias(float.kind))?;
    (two_to_the(float.kind, power)?.bits == float.bits).then_some(power)
}
