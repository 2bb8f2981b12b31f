//! What objects there are, where they lie, and when they are alive.

use passlens_ir::{Align, InstId, Intrinsic, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::Global;
use super::{Byte, Change, Encoder, Encoding, Lanes, OBJECT_BITS, Pointer, Scalar, Term, uncovered};
use crate::prove::logic::{Symbol, arguments_of};

/// Set in the number of an own object.
const OWN: u64 = 1 << (OBJECT_BITS - 1);

#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub base: Term,
    pub size: Term,
    pub is_read_only: Term,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// On the stack, with an address that is only ever loaded from and stored to.
    Slot,
    Stack,
    Heap,
    /// What a `noalias` argument reaches. No other pointer meets it where that matters, so it is an object apart.
    Lent,
}

#[derive(Clone)]
pub(crate) struct Own {
    pub id: Term,
    pub kind: Kind,
    pub extent: Extent,
    /// Whether lifetime markers let it share its address.
    is_marked: bool,
    align: u64,
    role: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Status {
    pub is_alive: Term,
    pub has_escaped: Term,
}

impl Status {
    pub const UNBORN: Self = Self { is_alive: Term::FALSE, has_escaped: Term::FALSE };
}

pub(crate) struct Objects {
    pub pointer_bits: u32,
    pub null_is_valid: bool,
    /// Gives the extent of any foreign object.
    extents: Symbol,
    /// The foreign objects from number 1 on. Number 0 is that of null.
    pub(super) globals: Vec<Global>,
    /// The target's objects by their role. The source gives its own the same numbers and addresses.
    partners: FxHashMap<(String, usize), Own>,
    own_count: u64,
}

/// The terms between which a tree of selects chooses.
pub(crate) fn alternatives(term: Term) -> Vec<Term> {
    let (mut pending, mut seen, mut found) = (vec![term], FxHashSet::default(), Vec::new());
    while let Some(term) = pending.pop() {
        match term.as_select() {
            Some((_, then, otherwise)) => {
                pending.extend([then, otherwise].into_iter().filter(|&it| seen.insert(it)))
            }
            None => found.push(term),
        }
    }
    found
}

pub(crate) fn same_object(one: Term, other: Term) -> Term {
    if one.is_constant() && other.is_constant() {
        return (one == other).into();
    }
    let others = alternatives(other);
    let may_meet = |one: Term| others.iter().any(|&other| one.equals(other) != Term::FALSE);
    if alternatives(one).into_iter().any(may_meet) { one.equals(other) } else { Term::FALSE }
}

impl Objects {
    pub fn new(pointer_bits: u32, null_is_valid: bool) -> Self {
        let (extents, globals, partners) = (Symbol::new(2 * pointer_bits), Vec::new(), FxHashMap::default());
        Self { pointer_bits, null_is_valid, extents, globals, partners, own_count: 0 }
    }

    pub fn is_foreign(object: Term) -> Term {
        !object.is_negative()
    }

    /// A foreign object, or one of `known` if the bits say so and its condition holds.
    pub fn among(bits: Term, known: impl IntoIterator<Item = (Term, Term)>) -> Term {
        let foreign = bits.extract(0, OBJECT_BITS - 1).resize_unsigned(OBJECT_BITS);
        known
            .into_iter()
            .fold(foreign, |rest, (id, condition)| (condition & bits.equals(id)).select(id, rest))
    }

    pub(super) fn global(&self, object: Term) -> Option<&Global> {
        self.globals.get(object.as_constant()?.to_u64()?.checked_sub(1)? as usize)
    }

    fn unknown_extent(&self, object: Term) -> Extent {
        let (all, width) = (self.extents.apply(&[object]), self.pointer_bits);
        let size = all.extract(width, width - 1).resize_unsigned(width);
        Extent { base: all.extract(0, width), size, is_read_only: all.bit(2 * width - 1) }
    }

    pub fn foreign_extent(&self, object: Term) -> Extent {
        let nothing = Term::zero(self.pointer_bits);
        match self.global(object) {
            Some(global) => global.extent,
            None if !self.null_is_valid && object.is_zero() == Term::TRUE => {
                Extent { base: nothing, size: nothing, is_read_only: Term::FALSE }
            }
            None => self.unknown_extent(object),
        }
    }

    /// No object wraps around, and none lies at null.
    pub fn is_possible(&self, extent: Extent) -> Term {
        !extent.base.uadd_overflows(extent.size) & (!extent.base.is_zero() | self.null_is_valid.into())
    }

