//! Follows the address of a slot to every access, and notes the bytes that each one touches.

use std::ops::Range;

use passlens_analysis::Facts;
use passlens_ir::{CastOp, InstId, Intrinsic, Module, Op, TypeId, Use, sort_by_key};

use super::Blocker;

/// A load or store of a struct or an array is taken apart only if it has at most this many members.
const MOST_MEMBERS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Load(TypeId),
    Store(TypeId),
    /// By `memset`.
    Fill,
    CopyIn,
    CopyOut,
}

pub(super) struct Slice {
    pub inst: InstId,
    pub bytes: Range<u64>,
    pub kind: Kind,
}

#[derive(Default)]
pub(super) struct Uses {
    /// Each instruction that reads or writes the slot, as one slice.
    pub accesses: Vec<Slice>,
    /// The same, with one slice for each scalar of a struct or an array that is loaded or stored.
    pub slices: Vec<Slice>,
    pub markers: Vec<InstId>,
    /// The addresses computed from the slot, each after the one that it starts from.
    pub addresses: Vec<InstId>,
}

impl Uses {
    /// The instructions that make the objects at both ends of each copy.
    pub fn partners(&self, facts: Facts) -> Vec<InstId> {
        let copies =
            self.accesses.iter().filter(|access| matches!(access.kind, Kind::CopyIn | Kind::CopyOut));
        let ends = copies.flat_map(|copy| &facts.func().operands(copy.inst)[1..3]);
        ends.filter_map(|&end| facts.underlying_object(end).as_inst()).collect()
    }

    pub fn are_plain(&self, facts: Facts, slot: InstId) -> Result<(), Blocker> {
        let is_special = |&inst: &InstId| {
            facts.is_volatile(inst)
                || facts.func()[inst].op.access().is_some_and(|access| !access.is_simple())
        };
        let special = self.accesses.iter().map(|access| access.inst).find(is_special);
        special.map_or(Ok(()), |by| Err(Blocker::VolatileOrAtomic { slot, by }))
    }

    /// Fills in `slices`.
    pub fn cut_into_scalars(&mut self, facts: Facts, slot: InstId) -> Result<(), Blocker> {
        if let Some([twice, _]) = self.accesses.windows(2).find(|pair| pair[0].inst == pair[1].inst) {
            return Err(Blocker::CopiedOntoItself { slot, by: twice.inst });
        }
        for access in &self.accesses {
            self.slices.extend(scalar_slices(facts.module(), access).ok_or(Blocker::TooManyParts { slot })?);
        }
        Ok(())
    }
}

