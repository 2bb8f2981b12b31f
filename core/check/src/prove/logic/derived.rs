//! The operations that are written in terms of others.

use super::arena::Term;

impl Term {
    pub fn all(terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(Term::TRUE, |all, term| all & term)
    }

    pub fn any(terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(Term::FALSE, |any, term| any | term)
    }

    pub fn implies(self, other: Term) -> Term {
        !(self & !other)
    }

    pub fn bit(self, index: u32) -> Term {
        self.extract(index, 1)
    }

    pub fn is_zero(self) -> Term {
        self.equals(Term::zero(self.width()))
    }

    pub fn is_negative(self) -> Term {
        self.bit(self.width() - 1)
    }

    /// The absolute value, as an unsigned number.
    pub fn magnitude(self) -> Term {
        self.is_negative().select(-self, self)
    }

    pub fn uadd_overflows(self, other: Term) -> Term {
        let (a, b) = ordered(self, other);
        (!b).ult(a)
    }

    pub fn sadd_overflows(self, other: Term) -> Term {
        let (a, b) = ordered(self, other);
        a.is_negative().equals(b.is_negative()) & (a + b).is_negative().differs(b.is_negative())
    }

    pub fn usub_overflows(self, other: Term) -> Term {
        self.ult(other)
    }

    pub fn ssub_overflows(self, other: Term) -> Term {
        let sign = other.is_negative();
        self.is_negative().differs(sign) & (self - other).is_negative().equals(sign)
    }

    pub fn count_ones(self) -> Term {
        self.narrow_count_ones().resize_unsigned(self.width())
    }

    fn narrow_count_ones(self) -> Term {
        let (width, half) = (self.width(), self.width() / 2);
        if width == 1 {
            return self;
        }
        let count = |part: Term| part.narrow_count_ones().resize_unsigned(bits_for(width));
        count(self.extract(0, half)) + count(self.extract(half, width - half))
    }

    /// The width, for zero.
    pub fn leading_zeros(self) -> Term {
        self.zeros_before_a_one(|place| self.width() - 1 - place)
    }

    /// The width, for zero.
    pub fn trailing_zeros(self) -> Term {
        self.zeros_before_a_one(|place| place)
    }

    fn zeros_before_a_one(self, index_at: impl Fn(u32) -> u32) -> Term {
        let width = self.width();
        let count = |count: u32| Term::int(bits_for(width), count.into());
        let first = |later, place| self.bit(index_at(place)).select(count(place), later);
        (0..width).rev().fold(count(width), first).resize_unsigned(width)
    }
}

/// How many bits it takes to write `number`.
pub(super) fn bits_for(number: u32) -> u32 {
    u32::BITS - number.leading_zeros()
}

/// The order in which operands that commute are kept: by age, but a constant last.
pub(super) fn ordered(a: Term, b: Term) -> (Term, Term) {
    if (a.is_constant(), a) <= (b.is_constant(), b) { (a, b) } else { (b, a) }
}
