//! The rules of `instcombine`, read once from the `.rows` files. README.md says how to write one.

mod parse;

use std::ops::Range;
use std::sync::LazyLock;

use passlens_ir::{BinOp, CastOp, Flags, IntPredicate, Intrinsic, Op};
use smallvec::SmallVec;

/// Of two rows that fit an instruction, the earlier one fires.
const FILES: [&str; 7] = [
    include_str!("order.rows"),
    include_str!("casts.rows"),
    include_str!("arithmetic.rows"),
    include_str!("bits.rows"),
    include_str!("shifts.rows"),
    include_str!("comparisons.rows"),
    include_str!("choices.rows"),
];

pub(super) const MOST_TERMS: usize = 24;
/// The class of the terms whose type is `i1`.
pub const BOOLEAN: usize = MOST_TERMS;

pub struct Row {
    /// With each choice in braces made.
    pub text: String,
    /// The comment above it.
    pub law: &'static str,
    /// Operands come before their users. The pattern comes first, and ends in its root.
    pub terms: Vec<Term>,
    pub pattern: usize,
    pub replacement: usize,
    pub conditions: SmallVec<[usize; 2]>,
    /// How many terms of the pattern may have their operands in either order.
    pub(super) commuting: u32,
    /// What must be among the operands of the root, as bits by [`Head::key`].
    needs: u64,
}

pub struct Term {
    pub head: Head,
    pub operands: SmallVec<[usize; 3]>,
    pub flags: Flags,
    /// Those written with `?`.
    pub optional: Flags,
    /// Whether it must have no other use.
    pub once: bool,
    /// Terms of one class have one type.
    pub class: usize,
    /// Its bit in a choice of orders, or 0 if its operands stay as written.
    pub(super) swap_bit: u32,
    span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Head {
    /// `x`
    Integer,
    /// `p`: a value of any type but a vector.
    Anything,
    /// `C`
    Constant,
    Literal(Literal),
    Op(Op),
    Intrinsic(Intrinsic),
    /// In a condition: an operation on constants breaks none of its flags.
    Fits,
    /// In a condition: no bit is set in both operands.
    Disjoint,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Literal {
    Number(i8),
    SignedMin,
    SignedMax,
    Width,
}

const KEYS: usize = 64;

impl Head {
    /// A small number, by which rows are looked up.
    pub(super) fn key(self) -> usize {
        match self {
            Head::Op(Op::Binary(op)) => op as usize,
            Head::Op(Op::Cast(op)) => 20 + op as usize,
            Head::Op(Op::ICmp(predicate)) => 40 + predicate as usize,
            Head::Op(Op::Select) => 50,
            Head::Intrinsic(_) => 51,
            Head::Constant | Head::Literal(_) => 52,
            _ => KEYS - 1,
        }
    }

    fn commutes(self) -> bool {
        use Intrinsic::{Smax, Smin, Umax, Umin};
        match self {
            Head::Op(Op::Binary(op)) => op.is_commutative(),
            Head::Op(Op::ICmp(predicate)) => matches!(predicate, IntPredicate::Eq | IntPredicate::Ne),
            _ => matches!(self, Head::Intrinsic(Smax | Smin | Umax | Umin)),
        }
    }

    /// Whether a constant may pass for its result.
    fn is_invertible(self) -> bool {
        matches!(self, Head::Op(Op::Cast(CastOp::ZExt | CastOp::SExt) | Op::Binary(BinOp::Shl)))
    }

    pub fn is_variable(self) -> bool {
        matches!(self, Head::Integer | Head::Anything | Head::Constant)
    }
}

impl Row {
    /// The text of a term.
    pub fn spelling(&self, term: usize) -> &str {
        &self.text[self.terms[term].span.clone()]
    }

    /// Each mention of a variable under `term`, but those of constants.
    pub fn variables(&self, term: usize) -> Vec<usize> {
        match self.terms[term].head {
            Head::Integer | Head::Anything => vec![term],
            _ => self.terms[term].operands.iter().flat_map(|&operand| self.variables(operand)).collect(),
        }
    }
}

static BY_ROOT: LazyLock<[Vec<Row>; KEYS]> = LazyLock::new(|| {
    let (mut by_root, mut law) = ([const { Vec::new() }; KEYS], "");
    for line in FILES.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty()) {
        match line.strip_prefix("# ") {
            Some(comment) => law = comment,
            None => parse::rows(line, law, &mut |row| by_root[row.terms[row.pattern].head.key()].push(row)),
        }
    }
    by_root
});

pub fn all() -> impl Iterator<Item = &'static Row> {
    BY_ROOT.iter().flatten()
}

/// The rows that may fit an instruction that does `root`, with `operands` as bits by [`Head::key`].
pub(super) fn candidates(root: Head, operands: u64) -> impl Iterator<Item = &'static Row> {
    BY_ROOT[root.key()].iter().filter(move |row| row.needs & !operands == 0)
}
