//! Pointers, their arithmetic, and their addresses.

use passlens_ir::attributes::Captured;
use passlens_ir::{Flags, GepStep, Inst, TypeId, Value};
use rustc_hash::FxHashMap;

use super::{Encoder, Encoding, Lanes, Scalar, Term, uncovered};
use crate::prove::encode::Shown;

pub(crate) const OBJECT_BITS: u32 = 16;
const DEEPEST_SELECT: u32 = 64;
const BASIS_BITS: u32 = 8;
pub(crate) const PROVENANCE_BITS: u32 = BASIS_BITS + OBJECT_BITS;

/// A byte of an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub object: Term,
    pub offset: Term,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pointer {
    /// The number of the argument that it is based on, counted from 1, or else 0.
    pub basis: Term,
    pub place: Place,
}

/// Some bits of a term, taken from each arm of its selects, so that it stays plain which objects it may be.
pub(super) fn part(term: Term, low: u32, width: u32) -> Term {
    fn of_arms(term: Term, cut: (u32, u32), known: &mut FxHashMap<Term, Term>, depth: u32) -> Term {
        let Some((condition, then, otherwise)) = term.as_select().filter(|_| depth > 0) else {
            return term.extract(cut.0, cut.1);
        };
        if !known.contains_key(&term) {
            let [then, otherwise] = [then, otherwise].map(|arm| of_arms(arm, cut, known, depth - 1));
            known.insert(term, condition.select(then, otherwise));
        }
        known[&term]
    }
    of_arms(term, (low, width), &mut FxHashMap::default(), DEEPEST_SELECT)
}

impl Place {
    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + Term::int(self.offset.width(), bytes), ..self }
    }
}

impl Pointer {
    pub fn of(bits: Term) -> Self {
        let width = bits.width() - PROVENANCE_BITS;
        Self::new(part(bits, width, PROVENANCE_BITS), part(bits, 0, width))
    }

    pub fn new(provenance: Term, offset: Term) -> Self {
        let place = Place { object: part(provenance, 0, OBJECT_BITS), offset };
        Self { basis: part(provenance, OBJECT_BITS, BASIS_BITS), place }
    }

    /// To the start of an object, based on the argument with that index if any.
    pub fn to(object: Term, argument: Option<usize>, width: u32) -> Self {
        let basis = Term::int(BASIS_BITS, argument.map_or(0, |index| index as u64 + 1));
        Self { basis, place: Place { object, offset: Term::zero(width) } }
    }

    pub fn provenance(self) -> Term {
        self.basis.concat(self.place.object)
    }

    pub fn bits(self) -> Term {
        self.provenance().concat(self.place.offset)
    }

    pub fn plus(self, offset: Term) -> Self {
        Self { place: Place { offset: self.place.offset + offset, ..self.place }, ..self }
    }

    pub fn is_based_on(self, argument: usize) -> Term {
        self.basis.equals(Term::int(BASIS_BITS, argument as u64 + 1))
    }
}

impl Encoder<'_, '_> {
    pub(in crate::prove::encode) fn address(&self, place: Place) -> Term {
        self.extent(place.object).base + place.offset
    }

    pub(in crate::prove::encode) fn shown(&self, lanes: &[Scalar], ty: TypeId) -> Encoding<Vec<Shown>> {
        let address = |value: Scalar| self.address(Pointer::of(value.bits).place);
        let may_be_bare = |ty| ty == TypeId::PTR && !self.world.objects.null_is_valid;
        let shown = |(&value, ty)| Shown { value, address: may_be_bare(ty).then(|| address(value)) };
        Ok(lanes.iter().zip(self.scalar_types(ty)?).map(shown).collect())
    }

    /// Whether the address is a multiple of `align`.
    pub(in crate::prove::encode) fn is_aligned(&self, place: Place, align: u64) -> Term {
        match align.trailing_zeros().min(place.offset.width()) {
            0 => Term::TRUE,
            bits => {
                (self.extent(place.object).base.extract(0, bits) + place.offset.extract(0, bits)).is_zero()
            }
        }
    }

    /// The address, which the program now knows. If it `exposes` the object, it can make the pointer again.
    pub(in crate::prove::encode) fn reveal_address(&mut self, bits: Term, exposes: bool) -> Term {
        let pointer = Pointer::of(bits);
        self.capture(pointer, if exposes { Captured::all() } else { Captured::ADDRESS }, Term::TRUE);
        self.address(pointer.place)
    }

