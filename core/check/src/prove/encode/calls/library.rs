//! The intrinsics that do more than compute, and the few library functions whose meaning the prover knows.

use passlens_ir::attributes::AllocKind;
use passlens_ir::print::type_to_string;
use passlens_ir::{CallSite, Flag, Intrinsic, Tail, TypeId};

use super::{Encoder, Encoding, Lanes, Pointer, Scalar, Term, uncovered};
use crate::prove::encode::memory::{Change, Kind, alternatives};
use crate::prove::encode::{Byte, Loops};

/// What glibc's `malloc` aligns to, if the size is at least as much.
const MALLOC_ALIGN: u64 = 16;

fn only(bits: Term) -> Option<Lanes> {
    Some(Lanes::from_buf([Scalar::defined(bits)]))
}

impl Encoder<'_, '_> {
    /// `None` for a call that is judged by its attributes alone.
    pub(super) fn known_call(&mut self, site: &CallSite, args: &[Lanes]) -> Encoding<Option<Lanes>> {
        use Intrinsic::*;
        let Some(intrinsic) = site.intrinsic() else { return self.library_call(site, args) };
        let name = self.module.name_of(site.function.expect("it is called directly"));
        let is_volatile = || args[3][0].bits != Term::FALSE;
        match intrinsic {
            Donothing | Pseudoprobe | NoaliasScopeDecl => {}
            Other if name.starts_with("llvm.dbg.") => {}
            Sideeffect if !site.memory().overall().writes() => {}
            Assume => self.assume(site, args[0][0])?,
            LifetimeStart | LifetimeEnd => {
                self.set_lifetime(args[args.len() - 1][0], intrinsic == LifetimeStart)?
            }
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline if !is_volatile() => {
                if matches!(site.call.tail, Tail::Tail | Tail::MustTail) {
                    let pointers = self.pointers_among(site, args).into_iter().map(|(_, pointer)| pointer);
                    self.undefined_if(self.may_reach_frame(pointers, false) & !args[2][0].bits.is_zero());
                }
                match intrinsic {
                    Memset | MemsetInline => self.fill(site.inst, args)?,
                    _ => self.copy(site.inst, args, intrinsic == Memmove)?,
                }
            }
            Stacksave
            | Stackrestore
            | InvariantStart
            | InvariantEnd
            | Frameaddress
            | Returnaddress
            | Localescape
            | CoroSuspend
            | LaunderInvariantGroup
            | StripInvariantGroup
            | IsConstant
            | Objectsize
            | AllowRuntimeCheck
            | AllowUbsanCheck
            | WidenableCondition
            | MaskedGather
            | MaskedScatter
            | Other
                if intrinsic != Other || site.memory().overall().writes() =>
            {
                return uncovered!("@{name}");
            }
            _ => return Ok(None),
        }
        Ok(Some(Lanes::new()))
    }

    fn assume(&mut self, site: &CallSite, condition: Scalar) -> Encoding<()> {
        let holds = self.settle(condition);
        self.undefined_if(!holds);
        for (tag, operands) in site.bundles() {
            let ty = operands.first().map(|&first| self.module.type_of(self.func(), first));
            let mut expectation = passlens_interp::Expectation { noundef: true, ..Default::default() };
            let number = |index: usize| self.module.constants.as_int(operands[index])?.to_u64();
            match (tag, operands.len()) {
                (b"ignore" | b"cold", _) => continue,
                (b"noundef", 1) => {}
                (b"nonnull", 1) => expectation.nonnull = true,
                (b"align", 2) if let Some(align) = number(1).filter(|it| it.is_power_of_two()) => {
                    expectation.align = align
                }
                (b"dereferenceable", 2) if let Some(size @ 1..) = number(1) => {
                    expectation.dereferenceable = size
                }
                _ if self.is_source() => continue,
                _ => return uncovered!("the assumption \"{}\"", tag.escape_ascii()),
            }
            let value = self.operand(operands[0])?;
            self.meet(value, ty.expect("it has an operand"), &expectation)?;
        }
        Ok(())
    }

