//! The attributes of the function itself, and those that say something of a value.

use passlens_interp::{Expectation, allowed_access};
use passlens_ir::attributes::{Captured, Captures, TypedAttr};
use passlens_ir::{ApInt, AttrList, AttrSet, Flag, MemoryKind, ModRef, TypeId};

use super::memory::{Kind, OBJECT_BITS, Objects, Reach};
use super::trace::{Ending, Write};
use super::values::class_test;
use super::{Encoder, Encoding, End, Lanes, Pointer, Region, Scalar, Shown, Side, Sight, Term};
use crate::prove::logic::FloatTerm;

fn access_through(param: &AttrSet) -> ModRef {
    allowed_access([param; 2])
}

impl<'p> Encoder<'_, 'p> {
    fn attrs(&self, side: Side) -> &'p AttrList {
        self.pair.attrs(side)
    }

    pub(super) fn promises(&self, flag: Flag) -> bool {
        self.attrs(self.side).function.has(flag)
    }

    /// Whether the pointer is based on a parameter for which `holds` does.
    fn is_based_on_any(&self, pointer: Pointer, holds: impl Fn(usize) -> bool) -> Term {
        Term::any(
            (0..self.world.args.len()).filter(|&index| holds(index)).map(|index| pointer.is_based_on(index)),
        )
    }

    /// The value as it is once the expectation is applied.
    pub(super) fn meet(
        &mut self,
        mut lanes: Lanes,
        ty: TypeId,
        expectation: &Expectation,
    ) -> Encoding<Lanes> {
        if expectation.is_empty() {
            return Ok(lanes);
        }
        for (lane, ty) in lanes.iter_mut().zip(self.scalar_types(ty)?) {
            *lane = lane.poison_if(!self.admits(expectation, lane.bits, ty));
            if expectation.needs_definition() {
                *lane = Scalar::defined(self.settle(*lane));
            }
            if ty == TypeId::PTR {
                let pointer = Pointer::of(lane.bits);
                let is_null = self.address(pointer.place).is_zero();
                for (size, unless) in [
                    (expectation.dereferenceable, Term::FALSE),
                    (expectation.dereferenceable_or_null, is_null),
                ] {
                    let fits = Term::from(size >> (pointer.place.offset.width() - 1) == 0);
                    if size > 0 {
                        self.undefined_if(
                            !unless & !(fits & self.is_dereferenceable(pointer, self.bytes(size))),
                        );
                    }
                }
            }
        }
        Ok(lanes)
    }

    fn admits(&self, expectation: &Expectation, bits: Term, ty: TypeId) -> Term {
        if ty == TypeId::PTR {
            let place = Pointer::of(bits).place;
            let is_null = if expectation.nonnull { self.address(place).is_zero() } else { Term::FALSE };
            !is_null & self.is_aligned(place, expectation.align.max(1))
        } else if let Some(kind) = self.module.types.float_kind(ty) {
            !class_test(FloatTerm { kind, bits }, Term::int(16, expectation.excluded_classes.into()))
        } else {
            let within = |(start, end): &(ApInt, ApInt)| match start.width() == bits.width() {
                true => (bits - Term::constant(start.clone())).ult(Term::constant(end.sub(start))),
                false => Term::TRUE,
            };
            Term::all(expectation.ranges.iter().map(|ranges| Term::any(ranges.iter().map(within))))
        }
    }

    /// The arguments as the caller gives them. Any that the source's attributes rule out are left out.
    fn given(&mut self, index: usize, ty: TypeId) -> Encoding<Lanes> {
        let is_defined =
            Expectation::default().with(self.attrs(Side::Source).param(index)).needs_definition();
        let scalars = self.scalar_types(ty)?;
        let lane = |scalar: TypeId| {
            let width =
                if scalar == TypeId::PTR { self.world.objects.pointer_bits } else { self.width(scalar)? };
            let mut lane = Scalar::defined(Term::variable(width));
            if !is_defined {
                lane = Scalar {
                    bits: self.world.undef.input(lane.bits, Term::variable(1)),
                    poison: Term::variable(1),
                };
            }
            if scalar == TypeId::PTR {
                let object = Objects::among(Term::variable(OBJECT_BITS), []);
                lane.bits =
                    Pointer::to(object, (scalar == ty).then_some(index), width).plus(lane.bits).bits();
            }
            Ok(lane)
        };
        scalars.into_iter().map(lane).collect()
    }

    /// What `noalias` or `byval` makes of an argument.
    fn private_object(&mut self, index: usize, given: Scalar) -> Encoding<Scalar> {
        let (param, width) = (self.attrs(Side::Source).param(index), self.world.objects.pointer_bits);
        let role = format!("argument {index}");
        if let Some(ty) = param.typed(TypedAttr::ByVal) {
            let size = self.size_in(self.pair.module(Side::Source), ty, true)?;
            let (size, align) = (self.bytes(size), param.align().map_or(1, |it| it.bytes()));
            let object = self.allocate((role, Kind::Stack), size, align, false)?;
            return Ok(Scalar::defined(Pointer::to(object, Some(index), width).bits()));
        } else if !param.has(Flag::NoAlias) {
            return Ok(given);
        }
        let size = self.world.unknown(&role, width - 1, &[]).resize_unsigned(width);
        let object = self.allocate((role.clone(), Kind::Lent), size, 1, false)?;
        self.state.status_mut(self.trace.own.len() - 1).is_alive = self.world.unknown(&role, 1, &[]);
        let extent = self.extent(object);
        self.world.axioms.push(self.world.objects.is_possible(extent) | size.is_zero());
        let pointer = Pointer::to(object, Some(index), width).plus(Pointer::of(given.bits).place.offset);
        Ok(Scalar { bits: pointer.bits(), ..given })
    }

    pub(super) fn run_from_entry(&mut self) -> Encoding<()> {
        let (func, attrs) = (self.pair.func(self.side), self.attrs(self.side));
        let signature = self.module.types.signature(self.module[func.id()].value_type);
        if !self.is_source() {
            self.world.args = (0..)
                .zip(&signature.params)
                .map(|(index, &ty)| self.given(index, ty))
                .collect::<Encoding<_>>()?;
        }
        let mut args = self.world.args.clone();
        for (index, (arg, &ty)) in args.iter_mut().zip(&signature.params).enumerate() {
            if ty == TypeId::PTR {
                arg[0] = self.private_object(index, arg[0])?;
            }
            *arg = self.meet(arg.clone(), ty, &Expectation::default().with(attrs.param(index)))?;
            if self.is_source() && self.writable_bytes(index) > 0 {
                let pointer = Pointer::of(self.world.undef.plain(arg[0].bits));
                self.undefined_if(self.extent(pointer.place.object).is_read_only);
            }
        }
        self.trace.args = args.clone();
        let is_returned = |&index: &usize| {
            attrs.param(index).has(Flag::Returned) && signature.params[index] == signature.ret
        };
        let returned = (0..args.len()).find(is_returned).map(|it| args[it].clone());
        for (end, state, mut result) in self.run_body(func, args)? {
            self.state = state;
            if end == End::Return {
                self.check_returned(&result, returned.as_ref());
                self.check_initialized();
                result = self.meet(result, signature.ret, &Expectation::default().with(&attrs.ret))?;
                for (lane, _) in
                    result.iter().zip(self.scalar_types(signature.ret)?).filter(|(_, ty)| *ty == TypeId::PTR)
                {
                    self.give_away(Pointer::of(lane.bits), Captured::all(), Term::TRUE, true);
                }
            }
            let result = self.shown(&result, if end == End::Return { signature.ret } else { TypeId::I32 })?;
            self.end(end, result);
        }
        Ok(())
    }

    fn check_returned(&mut self, result: &Lanes, argument: Option<&Lanes>) {
        for (result, argument) in result.iter().zip(argument.into_iter().flatten()) {
            let differs = result.bits.differs(argument.bits) & !result.poison & !argument.poison;
            if !self.is_source() {
                self.undefined_if(differs);
            }
        }
    }

    /// The target must have written all that `initializes` says.
    fn check_initialized(&mut self) {
        for index in (0..self.world.args.len()).filter(|_| self.side == Side::Target).collect::<Vec<_>>() {
            for range in self.pair.initialized(index) {
                let start = Pointer::of(self.world.undef.plain(self.world.args[index][0].bits)).place.offset;
                let any = Term::variable(start.width());
                let offset = start + self.bytes(range.start as u64) + any;
                let has = |write: &Write| {
                    (offset - write.pointer.place.offset).ult(write.size) & write.pointer.is_based_on(index)
                };
                let is_written = Term::any(self.trace.writes.iter().map(|write| write.path & has(write)));
                self.undefined_if(any.ult(self.bytes(range.end.abs_diff(range.start))) & !is_written);
            }
        }
    }

    /// The run ends here.
    pub(super) fn end(&mut self, end: End, result: Vec<Shown>) {
        let ruled_out_by = match end {
            End::Return => Flag::NoReturn,
            End::Throw => Flag::NoUnwind,
            End::Halt => Flag::WillReturn,
        };
        self.undefined_if(self.promises(ruled_out_by).into());
        let mut regions = vec![Region::new(Term::TRUE, Reach::Foreign)];
        for (own, status) in self.trace.own.iter().zip(&self.state.status) {
            let when = if own.kind == Kind::Lent { Term::TRUE } else { status.has_escaped };
            regions.extend(
                matches!(own.kind, Kind::Lent | Kind::Heap)
                    .then_some(Region::new(when, Reach::Object(own.id))),
            );
        }
        let sight = self.sight(if end == End::Halt { Vec::new() } else { regions });
        self.trace.endings.push(Ending {
            end,
            path: self.state.path,
            events: self.state.events,
            result,
            sight,
        });
    }

    pub(super) fn sight(&self, regions: Vec<Region>) -> Sight {
        Sight { memory: self.state.memory, regions, status: self.state.status.clone() }
    }

    /// Whether the attributes of one side allow an access through the pointer.
    pub(super) fn permits(&self, side: Side, pointer: Pointer, mode: ModRef) -> Term {
        let (attrs, object) = (self.attrs(side), pointer.place.object);
        let allows = |kind| Term::from(attrs.function.memory().get(kind).contains(mode));
        let is_argument = self.is_based_on_any(pointer, |_| true);
        let is_local = self.is_of_kind(object, &[Kind::Slot, Kind::Stack, Kind::Heap]);
        // The copy of a `byval` argument is as new as the function's own objects, but is the caller's.
        let is_exempt =
            if mode.writes() { is_local & !is_argument } else { is_local | self.extent(object).is_read_only };
        !self.is_based_on_any(pointer, |index| !access_through(attrs.param(index)).contains(mode))
            & (is_exempt | is_argument.select(allows(MemoryKind::Argument), allows(MemoryKind::Other)))
    }

    /// Holds an access to the attributes. Returns when a read gives poison for them.
    pub(super) fn keep_promises(&mut self, pointer: Pointer, size: Term, mode: ModRef) -> Term {
        let is_forbidden = !self.permits(self.side, pointer, mode);
        if mode.writes() {
            self.undefined_if(is_forbidden);
        } else if self.is_source() {
            self.undefined_if(is_forbidden & !self.permits(self.side, pointer, ModRef::MOD));
        } else {
            self.undefined_if(self.reads_uninitialized(pointer, size));
            return is_forbidden;
        }
        Term::FALSE
    }

    pub(super) fn is_to_be_initialized(&self, pointer: Pointer) -> Term {
        self.is_based_on_any(pointer, |index| !self.pair.initialized(index).is_empty())
    }

    /// Whether it may read what `initializes` says is written first.
    fn reads_uninitialized(&self, pointer: Pointer, size: Term) -> Term {
        let was_written = self.trace.writes.iter().map(|write| {
            let covers = pointer.place.is_within(write.pointer.place, write.size)
                & size.ule(write.size - (pointer.place.offset - write.pointer.place.offset));
            write.path & write.pointer.basis.equals(pointer.basis) & covers
        });
        match self.is_to_be_initialized(pointer) {
            Term::FALSE => Term::FALSE,
            is_promised => is_promised & !Term::any(was_written),
        }
    }

    /// Some of the pointer gets out of sight, if `when` holds.
    pub(super) fn capture(&mut self, pointer: Pointer, what: Captured, when: Term) {
        self.give_away(pointer, what, when, false);
    }

    /// What the source promises too is as true of the target, which shows the same pointers.
    fn give_away(&mut self, pointer: Pointer, what: Captured, when: Term, is_returned: bool) {
        if when == Term::FALSE {
            return;
        } else if what.intersects(Captured::PROVENANCE) {
            self.escape(pointer.place.object, when);
        }
        let allowed = |Captures { ret, other }| if is_returned { ret | other } else { other };
        let breaks_new_promise = |index| {
            let [old, new] = Side::BOTH.map(|side| self.attrs(side).param(index));
            let is_restricted = !access_through(new).contains(access_through(old))
                || !self.pair.initialized(index).is_empty();
            !allowed(new.captures()).contains(allowed(old.captures()) & what)
                || is_restricted && !is_returned && what.intersects(Captured::PROVENANCE)
        };
        if !self.is_source() {
            self.undefined_if(when & self.is_based_on_any(pointer, breaks_new_promise));
        }
    }

    fn writable_bytes(&self, index: usize) -> u64 {
        let param = self.attrs(Side::Source).param(index);
        if param.has(Flag::Writable) { param.dereferenceable() } else { 0 }
    }

    /// Whether another thread can tell that these bytes are written.
    pub(super) fn is_shared(&mut self, pointer: Pointer, size: Term) -> Term {
        let mut is_writable = Term::FALSE;
        for index in
            (0..self.world.args.len()).filter(|&index| self.writable_bytes(index) > 0).collect::<Vec<_>>()
        {
            let start = Pointer::of(self.world.undef.plain(self.world.args[index][0].bits)).place.offset;
            let bytes = self.bytes(self.writable_bytes(index));
            is_writable |= pointer.is_based_on(index)
                & size.ule(bytes)
                & (pointer.place.offset - start).ule(bytes - size);
        }
        let foreign = !(is_writable & self.state.events.is_zero());
        self.about(pointer.place.object, foreign, |own, status| {
            status.has_escaped | Term::from(own.kind == Kind::Lent) & !is_writable
        })
    }

    /// Nothing but the function may free what it reaches through `noalias`.
    pub(super) fn note_use(&mut self, object: Term) {
        if self.is_source() && self.is_of_kind(object, &[Kind::Lent]) != Term::FALSE {
            let is_unused = !self.world.unknown("is used", 1, &[object]);
            self.undefined_if(self.is_of_kind(object, &[Kind::Lent]) & is_unused);
        }
    }
}
