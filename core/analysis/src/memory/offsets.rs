//! Takes an address apart into a base, a constant and multiples of variables.

use passlens_ir::{ApInt, CastOp, ConstKind, Flags, GepStep, InstId, Op, TypeId, Value};
use smallvec::SmallVec;

use super::objects::LONGEST_CHAIN;
use crate::Facts;
use crate::values::{Interval, Known, Range};

/// How many arithmetic instructions are followed back from one index.
const DEEPEST_INDEX: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decomposed {
    pub base: Value,
    pub offset: Offset,
    /// Whether every step from the base is `inbounds`.
    pub in_bounds: bool,
}

/// `constant + terms`, in bytes and modulo 2 to the `bits`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Offset {
    pub constant: i64,
    pub terms: SmallVec<[Term; 2]>,
    pub bits: u32,
    /// Whether nothing wraps, so that the sum also holds in the integers.
    pub exact: bool,
}

/// `scale * value`, where the value is first extended to the width of an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub value: Value,
    pub zero_extended: bool,
    pub scale: i64,
    pub non_negative: bool,
    /// Where the value became part of the address. What is known of it there holds for every use of the address.
    pub gep: Option<InstId>,
}

impl Clone for Offset {
    /// The derived one would copy the terms one by one.
    fn clone(&self) -> Self {
        Self { terms: SmallVec::from_slice(&self.terms), ..*self }
    }
}

impl Offset {
    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Cuts `number` to the width of an offset, and notes if that changes it.
    fn wrap(&mut self, number: i128) -> i64 {
        let spare = 64 - self.bits;
        let wrapped = (number as i64) << spare >> spare;
        self.exact &= i128::from(wrapped) == number;
        wrapped
    }

    fn add_constant(&mut self, value: i128, scale: i64) {
        let product = self.wrap(value * i128::from(scale));
        self.constant = self.wrap(i128::from(self.constant) + i128::from(product));
    }

    /// With `merge`, the term's value is the same as in any earlier term that names it.
    pub(super) fn add_term(&mut self, term: Term, merge: bool) {
        let same = |old: &Term| merge && (old.value, old.zero_extended) == (term.value, term.zero_extended);
        let earlier = self.terms.iter().position(same).map_or(0, |index| self.terms.remove(index).scale);
        let scale = self.wrap(i128::from(earlier) + i128::from(term.scale));
        if scale != 0 {
            self.terms.push(Term { scale, ..term });
        }
    }

    /// Adds `sign * other`. Terms cancel only if their value `is_stable` from one sum to the other.
    pub(super) fn add(&mut self, other: &Offset, sign: i64, is_stable: impl Fn(Value) -> bool) {
        self.exact &= other.exact;
        self.add_constant(other.constant.into(), sign);
        for term in &other.terms {
            let scale = self.wrap(i128::from(term.scale) * i128::from(sign));
            let merge = self.terms.iter().any(|old| old.value == term.value) && is_stable(term.value);
            self.add_term(Term { scale, ..*term }, merge);
        }
    }
}