fn is_marker(facts: Facts, inst: InstId) -> bool {
    matches!(facts.intrinsic(inst), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
}

/// Whether every use loads or stores the slot's own type, so that there is nothing to cut.
pub(super) fn is_used_whole(facts: Facts, slot: InstId) -> bool {
    let Op::Alloca { allocated, .. } = facts.func()[slot].op else { return false };
    let is_whole = |kind| kind == Kind::Load(allocated) || kind == Kind::Store(allocated);
    facts.func().uses(slot).all(|site| {
        is_marker(facts, site.user)
            || !facts.is_volatile(site.user) && kind_of(facts, site).is_some_and(is_whole)
    })
}

/// All that the address of a slot leads to, before the accesses are given their bytes.
#[derive(Default)]
pub(super) struct Reached {
    uses: Uses,
    /// Each with its offset.
    accesses: Vec<(InstId, Kind, i64)>,
    /// An address whose offset is not a constant. With one, the offsets above mean nothing.
    variable: Option<InstId>,
}

pub(super) fn follow(facts: Facts, slot: InstId) -> Result<Reached, Blocker> {
    let (mut reached, mut pointers) = (Reached::default(), vec![(slot, 0)]);
    while let Some((pointer, offset)) = pointers.pop() {
        for site in facts.func().uses(pointer) {
            let by = site.user;
            if is_marker(facts, by) {
                reached.uses.markers.push(by);
            } else if let Some(step) = address_step(facts, by) {
                let offset = step.and_then(|step| step.checked_add(offset));
                reached.variable = reached.variable.or(offset.is_none().then_some(by));
                pointers.push((by, offset.unwrap_or(0)));
                reached.uses.addresses.push(by);
            } else {
                let kind = kind_of(facts, site).ok_or(Blocker::AddressEscapes { slot, by })?;
                reached.accesses.push((by, kind, offset));
            }
        }
    }
    Ok(reached)
}

pub(super) fn locate(facts: Facts, slot: InstId, reached: Reached) -> Result<Uses, Blocker> {
    let size = size_of(facts, slot).ok_or(Blocker::SizeUnknown { slot })?;
    let Reached { mut uses, accesses, variable } = reached;
    if let Some(by) = variable {
        return Err(Blocker::VariableOffset { slot, by });
    }
    for (by, kind, offset) in accesses {
        let length = match kind {
            Kind::Load(ty) | Kind::Store(ty) => facts.module().layout.store_size(ty),
            _ => facts
                .module()
                .constants
                .as_int(facts.func().operands(by)[3])
                .and_then(|length| length.to_u64()),
        };
        let length = length.ok_or(Blocker::VariableOffset { slot, by })?;
        let bytes = u64::try_from(offset).ok().and_then(|start| Some(start..start.checked_add(length)?));
        let bytes = bytes.filter(|bytes| bytes.end <= size).ok_or(Blocker::OutOfBounds { slot, by })?;
        uses.accesses.push(Slice { inst: by, bytes, kind });
    }
    sort_by_key(&mut uses.accesses, |access| access.inst);
    Ok(uses)
}

pub(super) fn size_of(facts: Facts, slot: InstId) -> Option<u64> {
    let Op::Alloca { allocated, .. } = facts.func()[slot].op else { return None };
    let count = facts.module().constants.as_int(facts.func().operands(slot)[0])?.to_u64()?;
    facts.module().layout.alloc_size(allocated)?.checked_mul(count)
}

/// What `inst` adds to an address, if it computes one: `Some(None)` when that is not a constant.
fn address_step(facts: Facts, inst: InstId) -> Option<Option<i64>> {
    let (module, ty) = (facts.module(), facts.func()[inst].ty);
    let space = module.types.address_space(ty).filter(|_| module.types.is_pointer(ty))?;
    match facts.func()[inst].op {
        Op::Cast(CastOp::Bitcast) => Some(Some(0)),
        Op::Gep { source } => {
            Some(module.gep_constant_offset(source, &facts.func().operands(inst)[1..], space))
        }
        _ => None,
    }
}

fn kind_of(facts: Facts, Use { user, index }: Use) -> Option<Kind> {
    use Intrinsic::{Memcpy, MemcpyInline, Memmove, Memset, MemsetInline};
    Some(match (facts.func()[user].op, facts.intrinsic(user), index) {
        (Op::Load(_), ..) => Kind::Load(facts.func()[user].ty),
        (Op::Store(_), _, 1) => Kind::Store(facts.type_of(facts.func().operands(user)[0])),
        (Op::Call(_), Some(Memset | MemsetInline), 1) => Kind::Fill,
        (Op::Call(_), Some(Memcpy | MemcpyInline | Memmove), 1) => Kind::CopyIn,
        (Op::Call(_), Some(Memcpy | MemcpyInline | Memmove), 2) => Kind::CopyOut,
        _ => return None,
    })
}

fn scalar_slices(module: &Module, access: &Slice) -> Option<Vec<Slice>> {
    let Slice { inst, ref bytes, kind } = *access;
    let (ty, with_type): (_, fn(TypeId) -> Kind) = match kind {
        Kind::Load(ty) => (ty, Kind::Load),
        Kind::Store(ty) => (ty, Kind::Store),
        _ => return Some(vec![Slice { inst, bytes: bytes.clone(), kind }]),
    };
    let slice = |scalar: Scalar| {
        let start = bytes.start + scalar.offset;
        Some(Slice {
            inst,
            bytes: start..start + module.layout.store_size(scalar.ty)?,
            kind: with_type(scalar.ty),
        })
    };
    scalars_of(module, ty)?.into_iter().map(slice).collect()
}

/// A member, at any depth, that is neither a struct nor an array.
pub(super) struct Scalar {
    pub ty: TypeId,
    pub offset: u64,
    /// Empty if the whole type is a scalar.
    pub path: Vec<u32>,
}

/// In the order of their offsets. `None` if they are too many.
pub(super) fn scalars_of(module: &Module, ty: TypeId) -> Option<Vec<Scalar>> {
    let (mut scalars, mut stack) = (Vec::new(), vec![Scalar { ty, offset: 0, path: Vec::new() }]);
    let mut budget = MOST_MEMBERS as u64;
    while let Some(whole) = stack.pop() {
        if !module.types.is_aggregate(whole.ty) {
            scalars.push(whole);
            continue;
        }
        let count = module.types.member_count(whole.ty)?;
        budget = budget.checked_sub(count)?;
        for index in (0..count).rev() {
            stack.push(Scalar {
                ty: module.types.member(whole.ty, index)?,
                offset: whole.offset + module.layout.member_offset(whole.ty, index)?,
                path: [&whole.path[..], &[index as u32]].concat(),
            });
        }
    }
    Some(scalars)
}
