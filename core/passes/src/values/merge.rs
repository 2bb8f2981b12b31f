//! One instruction in place of two may promise only what both did.

use passlens_analysis::Facts;
use passlens_analysis::memory::Tags;
use passlens_ir::attributes::{Captures, TypedAttr};
use passlens_ir::{ApInt, Attachments, Attr, AttrList, AttrSet, Call, Flag, Inst, InstId};
use passlens_ir::{MdId, MdKind, MdOperand, Module, Op, Tail};

/// What happens to the instruction that is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// It runs when it did before, and only gains users. It must not give them new poison.
    Stays,
    /// It will also run where only the other did, so it must not gain undefined behaviour either.
    Moves,
}

/// `keep`, weakened so that it can stand for `other` too. `None` if two calls differ in an attribute
/// that is more than a promise.
pub fn merged(facts: Facts, keep: InstId, other: InstId, position: Position) -> Option<Inst> {
    weakened(facts, facts.func()[keep], &facts.func()[other], position)
}

/// As [`merged`], for an instruction that may have been weakened already.
pub(crate) fn weakened(facts: Facts, mut keep: Inst, other: &Inst, position: Position) -> Option<Inst> {
    keep.flags &= other.flags;
    match (&mut keep.op, other.op) {
        (Op::Call(call), Op::Call(other)) => *call = merge_calls(facts.module(), *call, other)?,
        (Op::Load(access), Op::Load(other)) | (Op::Store(access), Op::Store(other))
            if position == Position::Moves =>
        {
            access.align = access.align.min(other.align);
        }
        _ => {}
    }
    if keep.metadata != other.metadata {
        keep.metadata = merge_metadata(facts, &keep, other, position);
    }
    // A call that may be inlined has to have a location.
    if position == Position::Moves && keep.location != other.location && keep.op.call().is_none() {
        keep.location = None;
    }
    Some(keep)
}

fn merge_metadata(facts: Facts, keep: &Inst, other: &Inst, position: Position) -> Attachments {
    let metadata = &facts.module().metadata;
    let tags = |inst: &Inst| Tags::of(facts.module(), inst.metadata);
    let common_tags = (position == Position::Moves).then(|| facts.merge_tags(tags(keep), tags(other)));
    // With `!noundef`, breaking a promise is undefined behaviour rather than poison.
    let gives_poison = metadata.get(keep.metadata, MdKind::Noundef).is_none();
    let merge = |&(kind, node): &(MdKind, MdId)| {
        let is_about_value =
            matches!(kind, MdKind::Range | MdKind::Nonnull | MdKind::Align | MdKind::Nofpclass);
        let must_merge =
            position == Position::Moves || kind == MdKind::Fpmath || is_about_value && gives_poison;
        let theirs = metadata.get(other.metadata, kind).filter(|_| keep.ty == other.ty);
        Some((
            kind,
            if must_merge && theirs != Some(node) {
                widen(facts.module(), kind, node, theirs?)?
            } else {
                node
            },
        ))
    };
    let list = metadata.attach(&metadata[keep.metadata].iter().filter_map(merge).collect::<Vec<_>>());
    common_tags.map_or(list, |tags| tags.attach(facts.module(), list))
}

/// A node that is true whenever either of two different ones is.
fn widen(module: &Module, kind: MdKind, a: MdId, b: MdId) -> Option<MdId> {
    match kind {
        MdKind::Align | MdKind::Dereferenceable | MdKind::DereferenceableOrNull => {
            Some(if module.md_int(a, 0)?.to_u64()? <= module.md_int(b, 0)?.to_u64()? { a } else { b })
        }
        MdKind::Range => {
            let pairs = |node: MdId| {
                let starts = (0..module.metadata[node].operands().len()).step_by(2);
                starts.map(move |index| module.md_int(node, index).zip(module.md_int(node, index + 1)))
            };
            let (start, end) = hull(&pairs(a).chain(pairs(b)).collect::<Option<Vec<_>>>()?)?;
            Some(
                module
                    .metadata
                    .tuple(&[start, end].map(|bound| MdOperand::Const(module.constants.apint(bound)))),
            )
        }
        _ => None,
    }
}