impl Facts<'_> {
    pub fn decompose(self, pointer: Value) -> Decomposed {
        self.remembered_of_gep(pointer, || self.decompose_while(pointer, |_| true))
    }

    /// The farthest pointer from which `pointer` is a constant number of bytes away.
    pub fn constant_offset(self, pointer: Value) -> (Value, i64) {
        let is_constant =
            |&index: &Value| self.module.constants.as_int(index).is_some_and(|i| i.width() <= 64);
        self.remembered_of_gep(pointer, || {
            let found = self.decompose_while(pointer, |indices| indices.iter().all(is_constant));
            (found.base, found.offset.constant)
        })
    }

    /// Any other pointer is quicker to take apart than to look up.
    fn remembered_of_gep<T: Clone + 'static>(self, pointer: Value, take_apart: impl FnOnce() -> T) -> T {
        let is_gep = pointer.as_inst().is_some_and(|inst| matches!(self.func[inst].op, Op::Gep { .. }));
        if is_gep { self.remembered(pointer, take_apart) } else { take_apart() }
    }

    fn decompose_while(self, pointer: Value, accept: impl Fn(&[Value]) -> bool) -> Decomposed {
        let space = self.module.types.address_space(self.type_of(pointer)).unwrap_or(0);
        let bits = self.module.layout.index_bits(space);
        let offset = Offset { constant: 0, terms: SmallVec::new(), bits: bits.clamp(1, 64), exact: true };
        let mut found = Decomposed { base: pointer, offset, in_bounds: true };
        for _ in 0..LONGEST_CHAIN {
            let Some((source, flags, operands)) = self.as_gep(found.base) else {
                let Some(original) = self.same_address(found.base) else { break };
                found.base = original;
                continue;
            };
            let is_scalar = self.module.types.is_pointer(self.type_of(found.base));
            let indices = Some(&operands[1..]).filter(|indices| is_scalar && bits <= 64 && accept(indices));
            let Some(steps) = indices.and_then(|indices| self.module.gep_steps(source, indices)) else {
                break;
            };
            let gep = std::mem::replace(&mut found.base, operands[0]).as_inst();
            found.in_bounds &= flags.contains(Flags::INBOUNDS);
            found.offset.exact &= flags.contains(Flags::NUSW);
            for step in steps {
                match step {
                    GepStep::Field(start) => found.offset.add_constant(start.into(), 1),
                    GepStep::Scaled { index, stride } => {
                        self.add_index(&mut found.offset, index, stride, flags, gep)
                    }
                }
            }
        }
        found
    }

    fn as_gep(self, pointer: Value) -> Option<(TypeId, Flags, SmallVec<[Value; 4]>)> {
        if let Value::Inst(inst) = pointer {
            let Op::Gep { source } = self.func[inst].op else { return None };
            return Some((source, self.func[inst].flags, SmallVec::from_slice(self.func.operands(inst))));
        }
        let ConstKind::Expr(expr) = self.module.constants.kind_of(pointer)? else { return None };
        let Op::Gep { source } = expr.op else { return None };
        Some((source, expr.flags, expr.operands.iter().map(|&operand| operand.into()).collect()))
    }

    fn add_index(
        self,
        offset: &mut Offset,
        index: Value,
        stride: u64,
        gep_flags: Flags,
        gep: Option<InstId>,
    ) {
        let scale = offset.wrap(stride.into());
        if let Some(constant) = self.module.constants.as_int(index).and_then(ApInt::to_i64) {
            return offset.add_constant(constant.into(), scale);
        }
        let non_negative = gep_flags.contains(Flags::NUSW | Flags::NUW) && scale > 0;
        let mut term = Term { value: index, zero_extended: false, scale, non_negative, gep };
        for _ in 0..DEEPEST_INDEX {
            offset.exact &= self.width_of(term.value) <= offset.bits;
            let Some(inner) = self.peel(offset, term) else { break };
            term = inner;
        }
        offset.add_term(term, true);
    }

    /// Moves the outermost operation of the term's value into its scale, or into `offset`.
    fn peel(self, offset: &mut Offset, term: Term) -> Option<Term> {
        let inst = term.value.as_inst()?;
        let operands = self.func.operands(inst);
        let width = self.width_of(term.value);
        let inner = Term { value: *operands.first()?, non_negative: false, ..term };
        let linear = match self.func[inst].op {
            _ if width > offset.bits => return None,
            Op::Cast(CastOp::SExt) if !term.zero_extended => {
                return Some(Term { value: inner.value, ..term });
            }
            Op::Cast(CastOp::ZExt) => return Some(Term { zero_extended: true, ..inner }),
            Op::Binary(_) => self.values().linear(term.value, !term.zero_extended)?,
            _ => return None,
        };
        // An extension distributes over arithmetic only if that does not wrap.
        if !linear.is_exact && width < offset.bits {
            return None;
        }
        offset.exact &= linear.is_exact;
        offset.add_constant(linear.addend, term.scale);
        Some(Term {
            value: linear.operand,
            scale: offset.wrap(linear.factor * i128::from(term.scale)),
            ..inner
        })
    }

    fn width_of(self, value: Value) -> u32 {
        self.module.types.int_width(self.type_of(value)).unwrap_or(64)
    }

    /// The least and the greatest value of the sum, in the integers.
    pub(crate) fn offset_bounds(self, offset: &Offset) -> Option<Interval> {
        offset.terms.iter().try_fold(Interval::point(offset.constant.into()), |sum, &term| {
            let scaled = self.term_bounds(term, offset.bits).times(term.scale.into())?;
            Some(Interval { low: sum.low.checked_add(scaled.low)?, high: sum.high.checked_add(scaled.high)? })
        })
    }

    /// Before it is scaled.
    fn term_bounds(self, term: Term, bits: u32) -> Interval {
        let range = self.known_of_term(term, bits).and_then(Known::range);
        let bounds =
            range.unwrap_or(Range::full(self.width_of(term.value).min(bits))).interval(!term.zero_extended);
        if term.non_negative { Interval { low: bounds.low.max(0), high: bounds.high.max(0) } } else { bounds }
    }

    /// Of its value, unless that is cut to the width of an offset.
    pub(super) fn known_of_term(self, term: Term, bits: u32) -> Option<Known> {
        let find = || term.gep.map_or_else(|| self.values(), |gep| self.values_at(gep)).known(term.value);
        self.remembered((term.value, term.gep), find).filter(|known| known.width() <= bits)
    }

    /// The same sum with larger scales: an index whose low bits are known is those, plus a multiple of the next.
    /// Only the constant and the scales of the result mean anything.
    pub(super) fn with_low_bits_known(self, offset: &Offset) -> Offset {
        let mut coarse = Offset { terms: SmallVec::new(), ..offset.clone() };
        for &term in &offset.terms {
            let (count, low) =
                self.known_of_term(term, offset.bits).map_or((0, 0), |known| known.bits().lowest());
            coarse.add_constant(low.into(), term.scale);
            let scale = coarse.wrap(i128::from(term.scale) << count);
            coarse.add_term(Term { scale, ..term }, false);
        }
        coarse
    }
}
