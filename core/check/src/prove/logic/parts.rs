//! Finding and replacing the parts of a term that its maker has a use for.

use std::rc::Rc;

use super::arena::{Node, Op, Operands, Symbol, Term};
use super::model::Model;
use super::rewrite::build;
use super::walk::{TermMap, bottom_up, subterms};

/// Some variables, and for any term the ones that occur in it.
#[derive(Default)]
pub struct Marks {
    within: TermMap<Rc<[Term]>>,
    nothing: Rc<[Term]>,
    /// How many parts `replace` has visited. That is work, though it may make no new term.
    pub visited: u64,
}

impl Marks {
    /// A new variable that is one of them.
    pub fn variable(&mut self, width: u32) -> Term {
        let variable = Term::variable(width);
        self.within.insert(variable, Rc::new([variable]));
        variable
    }

    /// In order of creation.
    pub fn within(&mut self, term: Term) -> Rc<[Term]> {
        let unite = |_, node: &Node, known: &TermMap<Rc<[Term]>>| {
            let sets = || node.operands.iter().map(|operand| &known[operand]);
            let largest = sets().max_by_key(|set| set.len()).unwrap_or(&self.nothing);
            if sets().all(|set| set.iter().all(|mark| largest.binary_search(mark).is_ok())) {
                return Some(largest.clone());
            }
            let mut all: Vec<Term> = sets().flat_map(|set| set.iter().copied()).collect();
            all.sort_unstable();
            all.dedup();
            Some(all.into())
        };
        bottom_up(term, &mut self.within, |_| false, unite);
        self.within[&term].clone()
    }

    /// Replaces the marked variables by what `known` has for them, and adds to it what it rebuilds.
    /// It visits only the parts in which one occurs.
    pub fn replace(&mut self, term: Term, known: &mut TermMap<Term>) -> Term {
        if self.within(term).is_empty() {
            return term;
        }
        let is_unmarked = |node: &Node| node.operands.iter().all(|operand| self.within[operand].is_empty());
        let rebuild = |term, node: &Node, known: &TermMap<Term>| match is_unmarked(node) {
            true => Some(term),
            false => Some(build(node.op, node.width, &new_operands(node, known))),
        };
        let before = known.len();
        bottom_up(term, known, is_unmarked, rebuild);
        self.visited += (known.len() - before) as u64;
        known[&term]
    }
}

fn new_operands(node: &Node, known: &TermMap<Term>) -> Operands {
    node.operands.iter().map(|operand| known[operand]).collect()
}

/// The arguments to which `symbol` is applied within `root`.
pub fn arguments_of(symbol: Symbol, root: Term) -> Vec<Vec<Term>> {
    let applications = subterms(&[root]).into_iter().filter(|term| term.op() == Op::Apply(symbol));
    applications.map(|term| term.node().operands.to_vec()).collect()
}

impl Model {
    /// `term` with its value for every part that does not depend on the variables that stay `open`.
    pub fn fill(&mut self, term: Term, open: &[Term]) -> Term {
        let mut known: TermMap<Term> = open.iter().map(|&variable| (variable, variable)).collect();
        let fill = |term, node: &Node, known: &TermMap<Term>| {
            let operands = new_operands(node, known);
            Some(match node.op {
                Op::Constant(_) | Op::Variable => Term::constant(self.value(term)),
                op => match build(op, node.width, &operands) {
                    rebuilt if operands.iter().all(|it| it.is_constant()) => {
                        Term::constant(self.value(rebuilt))
                    }
                    rebuilt => rebuilt,
                },
            })
        };
        bottom_up(term, &mut known, |_| false, fill);
        known[&term]
    }
}
