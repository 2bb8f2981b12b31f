//! Sums of products, modulo 2 to the width: the normal form by which equal sums are recognized.
//!
//! A polynomial only names a term. The term keeps the shape in which it was first written, because
//! the overflow checks of a program speak of the partial sums that the program computes.

use std::rc::Rc;

use passlens_ir::ApInt;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::super::arena::{Node, Term, with_arena};
use super::plain;

/// A larger sum or product counts as one unknown.
const MAX_MONOMIALS: usize = 24;
const MAX_DEGREE: usize = 8;

/// Its factors, in order. The constant part has none.
pub type Monomial = SmallVec<[Term; 4]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Polynomial {
    width: u32,
    /// In order of the monomials, and with no coefficient of zero.
    summands: Vec<(Monomial, ApInt)>,
}

#[derive(Default)]
pub struct Polynomials {
    of_term: FxHashMap<Term, Rc<Polynomial>>,
    terms: FxHashMap<Rc<Polynomial>, Term>,
    /// The term that says that a polynomial is zero.
    pub equations: FxHashMap<Polynomial, Term>,
}

impl Polynomial {
    pub fn new(width: u32, summands: impl IntoIterator<Item = (Monomial, ApInt)>) -> Self {
        let mut merged: Vec<(Monomial, ApInt)> = Vec::new();
        for (monomial, coefficient) in summands {
            match merged.binary_search_by(|summand| summand.0.cmp(&monomial)) {
                Ok(place) => merged[place].1 = merged[place].1.add(&coefficient),
                Err(place) => merged.insert(place, (monomial, coefficient)),
            }
        }
        merged.retain(|summand| !summand.1.is_zero());
        Self { width, summands: merged }
    }

    pub fn of(term: Term) -> Rc<Self> {
        let ((inner, negated), width) = (term.without_not(), term.width());
        let known = with_arena(|arena| arena.polynomials.of_term.get(&inner).cloned());
        let plain = known.unwrap_or_else(|| {
            let unknown = || (Monomial::from_slice(&[inner]), ApInt::new(width, 1));
            Rc::new(Self::new(
                width,
                [inner.as_constant().map_or_else(unknown, |value| (Monomial::new(), value))],
            ))
        });
        if negated { Rc::new(plain.complement()) } else { plain }
    }

    /// The summands that are not constant.
    pub fn unknowns(&self) -> &[(Monomial, ApInt)] {
        let has_constant = self.summands.first().is_some_and(|summand| summand.0.is_empty());
        &self.summands[usize::from(has_constant)..]
    }

    pub fn constant(&self) -> ApInt {
        let constant = self.summands.first().filter(|summand| summand.0.is_empty());
        constant.map_or_else(|| ApInt::zero(self.width), |summand| summand.1.clone())
    }

    pub fn has(&self, monomial: &Monomial) -> bool {
        self.summands.iter().any(|summand| summand.0 == *monomial)
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::new(self.width, self.summands.iter().chain(&other.summands).cloned())
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    pub fn scaled(&self, factor: &ApInt) -> Self {
        Self::new(self.width, self.summands.iter().map(|(monomial, own)| (monomial.clone(), own.mul(factor))))
    }

    pub fn negated(&self) -> Self {
        self.scaled(&ApInt::all_ones(self.width))
    }

    /// `!x` is `-1 - x`.
    fn complement(&self) -> Self {
        Self::new(self.width, [(Monomial::new(), ApInt::all_ones(self.width))]).minus(self)
    }

    /// `None` if it would be large.
    pub fn times(&self, other: &Self) -> Option<Self> {
        if self.summands.len() * other.summands.len() > 2 * MAX_MONOMIALS {
            return None;
        }
        let mut products = Vec::new();
        for (left, a) in &self.summands {
            for (right, b) in &other.summands {
                let mut factors: Monomial = left.iter().chain(right).copied().collect();
                factors.sort_unstable();
                products.push((factors, a.mul(b)));
            }
        }
        Some(Self::new(self.width, products))
    }

    pub fn is_small(&self) -> bool {
        self.summands.len() <= MAX_MONOMIALS
            && self.summands.iter().all(|summand| summand.0.len() <= MAX_DEGREE)
    }

    /// A term that is known to have this value.
    pub fn known_term(&self) -> Option<Term> {
        let find = |polynomial: &Self| match &polynomial.summands[..] {
            _ if polynomial.unknowns().is_empty() => Some(Term::constant(polynomial.constant())),
            [(monomial, coefficient)] if monomial.len() == 1 && coefficient.is_one() => Some(monomial[0]),
            _ => with_arena(|arena| arena.polynomials.terms.get(polynomial).copied()),
        };
        find(self).or_else(|| find(&self.complement()).map(|term| !term))
    }

    /// The term for `node`, which has this value.
    pub fn term_or(self, node: &Node) -> Option<Term> {
        self.is_small().then(|| self.known_term().unwrap_or_else(|| self.name(plain(node.clone()))))
    }

    /// Records that `term` has this value.
    pub fn name(self, term: Term) -> Term {
        let polynomial = Rc::new(self);
        with_arena(|arena| {
            arena.polynomials.of_term.insert(term, polynomial.clone());
            arena.polynomials.terms.insert(polynomial, term);
        });
        term
    }

    /// What is added and what is subtracted, without the constant.
    pub fn sides(&self) -> (Term, Term) {
        let (mut added, mut subtracted) = (Term::zero(self.width), Term::zero(self.width));
        for (monomial, coefficient) in self.unknowns() {
            let product = monomial[1..].iter().fold(monomial[0], |product, &factor| product * factor);
            if coefficient.is_negative() && !coefficient.is_signed_min() {
                subtracted = subtracted + product * Term::constant(coefficient.neg());
            } else {
                added = added + product * Term::constant(coefficient.clone());
            }
        }
        (added, subtracted)
    }

    pub fn to_term(&self) -> Term {
        let (added, subtracted) = self.sides();
        added - subtracted + Term::constant(self.constant())
    }
}
