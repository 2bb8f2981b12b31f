//! The operations on terms that have a node of their own, and their close relatives.

use std::ops;

use passlens_ir::ApInt;

use super::arena::{Op, Symbol, Term};
use super::rewrite::{build, negate};

impl Symbol {
    pub fn apply(self, arguments: &[Term]) -> Term {
        build(Op::Apply(self), self.width, arguments)
    }
}

impl From<bool> for Term {
    fn from(value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }
}

/// Both operands of an operation must have the same width. Division and shifts are total, as in
/// SMT-LIB: `x / 0` is all ones (or 1, if signed and `x` is negative), `x % 0` is `x`, and a shift
/// by the width or more shifts every bit out.
impl Term {
    pub fn int(width: u32, value: u64) -> Term {
        Term::constant(ApInt::new(width, value))
    }

    pub fn zero(width: u32) -> Term {
        Term::int(width, 0)
    }

    pub fn ones(width: u32) -> Term {
        Term::constant(ApInt::all_ones(width))
    }

    fn common_width(self, other: Term) -> u32 {
        let width = self.width();
        assert_eq!(width, other.width(), "the operands differ in width");
        width
    }

    pub(super) fn binary(self, op: Op, other: Term) -> Term {
        build(op, self.common_width(other), &[self, other])
    }

    pub(super) fn test(self, op: Op, other: Term) -> Term {
        self.common_width(other);
        build(op, 1, &[self, other])
    }

    pub fn udiv(self, other: Term) -> Term {
        self.binary(Op::UDiv, other)
    }

    pub fn urem(self, other: Term) -> Term {
        self.binary(Op::URem, other)
    }

    pub fn sdiv(self, other: Term) -> Term {
        self.binary(Op::SDiv, other)
    }

    pub fn srem(self, other: Term) -> Term {
        self.binary(Op::SRem, other)
    }

    #[expect(clippy::should_implement_trait, reason = "it goes with `lshr` and `ashr`")]
    pub fn shl(self, other: Term) -> Term {
        self.binary(Op::Shl, other)
    }

    pub fn lshr(self, other: Term) -> Term {
        self.binary(Op::LShr, other)
    }

    pub fn ashr(self, other: Term) -> Term {
        self.binary(Op::AShr, other)
    }

    pub fn equals(self, other: Term) -> Term {
        self.test(Op::Equals, other)
    }

    pub fn differs(self, other: Term) -> Term {
        !self.equals(other)
    }

    pub fn ult(self, other: Term) -> Term {
        self.test(Op::Ult, other)
    }

    pub fn ule(self, other: Term) -> Term {
        !other.ult(self)
    }

    pub fn slt(self, other: Term) -> Term {
        self.test(Op::Slt, other)
    }

    pub fn sle(self, other: Term) -> Term {
        !other.slt(self)
    }

    pub fn umul_overflows(self, other: Term) -> Term {
        self.test(Op::UMulOverflows, other)
    }

    pub fn smul_overflows(self, other: Term) -> Term {
        self.test(Op::SMulOverflows, other)
    }

    pub fn select(self, then: Term, otherwise: Term) -> Term {
        assert_eq!(self.width(), 1, "a condition is one bit");
        build(Op::Select, then.common_width(otherwise), &[self, then, otherwise])
    }

    /// The condition and the two arms.
    pub fn as_select(self) -> Option<(Term, Term, Term)> {
        self.operands_of(Op::Select).map(Into::into)
    }

    pub fn extract(self, low: u32, width: u32) -> Term {
        let whole = self.width();
        assert!(width > 0 && low + width <= whole, "{width} bits from bit {low} of {whole}");
        if width == whole { self } else { build(Op::Extract(low), width, &[self]) }
    }

    /// `self` gives the high bits.
    pub fn concat(self, low: Term) -> Term {
        Term::concat_all(&[self, low])
    }

    /// The highest piece comes first.
    pub fn concat_all(pieces: &[Term]) -> Term {
        match pieces {
            [only] => *only,
            _ => build(Op::Concat, pieces.iter().map(|piece| piece.width()).sum(), pieces),
        }
    }

    /// Zero-extends or truncates.
    pub fn resize_unsigned(self, width: u32) -> Term {
        match width.saturating_sub(self.width()) {
            0 => self.extract(0, width),
            more => Term::zero(more).concat(self),
        }
    }

    /// Sign-extends or truncates.
    pub fn resize_signed(self, width: u32) -> Term {
        if width > self.width() { build(Op::SignExtend, width, &[self]) } else { self.extract(0, width) }
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl ops::$name for Term {
            type Output = Term;

            fn $method(self, other: Term) -> Term {
                self.binary(Op::$op, other)
            }
        }
    )*};
}

operators!(BitAnd bitand And, BitXor bitxor Xor, Add add Add, Sub sub Sub, Mul mul Mul);

impl ops::BitOr for Term {
    type Output = Term;

    fn bitor(self, other: Term) -> Term {
        !(!self & !other)
    }
}

impl ops::Not for Term {
    type Output = Term;

    fn not(self) -> Term {
        negate(self)
    }
}

impl ops::Neg for Term {
    type Output = Term;

    fn neg(self) -> Term {
        Term::zero(self.width()) - self
    }
}

impl ops::BitAndAssign for Term {
    fn bitand_assign(&mut self, other: Term) {
        *self = *self & other;
    }
}

impl ops::BitOrAssign for Term {
    fn bitor_assign(&mut self, other: Term) {
        *self = *self | other;
    }
}
