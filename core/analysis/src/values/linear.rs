//! Integers that are a constant multiple of another plus a constant, however that is written.

use passlens_ir::{BinOp, Flags, Op, Value};

use super::ValueTracking;

/// How many additions of constants are looked through.
const LONGEST_SUM: usize = 4;

/// `operand * factor + addend`, modulo 2 to the width.
#[derive(Clone, Copy)]
pub(crate) struct Linear {
    pub operand: Value,
    pub factor: i128,
    pub addend: i128,
    /// Whether a flag rules out wrapping, so that it also holds in the integers.
    pub is_exact: bool,
}

impl ValueTracking<'_> {
    /// Takes one instruction apart, reading its numbers as signed or as unsigned.
    pub(crate) fn linear(&self, value: Value, signed: bool) -> Option<Linear> {
        let (func, inst) = (self.facts.func, value.as_inst()?);
        let (Op::Binary(op), &[left, right]) = (func[inst].op, func.operands(inst)) else { return None };
        let (operand, constant, is_right) = match self.constant(right) {
            Some(constant) => (left, constant, true),
            None => (right, self.constant(left)?, false),
        };
        let number: i128 = if signed { constant.to_i64()?.into() } else { constant.to_u64()?.into() };
        let is_exact =
            func[inst].flags.intersects(Flags::DISJOINT | if signed { Flags::NSW } else { Flags::NUW });
        let (factor, addend) = match op {
            BinOp::Add => (1, number),
            BinOp::Or if is_exact => (1, number),
            BinOp::Sub if is_right => (1, -number),
            BinOp::Sub => (-1, number),
            BinOp::Mul => (number, 0),
            BinOp::Shl if is_right && (0..constant.width().min(63).into()).contains(&number) => {
                (1 << number, 0)
            }
            _ => return None,
        };
        Some(Linear { operand: self.resolve(operand), factor, addend, is_exact })
    }

    /// The value as an operand plus a constant, which may be itself plus 0.
    pub(super) fn sum(&self, value: Value, signed: bool) -> Linear {
        let mut sum = Linear { operand: value, factor: 1, addend: 0, is_exact: true };
        for _ in 0..LONGEST_SUM {
            let Some(inner) = self.linear(sum.operand, signed).filter(|inner| inner.factor == 1) else {
                break;
            };
            sum = Linear {
                addend: sum.addend + inner.addend,
                is_exact: sum.is_exact && inner.is_exact,
                ..inner
            };
        }
        sum
    }
}
