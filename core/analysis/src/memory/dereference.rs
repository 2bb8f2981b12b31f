//! Whether memory can be read at a point where the program did not read it.
//!
//! Three things are needed: something that guarantees the bytes, something that guarantees the
//! alignment, and nothing since then that may have freed the object. `dereferenceable` holds where
//! it is stated, not for ever.

use passlens_ir::attributes::TypedAttr;
use passlens_ir::{
    Align, ArgId, AttrSet, CastOp, ConstKind, Flag, GlobalId, InstId, IntPredicate, Intrinsic, Linkage,
    MdKind, Op, Use, Value,
};
use smallvec::SmallVec;

use crate::{Facts, Freeing, Obstacle};

/// How many casts and offsets are looked through, and how many uses of a pointer are looked at.
const STEPS: usize = 16;
const USES: usize = 64;

/// What guarantees the bytes behind a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DereferenceableBy {
    Slot(InstId),
    Global(GlobalId),
    /// `dereferenceable`, `byval` and their like on an argument.
    Argument(ArgId),
    /// An attribute or metadata on the instruction that gives the pointer.
    Stated(InstId),
    Allocation(InstId),
    Assumed(InstId),
    /// A load or store through the pointer that has already run.
    Accessed(InstId),
    /// A `select` of two pointers, each of which is dereferenceable.
    EitherChoice(InstId),
}

/// Why a read is not known to be safe. `base` is the pointer with constant offsets taken off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undereferenceable {
    /// Only `known` bytes from `base` are guaranteed, and the read needs `needed`.
    TooShort {
        base: Value,
        known: u64,
        needed: u64,
        align: Align,
    },
    MayBeNull {
        base: Value,
    },
    Misaligned {
        base: Value,
        known: Align,
        needed: Align,
    },
    MayBeFreed {
        guarantee: DereferenceableBy,
        by: InstId,
        how: Freeing,
    },
    OutOfBudget,
}

#[derive(Clone, Copy)]
struct Claim {
    guarantee: DereferenceableBy,
    bytes: u64,
    or_null: bool,
}

#[derive(Default)]
struct Knowledge {
    claims: SmallVec<[Claim; 4]>,
    align: Option<Align>,
    /// It is part of the allocator's own promise, and backs no other claim.
    allocator_align: Option<Align>,
    non_null: bool,
}

impl Knowledge {
    fn claim(&mut self, guarantee: DereferenceableBy, bytes: Option<u64>, or_null: bool) {
        self.claims.extend(bytes.filter(|&bytes| bytes > 0).map(|bytes| Claim { guarantee, bytes, or_null }));
    }

    fn aligned(&mut self, align: Option<Align>) {
        self.align = self.align.max(align);
    }

    fn read_attrs(&mut self, guarantee: DereferenceableBy, set: &AttrSet) {
        self.claim(guarantee, Some(set.dereferenceable()), false);
        self.claim(guarantee, Some(set.dereferenceable_or_null()), true);
        self.aligned(set.align());
        // A null `nonnull` value is poison, which `noundef` or a dereferenceable size rules out.
        self.non_null |=
            set.has(Flag::NonNull) && (set.has(Flag::NoUndef) || set.dereferenceable_or_null() > 0);
    }
}

