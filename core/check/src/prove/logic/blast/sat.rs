//! The SAT solver, which is a library, behind what we ask of it.

use std::ops::Not;

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, Var, lbool};

use super::super::effort::Effort;

/// A numbered Boolean, or its negation.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Literal(u32);

impl Literal {
    pub const fn new(number: u32) -> Self {
        Self(number * 2)
    }

    pub fn number(self) -> u32 {
        self.0 / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    pub const fn negated_if(self, negated: bool) -> Self {
        Self(self.0 ^ negated as u32)
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

pub trait SatSolver {
    fn new_variable(&mut self) -> Literal;

    fn add_clause(&mut self, clause: &[Literal]);

    /// Whether the clauses and the assumptions can all hold. `None` when the effort runs out.
    fn solve(&mut self, assumptions: &[Literal], effort: &mut Effort) -> Option<bool>;

    /// Its value in the last solution.
    fn value(&self, literal: Literal) -> bool;
}

/// Stops the search after so many conflicts.
#[derive(Default)]
struct Countdown {
    conflicts: u64,
    learnt_literals: u64,
}

impl Callbacks for Countdown {
    fn on_new_clause(&mut self, clause: &[Lit], _: ClauseKind) {
        self.conflicts = self.conflicts.saturating_sub(1);
        self.learnt_literals += clause.len() as u64;
    }

    fn stop(&self) -> bool {
        self.conflicts == 0
    }
}

pub struct Batsat {
    solver: batsat::Solver<Countdown>,
    clause: Vec<Lit>,
}

impl Default for Batsat {
    fn default() -> Self {
        let options = SolverOpts { min_learnts_lim: 2000, ..SolverOpts::default() };
        Self { solver: batsat::Solver::new(options, Countdown::default()), clause: Vec::new() }
    }
}

impl Batsat {
    /// All its work so far, in units of effort.
    fn work(&self) -> u64 {
        let solver = &self.solver;
        (solver.num_propagations() + solver.num_decisions() + solver.cb().learnt_literals) / 12
            + 3 * solver.num_conflicts()
    }
}

fn lit(literal: &Literal) -> Lit {
    Lit::new(Var::unsafe_from_idx(literal.number()), !literal.is_negated())
}

impl SatSolver for Batsat {
    fn new_variable(&mut self) -> Literal {
        Literal::new(self.solver.new_var_default().idx())
    }

    fn add_clause(&mut self, clause: &[Literal]) {
        self.clause.clear();
        self.clause.extend(clause.iter().map(lit));
        self.solver.add_clause_reuse(&mut self.clause);
    }

    /// A search can be stopped only by its conflicts, so it runs in growing slices, and what one
    /// slice cost tells how many conflicts the next can afford.
    fn solve(&mut self, assumptions: &[Literal], effort: &mut Effort) -> Option<bool> {
        let assumptions: Vec<Lit> = assumptions.iter().map(lit).collect();
        let mut conflicts = 100;
        loop {
            let before = self.work();
            self.solver.cb_mut().conflicts = conflicts;
            let answer = self.solver.solve_limited(&assumptions);
            let cost = 1 + self.work() - before + u64::from(self.solver.num_vars()) / 32;
            let paid = effort.pay(cost);
            if answer != lbool::UNDEF {
                return Some(answer == lbool::TRUE);
            }
            paid?;
            conflicts = (effort.left().saturating_mul(conflicts) / cost * 3 / 4).clamp(100, 8 * conflicts);
        }
    }

    fn value(&self, literal: Literal) -> bool {
        self.solver.value_lit(lit(&literal)) == lbool::TRUE
    }
}
