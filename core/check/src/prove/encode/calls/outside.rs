//! The outside: unknown callees, other threads, and the devices behind volatile accesses.
//!
//! Each interaction has a *token*, and all that the outside does in it is an unknown function of that. The token
//! of an *event* is its place in the order of events, which the two sides must agree on. A call that is *confined*
//! to reading, or to writing through its arguments, has the same token whenever it sees the same.

use passlens_interp::outside::hidden_access;
use passlens_ir::attributes::{Captured, Captures, TypedAttr};
use passlens_ir::print::{constant_to_string, type_to_string};
use passlens_ir::{
    BlockId, CallSite, Flag, InstId, MemoryEffects, MemoryKind, ModRef, Op, Ordering, Tail, TypeId,
};

use super::{Encoder, Encoding, End, Lanes, Licence, Pointer, Scalar, Term, uncovered};
use crate::prove::attributes::{abi_of, metadata_claims};
use crate::prove::encode::control::TOKEN_BITS;
use crate::prove::encode::memory::{Change, Kind, OBJECT_BITS, PROVENANCE_BITS, Reach, Unknown};
use crate::prove::encode::{Byte, Event, Memory, Place, Region, Shown, Side};

/// Each confined call that reads memory is compared with each other one of its kind.
const MOST_CONFINED: usize = 48;

struct Interaction {
    kind: String,
    args: Vec<Shown>,
    copies: Vec<Byte>,
    pointers: Vec<Pointer>,
    licence: Licence,
}

/// A confined call that sees memory.
pub(crate) struct Confined {
    kind: usize,
    /// Stands for its arguments.
    question: Term,
    token: Term,
    memory: Memory,
    regions: Vec<Region>,
}

impl Encoder<'_, '_> {
    pub(super) fn call_outside(
        &mut self,
        site: &CallSite,
        mut args: Vec<Lanes>,
        unwind: Option<BlockId>,
    ) -> Encoding<Lanes> {
        let (module, inst) = (self.module, &self.func()[site.inst]);
        let mut kind = format!(
            "{} {:?} {}",
            type_to_string(module, site.call.signature),
            site.call.conv,
            abi_of(module, site)
        );
        let (mut passed, mut copies) = (Vec::new(), Vec::new());
        match site.callee.as_const().filter(|_| site.inline_asm().is_some() || site.intrinsic().is_some()) {
            Some(callee) => kind += &constant_to_string(module, callee),
            None => passed.push(self.callee_address(site)?.into()),
        }
        let is_returned = |&index: &usize| {
            site.param_has(index, Flag::Returned) && module.type_of(self.func(), site.args[index]) == inst.ty
        };
        let returned = (0..args.len()).find(is_returned).map(|it| args[it].clone());
        for (index, arg) in args.iter_mut().enumerate() {
            kind += &type_to_string(module, module.type_of(self.func(), site.args[index]));
            if let Some(ty) = site.param_type(index, TypedAttr::ByVal) {
                let size = self.size_of(ty, false)?;
                let (from, is_hidden) = self.admit(std::mem::take(arg)[0], self.bytes(size), 1, ModRef::REF);
                self.undefined_if(is_hidden & (!self.is_source()).into());
                copies.extend(self.read_bytes(from.place, size));
                kind += &format!("a copy of {size} bytes");
            } else if let Some(constant) = site.args[index].as_const().filter(|_| arg.is_empty()) {
                kind += &constant_to_string(module, constant);
            }
        }
        for (lanes, &arg) in args.iter().zip(site.args) {
            passed.extend(self.shown(lanes, module.type_of(self.func(), arg))?);
        }
        for (tag, operands) in site.bundles() {
            kind += &format!("{} {}", tag.escape_ascii(), operands.len());
            for &operand in operands {
                if self.scalar_types(module.type_of(self.func(), operand))?.contains(&TypeId::PTR) {
                    return uncovered!("pointers in operand bundles");
                }
                passed.extend(self.operand(operand)?.into_iter().map(Shown::from));
            }
        }
        self.give_pointers_in_aggregates(site, &args)?;
        let (indices, pointers): (Vec<_>, Vec<_>) = self.pointers_among(site, &args).into_iter().unzip();
        let mut licence = Licence::of(module, site, indices.into_iter());
        licence.is_tail = matches!(site.call.tail, Tail::Tail | Tail::MustTail);
        licence.claims.extend(metadata_claims(module, inst.metadata));
        let may_recurse =
            site.intrinsic().is_none() && !site.has(Flag::NoRecurse) && !site.has(Flag::NoCallback);
        self.undefined_if(
            (may_recurse && !self.is_source() && self.pair.newly_promises(Flag::NoRecurse)).into(),
        );
        self.world.has_skipped_callee |= site.function.is_some_and(|id| module.body(id).is_some());
        let (token, is_event) =
            self.interact(Interaction { kind, args: passed, copies, pointers, licence })?;
        if is_event || !site.has(Flag::Speculatable) {
            let fate = self.world.unknown("the fate of a call", 3, &[token]);
            self.undefined_if(fate.bit(0) & (!is_event).into());
            self.halt_if(fate.bit(1), site.has(Flag::WillReturn));
            if site.inline_asm().is_none_or(|asm| asm.unwind) {
                let (normal, throws) = (self.state.clone(), fate.bit(2));
                (self.state.path, self.state.exception) = (normal.path & throws, token);
                self.throw(site, unwind)?;
                self.state = normal;
                self.state.path &= !throws | site.has(Flag::NoUnwind).into();
            }
        }
        returned.map_or_else(|| self.response("a result", inst.ty, token), Ok)
    }

