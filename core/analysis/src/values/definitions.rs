//! What is known of an integer from the instruction that defines it, and from what the IR states of it.

use passlens_ir::{AttrSet, BinOp, CastOp, Flags, InstId, IntPredicate, Intrinsic, MdKind, Op, Value};

use super::{Interval, Known, KnownBits, Range, ValueTracking};

/// How many definitions deep to look.
const DEEPEST: u32 = 6;
/// A wider phi is looked at only if it picks among constants.
const WIDEST_PHI: usize = 4;
const LONGEST_TABLE: usize = 64;

impl ValueTracking<'_> {
    /// `None` unless the value is an integer of at most 128 bits, or a vector of them.
    pub fn known(&self, value: Value) -> Option<Known> {
        self.known_within(value, DEEPEST)
    }

    pub fn known_bits(&self, value: Value) -> Option<KnownBits> {
        self.known(value).map(Known::bits)
    }

    /// `None` for more than 64 bits, too.
    pub fn range(&self, value: Value) -> Option<Range> {
        self.known(value)?.range()
    }

    pub(super) fn nothing_known(&self, value: Value) -> Option<Known> {
        let types = &self.facts.module.types;
        types
            .int_width(types.scalar(self.facts.type_of(value)))
            .filter(|&width| width <= Known::MAX_WIDTH)
            .map(Known::nothing)
    }

    pub(super) fn known_within(&self, value: Value, depth: u32) -> Option<Known> {
        if let Some(constant) = self.constant(value) {
            return Known::exactly(constant);
        }
        let (nothing, resolved) = (self.nothing_known(value)?, self.resolve(value));
        let search = || {
            let inner = resolved.as_inst().zip(depth.checked_sub(1));
            let computed =
                inner.and_then(|(inst, depth)| self.computed(inst, nothing, depth)).unwrap_or(nothing);
            let known =
                self.stated(resolved, nothing.width()).map_or(computed, |stated| computed.meet(stated));
            let known = self.narrowed_by_tests(resolved, known);
            let known = if resolved == value { known } else { self.narrowed_by_tests(value, known) };
            // What tells nothing is no ground.
            Some(known).filter(|known| !known.is_nothing())
        };
        Some(self.step(search).unwrap_or(nothing))
    }

    fn computed(&self, inst: InstId, nothing: Known, depth: u32) -> Option<Known> {
        let (func, width) = (self.facts.func, nothing.width());
        let (operands, flags) = (func.operands(inst), func[inst].flags);
        let operand = |index: usize| self.known_within(operands[index], depth);
        match func[inst].op {
            Op::Binary(op) => {
                let right = operand(1)?;
                // The sum of anything and something unknown is unknown, if it may wrap.
                let is_hopeless = right.is_nothing()
                    && (op == BinOp::Xor || matches!(op, BinOp::Add | BinOp::Sub) && flags.is_empty());
                if is_hopeless { None } else { Some(operand(0)?.binary(op, flags, right)) }
            }
            Op::Cast(CastOp::ZExt) if flags.contains(Flags::NNEG) => {
                Some(non_negative(operand(0)?).resized(width, false))
            }
            Op::Cast(CastOp::ZExt | CastOp::Trunc) => Some(operand(0)?.resized(width, false)),
            Op::Cast(CastOp::SExt) => Some(operand(0)?.resized(width, true)),
            // Only the first iteration of a loop is likely to settle a choice that is still there.
            Op::Select => match self.context.get().equalities.and_then(|_| self.truth(operands[0])) {
                Some(test) => operand(if test { 1 } else { 2 }),
                None => Some(operand(1).filter(|yes| !yes.is_nothing())?.hull(operand(2)?)),
            },
            Op::Phi => self.of_phi(inst, nothing, depth),
            Op::Call(_) => of_intrinsic(self.facts.intrinsic(inst)?, nothing, operand),
            _ => None,
        }
    }

    /// Only one more level is looked at, since a phi in a loop leads back to itself.
    fn of_phi(&self, phi: InstId, nothing: Known, depth: u32) -> Option<Known> {
        let func = self.facts.func;
        let operands = func.operands(phi);
        let is_table =
            operands.len() <= LONGEST_TABLE && operands.iter().all(|value| value.as_const().is_some());
        if !is_table && (operands.len() > WIDEST_PHI || depth == 0) {
            return None;
        }
        let mut taken: Option<Known> = None;
        for (from, value) in func.incoming(phi) {
            let known = self.on_edge(from, phi, || self.known_within(value, 1))?;
            taken = Some(taken.map_or(known, |taken| taken.hull(known)));
            if known.is_nothing() {
                break;
            }
        }
        taken.into_iter().chain(self.of_recurrence(phi, nothing)).reduce(Known::meet)
    }

    /// From `!range` and from the `range` attribute.
    fn stated(&self, value: Value, width: u32) -> Option<Known> {
        let facts = self.facts;
        let from_attribute = |set: &AttrSet| {
            set.range()
                .filter(|(start, _)| start.width() == width)
                .and_then(|(start, end)| Known::wrapping(start, end))
        };
        if let Value::Arg(arg) = value {
            return from_attribute(facts.attrs().param(arg.as_u32() as usize));
        }
        let inst = value
            .as_inst()
            .filter(|&inst| matches!(facts.func[inst].op, Op::Load(_) | Op::Call(_) | Op::Invoke(_)))?;
        let from_metadata = facts.metadata(inst, MdKind::Range).and_then(|node| {
            let bound = |index| facts.module.md_int(node, index).filter(|bound| bound.width() == width);
            let starts = (0..facts.module.metadata[node].operands().len()).step_by(2);
            starts.map(|at| Known::wrapping(bound(at)?, bound(at + 1)?)).reduce(|a, b| Some(a?.hull(b?)))?
        });
        let attributes = facts.call_site(inst).into_iter().flat_map(|site| site.ret_attrs());
        let known = attributes.filter_map(from_attribute).chain(from_metadata).reduce(Known::meet)?;
        self.rely_on(inst);
        Some(known)
    }
}

