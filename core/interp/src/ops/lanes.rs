//! Extends an operation on known bits to vectors, poison and unknown bits.
//!
//! Unknown bits are handled by trying a few of the values that they allow. A concrete run keeps
//! two results that differ, so all that it claims is possible. The widest reading claims the
//! opposite, that nothing else is possible, so it gives up every bit that the trials do not settle.

use passlens_ir::float::Float;
use passlens_ir::{ApInt, FloatKind};
use smallvec::{SmallVec, smallvec};

use super::{Evaluator, Operation, float};
use crate::Reading;
use crate::ending::Run;
use crate::value::{Bits, Spread, Val};

/// The result of an operation on known bits.
pub(crate) enum Lane {
    Poison,
    /// The `open` bits are the implementation's choice, as the payload of a NaN is.
    Value {
        value: ApInt,
        open: ApInt,
    },
}

impl Lane {
    pub fn truth(holds: bool) -> Self {
        ApInt::new(1, holds.into()).into()
    }

    pub fn unless(poison: bool, value: ApInt) -> Self {
        if poison { Self::Poison } else { value.into() }
    }

    /// The same result, with all of its bits left to the implementation.
    pub fn loosened(self) -> Self {
        match self {
            Self::Value { value, .. } => Self::Value { open: ApInt::all_ones(value.width()), value },
            Self::Poison => Self::Poison,
        }
    }
}

impl From<ApInt> for Lane {
    fn from(value: ApInt) -> Self {
        Self::Value { open: ApInt::zero(value.width()), value }
    }
}

impl From<Float> for Lane {
    fn from(float: Float) -> Self {
        ApInt::from_u128(float.kind().bits(), float.bits()).into()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub dependence: Dependence,
    /// Whether it can make poison of operands that are not.
    pub may_poison: bool,
}

/// How the result depends on the bits of the operands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dependence {
    /// So simply that the extreme values of unknown bits show every bit that can change.
    Bitwise,
    /// In any way, except that one NaN is as good as another.
    Numeric(FloatKind),
    Any,
}

pub(super) type Evaluate<'a> = &'a dyn Fn(&[ApInt]) -> Run<Lane>;

impl Evaluator<'_> {
    pub(super) fn lanewise(&mut self, operation: Operation, rule: Rule, evaluate: Evaluate) -> Run<Val> {
        match operation.operands.first() {
            Some(Val::Members(lanes)) => {
                let lane = |index| self.one_lane(operation, index, rule, evaluate);
                (0..lanes.len()).map(lane).collect::<Run<_>>().map(Val::Members)
            }
            _ => self.one_lane(operation, 0, rule, evaluate),
        }
    }

    fn one_lane(&mut self, operation: Operation, index: usize, rule: Rule, evaluate: Evaluate) -> Run<Val> {
        let mut operands = SmallVec::<[Bits; 3]>::new();
        for (operand, &ty) in operation.operands.iter().zip(operation.types) {
            if let Val::Ptr(pointer) = operand.lane(index) {
                self.observe_address(pointer.provenance);
            }
            let Some(bits) = operand.lane(index).bits(self.width(ty)?) else { return Ok(Val::Poison) };
            operands.push(bits);
        }
        let matters = |bits: &Bits| match rule.dependence {
            Dependence::Numeric(kind) if float::is_surely_nan(bits, kind) => false,
            _ => !bits.unknown.is_zero(),
        };
        let values: SmallVec<[ApInt; 3]> = operands.iter().map(|bits| bits.value.clone()).collect();
        let Lane::Value { value, open } = evaluate(&values)? else { return Ok(Val::Poison) };
        if !operands.iter().any(matters) {
            return Ok(self.either(value, open));
        }
        let Some(changes) = changes(&operands, self.reading(), &value, evaluate)? else {
            return Ok(Val::Poison);
        };
        let spread = if operands.iter().any(Bits::is_undef) { Spread::Derived } else { Spread::Frozen };
        let unknown = match self.reading() {
            Reading::Concrete => {
                changes.into_iter().max_by_key(ApInt::count_ones).expect("there was a trial")
            }
            Reading::Widest if rule.may_poison => return Ok(Val::Poison),
            Reading::Widest if rule.dependence == Dependence::Bitwise => {
                changes.iter().fold(open, |all, change| all.or(change))
            }
            Reading::Widest => ApInt::all_ones(value.width()),
        };
        Ok(Val::partly(value, unknown, spread))
    }
}

/// The bits in which each trial's result differs from `first`; `None` if one is poison.
fn changes(
    operands: &[Bits],
    reading: Reading,
    first: &ApInt,
    evaluate: Evaluate,
) -> Run<Option<Vec<ApInt>>> {
    let mut trials: Vec<SmallVec<[ApInt; 3]>> = vec![SmallVec::new()];
    for (index, operand) in operands.iter().enumerate() {
        let samples = samples(operand, &operands[(index + 1) % operands.len()], reading);
        let extended = |trial: &SmallVec<[ApInt; 3]>| -> Vec<_> {
            samples.iter().map(|sample| trial.iter().chain([sample]).cloned().collect()).collect()
        };
        trials = trials.iter().flat_map(extended).collect();
    }
    let change = |trial: &SmallVec<[ApInt; 3]>| match evaluate(trial)? {
        Lane::Value { value, .. } => Ok(Some(value.xor(first))),
        Lane::Poison => Ok(None),
    };
    trials.iter().map(change).collect()
}

/// Values that `bits` may have: the extremes in both signednesses, and the nearest to `other`.
fn samples(bits: &Bits, other: &Bits, reading: Reading) -> SmallVec<[ApInt; 5]> {
    let width = bits.value.width();
    if bits.unknown.is_zero() {
        return smallvec![bits.value.clone()];
    } else if reading == Reading::Concrete && bits.spread == Spread::Derived {
        return smallvec![bits.value.clone(), bits.value.xor(&bits.unknown)];
    }
    let nearest = other.filled(&ApInt::zero(other.value.width())).resize_unsigned(width);
    let extremes =
        [ApInt::zero(width), ApInt::all_ones(width), ApInt::signed_min(width), ApInt::signed_max(width)];
    extremes.iter().chain([&nearest]).map(|pattern| bits.filled(pattern)).collect()
}
