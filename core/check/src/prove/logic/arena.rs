//! Where terms live. The arena belongs to the thread, so that formulas read like formulas.

use std::cell::RefCell;

use passlens_ir::ApInt;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::float::FloatOp;
use super::rewrite::Polynomials;

/// A bit-vector; a Boolean has width 1. It means nothing outside the [`scope`] that made it.
/// Terms are ordered by age, so a term is greater than its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Term(u32);

/// A function of which only this is known: equal arguments give equal results.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Symbol {
    pub(super) number: u32,
    pub(super) width: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Op {
    /// With its place in the arena's `values`.
    Constant(u32),
    Variable,
    Apply(Symbol),
    Not,
    And,
    Xor,
    Select,
    /// Of any number of operands, the highest first.
    Concat,
    /// From this bit up.
    Extract(u32),
    SignExtend,
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    SDiv,
    SRem,
    Shl,
    LShr,
    AShr,
    Equals,
    Ult,
    Slt,
    UMulOverflows,
    SMulOverflows,
    Float(FloatOp),
}

impl Op {
    /// Whether the first two operands may be swapped.
    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(self, And | Xor | Add | Mul | Equals | UMulOverflows | SMulOverflows)
            || matches!(self, Float(op) if op.commutes())
    }
}

pub(super) type Operands = SmallVec<[Term; 4]>;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) struct Node {
    pub op: Op,
    pub width: u32,
    pub operands: Operands,
}

#[derive(Default)]
pub(super) struct Arena {
    nodes: Vec<Node>,
    values: Vec<ApInt>,
    constants: FxHashMap<ApInt, Term>,
    symbols: u32,
    /// What each node that was asked for has become.
    pub built: FxHashMap<Node, Term>,
    pub polynomials: Polynomials,
    /// How many rewrites are under way, one inside the other.
    pub depth: u32,
}

impl Arena {
    fn new() -> Self {
        let mut arena = Self::default();
        arena.constant(ApInt::new(1, 0));
        arena.constant(ApInt::new(1, 1));
        arena
    }

    pub fn push(&mut self, node: Node) -> Term {
        self.nodes.push(node);
        Term(self.nodes.len() as u32 - 1)
    }

    fn constant(&mut self, value: ApInt) -> Term {
        if let Some(&term) = self.constants.get(&value) {
            return term;
        }
        let op = Op::Constant(self.values.len() as u32);
        let term = self.push(Node { op, width: value.width(), operands: Operands::new() });
        self.values.push(value.clone());
        self.constants.insert(value, term);
        term
    }
}

thread_local! {
    static ARENA: RefCell<Arena> = RefCell::new(Arena::new());
}

pub(super) fn with_arena<R>(work: impl FnOnce(&mut Arena) -> R) -> R {
    ARENA.with_borrow_mut(work)
}

/// Gives `work` a fresh arena, and frees it afterwards.
pub fn scope<R>(work: impl FnOnce() -> R) -> R {
    let outer = ARENA.replace(Arena::new());
    let result = work();
    ARENA.set(outer);
    result
}

/// How many terms were made so far in this scope.
pub fn size() -> usize {
    with_arena(|arena| arena.nodes.len())
}

impl Symbol {
    pub fn new(result_width: u32) -> Self {
        with_arena(|arena| {
            arena.symbols += 1;
            Self { number: arena.symbols, width: result_width }
        })
    }
}

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);

    pub fn constant(value: ApInt) -> Term {
        with_arena(|arena| arena.constant(value))
    }

    /// A new one each time.
    pub fn variable(width: u32) -> Term {
        with_arena(|arena| arena.push(Node { op: Op::Variable, width, operands: Operands::new() }))
    }

    pub fn width(self) -> u32 {
        with_arena(|arena| arena.nodes[self.0 as usize].width)
    }

    pub fn as_constant(self) -> Option<ApInt> {
        with_arena(|arena| match arena.nodes[self.0 as usize].op {
            Op::Constant(place) => Some(arena.values[place as usize].clone()),
            _ => None,
        })
    }

    pub fn is_constant(self) -> bool {
        matches!(self.op(), Op::Constant(_))
    }

    pub fn is_variable(self) -> bool {
        self.op() == Op::Variable
    }

    pub(super) fn number(self) -> u32 {
        self.0
    }

    pub(super) fn op(self) -> Op {
        with_arena(|arena| arena.nodes[self.0 as usize].op)
    }

    pub(super) fn node(self) -> Node {
        with_arena(|arena| {
            let Node { op, width, ref operands } = arena.nodes[self.0 as usize];
            Node { op, width, operands: Operands::from_slice(operands) }
        })
    }

    /// Its operands, if it is an `op` of `N` of them.
    pub(super) fn operands_of<const N: usize>(self, op: Op) -> Option<[Term; N]> {
        with_arena(|arena| {
            let node = &arena.nodes[self.0 as usize];
            if node.op == op { node.operands[..].try_into().ok() } else { None }
        })
    }
}
