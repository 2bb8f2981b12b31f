//! Loads, stores, and the intrinsics that fill and copy.

use passlens_interp::Expectation;
use passlens_ir::attributes::Captured;
use passlens_ir::{Access, InstId, MdKind, ModRef, TypeId};

use super::bytes::TAG_BITS;
use super::{
    Byte, Change, Encoder, Encoding, Kind, Lanes, Pointer, Scalar, Stored, Term, same_object, uncovered,
};
use crate::prove::encode::trace::{Claim, Write};

impl Encoder<'_, '_> {
    pub(in crate::prove::encode) fn bytes(&self, count: u64) -> Term {
        Term::int(self.world.objects.pointer_bits, count)
    }

    pub(in crate::prove::encode) fn is_in_bounds(&self, pointer: Pointer, size: Term) -> Term {
        let whole = self.extent(pointer.place.object).size;
        size.ule(whole) & pointer.place.offset.ule(whole - size)
    }

    pub(in crate::prove::encode) fn is_dereferenceable(&self, pointer: Pointer, size: Term) -> Term {
        self.is_in_bounds(pointer, size) & self.is_alive(pointer.place.object)
    }

    /// Demands all that an access does. Returns the pointer, and when a read through it gives poison.
    pub(in crate::prove::encode) fn admit(
        &mut self,
        pointer: Scalar,
        size: Term,
        align: u64,
        mode: ModRef,
    ) -> (Pointer, Term) {
        let outer = self.state.path;
        self.state.path &= !size.is_zero();
        let pointer = Pointer::of(self.settle(pointer));
        let (object, is_alive) = (pointer.place.object, self.is_alive(pointer.place.object));
        self.undefined_if(!self.is_in_bounds(pointer, size));
        self.undefined_if(!self.is_aligned(pointer.place, align));
        self.note_use(object);
        let mut is_hidden = self.keep_promises(pointer, size, mode);
        if mode.writes() {
            self.undefined_if(!is_alive);
            self.undefined_if(self.extent(object).is_read_only);
            let is_shared = self.is_shared(pointer, size);
            self.trace.writes.push(Write { path: self.state.path, pointer, size, is_shared });
        } else {
            let is_on_stack = self.is_of_kind(object, &[Kind::Slot, Kind::Stack]);
            self.undefined_if(!is_alive & !is_on_stack);
            is_hidden |= !is_alive & is_on_stack;
        }
        self.state.path = outer;
        (pointer, is_hidden)
    }

    pub(in crate::prove::encode) fn tag_of(&self, inst: InstId) -> Term {
        Term::int(TAG_BITS, self.pair.tags.number(self.side, self.func()[inst].metadata).into())
    }

    /// Notes what the metadata of an access says of its place.
    fn claim(&mut self, inst: InstId, pointer: Pointer, size: Term) -> Encoding<()> {
        let has = |kind| self.module.metadata.get(self.func()[inst].metadata, kind).is_some();
        if !self.is_source() && (has(MdKind::InvariantGroup) || has(MdKind::Noalias) && self.pair.has_scopes)
        {
            return uncovered!("!noalias and !invariant.group metadata");
        }
        let (tag, is_invariant) = (self.tag_of(inst), self.pair.is_invariant(self.side, &self.func()[inst]));
        let is_constant = self.extent(pointer.place.object).is_read_only == Term::TRUE;
        let typed = (self.pair.tags.is_claim(self.side, self.func()[inst].metadata)
            && self.is_of_kind(pointer.place.object, &[Kind::Slot]) != Term::TRUE)
            .then(|| format!("the tag {tag:?}"));
        for text in typed.into_iter().chain(is_invariant.then(|| format!("{size:?} invariant bytes"))) {
            let claim = Claim { path: self.state.path, kind: self.world.number(&text), place: pointer.place };
            self.trace.claims.extend((!is_constant).then_some(claim));
        }
        Ok(())
    }

