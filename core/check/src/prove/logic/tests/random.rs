//! Random terms over a few variables, which often share operands, so that rules find their patterns.

use fastrand::Rng;
use passlens_ir::ApInt;

use super::super::{Model, Symbol, Term};

pub type Binary = fn(Term, Term) -> Term;

pub const WORDS: [Binary; 13] = [
    |a, b| a & b,
    |a, b| a | b,
    |a, b| a ^ b,
    |a, b| a + b,
    |a, b| a - b,
    |a, b| a * b,
    Term::shl,
    Term::lshr,
    Term::ashr,
    Term::udiv,
    Term::urem,
    Term::sdiv,
    Term::srem,
];

pub const TESTS: [Binary; 11] = [
    Term::equals,
    Term::ult,
    Term::slt,
    Term::ule,
    Term::sle,
    Term::uadd_overflows,
    Term::sadd_overflows,
    Term::usub_overflows,
    Term::ssub_overflows,
    Term::umul_overflows,
    Term::smul_overflows,
];

pub fn value(random: &mut Rng, width: u32) -> ApInt {
    let small = ApInt::signed(width, random.i64(-2..3));
    match random.u8(..5) {
        0 => small,
        1 => ApInt::signed_min(width).add(&small),
        2 => ApInt::new(width, 1).shl(random.u32(..width)),
        3 => ApInt::all_ones(width).lshr(random.u32(..width)).shl(random.u32(..width)),
        _ => ApInt::from_u128(width, random.u128(..)),
    }
}

pub struct Terms {
    pub random: Rng,
    pub variables: Vec<Term>,
    pub made: Vec<Term>,
    pub function: Option<Symbol>,
    width: u32,
}

impl Terms {
    pub fn new(seed: u64, width: u32) -> Self {
        let variables =
            vec![Term::variable(width), Term::variable(width), Term::variable(1), Term::variable(1)];
        Self { random: Rng::with_seed(seed), made: variables.clone(), variables, function: None, width }
    }

    pub fn pick(&mut self, width: u32) -> Term {
        if width > 1 && self.random.u8(..4) == 0 {
            return Term::constant(value(&mut self.random, width));
        }
        let fitting: Vec<Term> = self.made.iter().copied().filter(|term| term.width() == width).collect();
        if !fitting.is_empty() && self.random.u8(..6) > 0 {
            return fitting[self.random.usize(fitting.len().saturating_sub(6)..fitting.len())];
        }
        let any = self.made[self.random.usize(..self.made.len())];
        if self.random.bool() { any.resize_signed(width) } else { any.resize_unsigned(width) }
    }

    pub fn grow(&mut self) -> Term {
        let width = match self.random.u8(..6) {
            0 => 1,
            1 => self.random.u32(1..=2 * self.width),
            _ => self.width,
        };
        let (a, b) = (self.pick(width), self.pick(width));
        let cut = self.random.u32(..width);
        let term = match self.random.u8(..16) {
            0..4 => WORDS[self.random.usize(..6)](a, b),
            4..7 => WORDS[self.random.usize(..WORDS.len())](a, b),
            7 => a.equals(b),
            8 | 9 => TESTS[self.random.usize(..TESTS.len())](a, b),
            10 | 11 => self.pick(1).select(a, b),
            12 => a.extract(cut, self.random.u32(1..=width - cut)),
            13 if cut > 0 => a.extract(cut, width - cut).concat(b.extract(0, cut)),
            14 if width <= self.width => a.concat(b),
            _ => self.function.map_or(!a, |function| function.apply(&[a])),
        };
        self.made.extend((!term.is_constant()).then_some(term));
        term
    }

    /// A few equations, which are about as often satisfiable as not.
    pub fn goal(&mut self) -> Term {
        Term::all((0..3).map(|_| {
            let term = self.grow();
            term.equals(self.pick(term.width()))
        }))
    }

    pub fn random_model(&mut self) -> Model {
        Model::new(
            self.variables.iter().map(|&variable| (variable, value(&mut self.random, variable.width()))),
        )
    }

    pub fn every_model(&self) -> impl Iterator<Item = Model> {
        (0..1u64 << (2 * self.width + 2)).map(|mut bits| {
            Model::new(self.variables.iter().map(|&variable| {
                let value = ApInt::new(variable.width(), bits);
                bits >>= variable.width();
                (variable, value)
            }))
        })
    }
}