/// The smallest range around `ranges`, if none of them wraps as a signed range.
fn hull(ranges: &[(&ApInt, &ApInt)]) -> Option<(ApInt, ApInt)> {
    let start = ranges.iter().map(|range| range.0).min_by(|a, b| a.scmp(b))?;
    let end = ranges.iter().map(|range| range.1).max_by(|a, b| a.scmp(b))?;
    ranges.iter().all(|(start, end)| start.scmp(end).is_lt()).then(|| (start.clone(), end.clone()))
}

fn merge_calls(module: &Module, keep: Call, other: Call) -> Option<Call> {
    let tail = match (keep.tail, other.tail) {
        (Tail::MustTail, _) | (_, Tail::MustTail) => return None,
        (Tail::NoTail, _) | (_, Tail::NoTail) => Tail::NoTail,
        (Tail::Tail, Tail::Tail) => Tail::Tail,
        _ => Tail::Unmarked,
    };
    if keep.attrs == other.attrs {
        return Some(Call { tail, ..keep });
    }
    let (a, b) = (&module[keep.attrs], &module[other.attrs]);
    let params =
        (0..a.params.len().max(b.params.len())).map(|index| intersect(a.param(index), b.param(index)));
    let attrs = AttrList {
        function: intersect(&a.function, &b.function)?,
        ret: intersect(&a.ret, &b.ret)?,
        params: params.collect::<Option<_>>()?,
    };
    Some(Call { attrs: module.intern_attrs(attrs), tail, ..keep })
}

fn intersect(a: &AttrSet, b: &AttrSet) -> Option<AttrSet> {
    let mut common = AttrSet::default();
    for flag in a.flags().chain(b.flags()) {
        if a.has(flag) && b.has(flag) {
            common.set(flag);
        } else if !is_promise(flag) {
            return None;
        }
    }
    // The alignment of a `byval` copy is part of the calling convention.
    if a.typed(TypedAttr::ByVal).is_some() && a.align() != b.align() {
        return None;
    }
    for (one, other) in [(a, b), (b, a)] {
        for attr in one.valued() {
            match other.valued().iter().find(|twin| twin.same_kind(attr)) {
                Some(twin) if twin == attr => common.insert(attr.clone()),
                _ if !is_valued_promise(attr) => return None,
                twin => {
                    twin.and_then(|twin| weaker(attr, twin)).into_iter().for_each(|attr| common.insert(attr))
                }
            }
        }
    }
    Some(common)
}

/// Whether leaving the attribute out is always right.
fn is_promise(flag: Flag) -> bool {
    use Flag::*;
    matches!(flag, NoAlias | NoUndef | NonNull | ReadNone | ReadOnly | WriteOnly | Writable | Returned)
        || matches!(flag, DeadOnReturn | DeadOnUnwind | NoFree | NoSync | NoUnwind | NoRecurse | NoCallback)
        || matches!(flag, WillReturn | MustProgress | NoReturn | Speculatable | Cold | Hot | InlineHint)
}

fn is_valued_promise(attr: &Attr) -> bool {
    matches!(attr, Attr::Align(_) | Attr::Dereferenceable(_) | Attr::DereferenceableOrNull(_))
        || matches!(attr, Attr::Memory(_) | Attr::Captures(_) | Attr::Range(..) | Attr::NoFpClass(_))
}

fn weaker(a: &Attr, b: &Attr) -> Option<Attr> {
    Some(match (a, b) {
        (Attr::Align(a), Attr::Align(b)) => Attr::Align(*a.min(b)),
        (Attr::Dereferenceable(a), Attr::Dereferenceable(b)) => Attr::Dereferenceable(*a.min(b)),
        (Attr::DereferenceableOrNull(a), Attr::DereferenceableOrNull(b)) => {
            Attr::DereferenceableOrNull(*a.min(b))
        }
        (Attr::Memory(a), Attr::Memory(b)) => Attr::Memory(*a | *b),
        (Attr::Captures(a), Attr::Captures(b)) => {
            Attr::Captures(Captures { ret: a.ret | b.ret, other: a.other | b.other })
        }
        (Attr::NoFpClass(a), Attr::NoFpClass(b)) if a & b != 0 => Attr::NoFpClass(a & b),
        (Attr::Range(a, b), Attr::Range(c, d)) => {
            let (start, end) = hull(&[(a, b), (c, d)])?;
            Attr::Range(start, end)
        }
        _ => return None,
    })
}
