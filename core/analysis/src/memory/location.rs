//! The bytes that an access touches.

use passlens_ir::attributes::TypedAttr;
use passlens_ir::{Attachments, CallSite, InstId, Intrinsic, MdId, MdKind, Module, Op, TypeId, Value};

use crate::Facts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub pointer: Value,
    pub size: Size,
    pub tags: Tags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    Exact(u64),
    AtMost(u64),
    /// Any bytes from the pointer on.
    After,
    /// Any bytes of the object, those before the pointer included.
    Unknown,
}

/// The metadata that narrows what an access may touch. It is a promise only when the access runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tags {
    pub tbaa: Option<MdId>,
    pub scopes: Option<MdId>,
    pub noalias: Option<MdId>,
}

impl Location {
    /// Anything in the object that `pointer` points into.
    pub fn around(pointer: Value) -> Self {
        Self { pointer, size: Size::Unknown, tags: Tags::default() }
    }

    pub fn without_type(self) -> Self {
        Self { tags: Tags { tbaa: None, ..self.tags }, ..self }
    }

    pub fn without_tags(self) -> Self {
        Self { tags: Tags::default(), ..self }
    }
}

impl Size {
    pub fn exact(self) -> Option<u64> {
        if let Size::Exact(bytes) = self { Some(bytes) } else { None }
    }

    pub fn upper_bound(self) -> Option<u64> {
        if let Size::Exact(bytes) | Size::AtMost(bytes) = self { Some(bytes) } else { None }
    }
}

impl Tags {
    pub fn of(module: &Module, attachments: Attachments) -> Self {
        let mut tags = Tags::default();
        if attachments != Attachments::NONE {
            for &(kind, node) in &module.metadata[attachments] {
                match kind {
                    MdKind::Tbaa => tags.tbaa = Some(node),
                    MdKind::AliasScope => tags.scopes = Some(node),
                    MdKind::Noalias => tags.noalias = Some(node),
                    _ => {}
                }
            }
        }
        tags
    }

    /// `attachments`, with these tags in place of its own.
    pub fn attach(self, module: &Module, attachments: Attachments) -> Attachments {
        [(MdKind::Tbaa, self.tbaa), (MdKind::AliasScope, self.scopes), (MdKind::Noalias, self.noalias)]
            .into_iter()
            .filter(|&(kind, node)| module.metadata.get(attachments, kind) != node)
            .fold(attachments, |list, (kind, node)| module.metadata.with(list, kind, node))
    }
}

impl Facts<'_> {
    /// What a load, a store, an atomic operation or a `va_arg` accesses.
    pub fn location(self, inst: InstId) -> Option<Location> {
        let pointer = self.func.pointer_operand(inst)?;
        let size = match self.func[inst].op {
            Op::Load(_) => self.size_of(self.func[inst].ty),
            Op::Store(_) => self.size_of(self.type_of(self.func.operands(inst)[0])),
            Op::VaArg => Size::After,
            _ => self.size_of(self.type_of(self.func.operands(inst)[1])),
        };
        Some(Location { pointer, size, tags: self.tags(inst) })
    }

    fn size_of(self, ty: TypeId) -> Size {
        self.module.layout.store_size(ty).map_or(Size::After, Size::Exact)
    }

    pub fn tags(self, inst: InstId) -> Tags {
        Tags::of(self.module, self.func[inst].metadata)
    }

    /// Tags that are true of an access whenever either of these is.
    pub fn merge_tags(self, a: Tags, b: Tags) -> Tags {
        let merge = |a: Option<MdId>, b, differing: fn(Self, MdId, MdId) -> Option<MdId>| {
            if a == b { a } else { differing(self, a?, b?) }
        };
        Tags {
            tbaa: merge(a.tbaa, b.tbaa, Self::merge_type_tags),
            scopes: merge(a.scopes, b.scopes, Self::merge_scopes),
            noalias: merge(a.noalias, b.noalias, Self::intersect_scopes),
        }
    }

    /// What a call may access through its argument number `index`.
    pub fn argument_location(self, site: CallSite, index: usize) -> Location {
        Location {
            pointer: site.args[index],
            size: self.argument_size(site, index),
            tags: self.tags(site.inst),
        }
    }

    fn argument_size(self, site: CallSite, index: usize) -> Size {
        use Intrinsic::*;
        let length = |position: usize, known: fn(u64) -> Size| {
            let constant = site.args.get(position).and_then(|&arg| self.module.constants.as_int(arg));
            constant.and_then(|int| int.to_i64()).and_then(|n| n.try_into().ok()).map_or(Size::After, known)
        };
        let at_most = |ty| self.module.layout.store_size(ty).map_or(Size::After, Size::AtMost);
        match site.intrinsic() {
            Some(Memcpy | MemcpyInline | MemcpyAtomic | Memmove | MemmoveAtomic) => length(2, Size::Exact),
            Some(Memset | MemsetInline | MemsetAtomic) => length(2, Size::Exact),
            Some(InvariantStart) => length(0, Size::Exact),
            Some(InvariantEnd) => length(1, Size::Exact),
            Some(MaskedLoad) => at_most(self.func[site.inst].ty),
            Some(MaskedStore) => at_most(self.type_of(site.args[0])),
            Some(_) => Size::Unknown,
            None => match (site.param_type(index, TypedAttr::ByVal), self.library_function(site.inst)) {
                (Some(copied), _) => at_most(copied),
                (_, Ok(function)) => match function.name {
                    "memcpy" | "memmove" | "memset" | "memcmp" | "bcmp" | "memchr" => length(2, Size::AtMost),
                    "strlen" | "strcmp" | "strncmp" | "strcpy" | "strncpy" | "strcat" => Size::After,
                    _ => Size::Unknown,
                },
                _ => Size::Unknown,
            },
        }
    }
}
