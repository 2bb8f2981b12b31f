//! Walks over terms. None recurses, since a term can be as deep as a function is long.

use rustc_hash::{FxHashMap, FxHashSet};

use super::arena::{Node, Op, Operands, Term};
use super::rewrite::build;

pub(super) type TermMap<T> = FxHashMap<Term, T>;

/// Fills in `known` for `root`, operands first. It does not look below what is known already, nor
/// below a leaf, and stops when `compute` gives `None`.
pub(super) fn bottom_up<T>(
    root: Term,
    known: &mut TermMap<T>,
    is_leaf: impl Fn(&Node) -> bool,
    mut compute: impl FnMut(Term, &Node, &TermMap<T>) -> Option<T>,
) -> Option<()> {
    let mut stack = vec![root];
    while let Some(&term) = stack.last() {
        if known.contains_key(&term) {
            stack.pop();
            continue;
        }
        let (node, height) = (term.node(), stack.len());
        if !is_leaf(&node) {
            stack.extend(node.operands.iter().rev().filter(|operand| !known.contains_key(operand)));
        }
        if stack.len() == height {
            let result = compute(term, &node, known)?;
            known.insert(term, result);
        }
    }
    Some(())
}

/// The roots and all that `follow` leads to from them, in order of creation.
pub(super) fn reachable(roots: &[Term], mut follow: impl FnMut(Term) -> Operands) -> Vec<Term> {
    let mut seen = FxHashSet::default();
    let mut found: Vec<Term> = roots.iter().copied().filter(|&root| seen.insert(root)).collect();
    let mut next = 0;
    while let Some(&term) = found.get(next) {
        found.extend(follow(term).into_iter().filter(|&operand| seen.insert(operand)));
        next += 1;
    }
    found.sort_unstable();
    found
}

pub(super) fn subterms(roots: &[Term]) -> Vec<Term> {
    reachable(roots, |term| term.node().operands)
}

/// The variables that occur, in order of creation.
pub fn variables(roots: &[Term]) -> Vec<Term> {
    subterms(roots).into_iter().filter(|term| term.is_variable()).collect()
}

/// The terms, none of them a conjunction, whose conjunction is `term`.
pub(super) fn conjuncts(term: Term) -> Vec<Term> {
    let halves = |term: Term| term.operands_of::<2>(Op::And).into_iter().flatten().collect();
    reachable(&[term], halves).into_iter().filter(|term| term.op() != Op::And).collect()
}

/// Replaces terms by others of their width, all at once, and simplifies what that changes.
pub struct Substitution {
    results: TermMap<Term>,
}

impl Substitution {
    pub fn new(pairs: impl IntoIterator<Item = (Term, Term)>) -> Self {
        let same_width = |(from, to): &(Term, Term)| assert_eq!(from.width(), to.width());
        Self { results: pairs.into_iter().inspect(same_width).collect() }
    }

    pub fn apply(&mut self, term: Term) -> Term {
        let rebuild = |term, node: &Node, results: &TermMap<Term>| {
            let operands: Operands = node.operands.iter().map(|operand| results[operand]).collect();
            Some(if operands == node.operands { term } else { build(node.op, node.width, &operands) })
        };
        bottom_up(term, &mut self.results, |_| false, rebuild);
        self.results[&term]
    }

    /// Adds a pair, unless `from` was met already. Returns whether it did.
    pub(super) fn extend(&mut self, from: Term, to: Term) -> bool {
        let is_new = !self.results.contains_key(&from);
        self.results.entry(from).or_insert(to);
        is_new
    }

    /// How many terms it has met.
    pub(super) fn work(&self) -> u64 {
        self.results.len() as u64
    }
}
