//! The conversion of values to and from bytes.

use passlens_ir::print::type_to_string;
use passlens_ir::{Module, Type, TypeId};

use super::pointers::part;
use super::{Encoder, Encoding, Lanes, PROVENANCE_BITS, Pointer, Scalar, Term, World, uncovered};
use crate::prove::encode::values::regroup;

pub(super) const ORIGIN_BITS: u32 = 1 + PROVENANCE_BITS;
pub(super) const TAG_BITS: u32 = 8;
const LARGEST_ACCESS: u64 = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Byte {
    pub data: Term,
    pub poison: Term,
    /// Whether it is uninitialized.
    pub is_undef: Term,
    /// Zero for a part of a number. For a part of an address, a one and the pointer's provenance.
    pub origin: Term,
    /// The `!tbaa` tag that it was stored with, or zero.
    pub tag: Term,
}

impl Byte {
    pub fn known(data: Term) -> Self {
        let (origin, tag) = (Term::zero(ORIGIN_BITS), Term::zero(TAG_BITS));
        Self { data, poison: Term::FALSE, is_undef: Term::FALSE, origin, tag }
    }

    pub fn undef() -> Self {
        Self { is_undef: Term::TRUE, ..Self::known(Term::zero(8)) }
    }

    pub fn select(condition: Term, then: Self, otherwise: Self) -> Self {
        let field = |get: fn(Self) -> Term| condition.select(get(then), get(otherwise));
        Self {
            data: field(|it| it.data),
            poison: field(|it| it.poison),
            is_undef: field(|it| it.is_undef),
            origin: field(|it| it.origin),
            tag: field(|it| it.tag),
        }
    }

    /// The provenance, if it is a part of an address.
    pub fn pointer(self) -> (Term, Pointer) {
        (
            part(self.origin, PROVENANCE_BITS, 1),
            Pointer::new(part(self.origin, 0, PROVENANCE_BITS), Term::FALSE),
        )
    }
}

impl World {
    fn scalar_of(&mut self, byte: Byte) -> Scalar {
        Scalar { bits: byte.is_undef.select(self.undef.constant(8, 0), byte.data), poison: byte.poison }
    }

    /// A number may be replaced by an address with the same bits, and null by zeros.
    pub fn byte_refines(&mut self, source: Byte, target: Byte) -> Term {
        if source == target {
            return Term::TRUE;
        }
        let [wanted, shown] = [source, target].map(|byte| self.scalar_of(byte));
        let ([origin, poison], allowed) =
            (self.shown([target.origin, target.poison]), self.undef.plain(source.origin));
        let is_null = allowed.extract(0, PROVENANCE_BITS).is_zero() & origin.is_zero();
        let keeps_origin = allowed.is_zero() | allowed.equals(origin) | is_null;
        let keeps_type = target.tag.is_zero() | target.tag.equals(source.tag);
        let is_same = self.refines(wanted, shown) & keeps_origin & keeps_type;
        self.undef.plain(source.poison) | source.is_undef & !poison | is_same
    }

    /// Equal bytes give equal terms, and the others can give different ones.
    pub fn fingerprint(&mut self, byte: Byte, group: Term) -> Term {
        let Scalar { bits, poison } = self.scalar_of(byte);
        let [bits, origin, poison] = self.members_of([bits, byte.origin, poison], group);
        poison.concat(poison.select(Term::zero(8 + ORIGIN_BITS), bits.concat(origin)))
    }
}

impl Encoder<'_, '_> {
    /// The size of a type, with or without the padding at its end.
    pub(in crate::prove::encode) fn size_of(&self, ty: TypeId, is_padded: bool) -> Encoding<u64> {
        self.size_in(self.module, ty, is_padded)
    }

    /// A type's id means something only in its own module.
    pub(in crate::prove::encode) fn size_in(
        &self,
        module: &Module,
        ty: TypeId,
        is_padded: bool,
    ) -> Encoding<u64> {
        let layout = &module.layout;
        let size = if is_padded {
            layout.alloc_size(ty)
        } else {
            layout.store_size(ty).filter(|&it| it <= LARGEST_ACCESS)
        };
        let size = size.filter(|size| size >> (self.world.objects.pointer_bits - 1) == 0);
        size.map_or_else(|| uncovered!("memory of the type {}", type_to_string(module, ty)), Ok)
    }

    /// Each member's type and offset. `None` for a scalar, and for a vector whose lanes are not whole bytes.
    fn members(&self, ty: TypeId) -> Encoding<Option<Vec<(TypeId, usize)>>> {
        let (types, layout) = (&self.module.types, &self.module.layout);
        let stride = match types[ty] {
            Type::Vector { element, .. } if self.width(element)? % 8 != 0 => return Ok(None),
            Type::Vector { element, .. } => layout.store_size(element),
            _ => None,
        };
        let member = |index| {
            let offset = stride.map(|stride| index * stride).or_else(|| layout.member_offset(ty, index));
            (types.member(ty, index).expect("it has members"), offset.expect("it is sized") as usize)
        };
        Ok(types.member_count(ty).map(|count| (0..count).map(member).collect()))
    }

