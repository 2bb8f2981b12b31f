//! Expressions: polynomials modulo 2 to the width, in a normal form, so that equal ones compare equal.
//!
//! The number of a loop's iteration is a variable like any other. The recurrence `{start,+,step}` is
//! then just `start + step * iteration`, and adding or multiplying recurrences needs no rules.

use std::rc::Rc;

use passlens_ir::{BlockId, IntPredicate, Ordered, Value};
use smallvec::SmallVec;

/// A product with more terms than this, or of a higher degree, is not multiplied out.
const MOST_TERMS: usize = 16;
const HIGHEST_DEGREE: usize = 4;

/// `constant + terms`, of at most 64 bits. Numbers are kept sign-extended.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Expr {
    width: u32,
    constant: i64,
    terms: SmallVec<[Term; 2]>,
}

/// The product of the factor and the atoms.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub atoms: Rc<[Atom]>,
    pub factor: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Atom {
    Apply(Operation, Rc<[Expr]>),
    /// An integer about which no more is known.
    Value(Ordered),
    /// The `ptrtoint` of a pointer.
    Address(Ordered),
    /// The expression of a pointer has just one of these, and the rest is its offset in bytes.
    Pointer(Ordered),
    /// How many back edges have been taken since the loop was entered.
    Iteration(Counter),
    /// The sum of the numbers of the earlier iterations, `k * (k - 1) / 2`.
    Triangle(Counter),
}

/// A loop. Inner ones sort last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Counter {
    pub(super) depth: u32,
    pub header: BlockId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Operation {
    ZExt,
    SExt,
    Trunc,
    /// Its operand may be poison where the whole is not, because then its value does not matter.
    Freeze,
    #[strum(serialize = "*")]
    Mul,
    #[strum(serialize = "/u")]
    UDiv,
    UMin,
    UMax,
    SMin,
    SMax,
}

impl Operation {
    /// The minimum or maximum that picks its first operand if that compares so with the second.
    pub(super) fn picking(order: IntPredicate) -> Self {
        match (order.is_signed(), order.accepts(std::cmp::Ordering::Less)) {
            (false, true) => Self::UMin,
            (false, false) => Self::UMax,
            (true, true) => Self::SMin,
            (true, false) => Self::SMax,
        }
    }

    /// The inverse of [`Self::picking`].
    pub fn order(self) -> Option<IntPredicate> {
        use IntPredicate::*;
        [Ult, Ugt, Slt, Sgt].into_iter().find(|&order| Self::picking(order) == self)
    }
}

fn wrap(width: u32, number: i64) -> i64 {
    number << (64 - width) >> (64 - width)
}

impl Expr {
    pub fn number(width: u32, number: i64) -> Self {
        Self { width, constant: wrap(width, number), terms: SmallVec::new() }
    }