    /// The pointer that an integer stands for. Which object it leads to depends on the address alone.
    pub(in crate::prove::encode) fn pointer_from(&mut self, address: Term) -> Pointer {
        let unknown = self.world.unknown("the provenance of an address", PROVENANCE_BITS, &[address]);
        let is_null = address.is_zero() & (!self.world.objects.null_is_valid).into();
        let pointer =
            Pointer::new(is_null.select(Term::zero(PROVENANCE_BITS), self.known_outside(unknown)), address);
        pointer.plus(-self.extent(pointer.place.object).base)
    }

    pub(in crate::prove::encode) fn compared_addresses(&mut self, left: Term, right: Term) -> [Term; 2] {
        let [left, right] = [left, right].map(Pointer::of);
        let addresses = [left, right].map(|pointer| self.address(pointer.place));
        for (pointer, other) in [(left, addresses[1]), (right, addresses[0])] {
            let learnt =
                if other.is_zero() == Term::TRUE { Captured::ADDRESS_IS_NULL } else { Captured::ADDRESS };
            self.capture(pointer, learnt, Term::TRUE);
        }
        let is_inside =
            |place: Place| self.stands_alone(place.object) & place.offset.ult(self.extent(place.object).size);
        let are_apart =
            left.place.object.differs(right.place.object) & is_inside(left.place) & is_inside(right.place);
        let axiom =
            self.world.undef.plain((self.state.path & are_apart).implies(addresses[0].differs(addresses[1])));
        self.world.axioms.push(axiom);
        addresses
    }

    pub(in crate::prove::encode) fn gep(
        &mut self,
        inst: &Inst,
        source: TypeId,
        values: &[Value],
    ) -> Encoding<Lanes> {
        let Some(steps) = self.module.gep_steps(source, &values[1..]) else {
            return uncovered!("scalable vectors");
        };
        let operands = self.operands(values)?;
        let lane = |index: usize| {
            let lanes: Vec<Scalar> =
                operands.iter().map(|operand| operand[index.min(operand.len() - 1)]).collect();
            let indices: Vec<Term> = lanes[1..].iter().map(|lane| lane.bits).collect();
            let result = self.gep_lane(inst.flags, Pointer::of(lanes[0].bits), &steps, &indices);
            result.poison_if(Term::any(lanes.iter().map(|lane| lane.poison)))
        };
        Ok((0..self.scalar_types(inst.ty)?.len()).map(lane).collect())
    }

    fn gep_lane(&self, flags: Flags, start: Pointer, steps: &[GepStep], indices: &[Term]) -> Scalar {
        let (width, size) = (start.place.offset.width(), self.extent(start.place.object).size);
        let (mut pointer, mut moves, mut leaves) = (start, Term::FALSE, size.ult(start.place.offset));
        let (mut inexact, mut wraps_signed, mut wraps_unsigned) = (Term::FALSE, Term::FALSE, Term::FALSE);
        for (&step, &index) in steps.iter().zip(indices) {
            let (index, stride) = match step {
                GepStep::Field(offset) => (Term::int(width, (offset != 0).into()), Term::int(width, offset)),
                GepStep::Scaled { stride, .. } => (index, Term::int(width, stride)),
            };
            let cut = index.resize_signed(width);
            let (term, address) = (cut * stride, self.address(pointer.place));
            moves |= !index.is_zero() & !stride.is_zero();
            if flags.contains(Flags::NUSW) {
                inexact |= cut.resize_signed(index.width()).differs(index) | cut.smul_overflows(stride);
                wraps_signed |= (pointer.place.offset - start.place.offset).sadd_overflows(term)
                    | (address.uadd_overflows(term) ^ term.is_negative());
            }
            if flags.contains(Flags::NUW) {
                inexact |= cut.resize_unsigned(index.width()).differs(index) | cut.umul_overflows(stride);
                // No object wraps around, so a step inside one wraps just if it goes back.
                wraps_unsigned |= if flags.contains(Flags::INBOUNDS) {
                    term.is_negative()
                } else {
                    address.uadd_overflows(term)
                };
            }
            pointer = pointer.plus(term);
            leaves |= size.ult(pointer.place.offset);
        }
        let strays = if flags.contains(Flags::INBOUNDS) { moves & leaves } else { wraps_signed };
        Scalar { bits: pointer.bits(), poison: inexact | wraps_unsigned | strays }
    }
}
