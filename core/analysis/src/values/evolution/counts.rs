//! How often a loop goes round, and what its values are when it ends.
//!
//! As in LLVM, counts are of back edges taken, which is one less than the runs of the header and
//! always fits the width of the counter. They are unsigned.

use std::rc::Rc;

use passlens_ir::{BlockId, InstId, IntPredicate, Value};

use super::exit_test::ExitTest;
use super::{Atom, Expr, Operation, ScalarEvolution};
use crate::{Facts, LoopId};

/// In a loop with more exits, the others are not counted.
const MOST_EXITS: usize = 32;

/// Why there is no count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoCount {
    /// Nothing leaves the loop, or this branch never does.
    NeverLeaves,
    /// An iteration can go round without running this exit.
    Skippable {
        branch: InstId,
    },
    /// What decides is no comparison of integers or of pointers.
    NotAComparison {
        branch: InstId,
    },
    /// Neither side of the test moves by a fixed step.
    NoCounter {
        test: InstId,
    },
    BoundVaries {
        test: InstId,
        bound: Value,
    },
    /// The counter may wrap round, or move away, before it passes the bound.
    MayWrap {
        test: InstId,
        counter: Value,
    },
    /// The counter may step over the one value that ends the loop.
    MayMiss {
        test: InstId,
        counter: Value,
    },
    OutOfBudget,
}

/// A branch that can leave the loop.
#[derive(Clone, Debug)]
pub struct Exit {
    pub branch: InstId,
    /// The back edges taken before it leaves, unless something else does so first.
    pub exact: Result<Expr, NoCount>,
    /// No more back edges than this are taken.
    pub most: Option<Expr>,
    /// It cannot stay for ever. That may be known where no bound is.
    pub is_finite: bool,
}

#[derive(Clone, Debug)]
pub struct Trips {
    /// In the order in which an iteration meets them.
    pub exits: Vec<Exit>,
    /// The back edges taken, unless a call throws or never returns. It is poison only if the loop
    /// would branch on poison, so freeze it before branching on it where the loop might not get that far.
    pub exact: Result<Expr, NoCount>,
    pub most: Option<Expr>,
}

impl Trips {
    /// The exits that were looked at.
    pub fn first_exits(&self) -> &[Exit] {
        &self.exits[..self.exits.len().min(MOST_EXITS)]
    }
}