    /// What is true of the foreign objects that `formula` speaks of.
    pub fn axioms(&self, formula: Term) -> Term {
        let numbers = (0..=self.globals.len() as u64).map(|number| Term::int(OBJECT_BITS, number));
        let named: Vec<Term> = numbers.skip(self.null_is_valid.into()).collect();
        Term::all(arguments_of(self.extents, formula).into_iter().map(|arguments| {
            let (object, extent) = (arguments[0], self.unknown_extent(arguments[0]));
            named.iter().fold(self.is_possible(extent), |otherwise, &number| {
                let known = self.foreign_extent(number);
                let agrees = known.base.equals(extent.base)
                    & known.size.equals(extent.size)
                    & known.is_read_only.equals(extent.is_read_only);
                object.equals(number).select(agrees, otherwise)
            })
        }))
    }

    /// An unknown address that is a multiple of `align`.
    pub fn new_base(&self, align: u64) -> Encoding<Term> {
        match align.trailing_zeros() {
            0 => Ok(Term::variable(self.pointer_bits)),
            zeros if zeros < self.pointer_bits => {
                Ok(Term::variable(self.pointer_bits - zeros).concat(Term::zero(zeros)))
            }
            _ => uncovered!("an alignment of {align}"),
        }
    }
}

impl Encoder<'_, '_> {
    /// Each own object that `object` may be, with the condition for that and its status.
    pub(in crate::prove::encode) fn own_matches(&self, object: Term) -> Vec<(Term, usize, &Own, Status)> {
        let all = self.trace.own.iter().enumerate();
        let all =
            all.map(|(index, own)| (same_object(object, own.id), index, own, self.state.status_of(index)));
        all.filter(|&(is_it, ..)| is_it != Term::FALSE).collect()
    }

    /// What `of_own` says if the object is an own one, and otherwise `foreign`.
    pub(in crate::prove::encode) fn about(
        &self,
        object: Term,
        foreign: Term,
        of_own: impl Fn(&Own, Status) -> Term,
    ) -> Term {
        let matches = self.own_matches(object).into_iter();
        matches.fold(foreign, |rest, (is_it, _, own, status)| is_it.select(of_own(own, status), rest))
    }

    pub(in crate::prove::encode) fn extent(&self, object: Term) -> Extent {
        let foreign = self.world.objects.foreign_extent(object);
        self.own_matches(object).into_iter().fold(foreign, |rest, (is_it, _, own, _)| Extent {
            base: is_it.select(own.extent.base, rest.base),
            size: is_it.select(own.extent.size, rest.size),
            is_read_only: is_it.select(own.extent.is_read_only, rest.is_read_only),
        })
    }

    pub(in crate::prove::encode) fn is_of_kind(&self, object: Term, kinds: &[Kind]) -> Term {
        self.about(object, Term::FALSE, |own, _| kinds.contains(&own.kind).into())
    }

    pub(in crate::prove::encode) fn is_alive(&self, object: Term) -> Term {
        let is_global = self.world.objects.global(object).is_some();
        let foreign =
            if is_global { Term::TRUE } else { self.world.lives.apply(&[self.state.epoch, object]) };
        self.about(object, foreign, |_, status| status.is_alive)
    }

    /// Whether it overlaps no other object of which this is true, on either side.
    pub(super) fn stands_alone(&self, object: Term) -> Term {
        let may_merge = self.world.objects.global(object).is_some_and(|global| global.may_merge);
        let is_fixed = |own: &Own, _| (matches!(own.kind, Kind::Slot | Kind::Stack) && !own.is_marked).into();
        self.is_alive(object) & self.about(object, (!may_merge).into(), is_fixed)
    }

    /// The own objects that the outside may have a pointer to, each with the condition for that.
    pub(in crate::prove::encode) fn escaped(&self) -> Vec<(Term, Term)> {
        let all =
            self.trace.own.iter().zip(&self.state.status).map(|(own, status)| (own.id, status.has_escaped));
        all.filter(|&(_, has_escaped)| has_escaped != Term::FALSE).collect()
    }

    /// Any provenance that the outside can have.
    pub(in crate::prove::encode) fn known_outside(&self, provenance: Term) -> Term {
        let pointer = Pointer::new(provenance, Term::FALSE);
        pointer.basis.concat(Objects::among(pointer.place.object, self.escaped()))
    }