    pub fn atom(width: u32, atom: Atom) -> Self {
        Self::number(width, 0).plus_term(Rc::new([atom]), 1)
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn constant(&self) -> i64 {
        self.constant
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub fn as_signed(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn as_unsigned(&self) -> Option<u64> {
        Some(self.as_signed()? as u64 & (u64::MAX >> (64 - self.width)))
    }

    pub(super) fn as_number(&self, signed: bool) -> Option<i128> {
        if signed { self.as_signed().map(i128::from) } else { self.as_unsigned().map(i128::from) }
    }

    pub fn is_zero(&self) -> bool {
        self.as_signed() == Some(0)
    }

    pub fn as_atom(&self) -> Option<&Atom> {
        let [Term { atoms, factor }] = &self.terms[..] else { return None };
        (self.constant == 0 && *factor == wrap(self.width, 1) && atoms.len() == 1).then(|| &atoms[0])
    }

    pub fn plus_term(mut self, atoms: Rc<[Atom]>, factor: i64) -> Self {
        if atoms.is_empty() {
            return self.offset(factor);
        }
        let at = self.terms.iter().take_while(|term| term.atoms < atoms).count();
        let has_like_term = self.terms.get(at).is_some_and(|term| term.atoms == atoms);
        let earlier = if has_like_term { self.terms.remove(at).factor } else { 0 };
        let factor = wrap(self.width, earlier.wrapping_add(factor));
        if factor != 0 {
            self.terms.insert(at, Term { atoms, factor });
        }
        self
    }

    pub fn offset(self, by: i64) -> Self {
        Self { constant: wrap(self.width, self.constant.wrapping_add(by)), ..self }
    }

    /// `self + other * scale`.
    pub fn plus_scaled(&self, other: &Self, scale: i64) -> Self {
        debug_assert_eq!(self.width, other.width);
        let sum = self.clone().offset(other.constant.wrapping_mul(scale));
        other
            .terms
            .iter()
            .fold(sum, |sum, term| sum.plus_term(term.atoms.clone(), term.factor.wrapping_mul(scale)))
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.plus_scaled(other, 1)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus_scaled(other, -1)
    }

    pub fn scaled(&self, scale: i64) -> Self {
        Self::number(self.width, 0).plus_scaled(self, scale)
    }

    pub fn times(&self, other: &Self) -> Self {
        let degree = |expr: &Self| expr.terms.iter().map(|term| term.atoms.len()).max().unwrap_or(0);
        if self.terms.len() * other.terms.len() > MOST_TERMS || degree(self) + degree(other) > HIGHEST_DEGREE
        {
            return Self::applied(self.width, Operation::Mul, &[self, other]);
        }
        let mut product = other.scaled(self.constant);
        for own in &self.terms {
            product = product.plus_term(own.atoms.clone(), own.factor.wrapping_mul(other.constant));
            for term in &other.terms {
                let mut atoms = own.atoms.to_vec();
                for atom in &*term.atoms {
                    atoms.insert(atoms.partition_point(|earlier| earlier < atom), atom.clone());
                }
                product = product.plus_term(atoms.into(), own.factor.wrapping_mul(term.factor));
            }
        }
        product
    }

    pub(super) fn applied(width: u32, operation: Operation, operands: &[&Self]) -> Self {
        Self::atom(width, Atom::Apply(operation, operands.iter().map(|&operand| operand.clone()).collect()))
    }

    /// Unsigned division.
    pub fn over(&self, divisor: &Self) -> Self {
        match (self.as_unsigned(), divisor.as_unsigned()) {
            (Some(0), _) | (_, Some(1)) => self.clone(),
            (Some(a), Some(b @ 1..)) => Self::number(self.width, (a / b) as i64),
            _ => Self::applied(self.width, Operation::UDiv, &[self, divisor]),
        }
    }

    /// The minimum or the maximum: whichever of the two comes first in `order`.
    pub fn pick(&self, order: IntPredicate, other: &Self) -> Self {
        let (low, high) = if (self.terms.len(), self) <= (other.terms.len(), other) {
            (self, other)
        } else {
            (other, self)
        };
        let operation = Operation::picking(order);
        match (low.as_number(order.is_signed()), high.as_number(order.is_signed())) {
            (Some(a), Some(b)) => if order.accepts(a.cmp(&b)) { low } else { high }.clone(),
            (Some(0), _) if operation == Operation::UMin => low.clone(),
            (Some(0), _) if operation == Operation::UMax => high.clone(),
            _ if low == high => low.clone(),
            _ => Self::applied(self.width, operation, &[low, high]),
        }
    }

    pub(super) fn frozen(&self) -> Self {
        if self.terms.is_empty() || matches!(self.as_atom(), Some(Atom::Apply(Operation::Freeze, _))) {
            self.clone()
        } else {
            Self::applied(self.width, Operation::Freeze, &[self])
        }
    }

    /// Whether an atom at any depth passes the test.
    pub fn any(&self, test: &mut dyn FnMut(&Atom) -> bool) -> bool {
        self.terms.iter().flat_map(|term| &*term.atoms).any(|atom| {
            test(atom)
                || matches!(atom, Atom::Apply(_, operands) if operands.iter().any(|inner| inner.any(test)))
        })
    }

    /// How many atoms it has.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.any(&mut |_| {
            size += 1;
            false
        });
        size
    }

    /// The innermost loop that it is a recurrence of.
    pub fn innermost(&self) -> Option<Counter> {
        self.terms.iter().flat_map(|term| &*term.atoms).filter_map(Atom::counter).max()
    }

    /// The pointer that it is an offset from.
    pub fn base(&self) -> Option<Value> {
        self.ordered_base().map(|base| base.value)
    }

    fn ordered_base(&self) -> Option<Ordered> {
        self.terms
            .iter()
            .find_map(|term| if let Atom::Pointer(base) = term.atoms[0] { Some(base) } else { None })
    }

    /// A pointer as an integer.
    pub fn address(self) -> Self {
        let Some(base) = self.ordered_base() else { return self };
        self.plus_term(Rc::new([Atom::Pointer(base)]), -1).plus_term(Rc::new([Atom::Address(base)]), 1)
    }
}

impl Atom {
    pub fn value(&self) -> Option<Value> {
        if let Self::Value(it) | Self::Address(it) | Self::Pointer(it) = *self {
            Some(it.value)
        } else {
            None
        }
    }

    pub fn counter(&self) -> Option<Counter> {
        if let Self::Iteration(counter) | Self::Triangle(counter) = *self { Some(counter) } else { None }
    }
}