impl ScalarEvolution<'_> {
    pub fn trips(&self, id: LoopId) -> Rc<Trips> {
        if let Some(known) = self.trips.borrow().get(&id) {
            return known.clone();
        }
        // This is what a question that leads back here is told.
        let unknown = Rc::new(Trips { exits: Vec::new(), exact: Err(NoCount::OutOfBudget), most: None });
        let counted = self.deeper(true, || {
            self.trips.borrow_mut().insert(id, unknown.clone());
            let trips = Rc::new(self.count(id));
            self.trips.borrow_mut().insert(id, trips.clone());
            trips
        });
        counted.unwrap_or(unknown)
    }

    fn count(&self, id: LoopId) -> Trips {
        let (func, dominators) = (self.facts.func, self.facts.dominators());
        let mut exiting: Vec<BlockId> = self.loops.exit_edges(func, id).map(|(from, _)| from).collect();
        exiting.dedup();
        let latches =
            self.loops.latches(func, id).reduce(|a, b| dominators.common_dominator(a, b).unwrap_or(a));
        let count_exit = |(index, &block): (usize, &BlockId)| {
            let test = ExitTest {
                evolution: self,
                id,
                branch: func.terminator(block),
                is_alone: exiting.len() == 1,
            };
            match latches.is_some_and(|latches| dominators.dominates(block, latches)) {
                _ if index >= MOST_EXITS => test.outcome(Err(NoCount::OutOfBudget)),
                false => test.outcome(Err(NoCount::Skippable { branch: test.branch })),
                true => test.count(),
            }
        };
        let exits: Vec<Exit> = exiting.iter().enumerate().map(count_exit).collect();
        let Exit { exact, most, .. } = match exits.iter().cloned().reduce(|a, b| self.earlier(a, b)) {
            Some(first) => first,
            None => return Trips { exits, exact: Err(NoCount::NeverLeaves), most: None },
        };
        Trips { exits, exact, most }
    }

    /// Whichever leaves first. If `first` does at once, `second` is never tested and may be poison.
    pub(super) fn earlier(&self, first: Exit, second: Exit) -> Exit {
        let least = |a: Expr, b: Expr| {
            let (width, b) =
                (a.width().max(b.width()), if a == b { b } else { self.facts.without_poison(b) });
            a.resized(width, false).pick(IntPredicate::Ult, &b.resized(width, false))
        };
        let exact = match (first.exact, second.exact) {
            (Ok(a), Ok(b)) => Ok(least(a, b)),
            (Err(NoCount::NeverLeaves), other) | (other, Err(NoCount::NeverLeaves)) => other,
            (Ok(zero), _) if zero.is_zero() => Ok(zero),
            (Err(why), _) | (_, Err(why)) => Err(why),
        };
        let most = first.most.into_iter().chain(second.most).reduce(least);
        Exit { branch: first.branch, exact, most, is_finite: first.is_finite || second.is_finite }
    }

    /// Whether an exit is bound to leave the loop. Cycles inside it are a question of their own.
    pub fn is_finite(&self, id: LoopId) -> bool {
        self.trips(id).first_exits().iter().any(|exit| exit.is_finite)
    }

    /// The back edges that have been taken when `branch` leaves the loop.
    pub fn exit_count(&self, id: LoopId, branch: InstId) -> Result<Expr, NoCount> {
        let trips = self.trips(id);
        let exit = trips.first_exits().iter().find(|exit| exit.branch == branch);
        exit.map_or(Err(NoCount::OutOfBudget), |exit| exit.exact.clone())
    }

    /// How often the header runs, if that is a constant.
    pub fn trip_count(&self, id: LoopId) -> Option<u64> {
        self.trips(id).exact.as_ref().ok()?.as_unsigned()?.checked_add(1)
    }

    /// A constant that the number of back edges taken never exceeds.
    pub fn most_back_edges(&self, id: LoopId) -> Option<u64> {
        let trips = self.trips(id);
        let most = trips.most.as_ref()?;
        most.as_unsigned().or_else(|| Some(self.prover_on_entry(id, &[most]).bounds(most, false).high as u64))
    }

    /// A number that divides the runs of the header: those themselves, or else a power of two.
    pub fn trip_multiple(&self, id: LoopId) -> u64 {
        let power =
            || Some(1 << self.trailing_zeros(&self.trips(id).exact.clone().ok()?.offset(1), id).min(31));
        self.trip_count(id).or_else(power).unwrap_or(1)
    }

    /// How many low bits are clear when the loop is entered.
    pub(super) fn trailing_zeros(&self, expr: &Expr, id: LoopId) -> u32 {
        let values = self.facts.values_at(self.facts.func.first_non_phi(self.loops.header(id)));
        let of_atom = |atom: &Atom| match atom {
            Atom::Value(unknown) => {
                values.known_bits(unknown.value).map_or(0, |bits| bits.low_zeros().trailing_ones())
            }
            _ => 0,
        };
        let terms = expr
            .terms()
            .iter()
            .map(|term| term.factor.trailing_zeros() + term.atoms.iter().map(of_atom).sum::<u32>());
        terms.fold(expr.constant().trailing_zeros().min(expr.width()), u32::min)
    }

    /// What `expr` is when the loop ends, or when it ends by the branch `by`, in terms from outside it.
    pub fn on_leaving(&self, expr: &Expr, id: LoopId, by: Option<InstId>) -> Option<Expr> {
        if self.is_invariant(expr, id) {
            return Some(expr.clone());
        }
        self.is_computable(expr, id).then_some(())?;
        let count = by.map_or_else(|| self.trips(id).exact.clone(), |branch| self.exit_count(id, branch));
        let last = self.at_iteration(expr, id, &count.ok()?)?;
        Some(last).filter(|last| self.is_invariant(last, id) && last.size() <= super::LARGEST)
    }

    /// What `expr` is once `count` back edges of the loop have been taken.
    pub fn at_iteration(&self, expr: &Expr, id: LoopId, count: &Expr) -> Option<Expr> {
        let counter = self.counter(id);
        (count.size() <= super::LARGEST).then_some(())?;
        Some(self.facts.with_steps_frozen(expr).replacing(&|atom, width| match *atom {
            Atom::Iteration(own) if own == counter => Some(count.resized(width, false)),
            // One of `k` and `k - 1` is even, and is halved before the product can wrap.
            Atom::Triangle(own) if own == counter => {
                let half = count.over(&Expr::number(count.width(), 2)).resized(width, false);
                let half = if count.width() == 1 { Expr::number(width, 0) } else { half };
                let other = count.resized(width, false).minus(&half).scaled(2).offset(-1);
                Some(match half.as_signed() {
                    Some(half) => other.scaled(half),
                    None => Expr::applied(width, Operation::Mul, &[&half, &other]),
                })
            }
            _ => None,
        }))
    }
}

impl Facts<'_> {
    fn without_poison(self, expr: Expr) -> Expr {
        let may_be_poison =
            expr.any(&mut |atom| atom.value().is_some_and(|value| !self.is_never_undef_or_poison(value)));
        if may_be_poison { expr.frozen() } else { expr }
    }

    /// A phi is not poison on the first iteration even if its step is, but `step * 0` would be.
    /// Multiplying out makes one use of an undef several, so what two terms share is frozen too.
    pub fn with_steps_frozen(self, expr: &Expr) -> Expr {
        let width = expr.width();
        let is_shared =
            |atom: &Atom| expr.terms().iter().filter(|term| term.atoms.contains(atom)).count() > 1;
        expr.terms().iter().fold(Expr::number(width, expr.constant()), |sum, term| {
            let is_step = term.atoms.iter().any(|atom| atom.counter().is_some());
            let of_atom = |atom: &Atom| match atom {
                _ if is_step || is_shared(atom) => self.without_poison(Expr::atom(width, atom.clone())),
                Atom::Apply(operation, operands) => {
                    Expr::apply(width, *operation, operands, &|operand| self.with_steps_frozen(operand))
                }
                _ => Expr::atom(width, atom.clone()),
            };
            sum.plus(
                &term
                    .atoms
                    .iter()
                    .fold(Expr::number(width, term.factor), |product, atom| product.times(&of_atom(atom))),
            )
        })
    }
}