/// Its first argument is operand 1.
fn of_intrinsic(
    intrinsic: Intrinsic,
    nothing: Known,
    operand: impl Fn(usize) -> Option<Known>,
) -> Option<Known> {
    let up_to = |high| nothing.with_range(|range| range.bounded(false, Interval { low: 0, high }));
    match intrinsic {
        Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz => {
            let width = nothing.width();
            Some(up_to(width.into()).with_bits(KnownBits::between(width, 0, width.into())))
        }
        Intrinsic::Abs => {
            let Interval { low, high } = operand(1)?.range()?.interval(true);
            let magnitude = up_to(high.max(-low));
            // With its second argument set, the least integer gives poison.
            Some(if operand(2)?.may_be(0) { magnitude } else { non_negative(magnitude) })
        }
        _ => {
            let order = picking_order(intrinsic)?;
            let (a, b) = (operand(1)?, operand(2)?);
            Some(a.hull(b).satisfying(order, a).satisfying(order, b))
        }
    }
}

fn non_negative(known: Known) -> Known {
    known.with_bits(KnownBits::new(known.width(), 1 << (known.width() - 1), 0))
}

/// How the operand that a minimum or a maximum picks compares with the other.
pub fn picking_order(intrinsic: Intrinsic) -> Option<IntPredicate> {
    match intrinsic {
        Intrinsic::Umin => Some(IntPredicate::Ule),
        Intrinsic::Umax => Some(IntPredicate::Uge),
        Intrinsic::Smin => Some(IntPredicate::Sle),
        Intrinsic::Smax => Some(IntPredicate::Sge),
        _ => None,
    }
}

/// What a `.with.overflow` intrinsic computes, and whether its numbers are signed.
pub fn checked_operation(intrinsic: Intrinsic) -> Option<(BinOp, bool)> {
    match intrinsic {
        Intrinsic::UaddWithOverflow => Some((BinOp::Add, false)),
        Intrinsic::SaddWithOverflow => Some((BinOp::Add, true)),
        Intrinsic::UsubWithOverflow => Some((BinOp::Sub, false)),
        Intrinsic::SsubWithOverflow => Some((BinOp::Sub, true)),
        Intrinsic::UmulWithOverflow => Some((BinOp::Mul, false)),
        Intrinsic::SmulWithOverflow => Some((BinOp::Mul, true)),
        _ => None,
    }
}