    fn library_call(&mut self, site: &CallSite, args: &[Lanes]) -> Encoding<Option<Lanes>> {
        let Some(id) = site.function.filter(|&id| self.module[id].is_declaration()) else { return Ok(None) };
        let (name, result) = (self.module.name_of(id), self.func()[site.inst].ty);
        let is_builtin = !site.has(Flag::NoBuiltin) && !self.pair.forbids_builtins();
        let signature = type_to_string(self.module, site.call.signature)
            .replace(&format!("i{}", self.world.objects.pointer_bits), "size");
        let sets = site.attr_lists().map(|list| &list.function);
        let kind: AllocKind = sets.iter().map(|set| set.alloc_kind()).collect();
        let number = |index: usize| args[index][0];
        match (if is_builtin { &*name } else { "" }, &*signature) {
            ("malloc", "ptr (size)") => self.allocate_block(&[number(0)], Byte::undef(), MALLOC_ALIGN),
            ("calloc", "ptr (size, size)") => {
                self.allocate_block(&[number(0), number(1)], Byte::known(Term::zero(8)), MALLOC_ALIGN)
            }
            ("free", "void (ptr)") => Ok(self.free(number(0))),
            ("pthread_self", "size ()") => {
                Ok(only(self.world.unknown("the thread", self.world.objects.pointer_bits, &[])))
            }
            ("ffs" | "ffsl" | "ffsll", "i32 (i32)" | "i32 (size)") => {
                let value = self.settle(number(0));
                Ok(only(
                    value.is_zero().select(
                        Term::zero(32),
                        value.trailing_zeros().resize_unsigned(32) + Term::int(32, 1),
                    ),
                ))
            }
            ("strlen", "size (ptr)") if number(0).poison == Term::FALSE => {
                Ok(self.known_length(Pointer::of(number(0).bits)).and_then(|length| only(self.bytes(length))))
            }
            ("memcmp", "i32 (ptr, ptr, size)") if number(2) == Scalar::defined(self.bytes(0)) => {
                Ok(only(Term::zero(32)))
            }
            _ if let Some((size, count)) = sets.iter().find_map(|set| set.alloc_size())
                && kind == AllocKind::ALLOC | AllocKind::UNINITIALIZED
                && result == TypeId::PTR
                && site.has(Flag::NoUnwind) =>
            {
                let factors: Option<Vec<Scalar>> = [size]
                    .into_iter()
                    .chain(count)
                    .map(|it| args.get(it as usize)?.first().copied())
                    .collect();
                match factors
                    .filter(|all| all.iter().all(|it| it.bits.width() == self.world.objects.pointer_bits))
                {
                    Some(factors) => self.allocate_block(&factors, Byte::undef(), 1),
                    None => Ok(None),
                }
            }
            _ => Ok(None),
        }
    }

    /// Induction cannot tell apart the blocks of different iterations, so there the outside makes them.
    fn allocate_block(&mut self, factors: &[Scalar], contents: Byte, align: u64) -> Encoding<Option<Lanes>> {
        if matches!(self.loops, Loops::Induct(_)) && !self.context().is_empty() {
            return Ok(None);
        }
        let (mut size, mut is_too_large) = (self.bytes(1), Term::FALSE);
        for &factor in factors {
            let factor = self.settle(factor);
            is_too_large |= size.umul_overflows(factor);
            size = size * factor;
        }
        let known = size.as_constant().and_then(|size| size.to_u64()).unwrap_or(1).clamp(1, align);
        let object = self.allocate(("a block".into(), Kind::Heap), size, 1 << known.ilog2(), false)?;
        let fails = self.world.fails(self.side, object) | is_too_large | size.is_negative();
        self.change(Change::Reset(object, contents));
        let (null, block) = (self.pointer_from(self.bytes(0)), Pointer::to(object, None, size.width()));
        Ok(only(
            fails
                .select(null.provenance(), block.provenance())
                .concat(fails.select(null.place.offset, block.place.offset)),
        ))
    }

    /// `None` unless it is null or a block that the outside has never seen.
    fn free(&mut self, pointer: Scalar) -> Option<Lanes> {
        let is_private = |object: Term| match self.own_matches(object)[..] {
            [(Term::TRUE, _, own, status)] => own.kind == Kind::Heap && status.has_escaped == Term::FALSE,
            _ => object.is_zero() == Term::TRUE && !self.world.objects.null_is_valid,
        };
        alternatives(Pointer::of(pointer.bits).place.object).into_iter().all(is_private).then_some(())?;
        let place = Pointer::of(self.settle(pointer)).place;
        self.undefined_if(!place.offset.is_zero());
        let matches: Vec<_> = self
            .own_matches(place.object)
            .into_iter()
            .map(|(is_it, index, _, status)| (is_it, index, status))
            .collect();
        for (is_it, index, status) in matches {
            self.undefined_if(is_it & !status.is_alive);
            self.state.status_mut(index).is_alive &= !is_it;
        }
        Some(Lanes::new())
    }
}
