//! The floating-point intrinsics that SSE2 has no instruction for.

use passlens_ir::{BinOp, FloatPredicate, IntPredicate};
use smallvec::smallvec;

use super::Selector;
use super::shape::Kind;
use super::values::{Scalar, Scalars, ones};
use crate::runtime::math_function;

impl Selector<'_> {
    /// Calls the C function that `llvm.STEM` stands for, if there is one.
    pub(super) fn call_math(&mut self, stem: &str, result: Kind, args: &[Scalar]) -> Option<Scalar> {
        if args.first()?.kind == Kind::HALF {
            let double = Kind::float(64);
            let widen =
                |&arg: &Scalar| if arg.kind.is_float() { self.convert_float(arg, double) } else { arg };
            let args: Scalars = args.iter().map(widen).collect();
            let value = self.call_math(stem, if result.is_float() { double } else { result }, &args)?;
            return Some(if result.is_float() { self.convert_float(value, result) } else { value });
        }
        let name = args.first().filter(|first| first.kind.is_float())?.name_from(math_function(stem)?);
        let as_c_int = |&arg: &Scalar| {
            if arg.kind.is_float() {
                Some(arg)
            } else {
                (arg.bits() <= 32).then(|| self.resize(arg, 32, true))
            }
        };
        let args = args.iter().map(as_c_int).collect::<Option<Scalars>>()?;
        (result.is_float() || !result.is_wide()).then(|| self.call_runtime(name, &args, result))
    }

    /// `frexp`, `modf` and `sincos`, which in C give a second result through a pointer.
    pub(super) fn call_math_for_pair(&mut self, stem: &str, value: Scalar, second: Kind) -> Option<Scalars> {
        let names = math_function(stem).filter(|_| value.kind != Kind::HALF)?;
        let (name, buffer) = (value.name_from(names), self.temporary(32));
        let pointers = [buffer, buffer.plus(16)].map(|address| self.pointer_to(address));
        if stem == "sincos" {
            self.call_runtime(name, &[value, pointers[0], pointers[1]], value.kind);
            return Some(
                [buffer, buffer.plus(16)].into_iter().map(|it| self.load(value.kind, it, false)).collect(),
            );
        }
        let first = self.call_runtime(name, &[value, pointers[0]], value.kind);
        let stored = self.load(if second.is_float() { second } else { Kind::int(32) }, buffer, false);
        Some(smallvec![
            first,
            if second.is_float() { stored } else { self.resize(stored, second.bits, true) }
        ])
    }

    /// The greater or the lesser operand, with -0 below +0. A NaN either wins or loses against a number.
    pub(super) fn float_extreme(
        &mut self,
        greater: bool,
        nan_wins: bool,
        left: Scalar,
        right: Scalar,
    ) -> Scalar {
        let int = Kind::int(left.bits());
        let [left_bits, right_bits] = [left, right].map(|value| self.reinterpret(value, int));
        let if_equal = self.binary(if greater { BinOp::And } else { BinOp::Or }, left_bits, right_bits);
        let sum = self.float_binary(BinOp::FAdd, left, right);
        let quiet_nan = self.reinterpret(sum, int);
        let cases = [
            (if greater { FloatPredicate::Ogt } else { FloatPredicate::Olt }, left, right, left_bits),
            (FloatPredicate::Oeq, left, right, if_equal),
            (FloatPredicate::Uno, left, right, quiet_nan),
        ];
        let mut result = right_bits;
        for (predicate, first, second, outcome) in cases {
            let holds = self.compare_floats(predicate, first, second);
            result = self.choose(holds, outcome, result);
        }
        if !nan_wins {
            for (value, other, bits) in [(left, right, left_bits), (right, left, right_bits)] {
                let is_number = self.compare_floats(FloatPredicate::Ord, value, value);
                let other_is_nan = self.compare_floats(FloatPredicate::Uno, other, other);
                let wins = self.binary(BinOp::And, is_number, other_is_nan);
                result = self.choose(wins, bits, result);
            }
        }
        self.reinterpret(result, left.kind)
    }

    /// `llvm.is.fpclass`. Each class is a range of bit patterns, once the sign is set aside for NaNs.
    pub(super) fn is_in_classes(&mut self, value: Scalar, classes: u128) -> Scalar {
        let (mut bits, mut fraction_bits) = (self.bits_of(value), value.kind.significand_bits());
        if value.kind == Kind::X87 {
            // Without its leading one, it is laid out as the other formats are.
            let (upper, fraction) =
                (self.binary_imm(BinOp::LShr, bits, 64), self.resize(bits.truncated(63), 79, false));
            let upper = self.binary_imm(BinOp::Shl, upper.truncated(79), 63);
            (bits, fraction_bits) = (self.binary(BinOp::Or, upper, fraction), 63);
        }
        let (sign, normal) = (1u128 << (bits.bits() - 1), 1u128 << fraction_bits);
        let (infinity, quiet) = (sign - normal, sign - normal / 2);
        let magnitude = self.binary(BinOp::And, bits, bits.all_but_sign());
        let positive = [(0, 0), (1, normal - 1), (normal, infinity - 1), (infinity, infinity)];
        let nans =
            [(infinity + 1, quiet - 1), (quiet, ones(bits.bits() - 1))].map(|range| (magnitude, range));
        let negative = positive.into_iter().rev().map(|(first, last)| (bits, (sign + first, sign + last)));
        let ranges = nans.into_iter().chain(negative).chain(positive.map(|range| (bits, range)));
        let mut result = Scalar::bool(false);
        for (_, (subject, (first, last))) in ranges.enumerate().filter(|(class, _)| classes >> class & 1 == 1)
        {
            let distance = self.binary_imm(BinOp::Sub, subject, first as i128);
            let is_within = self.compare(IntPredicate::Ule, distance, bits.like((last - first) as i128));
            result = self.binary(BinOp::Or, result, is_within);
        }
        result
    }
}