impl Facts<'_> {
    /// Whether `size` bytes at `pointer` can be loaded with `align` just before `point`.
    pub fn dereferenceable_at(
        self,
        pointer: Value,
        size: u64,
        align: Align,
        point: InstId,
    ) -> Result<DereferenceableBy, Undereferenceable> {
        let readable = |start| self.prove_from_any_base(start, size, align, point);
        readable((pointer, 0)).or_else(|failure| {
            let (base, offset) = self.bases((pointer, 0)).last().unwrap_or((pointer, 0));
            let select = base.as_inst().filter(|&inst| self.func[inst].op == Op::Select).ok_or(failure)?;
            let (&test, choices) = self.func.operands(select).split_first().ok_or(failure)?;
            let is_safe = self.is_never_undef_or_poison(test)
                && choices.iter().all(|&choice| readable((choice, offset)).is_ok());
            is_safe.then_some(DereferenceableBy::EitherChoice(select)).ok_or(failure)
        })
    }

    /// The same address as a base and an offset, with ever farther bases.
    fn bases(self, start: (Value, u64)) -> impl Iterator<Item = (Value, u64)> {
        let farther = move |&(base, offset): &(Value, u64)| {
            let (inner, step) = self.forward_step(base)?;
            Some((inner, offset.checked_add(step)?))
        };
        std::iter::successors(Some(start), farther).take(STEPS)
    }

    fn prove_from_any_base(
        self,
        start: (Value, u64),
        size: u64,
        align: Align,
        point: InstId,
    ) -> Result<DereferenceableBy, Undereferenceable> {
        let mut failure = Undereferenceable::OutOfBudget;
        for (base, offset) in self.bases(start) {
            match self.prove_from(base, offset, size, align, point) {
                Ok(guarantee) => return Ok(guarantee),
                Err(gap)
                    if matches!(
                        failure,
                        Undereferenceable::OutOfBudget | Undereferenceable::TooShort { .. }
                    ) =>
                {
                    failure = gap
                }
                Err(_) => {}
            }
        }
        Err(failure)
    }

    /// The pointer that this one is a constant distance above. No step leads out of an object that
    /// holds both ends, so no flag on it can make poison.
    fn forward_step(self, pointer: Value) -> Option<(Value, u64)> {
        let (op, operands): (Op, SmallVec<[Value; 4]>) =
            match (pointer, self.module.constants.kind_of(pointer)) {
                (Value::Inst(inst), _) => (self.func[inst].op, self.func.operands(inst).into()),
                (_, Some(ConstKind::Expr(expr))) => {
                    (expr.op, expr.operands.iter().map(|&operand| operand.into()).collect())
                }
                _ => return None,
            };
        let space = self.module.types.address_space(self.type_of(pointer))?;
        match op {
            Op::Cast(CastOp::Bitcast) | Op::Phi if operands.len() == 1 => Some((operands[0], 0)),
            Op::Gep { source } => {
                let mut steps = self.module.gep_steps(source, &operands[1..]).into_iter().flatten();
                let goes_back = steps.any(|step| {
                    matches!(step, passlens_ir::GepStep::Scaled { index, .. }
                        if self.module.constants.as_int(index).is_none_or(|index| index.is_negative()))
                });
                let offset =
                    self.module.gep_constant_offset(source, &operands[1..], space).filter(|_| !goes_back)?;
                Some((operands[0], u64::try_from(offset).ok()?))
            }
            _ => Some((self.handed_back(pointer.as_inst()?)?, 0)),
        }
    }

    /// The argument that a call gives as its result, unless an attribute might turn it into poison.
    fn handed_back(self, call: InstId) -> Option<Value> {
        let site = self.call_site(call).filter(|site| site.intrinsic().is_none())?;
        let index = self.returned_argument(site)?;
        let sets = [site.ret_attrs(), site.param_attrs(index)].concat();
        let is_checked = site.ret_has(Flag::NoUndef);
        let may_be_null = self.null_is_valid(call.into());
        let is_harmless = |set: &&AttrSet| set.align().is_none() && !(may_be_null && set.has(Flag::NonNull));
        let arg = site.args[index];
        (self.type_of(arg) == self.func[call].ty && (is_checked || sets.iter().all(is_harmless)))
            .then_some(arg)
    }

    fn prove_from(
        self,
        base: Value,
        offset: u64,
        size: u64,
        align: Align,
        point: InstId,
    ) -> Result<DereferenceableBy, Undereferenceable> {
        let mut knowledge = self.knowledge_from_definition(base);
        self.add_knowledge_from_uses(&mut knowledge, base, point);
        let needed = offset.saturating_add(size);
        let known = knowledge.claims.iter().map(|claim| claim.bytes).max().unwrap_or(0);
        let mut failure = Undereferenceable::TooShort { base, known, needed, align };
        for claim in knowledge.claims.iter().filter(|claim| claim.bytes >= needed) {
            let null = self.module.constants.zero(self.type_of(base)).into();
            let is_tested = || self.values_at(point).is_tested(IntPredicate::Ne, base, null);
            let promised = knowledge
                .allocator_align
                .filter(|_| matches!(claim.guarantee, DereferenceableBy::Allocation(_)));
            let known_align = knowledge.align.max(promised).unwrap_or(Align::ONE).at_offset(offset);
            failure = if claim.or_null && !knowledge.non_null && !is_tested() {
                Undereferenceable::MayBeNull { base }
            } else if known_align < align {
                Undereferenceable::Misaligned { base, known: known_align, needed: align }
            } else {
                match self.still_allocated(claim.guarantee, base, point) {
                    Ok(()) => return Ok(claim.guarantee),
                    Err(Obstacle::Found(by, how)) => {
                        Undereferenceable::MayBeFreed { guarantee: claim.guarantee, by, how }
                    }
                    Err(Obstacle::OutOfBudget) => Undereferenceable::OutOfBudget,
                }
            };
        }
        Err(failure)
    }

    fn knowledge_from_definition(self, base: Value) -> Knowledge {
        let Facts { module, func, .. } = self;
        let mut knowledge = Knowledge::default();
        match base {
            Value::Const(constant) => {
                let Some(id) = module.constants.as_global(constant) else { return knowledge };
                let global = &module[id];
                if global.as_variable().is_some() {
                    let size = module.layout.store_size(global.value_type);
                    knowledge.claim(
                        DereferenceableBy::Global(id),
                        size,
                        global.linkage == Linkage::ExternWeak,
                    );
                    knowledge
                        .aligned(global.align.or(size.map(|_| module.layout.abi_align(global.value_type))));
                }
            }
            Value::Arg(arg) => {
                let set = self.attrs().param(arg.as_u32() as usize);
                let kinds = [
                    TypedAttr::ByVal,
                    TypedAttr::ByRef,
                    TypedAttr::SRet,
                    TypedAttr::InAlloca,
                    TypedAttr::Preallocated,
                ];
                let pointee = kinds.into_iter().find_map(|kind| set.typed(kind));
                knowledge.claim(
                    DereferenceableBy::Argument(arg),
                    pointee.and_then(|ty| module.layout.store_size(ty)),
                    false,
                );
                knowledge.aligned(
                    set.typed(TypedAttr::SRet)
                        .map(|ty| module.layout.abi_align(ty))
                        .filter(|_| set.align().is_none()),
                );
                knowledge.read_attrs(DereferenceableBy::Argument(arg), set);
            }
            Value::Inst(inst) => {
                if let Op::Alloca { align, .. } = func[inst].op {
                    knowledge.claim(DereferenceableBy::Slot(inst), self.object_size(base), false);
                    knowledge.aligned(Some(align));
                }
                for set in self.call_site(inst).into_iter().flat_map(|site| site.ret_attrs()) {
                    knowledge.read_attrs(DereferenceableBy::Stated(inst), set);
                }
                if let Some(fresh) = self.allocation(inst) {
                    knowledge.claim(DereferenceableBy::Allocation(inst), fresh.size, fresh.may_be_null);
                    knowledge.allocator_align = fresh.align;
                }
                let stated = |kind| module.md_int(self.metadata(inst, kind)?, 0)?.to_u64();
                knowledge.claim(DereferenceableBy::Stated(inst), stated(MdKind::Dereferenceable), false);
                knowledge.claim(DereferenceableBy::Stated(inst), stated(MdKind::DereferenceableOrNull), true);
                knowledge.aligned(stated(MdKind::Align).and_then(Align::new));
                knowledge.non_null |= [MdKind::Nonnull, MdKind::Noundef]
                    .iter()
                    .all(|&kind| self.metadata(inst, kind).is_some());
            }
        }
        knowledge
    }

    /// From the accesses and assumes that have run by the time that `point` does.
    fn add_knowledge_from_uses(self, knowledge: &mut Knowledge, base: Value, point: InstId) {
        let (Facts { module, func, .. }, dominators) = (self, self.dominators());
        for Use { user, index } in
            func.uses(base).take(USES).filter(|site| dominators.precedes(func, site.user, point))
        {
            let (access, accessed) = match (func[user].op, index) {
                (Op::Load(access), 0) => (access, func[user].ty),
                (Op::Store(access), 1) => (access, self.type_of(func.operands(user)[0])),
                _ => {
                    self.read_assume(knowledge, base, user);
                    continue;
                }
            };
            // A volatile access may be to a device, at an address that is no object.
            if !access.volatile {
                knowledge.claim(DereferenceableBy::Accessed(user), module.layout.store_size(accessed), false);
                knowledge.aligned(Some(access.align));
            }
        }
    }

    fn read_assume(self, knowledge: &mut Knowledge, base: Value, inst: InstId) {
        let Some(site) = self.call_site(inst).filter(|site| site.intrinsic() == Some(Intrinsic::Assume))
        else {
            return;
        };
        let number = |value: Value| self.module.constants.as_int(value)?.to_u64();
        for (tag, operands) in site.bundles().filter(|(_, operands)| operands.first() == Some(&base)) {
            match (tag, operands) {
                (b"dereferenceable", &[_, bytes]) => {
                    knowledge.claim(DereferenceableBy::Assumed(inst), number(bytes), false)
                }
                (b"align", &[_, bytes]) => knowledge.aligned(number(bytes).and_then(Align::new)),
                (b"nonnull", _) => knowledge.non_null = true,
                _ => {}
            }
        }
    }

    fn still_allocated(
        self,
        guarantee: DereferenceableBy,
        pointer: Value,
        point: InstId,
    ) -> Result<(), Obstacle<Freeing>> {
        let since = match guarantee {
            DereferenceableBy::Global(_) => return Ok(()),
            DereferenceableBy::Argument(_) => None,
            // A load from a slot outside its lifetime gives poison, and does not trap.
            DereferenceableBy::Slot(slot)
                if self.func.block_of(slot) == self.func.entry() && self.is_fixed_slot(slot) =>
            {
                return Ok(());
            }
            DereferenceableBy::Slot(inst)
            | DereferenceableBy::Stated(inst)
            | DereferenceableBy::Allocation(inst) => Some(inst),
            DereferenceableBy::Assumed(inst)
            | DereferenceableBy::Accessed(inst)
            | DereferenceableBy::EitherChoice(inst) => Some(inst),
        };
        self.not_freed_between(pointer, since, point)
    }

    fn is_fixed_slot(self, slot: InstId) -> bool {
        self.func.operands(slot)[0].as_const().is_some()
            && !matches!(self.func[slot].op, Op::Alloca { inalloca: true, .. })
    }
}