    fn callee_address(&mut self, site: &CallSite) -> Encoding<Scalar> {
        let callee = self.operand(site.callee)?[0];
        let place = Pointer::of(self.settle(callee)).place;
        let address = self.address(place);
        self.undefined_if(address.is_zero() & (!self.world.objects.null_is_valid).into());
        if let Some(listed) = passlens_interp::listed_callees(self.module, &self.func()[site.inst]) {
            let mut is_listed = Term::FALSE;
            for function in listed.iter().filter_map(|it| it.as_const()) {
                let function = Pointer::of(self.constant(function)?[0].bits);
                is_listed |= address.equals(self.address(function.place));
            }
            self.undefined_if(!is_listed);
        }
        Ok(Scalar::defined(address))
    }

    /// No attribute speaks of a pointer inside a struct, so the callee may keep it.
    fn give_pointers_in_aggregates(&mut self, site: &CallSite, args: &[Lanes]) -> Encoding<()> {
        for (&arg, lanes) in site.args.iter().zip(args) {
            let ty = self.module.type_of(self.func(), arg);
            for (lane, scalar) in lanes.iter().zip(self.scalar_types(ty)?) {
                if scalar == TypeId::PTR && self.module.types.is_aggregate(ty) {
                    self.capture(Pointer::of(lane.bits), Captured::all(), Term::TRUE);
                }
            }
        }
        Ok(())
    }

    fn halt_if(&mut self, halts: Term, is_ruled_out: bool) {
        let before = self.state.path;
        if is_ruled_out {
            return self.undefined_if(halts);
        }
        self.state.path &= halts;
        self.end(End::Halt, Vec::new());
        self.state.path = before & !halts;
    }

    /// A volatile or atomic access, or a fence. Each is an event that may read and write its object.
    pub(in crate::prove::encode) fn ordered_access(&mut self, inst: InstId) -> Encoding<Lanes> {
        let (module, func) = (self.module, self.func());
        let (mut op, mut args, mut pointers) = (func[inst].op, Vec::new(), Vec::new());
        let (ordering, scope) = match &mut op {
            Op::Fence { ordering, scope } => (*ordering, scope.take()),
            Op::CmpXchg { access, failure, .. } => (access.ordering.max(*failure), access.scope.take()),
            Op::Load(access) | Op::Store(access) | Op::AtomicRmw { access, .. } => {
                (access.ordering, access.scope.take())
            }
            _ => unreachable!("it is an access"),
        };
        let mut kind = format!(
            "{op:?} {:?} {}",
            scope.map(|it| module.symbols.text(it)),
            type_to_string(module, func[inst].ty)
        );
        let address = usize::from(matches!(op, Op::Store(_)));
        for (index, &operand) in func.operands(inst).iter().enumerate() {
            let (lanes, ty) = (self.operand(operand)?, module.type_of(func, operand));
            kind += &type_to_string(module, ty);
            for (lane, _) in lanes.iter().zip(self.scalar_types(ty)?).filter(|(_, ty)| *ty == TypeId::PTR) {
                match index == address {
                    true => pointers.push(Pointer::of(lane.bits)),
                    false => self.capture(Pointer::of(lane.bits), Captured::all(), Term::TRUE),
                }
            }
            args.extend(lanes.into_iter().map(Shown::from));
        }
        let (is_volatile, synchronizes) =
            (op.access().is_some_and(|it| it.volatile), ordering > Ordering::Monotonic);
        let hidden = MemoryEffects::only(MemoryKind::Inaccessible, ModRef::all());
        let access = if matches!(op, Op::Load(_)) && ordering < Ordering::Monotonic {
            ModRef::REF
        } else {
            ModRef::all()
        };
        let captures = if is_volatile {
            Captures { other: Captured::ADDRESS, ..Captures::NONE }
        } else {
            Captures::NONE
        };
        let licence = Licence {
            pointers: vec![(access, captures); pointers.len()],
            may_free: false,
            may_sync: synchronizes || is_volatile,
            claims: metadata_claims(module, func[inst].metadata),
            ..Licence::new(if synchronizes { MemoryEffects::ANY } else { hidden })
        };
        let (token, _) = self.interact(Interaction {
            kind: format!("access {kind}"),
            args,
            copies: Vec::new(),
            pointers,
            licence,
        })?;
        if is_volatile && access.writes() {
            let halts = self.world.unknown("the fate of a volatile store", 1, &[token]);
            self.halt_if(halts, false);
        }
        let lanes = self.response("a result", func[inst].ty, token)?;
        self.meet(
            lanes,
            func[inst].ty,
            &passlens_interp::Expectation::of_metadata(module, func[inst].metadata),
        )
    }

