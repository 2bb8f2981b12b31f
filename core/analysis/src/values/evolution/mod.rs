//! Scalar evolution: each integer and pointer as an expression in the iterations of its loops.
//!
//! A value equals its expression unless it is poison. No expression carries a wrap flag, since a flag
//! speaks of one instruction only: whether something wraps is asked of the value.

mod counts;
mod display;
mod exit_test;
mod expr;
mod guards;
mod inequalities;
mod promises;
mod prover;
mod readings;
mod rewriting;
mod simulation;
mod steps;
#[cfg(test)]
mod tests;
mod wrapping;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use counts::{Exit, NoCount, Trips};
pub use display::Piece;
pub use expr::{Atom, Counter, Expr, Operation, Term};
pub(crate) use inequalities::gcd;
use passlens_ir::{BinOp, BlockId, CastOp, Flags, GepStep, InstId, Op, TypeId, Value};
pub use prover::Proof;
use rustc_hash::FxHashMap;
pub use steps::{Evolution, Step};
pub use wrapping::{Recurrence, no_wrap};

use super::{checked_operation, picking_order};
use crate::{Facts, LoopId, Loops};

/// How many definitions deep a question goes, and how many atoms an answer may have.
const DEEPEST: u32 = 32;
const LARGEST: usize = 32;
/// A phi with more edges is not compared with itself along each.
const WIDEST_PHI: usize = 8;

/// It remembers its answers, and borrows the function so that they cannot go stale.
pub struct ScalarEvolution<'a> {
    facts: Facts<'a>,
    loops: Rc<Loops>,
    exprs: RefCell<FxHashMap<InstId, Expr>>,
    /// The keys of `exprs`, oldest first.
    answered: RefCell<Vec<InstId>>,
    trips: RefCell<FxHashMap<LoopId, Rc<Trips>>>,
    depth: Cell<u32>,
}

impl<'a> Facts<'a> {
    pub fn scalar_evolution(self) -> ScalarEvolution<'a> {
        let (exprs, answered, trips, depth) = Default::default();
        ScalarEvolution { facts: self, loops: self.get(), exprs, answered, trips, depth }
    }
}