    pub(in crate::prove::encode) fn escape(&mut self, object: Term, condition: Term) {
        let (object, condition) = (self.world.undef.plain(object), self.world.undef.plain(condition));
        let matches = self.own_matches(object).into_iter().filter(|(.., own, _)| own.kind != Kind::Slot);
        for (is_it, index) in matches.map(|(is_it, index, ..)| (is_it, index)).collect::<Vec<_>>() {
            self.state.status_mut(index).has_escaped |= condition & is_it;
        }
    }

    /// Makes an own object. Those of the two sides with the same `role` are paired in order.
    pub(in crate::prove::encode) fn allocate(
        &mut self,
        (role, kind): (String, Kind),
        size: Term,
        align: u64,
        is_marked: bool,
    ) -> Encoding<Term> {
        let role = format!("{role} in {:?}", self.world.choices.iteration);
        let (is_source, objects) = (self.is_source(), &mut self.world.objects);
        let key = (role.clone(), self.trace.own.iter().filter(|own| own.role == role).count());
        // The source may put its object where the target's lies only if that is a valid place for it.
        let partner =
            objects.partners.get(&key).filter(|it| it.align >= align && (is_marked || !it.is_marked));
        let (id, extent) = match partner {
            Some(partner) => (partner.id, Extent { size, ..partner.extent }),
            None if objects.own_count == OWN => return uncovered!("this many objects"),
            None => {
                objects.own_count += 1;
                let is_read_only = if kind == Kind::Lent { Term::variable(1) } else { Term::FALSE };
                let extent = Extent { base: objects.new_base(align)?, size, is_read_only };
                let is_possible = objects.is_possible(extent) | (kind == Kind::Lent).into();
                self.world.axioms.push(size.is_negative() | is_possible);
                (Term::int(OBJECT_BITS, OWN | (objects.own_count - 1)), extent)
            }
        };
        let own = Own { id, kind, extent, is_marked, align, role };
        if !is_source {
            objects.partners.insert(key, own.clone());
        }
        self.state.status_mut(self.trace.own.len()).is_alive = (!is_marked).into();
        self.trace.own.push(own);
        Ok(id)
    }

    pub(in crate::prove::encode) fn alloca(&mut self, inst: InstId) -> Encoding<Lanes> {
        let (module, func, width) = (self.module, self.func(), self.world.objects.pointer_bits);
        let Op::Alloca { allocated, align, inalloca: false, swifterror: false } = func[inst].op else {
            return uncovered!("this kind of alloca");
        };
        self.width(func[inst].ty)?;
        let (count, each) = (self.operand(func.operands(inst)[0])?[0], self.size_of(allocated, true)?);
        let (count, each) = (self.settle(count), Term::int(width, each));
        let cut = count.resize_unsigned(width);
        let size = cut * each;
        self.undefined_if(
            cut.resize_unsigned(count.width()).differs(count) | cut.umul_overflows(each) | size.is_negative(),
        );
        let kind = if self.frame().shape.slots.contains(&inst) { Kind::Slot } else { Kind::Stack };
        let role = match self.pair.common_name(self.side, func, inst) {
            Some(name) => format!("the variable {name}"),
            None => format!("a variable of {:?} bytes, a slot: {}", size.as_constant(), kind == Kind::Slot),
        };
        let is_marked =
            func.users(inst).any(|user| module.intrinsic(func, user) == Some(Intrinsic::LifetimeStart));
        let object = self.allocate((role, kind), size, Align::bytes(align), is_marked)?;
        self.change(Change::Reset(object, Byte::undef()));
        Ok(Lanes::from_buf([Scalar::defined(Pointer::to(object, None, width).bits())]))
    }

    /// `llvm.lifetime.start` or `llvm.lifetime.end`.
    pub(in crate::prove::encode) fn set_lifetime(&mut self, pointer: Scalar, starts: bool) -> Encoding<()> {
        let place = Pointer::of(pointer.bits).place;
        match self.own_matches(place.object)[..] {
            _ if pointer.poison == Term::TRUE => return Ok(()),
            [(Term::TRUE, index, Own { kind: Kind::Slot | Kind::Stack, .. }, _)]
                if place.offset.is_zero() == Term::TRUE && pointer.poison == Term::FALSE =>
            {
                self.state.status_mut(index).is_alive = starts.into();
            }
            _ => return uncovered!("a lifetime marker on something else than an alloca"),
        }
        if starts {
            self.change(Change::Reset(place.object, Byte::undef()));
        }
        Ok(())
    }
}
