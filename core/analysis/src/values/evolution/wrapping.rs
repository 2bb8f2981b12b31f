//! Which values do not wrap, and what follows from that: wrap flags, and extensions that distribute.

use passlens_ir::{BinOp, BlockId, CastOp, Flags, InstId, Op, Value};

use super::{Atom, Evolution, Expr, ScalarEvolution};
use crate::LoopId;
use crate::values::{Interval, Range};

/// How many instructions are looked through.
const DEEPEST: u32 = 4;

/// A value that is `start + step * iteration` in one loop. Neither part changes within that loop.
#[derive(Clone, Debug)]
pub struct Recurrence {
    pub start: Expr,
    pub step: Expr,
    /// Unless it is poison, the value has not wrapped since the first iteration: `nuw` and `nsw`.
    pub flags: Flags,
}

/// `nsw` or `nuw`.
pub fn no_wrap(signed: bool) -> Flags {
    if signed { Flags::NSW } else { Flags::NUW }
}

impl ScalarEvolution<'_> {
    /// `None` for a value that does not change in the loop, too.
    pub fn recurrence(&self, value: Value, id: LoopId) -> Option<Recurrence> {
        let (start, step) = self.affine(&self.of(value)?, id).filter(|(_, step)| !step.is_zero())?;
        let mut flags = Flags::empty();
        for (signed, flag) in [(false, Flags::NUW), (true, Flags::NSW)] {
            let limits = Range::full(step.width()).interval(signed);
            let is_promised = || {
                self.is_phi_or_next(value)
                    && self.growth(value, id, signed).is_some_and(|growth| limits.contains(growth))
            };
            flags.set(flag, is_promised() || self.stays_in_range(&start, &step, id, signed));
        }
        Some(Recurrence { start, step, flags })
    }

    /// The wrap flags in its innermost loop, as LLVM prints them.
    pub fn flags_text(&self, inst: InstId) -> &'static str {
        let flags = || {
            let counter = self.of(inst.into())?.innermost()?;
            Some(self.recurrence(inst.into(), self.loops.with_header(counter.header)?)?.flags)
        };
        match flags().map(|flags| (flags.contains(Flags::NUW), flags.contains(Flags::NSW))) {
            Some((true, true)) => "<nuw><nsw>",
            Some((true, false)) => "<nuw>",
            Some((false, true)) => "<nsw>",
            _ => "",
        }
    }

    /// Only these are poison from the first wrap on. Another value may come back into range.
    fn is_phi_or_next(&self, value: Value) -> bool {
        self.facts
            .values()
            .evolution(value)
            .is_some_and(|found| value == found.phi.into() || value == found.next)
    }

    /// Whether `add`, `sub`, `mul` or `shl` gives the true result, by its flags or by the ranges of its operands.
    pub(super) fn is_exact(&self, inst: InstId, signed: bool) -> bool {
        let func = self.facts.func;
        let (Op::Binary(op), &[a, b]) = (func[inst].op, func.operands(inst)) else { return false };
        let has_room = || {
            let values = self.facts.values_at(inst);
            Some(values.range(a)?.never_wraps(op, signed, values.range(b)?))
        };
        func[inst].flags.intersects(Flags::DISJOINT | no_wrap(signed))
            || matches!(op, BinOp::Add | BinOp::Sub | BinOp::Mul) && has_room() == Some(true)
    }

    /// Bounds on the true difference from one iteration to the next, for a value that is a straight
    /// line in the integers wherever it is not poison.
    pub(super) fn growth(&self, value: Value, id: LoopId, signed: bool) -> Option<Interval> {
        self.growth_within(value, id, signed, DEEPEST)
    }

    fn growth_within(&self, value: Value, id: LoopId, signed: bool, depth: u32) -> Option<Interval> {
        if self.loops.is_invariant(self.facts.func, id, value) {
            return Some(Interval::point(0));
        }
        let (inst, depth) = (value.as_inst()?, depth.checked_sub(1)?);
        self.growth_as(inst, id, signed, depth).or_else(|| {
            // The two readings agree on a number that is not negative.
            let other = self.growth_as(inst, id, !signed, depth)?;
            (self.facts.values_at(inst).range(value)?.interval(true).low >= 0).then_some(other)
        })
    }

    fn growth_as(&self, inst: InstId, id: LoopId, signed: bool, depth: u32) -> Option<Interval> {
        let (facts, func) = (self.facts, self.facts.func);
        let of = |value, signed| self.growth_within(value, id, signed, depth);
        match (func[inst].op, func.operands(inst)) {
            (Op::Phi, _) => self.growth_of_phi(inst, id, signed),
            (Op::Cast(CastOp::ZExt), &[narrow]) => of(narrow, false)
                .or_else(|| of(narrow, true).filter(|_| func[inst].flags.contains(Flags::NNEG))),
            (Op::Cast(CastOp::SExt), &[narrow]) if signed => of(narrow, true),
            (Op::Cast(CastOp::Trunc), &[wide]) if func[inst].flags.contains(no_wrap(signed)) => {
                of(wide, signed)
            }
            (Op::Gep { .. }, &[base, ..]) if !signed && func[inst].flags.contains(Flags::NUSW) => {
                let is_fixed = |&index: &Value| self.loops.is_invariant(func, id, index);
                of(base, false).filter(|_| func.operands(inst)[1..].iter().all(is_fixed))
            }
            (Op::Binary(op), &[a, b]) => {
                let growth = match facts.values().linear(inst.into(), signed) {
                    Some(linear) => of(linear.operand, signed)?.times(linear.factor),
                    None if matches!(op, BinOp::Add | BinOp::Sub) => {
                        of(a, signed)?.combine(op, of(b, signed)?)
                    }
                    None => None,
                };
                // An unsigned number can fall by adding what looks like a huge one.
                let falls = || {
                    facts.values().linear(inst.into(), true).filter(|sum| {
                        sum.factor == 1
                            && facts
                                .values_at(inst)
                                .range(sum.operand)
                                .is_some_and(|range| range.has_room_for(sum.addend, signed))
                    })
                };
                growth.filter(|growth| {
                    growth.low.abs().max(growth.high.abs()) >> 64 == 0
                        && (self.is_exact(inst, signed) || falls().is_some())
                })
            }
            _ => None,
        }
    }

    /// The phi of this loop that `value` follows, if every back edge brings it the same next value.
    pub(super) fn stepping(&self, value: Value, id: LoopId, point: InstId) -> Option<Evolution> {
        let func = self.facts.func;
        self.facts.values_at(point).evolution(value).filter(|found| {
            func.block_of(found.phi) == self.loops.header(id)
                && func
                    .incoming(found.phi)
                    .all(|(from, value)| self.loops.contains(id, from) == (value == found.next))
        })
    }

    fn growth_of_phi(&self, phi: InstId, id: LoopId, signed: bool) -> Option<Interval> {
        let (facts, func) = (self.facts, self.facts.func);
        (func.block_of(phi) == self.loops.header(id)).then_some(())?;
        let (_, step) = self.affine(&self.of(phi.into())?, id)?;
        let values = facts.values_at(phi);
        let promised = self.stepping(phi.into(), id, phi);
        promised.and_then(|found| found.step.growth(signed)).or_else(|| {
            let step = step.as_number(true)?;
            let has_room = |latch| {
                values
                    .on_edge(latch, phi, || values.range(phi.into()))
                    .is_some_and(|range| range.has_room_for(step, signed))
            };
            self.loops.latches(func, id).all(has_room).then_some(Interval::point(step))
        })
    }

    /// A `zext` or a `sext`. With `nneg` it is both, and the one that shows more is taken.
    pub(super) fn extension(&self, cast: InstId, width: u32) -> Option<Expr> {
        let func = self.facts.func;
        let extended = |signed| self.extended(func.operands(cast)[0], func.block_of(cast), width, signed);
        let own = extended(func[cast].op == Op::Cast(CastOp::SExt))?;
        let is_opaque = |expr: &Expr| matches!(expr.as_atom(), Some(Atom::Apply(..)));
        let other = (func[cast].flags.contains(Flags::NNEG) && is_opaque(&own)).then(|| extended(true));
        Some(other.flatten().filter(|other| !is_opaque(other)).unwrap_or(own))
    }

    /// The value at another width, as seen from `block`. An extension goes inside what does not wrap.
    pub fn extended(&self, value: Value, block: BlockId, width: u32, signed: bool) -> Option<Expr> {
        self.extended_within(value, block, (width, signed), DEEPEST)
    }

    fn extended_within(&self, value: Value, block: BlockId, to: (u32, bool), depth: u32) -> Option<Expr> {
        let (func, (width, signed)) = (self.facts.func, to);
        let narrow = self.seen_from(value, block)?;
        let distributed = || {
            let (inst, depth) = (value.as_inst()?, depth.checked_sub(1)?);
            let home = func.block_of(inst);
            self.loops.innermost(home).is_none_or(|id| self.loops.contains(id, block)).then_some(())?;
            let wide = |value| self.extended_within(value, block, to, depth);
            match (func[inst].op, func.operands(inst)) {
                (Op::Binary(BinOp::Shl), &[a, _]) => {
                    let linear =
                        self.facts.values().linear(value, signed).filter(|linear| linear.is_exact)?;
                    Some(wide(a)?.scaled(linear.factor as i64))
                }
                (Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Or)), &[a, b])
                    if self.is_exact(inst, signed) =>
                {
                    self.arithmetic(op, func[inst].flags, || Some([wide(a)?, wide(b)?]))
                }
                (Op::Cast(CastOp::Trunc), &[whole]) if func[inst].flags.contains(no_wrap(signed)) => {
                    wide(whole)
                }
                (Op::Phi, _) => {
                    let id = self.loops.with_header(home)?;
                    let (growth, (start, step)) =
                        (self.growth(value, id, signed)?, self.affine(&narrow, id)?);
                    let fits = |&signed: &bool| Range::full(step.width()).interval(signed).contains(growth);
                    let step = step.resized(width, [true, false].into_iter().find(fits)?);
                    Some(start.resized(width, signed).plus(&step.times(&self.iteration(id, width))))
                }
                _ => None,
            }
        };
        let is_worthwhile = width > narrow.width() && narrow.as_signed().is_none();
        Some(is_worthwhile.then(distributed).flatten().unwrap_or_else(|| narrow.resized(width, signed)))
    }
}
