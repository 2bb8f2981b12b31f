//! Solves with the deferred terms left free, and says more of them only where a solution is wrong.
//!
//! Most proofs need to know only that equal operands give equal results, and so build no multiplier.

use passlens_ir::ApInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::arena::{Op, Operands, Term, size};
use super::super::blast::{Blaster, is_deferred};
use super::super::effort::Effort;
use super::super::model::{Model, Values, compute};
use super::super::walk::reachable;
use super::Answer;
use super::meaning::{facts, meaning, theorems};

/// What a try at mending a solution may cost, and how many are made.
const MENDING_EFFORT: u64 = 20_000;
const MAX_MENDINGS: u32 = 4;

/// Each method gives `None` when the effort runs out.
pub struct Refiner<'a> {
    goal: Term,
    effort: &'a mut Effort,
    blaster: Blaster,
    /// All that the blaster was given: the goal, lemmas, and the meanings of deferred terms.
    roots: Vec<Term>,
    lemmas: FxHashSet<Term>,
    /// The terms whose theorems were given.
    related: FxHashSet<Term>,
    defined: FxHashSet<Term>,
    mendings: u32,
}

/// A solution of the SAT solver.
struct Candidate {
    /// Here the deferred terms have the values that the solver chose.
    chosen: Model,
    /// Here they have the values that follow from the variables.
    actual: Model,
    /// The deferred terms on which the values of the roots rest, with their operands' chosen values.
    deferred: Vec<(Term, Values)>,
}

impl<'a> Refiner<'a> {
    pub fn new(goal: Term, effort: &'a mut Effort) -> Option<Self> {
        let mut blaster = Blaster::new();
        blaster.require(goal, effort)?;
        let (lemmas, related, defined) = Default::default();
        Some(Self { goal, effort, blaster, roots: vec![goal], lemmas, related, defined, mendings: 0 })
    }

    pub fn search(mut self) -> Option<Answer> {
        while self.blaster.solve(&[], self.effort)? {
            let mut candidate = self.candidate()?;
            if candidate.actual.holds(self.goal) {
                return Some(Answer::Satisfiable(candidate.actual));
            }
            if self.learn(candidate.broken_congruences())? {
                continue;
            }
            let wrong = candidate.wrong_terms();
            let facts = wrong.iter().flat_map(|&term| facts(term));
            if self.learn(facts.filter(|&fact| !candidate.chosen.holds(fact)).collect())? {
                continue;
            }
            if let Some(model) = self.mend(&mut candidate) {
                return Some(Answer::Satisfiable(model));
            }
            let unrelated = wrong.iter().filter(|&&term| self.related.insert(term));
            let theorems = unrelated.flat_map(|&term| theorems(term)).collect();
            if !self.learn(theorems)? {
                self.define(&wrong)?;
            }
        }
        Some(Answer::Unsatisfiable)
    }

    fn candidate(&mut self) -> Option<Candidate> {
        let mut chosen = Model::new(self.blaster.solution());
        let mut actual = Model::new(self.blaster.solution().filter(|(term, _)| term.is_variable()));
        let relevant = reachable(&self.roots, |term| deciding_operands(term, &mut chosen));
        let mut deferred = Vec::new();
        for term in relevant {
            let node = term.node();
            if is_deferred(&node) {
                let operands: Values = node.operands.iter().map(|&operand| chosen.value(operand)).collect();
                if let Op::Apply(symbol) = node.op {
                    // Older terms come first, so the applications among the operands are settled.
                    let arguments = node.operands.iter().map(|&operand| actual.value(operand)).collect();
                    actual.functions.entry((symbol, arguments)).or_insert_with(|| chosen.value(term));
                }
                deferred.push((term, operands));
            }
        }
        // What was evaluated on the way may have met a function before its value was settled.
        actual.values.retain(|term, _| term.is_variable());
        self.effort.pay(1 + chosen.values.len() as u64 / 2)?;
        Some(Candidate { chosen, actual, deferred })
    }

