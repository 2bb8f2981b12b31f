//! Decides conditions at one point of a function.
//!
//! Every answer is of the form "unless the value is poison". That is enough for the condition of a
//! branch, since branching on poison is undefined.

mod conditions;
mod range;

use std::cell::{Cell, RefCell};

use passlens_ir::{ApInt, BinOp, CastOp, Flags, InstId, IntPredicate, Intrinsic, MdKind, Op, TypeId, Value};
pub use range::Range;
use rustc_hash::FxHashMap;

use crate::Facts;

/// How many values one question may look at, and how deep it may go.
const FUEL: u32 = 400;
const DEPTH: u32 = 12;

pub struct Prover<'a> {
    facts: Facts<'a>,
    point: InstId,
    /// Values known to equal others, such as the phis of a loop on its first iteration.
    equalities: Option<&'a FxHashMap<InstId, Value>>,
    fuel: Cell<u32>,
    depth: Cell<u32>,
    grounds: RefCell<Vec<InstId>>,
}

impl<'a> Facts<'a> {
    /// Answers for the moment just before `point` runs.
    pub fn prover(self, point: InstId) -> Prover<'a> {
        Prover {
            facts: self,
            point,
            equalities: None,
            fuel: FUEL.into(),
            depth: 0.into(),
            grounds: RefCell::default(),
        }
    }
}

/// `base + offset`, and the no-wrap flags that the addition carries.
struct Sum {
    base: Value,
    offset: ApInt,
    flags: Flags,
}

impl<'a> Prover<'a> {
    pub(crate) fn assuming(self, equalities: &'a FxHashMap<InstId, Value>) -> Self {
        Self { equalities: Some(equalities), ..self }
    }

    /// The branches, assumes and instructions with a stated range that the answers so far drew on.
    pub fn grounds(&self) -> Vec<InstId> {
        self.grounds.borrow().clone()
    }

    fn rely_on(&self, ground: InstId) {
        let mut grounds = self.grounds.borrow_mut();
        if !grounds.contains(&ground) {
            grounds.push(ground);
        }
    }