impl ScalarEvolution<'_> {
    pub fn loops(&self) -> &Loops {
        &self.loops
    }

    /// `None` unless the value is an integer or a pointer of at most 64 bits.
    pub fn of(&self, value: Value) -> Option<Expr> {
        let Value::Inst(inst) = value else { return self.opaque(value) };
        if let Some(known) = self.exprs.borrow().get(&inst) {
            return Some(known.clone());
        }
        let opaque = self.opaque(value)?;
        let func = self.facts.func;
        let is_header_phi = func[inst].op.is_phi() && self.loops.with_header(func.block_of(inst)).is_some();
        let search = || {
            if is_header_phi {
                // The way round the loop leads back here, and finds the phi itself.
                self.exprs.borrow_mut().insert(inst, opaque.clone());
            }
            self.defined(inst, opaque.width())
        };
        let Some(found) = self.deeper(is_header_phi, search) else { return Some(opaque) };
        let expr = found.filter(|expr| expr.size() <= LARGEST).unwrap_or(opaque);
        self.exprs.borrow_mut().insert(inst, expr.clone());
        self.answered.borrow_mut().push(inst);
        Some(expr)
    }

    /// As seen from `block`: what a loop that has ended left behind is no recurrence any more.
    pub fn seen_from(&self, value: Value, block: BlockId) -> Option<Expr> {
        let mut expr = self.of(value)?;
        let around =
            value.as_inst().into_iter().flat_map(|inst| self.loops.around(self.facts.func.block_of(inst)));
        for id in around.take_while(|&id| !self.loops.contains(id, block)) {
            match self.on_leaving(&expr, id, None) {
                Some(last) => expr = last,
                None => return self.opaque(value),
            }
        }
        Some(expr)
    }

    /// Whether it is the same in all iterations of the loop.
    pub fn is_invariant(&self, expr: &Expr, id: LoopId) -> bool {
        !expr.any(&mut |atom| self.varies(atom, id))
    }

    /// Whether it depends on nothing in the loop but the number of the iteration.
    pub fn is_computable(&self, expr: &Expr, id: LoopId) -> bool {
        !expr.any(&mut |atom| self.varies(atom, id) && atom.counter() != Some(self.counter(id)))
    }

    fn varies(&self, atom: &Atom, id: LoopId) -> bool {
        atom.value().is_some_and(|value| !self.loops.is_invariant(self.facts.func, id, value))
            || atom.counter().is_some_and(|counter| self.loops.contains(id, counter.header))
    }

    /// The start and the step, if each iteration of the loop adds the same. The step may be 0.
    pub fn affine(&self, expr: &Expr, id: LoopId) -> Option<(Expr, Expr)> {
        let [start, step, curve] = expr.coefficients(self.loops.header(id))?;
        (curve.is_zero() && self.is_invariant(&start, id) && self.is_invariant(&step, id))
            .then_some((start, step))
    }

    /// How many back edges of the loop have been taken: `{0,+,1}`.
    pub fn iteration(&self, id: LoopId, width: u32) -> Expr {
        Expr::atom(width, Atom::Iteration(self.counter(id)))
    }

    fn counter(&self, id: LoopId) -> Counter {
        let header = self.loops.header(id);
        Counter { depth: self.loops.depth(header), header }
    }

    /// Much depends on the answers about a loop, so they are not sought with little depth left.
    fn deeper<T>(&self, is_about_loop: bool, search: impl FnOnce() -> T) -> Option<T> {
        let deepest = if is_about_loop { DEEPEST / 2 } else { DEEPEST };
        let depth = Some(self.depth.get()).filter(|&depth| depth < deepest)?;
        self.depth.set(depth + 1);
        let answer = search();
        self.depth.set(depth);
        Some(answer)
    }

    fn width(&self, ty: TypeId) -> Option<u32> {
        let (types, layout) = (&self.facts.module.types, &self.facts.module.layout);
        let of_pointer = || {
            let space = types.address_space(ty).filter(|&space| !layout.is_non_integral(space))?;
            Some(layout.index_bits(space)).filter(|&bits| bits == layout.pointer_bits(space))
        };
        types.int_width(ty).or_else(of_pointer).filter(|width| (1..=64).contains(width))
    }

    /// The value as an atom. Each use of `undef` may see another number, so that is none.
    fn opaque(&self, value: Value) -> Option<Expr> {
        let (module, ty) = (self.facts.module, self.facts.type_of(value));
        let width = self.width(ty).filter(|_| !module.constants.is_undef_or_poison(value))?;
        Some(match module.constants.as_int(value) {
            Some(number) => Expr::number(width, number.to_i64()?),
            None if module.types.is_pointer(ty) => Expr::atom(width, Atom::Pointer(module.ordered(value))),
            None => Expr::atom(width, Atom::Value(module.ordered(value))),
        })
    }

    fn defined(&self, inst: InstId, width: u32) -> Option<Expr> {
        let (facts, func) = (self.facts, self.facts.func);
        let (block, operands, flags) = (func.block_of(inst), func.operands(inst), func[inst].flags);
        let operand = |index: usize| self.seen_from(operands[index], block);
        match func[inst].op {
            Op::Binary(op) => self.arithmetic(op, flags, || Some([operand(0)?, operand(1)?])),
            Op::Cast(CastOp::Trunc) => Some(operand(0)?.resized(width, false)),
            Op::Cast(CastOp::PtrToInt) => Some(operand(0)?.address().resized(width, false)),
            Op::Cast(CastOp::ZExt | CastOp::SExt) => self.extension(inst, width),
            Op::Gep { source } => facts.module.gep_steps(source, &operands[1..])?.into_iter().try_fold(
                operand(0)?,
                |sum, step| {
                    Some(match step {
                        GepStep::Field(offset) => sum.offset(offset as i64),
                        GepStep::Scaled { index, stride } => {
                            sum.plus_scaled(&self.extended(index, block, width, true)?, stride as i64)
                        }
                    })
                },
            ),
            Op::Phi if operands.len() <= WIDEST_PHI && facts.dominators().is_reachable(block) => {
                match self.loops.with_header(block) {
                    Some(id) => self.of_header_phi(inst, id),
                    None => self.agreed(inst, &|_| true).filter(|expr| !self.outlives_loop(expr, block)),
                }
            }
            Op::Select if func[inst].ty != TypeId::PTR => self.of_select(inst),
            Op::ExtractValue(_) if func[inst].ty != TypeId::I1 => {
                let call = operands[0].as_inst()?;
                let (op, _) = checked_operation(facts.intrinsic(call)?)?;
                let argument = |index: usize| self.seen_from(func.operands(call)[index], block);
                self.arithmetic(op, Flags::empty(), || Some([argument(1)?, argument(2)?]))
            }
            Op::Call(_) => {
                let order = picking_order(facts.intrinsic(inst)?)?;
                Some(operand(1)?.pick(order, &operand(2)?))
            }
            _ => None,
        }
    }

    fn arithmetic(&self, op: BinOp, flags: Flags, operands: impl Fn() -> Option<[Expr; 2]>) -> Option<Expr> {
        let is_known = matches!(
            op,
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::UDiv | BinOp::Shl | BinOp::LShr | BinOp::Xor
        );
        let [a, b] = (is_known || flags.contains(Flags::DISJOINT)).then(operands)??;
        let power = || b.as_unsigned().filter(|&bits| bits < b.width().into()).map(|bits| 1 << bits);
        Some(match op {
            BinOp::Add | BinOp::Or => a.plus(&b),
            BinOp::Sub => a.minus(&b),
            BinOp::Mul => a.times(&b),
            BinOp::UDiv => a.over(&b),
            BinOp::Shl => a.scaled(power()?),
            BinOp::LShr => a.over(&Expr::number(a.width(), power()?)),
            _ => (b.as_signed() == Some(-1)).then(|| b.minus(&a))?,
        })
    }

    /// `a < b ? a + c : b + c` is a minimum plus `c`.
    fn of_select(&self, select: InstId) -> Option<Expr> {
        let func = self.facts.func;
        let (block, &[test, yes, no]) = (func.block_of(select), func.operands(select)) else { return None };
        let test = test.as_inst()?;
        let (Op::ICmp(order), &[a, b]) = (func[test].op, func.operands(test)) else { return None };
        (self.facts.type_of(a) == func[select].ty && !order.is_equality()).then_some(())?;
        let [a, b, yes, no] = [a, b, yes, no].map(|value| self.seen_from(value, block));
        let (a, b, yes, no) = (a.filter(|a| a.base().is_none())?, b?, yes?, no?);
        [(order, &a, &b), (order.swapped(), &b, &a)].into_iter().find_map(|(order, first, second)| {
            let rest =
                yes.minus(first).as_signed().filter(|&rest| no.minus(second).as_signed() == Some(rest))?;
            Some(a.pick(order, &b).offset(rest))
        })
    }

    /// The expression that all the chosen edges bring to a phi.
    fn agreed(&self, phi: InstId, is_chosen: &dyn Fn(BlockId) -> bool) -> Option<Expr> {
        let (func, block) = (self.facts.func, self.facts.func.block_of(phi));
        let mut brought = func
            .incoming(phi)
            .filter(|&(from, _)| is_chosen(from))
            .map(|(_, value)| self.seen_from(value, block));
        brought.next()?.filter(|first| brought.all(|other| other.as_ref() == Some(first)))
    }

    /// Whether it names a value of a loop that `block` is not in. The phi at the exit is the better name.
    fn outlives_loop(&self, expr: &Expr, block: BlockId) -> bool {
        let home = |atom: &Atom| self.loops.innermost(self.facts.func.block_of(atom.value()?.as_inst()?));
        expr.any(&mut |atom| home(atom).is_some_and(|id| !self.loops.contains(id, block)))
    }

    fn of_header_phi(&self, phi: InstId, id: LoopId) -> Option<Expr> {
        let (own, header) = (self.opaque(phi.into())?, self.loops.header(id));
        let start = self
            .agreed(phi, &|from| !self.loops.contains(id, from))
            .filter(|start| self.is_invariant(start, id))?;
        let first_answer = self.answered.borrow().len();
        let next = self.agreed(phi, &|from| self.loops.contains(id, from))?;
        let (iteration, step) = (self.iteration(id, own.width()), next.minus(&own));
        let expr = match self.affine(&step, id) {
            Some((step, curve)) => {
                let triangle = Expr::atom(own.width(), Atom::Triangle(self.counter(id)));
                start.plus(&step.times(&iteration)).plus(&curve.times(&triangle))
            }
            // It may follow another recurrence, one iteration behind.
            None => {
                let (second, step) = self.affine(&next, id)?;
                (second.minus(&step) == start).then(|| next.minus(&step))?
            }
        };
        expr.coefficients(header)?;
        // What was found on the way round the loop speaks of the phi, which is now understood.
        let mut exprs = self.exprs.borrow_mut();
        for inst in &self.answered.borrow()[first_answer..] {
            let is_own = |atom: &Atom| atom.value() == Some(phi.into());
            if let Some(found) = exprs.get_mut(inst).filter(|found| found.any(&mut |atom| is_own(atom))) {
                let better = found.replacing(&|atom, _| {
                    is_own(atom).then(|| {
                        if matches!(atom, Atom::Address(_)) { expr.clone().address() } else { expr.clone() }
                    })
                });
                if better.size() <= LARGEST {
                    *found = better;
                }
            }
        }
        Some(expr)
    }
}