    /// The bits that fill up the last byte of a number are unspecified.
    fn padded(&mut self, bits: Term) -> Term {
        match bits.width().next_multiple_of(8) - bits.width() {
            0 => bits,
            spare => self.world.unknown("padding", spare, &[bits]).concat(bits),
        }
    }

    /// The bytes that a store writes.
    pub(in crate::prove::encode) fn bytes_of(
        &mut self,
        lanes: &[Scalar],
        ty: TypeId,
        tag: Term,
    ) -> Encoding<Vec<Byte>> {
        let mut bytes = vec![Byte::undef(); self.size_of(ty, false)? as usize];
        self.spell(&mut lanes.iter().copied(), ty, &mut bytes)?;
        Ok(bytes.into_iter().map(|byte| Byte { tag, ..byte }).collect())
    }

    pub(super) fn spell(
        &mut self,
        lanes: &mut dyn Iterator<Item = Scalar>,
        ty: TypeId,
        bytes: &mut [Byte],
    ) -> Encoding<()> {
        if let Some(members) = self.members(ty)? {
            return members
                .into_iter()
                .try_for_each(|(member, offset)| self.spell(lanes, member, &mut bytes[offset..]));
        }
        let big_endian = self.module.layout.big_endian;
        let lanes: Lanes = lanes.take(self.scalar_types(ty)?.len()).collect();
        let Scalar { bits, poison } =
            regroup(&lanes, lanes[0].bits.width() * lanes.len() as u32, big_endian)[0];
        let (data, origin) = match ty == TypeId::PTR {
            true => {
                (self.address(Pointer::of(bits).place), Term::TRUE.concat(Pointer::of(bits).provenance()))
            }
            false => (self.padded(bits), Term::zero(ORIGIN_BITS)),
        };
        let is_undef = self.world.undef.is_constant(bits);
        for (byte, part) in bytes.iter_mut().zip(regroup(&[Scalar::defined(data)], 8, big_endian)) {
            *byte = Byte {
                poison,
                ..if is_undef { Byte::undef() } else { Byte { origin, ..Byte::known(part.bits) } }
            };
        }
        Ok(())
    }

    /// The value that a load makes of the bytes.
    pub(in crate::prove::encode) fn value_of(&mut self, bytes: &[Byte], ty: TypeId) -> Encoding<Lanes> {
        let mut lanes = Lanes::new();
        self.scalar_types(ty)?;
        self.assemble(bytes, ty, &mut lanes)?;
        Ok(lanes)
    }

    fn assemble(&mut self, bytes: &[Byte], ty: TypeId, lanes: &mut Lanes) -> Encoding<()> {
        if let Some(members) = self.members(ty)? {
            return members
                .into_iter()
                .try_for_each(|(member, offset)| self.assemble(&bytes[offset..], member, lanes));
        }
        let (bytes, big_endian) =
            (&bytes[..self.size_of(ty, false)? as usize], self.module.layout.big_endian);
        let (width, lane_width) = (8 * bytes.len() as u32, self.width(self.module.types.scalar(ty))?);
        let whole_width = lane_width * self.scalar_types(ty)?.len() as u32;
        // One `undef` stands for the whole value if it can, so that it is the term that the constant has.
        let is_all_undef = bytes.iter().all(|byte| byte.is_undef == bytes[0].is_undef);
        let filler =
            regroup(&[Scalar::defined(self.world.undef.constant(width, lanes.len()))], 8, big_endian);
        let part = |(byte, filler): (&Byte, Scalar)| Scalar {
            bits: if is_all_undef { byte.data } else { byte.is_undef.select(filler.bits, byte.data) },
            poison: byte.poison,
        };
        let Scalar { bits: data, poison } =
            regroup(&bytes.iter().zip(filler).map(part).collect::<Lanes>(), width, big_endian)[0];
        let mut bits =
            if ty == TypeId::PTR { self.pointer_in(bytes, data) } else { self.number_in(data, whole_width) };
        if is_all_undef {
            bits = bytes[0].is_undef.select(self.world.undef.constant(whole_width, lanes.len()), bits);
        }
        lanes.extend(regroup(&[Scalar { bits, poison }], lane_width, big_endian));
        Ok(())
    }

    fn pointer_in(&mut self, bytes: &[Byte], address: Term) -> Term {
        let (is_pointer, provenance) = bytes[0].pointer();
        let is_whole = is_pointer & Term::all(bytes.iter().map(|byte| byte.origin.equals(bytes[0].origin)));
        let stored =
            Pointer::new(provenance.provenance(), address - self.extent(provenance.place.object).base);
        if is_whole == Term::TRUE {
            return stored.bits();
        }
        let made = self.pointer_from(address);
        let provenance = is_whole.select(stored.provenance(), made.provenance());
        let pointer = Pointer::new(self.world.undef.plain(provenance), address);
        pointer.plus(-self.extent(pointer.place.object).base).bits()
    }

    fn number_in(&mut self, data: Term, width: u32) -> Term {
        let bits = data.extract(0, width);
        match self.padded(bits).equals(data) {
            Term::TRUE => bits,
            was_stored_so => {
                was_stored_so.select(bits, self.world.unknown("a mistyped load", width, &[data]))
            }
        }
    }
}