    fn resolve(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.equalities?.get(&inst).copied()).unwrap_or(value)
    }

    pub(crate) fn is_constant(&self, value: Value) -> bool {
        self.facts.module.constants.as_int(self.resolve(value)).is_some()
    }

    /// Runs one step of a search, unless the question has gone too deep or too far.
    fn step<T>(&self, search: impl FnOnce() -> Option<T>) -> Option<T> {
        self.fuel.set(self.fuel.get().checked_sub(1).filter(|_| self.depth.get() < DEPTH)?);
        self.depth.update(|depth| depth + 1);
        let known_grounds = self.grounds.borrow().len();
        let answer = search();
        if answer.is_none() {
            self.grounds.borrow_mut().truncate(known_grounds);
        }
        self.depth.update(|depth| depth - 1);
        answer
    }

    /// The value of an `i1`.
    pub fn truth(&self, condition: Value) -> Option<bool> {
        let (func, condition) = (self.facts.func, self.resolve(condition));
        if let Some(constant) = self.facts.module.constants.as_int(condition) {
            return Some(constant.is_one());
        }
        self.step(|| {
            if let Some(truth) = self.tested_truth(condition) {
                return Some(truth);
            }
            let inst = condition.as_inst()?;
            let either = |a: Value, b: Value, deciding: bool| match (self.truth(a), self.truth(b)) {
                (a, b) if a == Some(deciding) || b == Some(deciding) => Some(deciding),
                (a, b) => a.and(b),
            };
            match (func[inst].op, func.operands(inst)) {
                (Op::ICmp(predicate), &[left, right]) => self.compare(predicate, left, right),
                (Op::FCmp(predicate), &[left, right]) => {
                    self.implied_float_comparison(predicate, left, right)
                }
                (Op::Binary(BinOp::And), &[a, b]) => either(a, b, false),
                (Op::Binary(BinOp::Or), &[a, b]) => either(a, b, true),
                (Op::Binary(BinOp::Xor), &[a, b]) => Some(self.truth(a)? != self.truth(b)?),
                (Op::Select, &[test, yes, no]) => match self.truth(test) {
                    Some(test) => self.truth(if test { yes } else { no }),
                    None => self.truth(yes).filter(|&yes| self.truth(no) == Some(yes)),
                },
                _ => None,
            }
        })
    }

    /// The result of an `icmp` on two scalars.
    pub fn compare(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let (left, right) = (self.resolve(left), self.resolve(right));
        let constants = &self.facts.module.constants;
        if let (Some(left), Some(right)) = (constants.as_int(left), constants.as_int(right)) {
            return Some(predicate.holds(left, right));
        }
        if left == right {
            return Some(predicate.accepts(std::cmp::Ordering::Equal));
        }
        self.step(|| self.implied_comparison(predicate, left, right))
            .or_else(|| self.step(|| self.range(left)?.compare(predicate, self.range(right)?)))
            .or_else(|| self.step(|| self.compare_sums(predicate, left, right)))
            .or_else(|| self.compare_addresses(predicate, left, right))
    }

    /// Pointers at constant offsets from one base are equal just if the offsets are.
    fn compare_addresses(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let facts = self.facts;
        if !predicate.is_equality() || facts.type_of(left) != TypeId::PTR {
            return None;
        }
        let [(left, from), (right, to)] = [left, right].map(|pointer| facts.constant_offset(pointer));
        let is_undefined = facts.module.constants.is_undef_or_poison(left);
        (self.resolve(left) == self.resolve(right) && !is_undefined).then(|| predicate.accepts(from.cmp(&to)))
    }

    /// Compares `x + a` with `x + b`, by `a` and `b` if neither sum can wrap.
    fn compare_sums(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let (left, right) = (self.as_sum(left)?, self.as_sum(right)?);
        if left.base != right.base {
            return None;
        }
        if predicate.is_equality() {
            return Some(predicate.holds(&left.offset, &right.offset));
        }
        let (signed, base) = (predicate.is_signed(), self.range(left.base)?);
        let limits = Range::full(base.width()).interval(signed);
        let distance = |sum: &Sum| {
            let offset = i128::from(sum.offset.to_i64()?);
            if limits.contains(base.interval(signed).shifted(offset))
                || signed && sum.flags.contains(Flags::NSW)
            {
                Some(offset)
            } else {
                sum.offset.to_u64().map(i128::from).filter(|_| !signed && sum.flags.contains(Flags::NUW))
            }
        };
        Some(predicate.accepts(distance(&left)?.cmp(&distance(&right)?)))
    }

    fn as_sum(&self, value: Value) -> Option<Sum> {
        let Facts { module, func, .. } = self.facts;
        let constant = |operand| module.constants.as_int(self.resolve(operand));
        let with_offset = value.as_inst().and_then(|inst| {
            let flags = func[inst].flags;
            let (base, offset, flags) = match (func[inst].op, func.operands(inst)) {
                (Op::Binary(BinOp::Add), &[a, b]) if constant(a).is_some() => {
                    (b, constant(a)?.clone(), flags)
                }
                (Op::Binary(BinOp::Add), &[a, b]) => (a, constant(b)?.clone(), flags),
                (Op::Binary(BinOp::Sub), &[a, b]) => {
                    (a, constant(b).filter(|offset| !offset.is_signed_min())?.neg(), flags & Flags::NSW)
                }
                _ => return None,
            };
            Some(Sum { base: self.resolve(base), offset, flags })
        });
        let width = module.types.int_width(self.facts.type_of(value))?;
        with_offset.or(Some(Sum { base: value, offset: ApInt::zero(width), flags: Flags::empty() }))
    }

    /// `None` unless the value is an integer of at most 64 bits.
    pub fn range(&self, value: Value) -> Option<Range> {
        let resolved = self.resolve(value);
        let full = self.full_range(self.facts.type_of(value))?;
        if let Some(constant) = self.facts.module.constants.as_int(resolved) {
            return Some(Range::exactly(constant));
        }
        let search = || {
            let defined = [self.computed_range(resolved), self.stated_range(resolved)];
            let range = self.narrow_by_tests(resolved, defined.into_iter().flatten().fold(full, Range::meet));
            Some(if resolved == value { range } else { self.narrow_by_tests(value, range) })
        };
        Some(self.step(search).unwrap_or(full))
    }

    /// The range from the tests alone. A value that a branch has tested is not poison.
    pub fn tested_range(&self, value: Value) -> Option<Range> {
        Some(self.narrow_by_tests(value, self.full_range(self.facts.type_of(value))?))
    }

    fn full_range(&self, ty: TypeId) -> Option<Range> {
        self.facts.module.types.int_width(ty).filter(|&width| width <= Range::MAX_WIDTH).map(Range::full)
    }

    fn computed_range(&self, value: Value) -> Option<Range> {
        let (func, inst) = (self.facts.func, value.as_inst()?);
        let width = self.full_range(func[inst].ty)?.width();
        match (func[inst].op, func.operands(inst)) {
            (Op::Binary(op), &[a, b]) => Some(self.range(a)?.binary(op, func[inst].flags, self.range(b)?)),
            (Op::Cast(CastOp::ZExt | CastOp::Trunc), &[source]) => {
                Some(self.range(source)?.resized(width, false))
            }
            (Op::Cast(CastOp::SExt), &[source]) => Some(self.range(source)?.resized(width, true)),
            (Op::Select, &[test, yes, no]) => match self.truth(test) {
                Some(test) => self.range(if test { yes } else { no }),
                None => Some(self.range(yes)?.hull(self.range(no)?)),
            },
            // What is known of an incoming value now need not have held when the phi took it.
            (Op::Phi, incoming) => {
                let constants = incoming
                    .iter()
                    .map(|&value| self.facts.module.constants.as_int(value).map(Range::exactly));
                constants.reduce(|a, b| Some(a?.hull(b?)))?
            }
            (Op::Call(_), &[_, a, b]) => {
                let predicate = match self.facts.intrinsic(inst)? {
                    Intrinsic::Umin => IntPredicate::Ule,
                    Intrinsic::Umax => IntPredicate::Uge,
                    Intrinsic::Smin => IntPredicate::Sle,
                    Intrinsic::Smax => IntPredicate::Sge,
                    _ => return None,
                };
                let (a, b) = (self.range(a)?, self.range(b)?);
                Some(a.hull(b).satisfying(predicate, a).satisfying(predicate, b))
            }
            _ => None,
        }
    }

    /// From `!range` and from the `range` attribute.
    fn stated_range(&self, value: Value) -> Option<Range> {
        let facts = self.facts;
        let from_attribute =
            |set: &passlens_ir::AttrSet| set.range().map(|(start, end)| Range::wrapping(start, end));
        let width = self.full_range(facts.type_of(value))?.width();
        let fits = |range: &Range| range.width() == width;
        if let Value::Arg(arg) = value {
            return from_attribute(facts.attrs().param(arg.as_u32() as usize)).filter(fits);
        }
        let inst = value.as_inst()?;
        let from_metadata = facts.metadata(inst, MdKind::Range).and_then(|node| {
            let bound = |index| facts.module.md_int(node, index).filter(|bound| bound.width() == width);
            let starts = (0..facts.module.metadata[node].operands().len()).step_by(2);
            starts
                .map(|at| Some(Range::wrapping(bound(at)?, bound(at + 1)?)))
                .reduce(|a, b| Some(a?.hull(b?)))?
        });
        let attributes = facts.call_site(inst).into_iter().flat_map(|site| site.ret_attrs());
        let range =
            attributes.filter_map(from_attribute).filter(fits).chain(from_metadata).reduce(Range::meet)?;
        self.rely_on(inst);
        Some(range)
    }
}
