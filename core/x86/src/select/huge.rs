//! Arithmetic on integers of more than 128 bits, as lists of 64-bit words with the lowest first.

use passlens_ir::{BinOp, IntPredicate};

use super::Selector;
use super::shape::Kind;
use super::values::{Scalar, Scalars, Word};
use crate::machine::{Cond, Op, Size};

const WORD: Kind = Kind::int(64);

/// A number of as many words as `like`.
pub fn small_number(low: Scalar, like: &[Scalar]) -> Scalars {
    let zeros = std::iter::repeat(Scalar::constant(WORD, 0));
    [low].into_iter().chain(zeros).take(like.len()).collect()
}

impl Selector<'_> {
    /// An integer of any width, extended or cut to `count` whole words.
    pub(super) fn words(&mut self, value: &[Scalar], count: usize, signed: bool) -> Scalars {
        let (&top, lower) = value.split_last().expect("an integer has bits");
        let top = self.resize(top, top.bits().next_multiple_of(64), signed);
        let mut words: Scalars =
            lower.iter().copied().chain(top.words().map(|it| Scalar::int(64, it))).collect();
        let fill = if signed { self.sign_mask(words[words.len() - 1]) } else { words[0].like(0) };
        words.resize(count, fill);
        words
    }

    /// Both sides have the same number of whole words, as has the result.
    pub(super) fn huge_binary(&mut self, op: BinOp, left: &[Scalar], right: &[Scalar]) -> Scalars {
        match op {
            BinOp::Add => self.carry_chain([Op::Add, Op::Adc], left, right),
            BinOp::Sub => self.carry_chain([Op::Sub, Op::Sbb], left, right),
            BinOp::Mul => self.huge_product(left, right),
            BinOp::Shl | BinOp::LShr | BinOp::AShr => self.huge_shift(op, left, right[0]),
            BinOp::UDiv => self.long_division(left, right).0,
            BinOp::URem => self.long_division(left, right).1,
            BinOp::SDiv | BinOp::SRem => {
                let [dividend, divisor] = [left, right].map(|value| self.negated_if(value, value));
                let (quotient, remainder) = self.long_division(&dividend, &divisor);
                let signs = self.huge_binary(BinOp::Xor, left, right);
                if op == BinOp::SDiv {
                    self.negated_if(&quotient, &signs)
                } else {
                    self.negated_if(&remainder, left)
                }
            }
            _ => left.iter().zip(right).map(|(&left, &right)| self.binary(op, left, right)).collect(),
        }
    }

    /// Leaves the flags as one operation on all the words would, the zero flag aside.
    pub(super) fn carry_chain(&mut self, ops: [Op; 2], left: &[Scalar], right: &[Scalar]) -> Scalars {
        let step = |(at, (left, right)): (usize, (&Scalar, &Scalar))| {
            let (target, source) = (self.reg(left.low, Size::Quad), self.operand(right.low, Size::Quad));
            Scalar::int(64, Word::Reg(self.tied(ops[at.min(1)], Size::Quad, target, source)))
        };
        left.iter().zip(right).enumerate().map(step).collect()
    }

    /// `-value` if `sign` is negative, and else `value`.
    pub(super) fn negated_if(&mut self, value: &[Scalar], sign: &[Scalar]) -> Scalars {
        let mask = vec![self.sign_mask(sign[sign.len() - 1]); value.len()];
        let flipped = self.huge_binary(BinOp::Xor, value, &mask);
        self.huge_binary(BinOp::Sub, &flipped, &mask)
    }

    fn huge_product(&mut self, left: &[Scalar], right: &[Scalar]) -> Scalars {
        let zero = left[0].like(0);
        let mut sum = small_number(zero, left);
        for (row, &factor) in right.iter().enumerate().filter(|(_, it)| it.unsigned_value() != Some(0)) {
            let mut carry = zero;
            for (&word, total) in left.iter().zip(&mut sum[row..]) {
                let product = self.full_product(Op::Mul, word, factor);
                let product = self.huge_binary(BinOp::Add, &product, &[carry, zero]);
                let product = self.huge_binary(BinOp::Add, &product, &[*total, zero]);
                (*total, carry) = (product[0], product[1]);
            }
        }
        sum
    }

    /// Moves whole words by each bit of the count in turn, and then the bits within them.
    pub(super) fn huge_shift(&mut self, op: BinOp, value: &[Scalar], count: Scalar) -> Scalars {
        let fill = if op == BinOp::AShr { self.sign_mask(value[value.len() - 1]) } else { count.like(0) };
        // With the words in this order, bits always move towards the first.
        let in_order = |mut words: Scalars| {
            if op == BinOp::Shl {
                words.reverse();
            }
            words
        };
        let word_at = |words: &[Scalar], at: usize| words.get(at).copied().unwrap_or(fill);
        let mut words = in_order(value.into());
        for distance in (0..).map(|bit| 1 << bit).take_while(|&distance| distance < value.len()) {
            let bit = self.binary_imm(BinOp::And, count, 64 * distance as i128);
            let moves = self.compare(IntPredicate::Ne, bit, bit.like(0));
            words = (0..words.len())
                .map(|at| self.choose(moves, word_at(&words, at + distance), words[at]))
                .collect();
        }
        let within = self.binary_imm(BinOp::And, count, 63);
        let (onward, back) = if op == BinOp::Shl { (op, BinOp::LShr) } else { (BinOp::LShr, BinOp::Shl) };
        let shifted = |at: usize| {
            let kept = self.binary(onward, words[at], within);
            let crossing = self.shift_by_complement(back, word_at(&words, at + 1), within);
            self.binary(BinOp::Or, kept, crossing)
        };
        in_order((0..words.len()).map(shifted).collect())
    }

    /// The quotient and the remainder, by a loop that finds one bit in each turn.
    fn long_division(&mut self, dividend: &[Scalar], divisor: &[Scalar]) -> (Scalars, Scalars) {
        let (count, zero) = (dividend.len(), dividend[0].like(0));
        let [turn, again, done] = [(); 3].map(|()| self.new_block());
        // The turns left, then the dividend, which moves up into the remainder as the quotient takes its place.
        let mut start = Scalars::from_slice(&[zero.like(64 * count as i128)]);
        start.extend(self.words(dividend, 2 * count, false));
        let state: Scalars = start.iter().map(|_| self.parameter(turn, WORD)).collect();
        self.jump(turn, &start);
        self.start(turn);
        let mut next = self.huge_binary(BinOp::Add, &state[1..], &state[1..]);
        let rest = self.huge_binary(BinOp::Sub, &next[count..], divisor);
        let fits = self.flag(Cond::Ae);
        let bit = self.resize(fits, 64, false);
        next[0] = self.binary(BinOp::Or, next[0], bit);
        let remainder = self.choose_all(fits, &rest, &next[count..]);
        next[count..].copy_from_slice(&remainder);
        next.insert(0, self.binary_imm(BinOp::Sub, state[0], 1));
        let goes_on = self.compare(IntPredicate::Ne, next[0], zero);
        self.branch_on(goes_on, [again, done], 0.0);
        self.start(again);
        self.jump(turn, &next);
        self.start(done);
        (next[1..=count].into(), remainder)
    }

    pub(super) fn huge_compare(
        &mut self,
        predicate: IntPredicate,
        left: &[Scalar],
        right: &[Scalar],
    ) -> Scalar {
        use IntPredicate::*;
        let cond = match predicate {
            Eq | Ne => {
                let differences = self.huge_binary(BinOp::Xor, left, right);
                let any =
                    differences.into_iter().fold(left[0].like(0), |any, it| self.binary(BinOp::Or, any, it));
                return self.compare(predicate, any, any.like(0));
            }
            Ugt | Ule | Sgt | Sle => return self.huge_compare(predicate.swapped(), right, left),
            Ult => Cond::B,
            Uge => Cond::Ae,
            Slt => Cond::L,
            Sge => Cond::Ge,
        };
        self.huge_binary(BinOp::Sub, left, right);
        self.flag(cond)
    }
}
