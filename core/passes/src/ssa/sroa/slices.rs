//! Follows the address of a slot to every access, and notes the bytes that each one touches.

use std::ops::Range;

use passlens_analysis::Facts;
use passlens_ir::{CastOp, InstId, Intrinsic, Module, Op, TypeId, Use, Value};
use rustc_hash::FxHashSet;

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
        let ends = copies.flat_map(|copy| &facts.func.operands(copy.inst)[1..3]);
        ends.filter_map(|&end| facts.underlying_object(end).as_inst()).collect()
    }
}

fn is_marker(facts: Facts, inst: InstId) -> bool {
    matches!(facts.intrinsic(inst), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
}

/// Whether every use loads or stores the slot's own type, so that there is nothing to cut.
pub(super) fn is_used_whole(facts: Facts, slot: InstId) -> bool {
    let Op::Alloca { allocated, .. } = facts.func[slot].op else { return false };
    let is_whole = |kind| kind == Kind::Load(allocated) || kind == Kind::Store(allocated);
    facts.func.uses(slot).all(|site| {
        is_marker(facts, site.user)
            || !facts.is_volatile(site.user) && kind_of(facts, site).is_some_and(is_whole)
    })
}

pub(super) fn find(facts: Facts, slot: InstId) -> Result<Uses, Blocker> {
    let size = size_of(facts, slot).ok_or(Blocker::SizeUnknown { slot })?;
    let (mut uses, mut seen) = (Uses::default(), FxHashSet::default());
    let mut pointers = vec![(slot, 0)];
    while let Some((pointer, offset)) = pointers.pop() {
        for site in facts.func.uses(pointer) {
            let by = site.user;
            if is_marker(facts, by) {
                uses.markers.push(by);
            } else if let Some(step) = address_step(facts, by) {
                let offset = step.and_then(|step| step.checked_add(offset));
                pointers.push((by, offset.ok_or(Blocker::VariableOffset { slot, by })?));
                uses.addresses.push(by);
            } else if seen.insert(by) {
                uses.accesses.push(access(facts, slot, site, offset, size)?);
            } else {
                return Err(Blocker::CopiedOntoItself { slot, by });
            }
        }
    }
    uses.accesses.sort_by_key(|access| access.inst);
    for access in &uses.accesses {
        uses.slices.extend(scalar_slices(facts.module, access).ok_or(Blocker::TooManyParts { slot })?);
    }
    Ok(uses)
}

pub(super) fn size_of(facts: Facts, slot: InstId) -> Option<u64> {
    let Op::Alloca { allocated, .. } = facts.func[slot].op else { return None };
    let count = facts.module.constants.as_int(facts.func.operands(slot)[0])?.to_u64()?;
    facts.module.layout.alloc_size(allocated)?.checked_mul(count)
}

/// What `inst` adds to an address, if it computes one: `Some(None)` when that is not a constant.
fn address_step(facts: Facts, inst: InstId) -> Option<Option<i64>> {
    let (module, ty) = (facts.module, facts.func[inst].ty);
    let space = module.types.address_space(ty).filter(|_| module.types.is_pointer(ty))?;
    match facts.func[inst].op {
        Op::Cast(CastOp::Bitcast) => Some(Some(0)),
        Op::Gep { source } => {
            Some(module.gep_constant_offset(source, &facts.func.operands(inst)[1..], space))
        }
        _ => None,
    }
}

fn kind_of(facts: Facts, Use { user, index }: Use) -> Option<Kind> {
    use Intrinsic::{Memcpy, MemcpyInline, Memmove, Memset, MemsetInline};
    Some(match (facts.func[user].op, facts.intrinsic(user), index) {
        (Op::Load(_), ..) => Kind::Load(facts.func[user].ty),
        (Op::Store(_), _, 1) => Kind::Store(facts.type_of(facts.func.operands(user)[0])),
        (Op::Call(_), Some(Memset | MemsetInline), 1) => Kind::Fill,
        (Op::Call(_), Some(Memcpy | MemcpyInline | Memmove), 1) => Kind::CopyIn,
        (Op::Call(_), Some(Memcpy | MemcpyInline | Memmove), 2) => Kind::CopyOut,
        _ => return None,
    })
}

fn access(facts: Facts, slot: InstId, site: Use, offset: i64, size: u64) -> Result<Slice, Blocker> {
    let by = site.user;
    let kind = kind_of(facts, site).ok_or(Blocker::AddressEscapes { slot, by })?;
    if facts.is_volatile(by) || facts.func[by].op.access().is_some_and(|access| !access.is_simple()) {
        return Err(Blocker::VolatileOrAtomic { slot, by });
    }
    let constant = |value: Value| facts.module.constants.as_int(value)?.to_u64();
    let length = match kind {
        Kind::Load(ty) | Kind::Store(ty) => facts.module.layout.store_size(ty),
        _ => constant(facts.func.operands(by)[3]),
    };
    let length = length.ok_or(Blocker::VariableOffset { slot, by })?;
    let bytes = u64::try_from(offset).ok().and_then(|start| Some(start..start.checked_add(length)?));
    let bytes = bytes.filter(|bytes| bytes.end <= size).ok_or(Blocker::OutOfBounds { slot, by })?;
    Ok(Slice { inst: by, bytes, kind })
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