    pub(in crate::prove::encode) fn load(&mut self, inst: InstId, access: Access) -> Encoding<Lanes> {
        let (func, count) = (self.func(), self.size_of(self.func()[inst].ty, false)?);
        let (pointer, size) = (self.operand(func.operands(inst)[0])?[0], self.bytes(count));
        let (pointer, mut is_hidden) = self.admit(pointer, size, access.align.bytes(), ModRef::REF);
        self.claim(inst, pointer, size)?;
        let (ty, is_invariant) = (func[inst].ty, self.pair.is_invariant(self.side, &func[inst]));
        let (lanes, tags) = match self.forwarded(pointer.place, ty, count).filter(|_| !is_invariant) {
            Some(Stored { lanes, tag, .. }) => (lanes, vec![tag]),
            None => {
                let mut bytes = self.read_bytes(pointer.place, count);
                let tags = bytes.iter().map(|byte| byte.tag).collect();
                if is_invariant {
                    self.read_invariant(pointer, &mut bytes)?;
                }
                // Pointers anywhere else have got out of sight already.
                let reveals =
                    self.is_of_kind(pointer.place.object, &[Kind::Slot]) & (ty != TypeId::PTR).into();
                for (is_pointer, stored) in
                    bytes.iter().filter(|_| reveals != Term::FALSE).map(|byte| byte.pointer())
                {
                    self.capture(stored, Captured::all(), reveals & is_pointer);
                }
                (self.value_of(&bytes, ty)?, tags)
            }
        };
        // As in C, a store gives memory its type. A load that may have been speculated is harmless until used.
        let rivals = self.pair.tags.rivals(self.side, func[inst].metadata);
        let is_rival = |&tag: &Term| {
            Term::any(rivals.iter().map(|&it| same_object(tag, Term::int(TAG_BITS, it.into()))))
        };
        let is_mistyped = Term::any(tags.iter().map(is_rival));
        if self.is_source() {
            self.undefined_if(is_mistyped);
        } else {
            is_hidden |= is_mistyped;
        }
        let lanes = lanes.into_iter().map(|lane| lane.poison_if(is_hidden)).collect();
        self.meet(lanes, func[inst].ty, &Expectation::of_metadata(self.module, func[inst].metadata))
    }

    /// What `!invariant.load` reads has been there all along, and so is what the caller provided.
    fn read_invariant(&mut self, pointer: Pointer, bytes: &mut [Byte]) -> Encoding<()> {
        if self.is_of_kind(pointer.place.object, &[Kind::Slot, Kind::Stack, Kind::Heap]) != Term::FALSE {
            return if self.is_source() {
                Ok(())
            } else {
                uncovered!("an invariant load of the function's own memory")
            };
        }
        self.trace.invariant.push((self.state.path, pointer.place, self.bytes(bytes.len() as u64)));
        for (index, byte) in (0..).zip(bytes) {
            let lasting = self.world.read(super::Memory::INITIAL, pointer.place.plus(index));
            if self.is_source() {
                let [now, always] =
                    [*byte, lasting].map(|it| self.world.fingerprint(it, self.world.choices.round));
                self.undefined_if(now.differs(always));
            }
            *byte = lasting;
        }
        Ok(())
    }

    pub(in crate::prove::encode) fn store(&mut self, inst: InstId, access: Access) -> Encoding<Lanes> {
        let (func, values) = (self.func(), self.func().operands(inst));
        let (value, pointer, ty) =
            (self.operand(values[0])?, self.operand(values[1])?[0], self.module.type_of(func, values[0]));
        let bytes = self.bytes_of(&value, ty, self.tag_of(inst))?;
        let size = self.bytes(bytes.len() as u64);
        let (pointer, _) = self.admit(pointer, size, access.align.bytes(), ModRef::MOD);
        self.claim(inst, pointer, size)?;
        let leaves_sight = !self.is_of_kind(pointer.place.object, &[Kind::Slot]);
        for (lane, _) in value.iter().zip(self.scalar_types(ty)?).filter(|(_, ty)| *ty == TypeId::PTR) {
            self.capture(Pointer::of(lane.bits), Captured::all(), leaves_sight);
        }
        self.change(Change::Store(pointer.place, bytes, Stored { ty, lanes: value, tag: self.tag_of(inst) }));
        Ok(Lanes::new())
    }

    fn length(&mut self, length: Scalar) -> Term {
        let length = self.settle(length);
        let size = length.resize_unsigned(self.world.objects.pointer_bits);
        self.undefined_if(size.resize_unsigned(length.width()).differs(length));
        size
    }

    /// `args` are the destination, the byte and the length.
    pub(in crate::prove::encode) fn fill(&mut self, inst: InstId, args: &[Lanes]) -> Encoding<()> {
        let (size, byte) =
            (self.length(args[2][0]), self.bytes_of(&args[1], TypeId::I8, self.tag_of(inst))?[0]);
        let (to, _) = self.admit(args[0][0], size, 1, ModRef::MOD);
        self.change(Change::Fill { to: to.place, size, byte });
        self.claim(inst, to, size)
    }

    /// `args` are the destination, the source and the length.
    pub(in crate::prove::encode) fn copy(
        &mut self,
        inst: InstId,
        args: &[Lanes],
        may_overlap: bool,
    ) -> Encoding<()> {
        let size = self.length(args[2][0]);
        let (from, is_hidden) = self.admit(args[1][0], size, 1, ModRef::REF);
        let (to, _) = self.admit(args[0][0], size, 1, ModRef::MOD);
        if !self.is_source() {
            self.undefined_if(is_hidden & !size.is_zero());
        }
        if !may_overlap {
            let overlap = to.place.is_within(from.place, size) | from.place.is_within(to.place, size);
            self.undefined_if(overlap & to.place.offset.differs(from.place.offset));
        }
        self.change(Change::Copy { to: to.place, size, from: from.place, memory: self.state.memory });
        self.claim(inst, from, size)?;
        self.claim(inst, to, size)
    }
}