    /// Any value that the outside can give.
    pub(super) fn response(&mut self, name: &str, ty: TypeId, token: Term) -> Encoding<Lanes> {
        let scalars = self.scalar_types(ty)?;
        let lane = |(index, ty): (usize, TypeId)| {
            let name = format!("{name} {index}");
            if ty != TypeId::PTR {
                let width = self.width(ty)?;
                return Ok(self.world.unknown_scalar(&name, width, &[token]));
            }
            let offset = self.world.unknown_scalar(&name, self.world.objects.pointer_bits, &[token]);
            let provenance =
                self.world.unknown(&format!("the provenance of {name}"), PROVENANCE_BITS, &[token]);
            Ok(Scalar { bits: self.known_outside(provenance).concat(offset.bits), ..offset })
        };
        scalars.into_iter().enumerate().map(lane).collect()
    }

    /// Lets the outside act on memory. Returns the token, and whether it is an event.
    fn interact(&mut self, mut interaction: Interaction) -> Encoding<(Term, bool)> {
        let (stated, allowed) = (interaction.licence.effects, self.pair.attrs(self.side).function.memory());
        let beyond = |effects: MemoryEffects| effects.get(MemoryKind::Other) | effects.get(MemoryKind::Errno);
        let is_access = interaction.kind.starts_with("access");
        // What is other memory to a callee may be an argument's, or an own object, to its caller.
        let foreign = beyond(stated)
            & if is_access { ModRef::all() } else { beyond(allowed) | allowed.get(MemoryKind::Argument) };
        let mut regions = vec![(foreign, Region::new(Term::TRUE, Reach::Foreign))];
        for (&pointer, &(access, captures)) in interaction.pointers.iter().zip(&interaction.licence.pointers)
        {
            self.lend(pointer, access, captures);
            regions.push((
                access,
                Region::new(Term::TRUE, Reach::Object(self.world.undef.plain(pointer.place.object))),
            ));
        }
        regions.extend(
            self.escaped()
                .into_iter()
                .map(|(id, when)| (beyond(stated), Region::new(when, Reach::Object(id)))),
        );
        let with = |wanted: ModRef| {
            regions.iter().filter(|it| it.0.intersects(wanted)).map(|it| it.1).collect::<Vec<_>>()
        };
        let (seen, written, licence) = (with(ModRef::all()), with(ModRef::MOD), &mut interaction.licence);
        let (frees_own, hidden) = (
            licence.may_free || licence.may_sync,
            hidden_access(if is_access { stated } else { stated & allowed }),
        );
        let is_event = hidden.writes() || foreign.writes();
        // The caller's own `nofree` does not cover the blocks that it has allocated.
        let blocks = self.trace.own.iter().filter(|own| own.kind == Kind::Heap);
        let mut starts = blocks.map(|own| Place { object: own.id, offset: Term::FALSE });
        if !licence.may_free && starts.any(|start| written.iter().any(|it| it.has(start) != Term::FALSE)) {
            licence.claims.push("frees no block of its caller".into());
        }
        licence.effects = stated & allowed;
        licence.may_free &= !self.pair.promises_not_to_free(self.side) && licence.effects.overall().writes();
        licence.may_sync &= !self.promises(Flag::NoSync) && is_event;
        let given = interaction.pointers.iter().zip(&licence.pointers).filter(|(_, it)| !it.0.is_empty());
        let reaches_frame =
            self.may_reach_frame(given.map(|(&pointer, _)| pointer), !beyond(stated).is_empty());
        licence.reaches_frame = self.world.undef.plain(reaches_frame);
        let frees = (licence.may_free || licence.may_sync)
            && (!written.is_empty() || self.pair.alive2 && licence.may_free);
        let token = if is_event {
            self.record_event(interaction, seen)
        } else {
            self.confine(interaction, seen, hidden)?
        };
        if hidden.writes() {
            self.state.hidden = token;
        }
        self.let_free(token, &written, frees_own, frees);
        if !written.is_empty() {
            let (escaped, slots) = (self.escaped(), Vec::new());
            self.change(Change::Unknown(Unknown {
                regions: written,
                token,
                escaped,
                slots,
                is_typed: false,
            }));
        }
        Ok((token, is_event))
    }

