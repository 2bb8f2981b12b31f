//! Uses each conjunct of a goal to simplify the others.

use super::super::arena::{Op, Operands, Term};
use super::super::effort::Effort;
use super::super::model::Model;
use super::super::rewrite::build;
use super::super::walk::{Substitution, conjuncts};

const MAX_ROUNDS: usize = 6;

pub struct Simplified {
    /// It can be true exactly if the original can.
    pub goal: Term,
    /// The variables that are gone, each with its value in terms of those that outlasted it.
    eliminated: Vec<(Term, Term)>,
}

impl Simplified {
    pub fn new(goal: Term, effort: &mut Effort) -> Option<Self> {
        let mut simplified = Self { goal, eliminated: Vec::new() };
        for _ in 0..MAX_ROUNDS {
            let before = simplified.goal;
            if before.is_constant() {
                break;
            }
            simplified.eliminate_variables(effort)?;
            simplified.assume_conjuncts(effort)?;
            if simplified.goal == before {
                break;
            }
        }
        Some(simplified)
    }

    /// Gives the eliminated variables their values.
    pub fn complete(&self, model: &mut Model) {
        for &(variable, term) in self.eliminated.iter().rev() {
            let value = model.value(term);
            model.values.insert(variable, value);
        }
    }

    fn eliminate_variables(&mut self, effort: &mut Effort) -> Option<()> {
        let (mut substitution, before) = (Substitution::new([]), self.eliminated.len());
        for (variable, term) in conjuncts(self.goal).into_iter().filter_map(as_definition) {
            let value = substitution.apply(term);
            // A variable that this or an earlier definition mentions stays, so there is no cycle.
            if substitution.extend(variable, value) {
                self.eliminated.push((variable, value));
            }
        }
        if self.eliminated.len() > before {
            self.goal = substitution.apply(self.goal);
        }
        effort.pay(substitution.work())
    }

    /// Inside a conjunct, every other is true. Only smaller terms are assumed, so nothing is circular.
    fn assume_conjuncts(&mut self, effort: &mut Effort) -> Option<()> {
        let facts: Vec<(Term, bool)> = conjuncts(self.goal).into_iter().map(Term::without_not).collect();
        if facts.len() == 1 {
            return Some(());
        }
        let mut substitution =
            Substitution::new(facts.iter().map(|&(atom, negated)| (atom, (!negated).into())));
        let (mut rebuilt, mut changed) = (Vec::new(), false);
        for &(atom, negated) in &facts {
            if substitution.apply(atom) == negated.into() {
                self.goal = Term::FALSE;
                return Some(());
            }
            let node = atom.node();
            let operands: Operands =
                node.operands.iter().map(|&operand| substitution.apply(operand)).collect();
            let new = if operands == node.operands { atom } else { build(node.op, 1, &operands) };
            changed |= new != atom;
            rebuilt.push(if negated { !new } else { new });
        }
        if changed {
            self.goal = Term::all(rebuilt);
        }
        effort.pay(substitution.work() / 2)
    }
}

/// A variable, and what it must be for `conjunct` to hold.
fn as_definition(conjunct: Term) -> Option<(Term, Term)> {
    let (atom, negated) = conjunct.without_not();
    if atom.is_variable() {
        return Some((atom, (!negated).into()));
    }
    let is_xor = atom.op() == Op::Xor;
    let [a, b] =
        if is_xor { atom.operands_of(Op::Xor) } else { atom.operands_of(Op::Equals).filter(|_| !negated) }?;
    let (variable, other) = [(b, a), (a, b)].into_iter().find(|pair| pair.0.is_variable())?;
    Some((variable, if is_xor && !negated { !other } else { other }))
}