    /// Returns whether any was new.
    fn learn(&mut self, lemmas: Vec<Term>) -> Option<bool> {
        let before = self.roots.len();
        for lemma in lemmas {
            self.effort.pay(4)?;
            if self.lemmas.insert(lemma) {
                self.blaster.require(lemma, self.effort)?;
                self.roots.push(lemma);
            }
        }
        Some(self.roots.len() > before)
    }

    /// Looks for a solution that keeps the arithmetic as it actually is, which needs no circuit.
    fn mend(&mut self, candidate: &mut Candidate) -> Option<Model> {
        self.mendings += 1;
        if self.mendings > MAX_MENDINGS {
            return None;
        }
        let arithmetic =
            candidate.deferred.iter().map(|pair| pair.0).filter(|term| !matches!(term.op(), Op::Apply(_)));
        let fixed = arithmetic.flat_map(|term| term.node().operands.into_iter().chain([term]));
        let assumed: Vec<(Term, ApInt)> = fixed.map(|term| (term, candidate.actual.value(term))).collect();
        let allowed = MENDING_EFFORT.min(self.effort.left());
        let mut effort = Effort::new(allowed);
        let solved = self.blaster.solve(&assumed, &mut effort);
        self.effort.spend(allowed - effort.left());
        solved.filter(|&solved| solved)?;
        let mut model = self.candidate()?.actual;
        model.holds(self.goal).then_some(model)
    }

    /// Gives the solver the whole meaning of these terms. With none that is new, the search is stuck.
    fn define(&mut self, wrong: &[Term]) -> Option<()> {
        let before = self.defined.len();
        for &term in wrong {
            if self.defined.insert(term) {
                let made = size();
                let meaning = meaning(term);
                self.effort.pay(2 * (size() - made) as u64)?;
                self.blaster.define(term, meaning, self.effort)?;
                self.roots.extend(meaning);
            }
        }
        (self.defined.len() > before).then_some(())
    }
}

/// The operands of `term` that are enough to give it the value that it has in `model`.
fn deciding_operands(term: Term, model: &mut Model) -> Operands {
    let node = term.node();
    match (node.op, &node.operands[..]) {
        (Op::Select, &[condition, a, b]) => {
            Operands::from_slice(&[condition, if model.holds(condition) { a } else { b }])
        }
        (Op::And, &[a, _]) if !model.holds(a) => Operands::from_slice(&[a]),
        (Op::And, &[_, b]) if !model.holds(b) => Operands::from_slice(&[b]),
        _ => node.operands,
    }
}

impl Candidate {
    /// For each two terms with equal operands and different values, the lemma that forbids that.
    fn broken_congruences(&mut self) -> Vec<Term> {
        let mut first_with: FxHashMap<(Op, Values), (Term, Operands)> = FxHashMap::default();
        let mut lemmas = Vec::new();
        for (term, values) in &self.deferred {
            let (mut node, mut values) = (term.node(), values.clone());
            if node.op.commutes() && values[0].ucmp(&values[1]).is_gt() {
                values.swap(0, 1);
                node.operands.swap(0, 1);
            }
            let (first, operands) =
                first_with.entry((node.op, values)).or_insert((*term, node.operands.clone()));
            if self.chosen.value(*first) != self.chosen.value(*term) {
                let same_operands = Term::all(operands.iter().zip(node.operands).map(|(a, b)| a.equals(b)));
                lemmas.push(same_operands.implies(first.equals(*term)));
            }
        }
        lemmas
    }

    /// The arithmetic whose chosen value does not follow from those of its operands.
    fn wrong_terms(&mut self) -> Vec<Term> {
        let is_wrong = |(term, operands): &&(Term, Values)| {
            !matches!(term.op(), Op::Apply(_))
                && self.chosen.value(*term) != compute(term.op(), term.width(), operands)
        };
        self.deferred.iter().filter(is_wrong).map(|pair| pair.0).collect()
    }
}