    /// What the callee may do with a pointer must not break a promise that only the target makes.
    fn lend(&mut self, pointer: Pointer, access: ModRef, captures: Captures) {
        self.capture(pointer, captures.ret | captures.other, Term::TRUE);
        for mode in access.iter().filter(|_| !self.is_source()).collect::<Vec<_>>() {
            let [old, new] = Side::BOTH.map(|side| self.permits(side, pointer, mode));
            self.undefined_if(old & !new | self.is_to_be_initialized(pointer));
        }
    }

    fn let_free(&mut self, token: Term, written: &[Region], frees_own: bool, frees_foreign: bool) {
        if frees_foreign {
            self.state.epoch = token + Term::int(TOKEN_BITS, 1);
        }
        for (index, own) in self.trace.own.iter().enumerate().take(self.state.status.len()) {
            let is_reached =
                Term::any(written.iter().map(|it| it.has(Place { object: own.id, offset: Term::FALSE })));
            let may_free = match own.kind {
                Kind::Heap if frees_own => is_reached,
                Kind::Lent if frees_foreign => is_reached | !self.world.unknown("is used", 1, &[own.id]),
                _ => continue,
            };
            self.state.status[index].is_alive &=
                !(may_free & self.world.unknown("frees", 1, &[token, own.id]));
        }
    }

    fn record_event(
        &mut self,
        Interaction { kind, args, copies, licence, .. }: Interaction,
        seen: Vec<Region>,
    ) -> Term {
        let (path, number, kind, sight) =
            (self.state.path, self.state.events, self.world.number(&kind), self.sight(seen));
        self.trace.events.push(Event { path, number, kind, args, copies, sight, licence });
        self.state.events = number + Term::int(TOKEN_BITS, 1);
        number
    }

    fn confine(&mut self, interaction: Interaction, regions: Vec<Region>, hidden: ModRef) -> Encoding<Term> {
        let Interaction { kind, args, copies, pointers, mut licence } = interaction;
        licence.is_tail &= std::mem::replace(&mut licence.reaches_frame, Term::FALSE) != Term::FALSE;
        let (kind, group) = (format!("{kind} {licence:?}"), self.world.choices.argument_group());
        let mut facts: Vec<Term> = args
            .iter()
            .flat_map(|it| self.world.members_of([it.value.bits, it.value.poison], group))
            .collect();
        facts.extend(copies.into_iter().map(|byte| self.world.fingerprint(byte, group)));
        facts.extend(hidden.reads().then_some(self.state.hidden));
        if regions.is_empty() {
            return Ok(self.world.unknown(&kind, TOKEN_BITS, &facts));
        }
        let objects =
            pointers.iter().map(|pointer| self.world.undef.plain(pointer.place.object)).collect::<Vec<_>>();
        facts.extend(objects.iter().flat_map(|&object| [self.is_alive(object), self.extent(object).size]));
        facts.push(self.state.epoch);
        let (question, kind) = (self.world.unknown(&kind, TOKEN_BITS, &facts), self.world.number(&kind));
        let call = Confined {
            kind,
            question,
            token: Term::variable(TOKEN_BITS),
            memory: self.state.memory,
            regions,
        };
        let earlier = std::mem::take(&mut self.world.confined);
        if earlier.len() == MOST_CONFINED {
            return uncovered!("this many calls that read memory");
        }
        for other in earlier.iter().filter(|other| other.kind == kind) {
            // Unless there is a byte that they see differently, the calls do the same.
            let place = Place {
                object: Term::variable(OBJECT_BITS),
                offset: Term::variable(self.world.objects.pointer_bits),
            };
            let group = self.world.choices.new_group();
            let [(is_seen, byte), (other_is_seen, other_byte)] = [&call, other].map(|it| {
                let byte = self.world.read(it.memory, place);
                (Region::any_has(&it.regions, place, byte), self.world.fingerprint(byte, group))
            });
            let is_alike = question.equals(other.question)
                & is_seen.equals(other_is_seen)
                & is_seen.implies(byte.equals(other_byte));
            self.world.axioms.push(is_alike.implies(call.token.equals(other.token)));
        }
        let token = call.token;
        self.world.confined = earlier.into_iter().chain([call]).collect();
        Ok(token)
    }
}
