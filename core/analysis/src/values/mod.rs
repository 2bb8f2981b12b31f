//! The one analysis of values: an integer's range and known bits, how it evolves in a loop, and what
//! conditions say about each other. Alias analysis, must-execute, speculation and the simplifier all ask it.
//!
//! Every answer is of the form "unless the value is poison". That is enough for an address, or for the
//! condition of a branch, since using poison there is undefined.
//!
//! Nothing is cached, so no edit can make an answer stale. Each question has a budget of steps.

mod compare;
mod conditions;
mod defined;
mod definitions;
mod evolution;
mod implication;
mod known;
mod known_bits;
mod linear;
mod non_null;
mod range;
#[cfg(test)]
mod tests;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

pub use definitions::{checked_operation, picking_order};
pub(crate) use evolution::gcd;
pub use evolution::{
    Atom, Counter, Evolution, Exit, Expr, NoCount, Operation, Piece, Proof, Recurrence, ScalarEvolution,
    Step, Term, Trips, no_wrap,
};
pub use known::Known;
pub use known_bits::KnownBits;
use passlens_ir::{ApInt, BlockId, DomTree, InstId, Value};
pub(crate) use range::Interval;
pub use range::Range;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Facts;

/// How many values one question may look at, and how deep it may go.
const FUEL: u32 = 400;
const DEPTH: u32 = 14;

pub struct ValueTracking<'a> {
    facts: Facts<'a>,
    context: Cell<Context<'a>>,
    fuel: Cell<u32>,
    depth: Cell<u32>,
    grounds: RefCell<SmallVec<[InstId; 8]>>,
    dominators: OnceCell<Rc<DomTree>>,
}

/// The moment that a question is about.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    /// Just before this runs. Without one, no branch or assume is looked at.
    point: Option<InstId>,
    /// The point is a branch, and goes to this block.
    towards: Option<BlockId>,
    /// Values known to equal others, such as the phis of a loop on its first iteration.
    equalities: Option<&'a FxHashMap<InstId, Value>>,
}

impl<'a> Facts<'a> {
    /// Answers that hold everywhere. They need no dominator tree, so they suit a pass that is changing the CFG.
    pub fn values(self) -> ValueTracking<'a> {
        ValueTracking {
            facts: self,
            context: Cell::default(),
            fuel: FUEL.into(),
            depth: 0.into(),
            grounds: RefCell::default(),
            dominators: OnceCell::new(),
        }
    }

    /// Answers for the moment just before `point` runs, about values that are available there.
    pub fn values_at(self, point: InstId) -> ValueTracking<'a> {
        ValueTracking {
            context: Context { point: Some(point), ..Context::default() }.into(),
            ..self.values()
        }
    }
}

impl<'a> ValueTracking<'a> {
    pub(crate) fn assuming(self, equalities: &'a FxHashMap<InstId, Value>) -> Self {
        self.context.update(|context| Context { equalities: Some(equalities), ..context });
        self
    }

    /// The branches, assumes and instructions with a stated range that the answers so far drew on.
    pub fn grounds(&self) -> Vec<InstId> {
        self.grounds.borrow().to_vec()
    }

    fn rely_on(&self, ground: InstId) {
        let mut grounds = self.grounds.borrow_mut();
        if !grounds.contains(&ground) {
            grounds.push(ground);
        }
    }

    fn resolve(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.context.get().equalities?.get(&inst).copied()).unwrap_or(value)
    }

    /// An integer, or the one in every lane of a vector.
    pub(crate) fn constant(&self, value: Value) -> Option<&'a ApInt> {
        self.facts.module.constants.as_splat_int(self.resolve(value))
    }

    /// Runs one step of a search, unless the question has gone too deep or too far.
    fn step<T>(&self, search: impl FnOnce() -> Option<T>) -> Option<T> {
        self.fuel.set(self.fuel.get().checked_sub(1).filter(|_| self.depth.get() < DEPTH)?);
        self.depth.update(|depth| depth + 1);
        let answer = self.discarding_failure(search);
        self.depth.update(|depth| depth - 1);
        answer
    }

    /// A search that finds nothing leaves no grounds.
    fn discarding_failure<T>(&self, search: impl FnOnce() -> Option<T>) -> Option<T> {
        let known_grounds = self.grounds.borrow().len();
        let answer = search();
        if answer.is_none() {
            self.grounds.borrow_mut().truncate(known_grounds);
        }
        answer
    }

    /// Asks about every time that `point` runs. What is known of the present moment does not hold then.
    fn whenever<T>(&self, point: InstId, towards: Option<BlockId>, ask: impl FnOnce() -> T) -> T {
        let point = self.context.get().point.and(Some(point));
        self.within(Context { point, towards, equalities: None }, ask)
    }

    fn within<T>(&self, context: Context<'a>, ask: impl FnOnce() -> T) -> T {
        let present = self.context.replace(context);
        let answer = ask();
        self.context.set(present);
        answer
    }
}
