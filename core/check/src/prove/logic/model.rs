//! What each operation means, and so the value of any term once its unknowns have values.

use passlens_ir::ApInt;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arena::{Node, Op, Symbol, Term};
use super::walk::{TermMap, bottom_up};

pub(super) type Values = SmallVec<[ApInt; 3]>;

/// Values for variables and functions. What it does not mention is zero.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub(super) values: TermMap<ApInt>,
    pub(super) functions: FxHashMap<(Symbol, Values), ApInt>,
}

impl Model {
    /// A model in which these variables have these values.
    pub fn new(values: impl IntoIterator<Item = (Term, ApInt)>) -> Self {
        Self { values: values.into_iter().collect(), functions: FxHashMap::default() }
    }

    /// The value of any term, also of one that was made after the model.
    pub fn value(&mut self, term: Term) -> ApInt {
        let evaluate = |term: Term, node: &Node, known: &TermMap<ApInt>| {
            let operands = node.operands.iter().map(|operand| known[operand].clone()).collect();
            let value = match node.op {
                Op::Constant(_) | Op::Variable => term.as_constant(),
                Op::Apply(symbol) => self.functions.get(&(symbol, operands)).cloned(),
                op => Some(compute(op, node.width, &operands)),
            };
            Some(value.unwrap_or_else(|| ApInt::zero(node.width)))
        };
        bottom_up(term, &mut self.values, |_| false, evaluate);
        self.values[&term].clone()
    }

    pub fn holds(&mut self, term: Term) -> bool {
        !self.value(term).is_zero()
    }
}

/// The result, of `width` bits, of an operation that has operands and a fixed meaning.
pub(super) fn compute(op: Op, width: u32, operands: &[ApInt]) -> ApInt {
    let (a, b) = (&operands[0], &operands[operands.len() - 1]);
    let truth = |holds: bool| ApInt::new(1, holds.into());
    match op {
        Op::Constant(_) | Op::Variable | Op::Apply(_) => unreachable!("{op:?} has no fixed meaning"),
        Op::Not => a.not(),
        Op::And => a.and(b),
        Op::Xor => a.xor(b),
        Op::Select => operands[if a.is_zero() { 2 } else { 1 }].clone(),
        Op::Concat => {
            let append = |high: ApInt, low: &ApInt| high.shl(low.width()).or(&low.resize_unsigned(width));
            operands.iter().fold(ApInt::zero(width), append)
        }
        Op::Extract(low) => a.lshr(low).resize_unsigned(width),
        Op::SignExtend => a.resize_signed(width),
        Op::Add => a.add(b),
        Op::Sub => a.sub(b),
        Op::Mul => a.mul(b),
        Op::UDiv => a.udiv(b).unwrap_or_else(|| ApInt::all_ones(width)),
        Op::URem => a.urem(b).unwrap_or_else(|| a.clone()),
        Op::SDiv if b.is_zero() => ApInt::signed(width, if a.is_negative() { 1 } else { -1 }),
        Op::SRem if b.is_zero() => a.clone(),
        // What is left without a result is the minimum by -1, which wraps.
        Op::SDiv => a.sdiv(b).unwrap_or_else(|| a.clone()),
        Op::SRem => a.srem(b).unwrap_or_else(|| ApInt::zero(width)),
        Op::Shl => a.shl(shift_amount(b)),
        Op::LShr => a.lshr(shift_amount(b)),
        Op::AShr => a.ashr(shift_amount(b)),
        Op::Equals => truth(a == b),
        Op::Ult => truth(a.ucmp(b).is_lt()),
        Op::Slt => truth(a.scmp(b).is_lt()),
        Op::UMulOverflows => truth(a.umul_overflows(b)),
        Op::SMulOverflows => truth(a.smul_overflows(b)),
        Op::Float(op) => op.compute(operands),
    }
}

/// At most the width, which shifts every bit out.
pub(super) fn shift_amount(amount: &ApInt) -> u32 {
    amount.to_u64().unwrap_or(u64::MAX).min(amount.width().into()) as u32
}
