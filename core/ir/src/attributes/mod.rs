//! Attributes of functions, parameters and return values.

mod effects;
mod flag;

use std::mem::discriminant;

pub use effects::{AllocKind, Captured, Captures, MemoryEffects, MemoryKind, ModRef};
pub use flag::Flag;
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::intern::interned_id;
use crate::{Align, ApInt, Symbol, TypeId};

/// An attribute that carries a value. Those without one are [`Flag`]s.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attr {
    Align(Align),
    Dereferenceable(u64),
    DereferenceableOrNull(u64),
    Memory(MemoryEffects),
    Captures(Captures),
    /// From the first value up to, but not including, the second. It may wrap.
    Range(ApInt, ApInt),
    /// The excluded classes, as the mask of `llvm.is.fpclass`.
    NoFpClass(u16),
    AllocKind(AllocKind),
    /// The positions of the parameters that give the size.
    AllocSize {
        size: u32,
        count: Option<u32>,
    },
    Typed(TypedAttr, TypeId),
    /// A keyword that no pass interprets, with the text between its parentheses: `uwtable(sync)`.
    Other {
        name: Symbol,
        argument: Option<Symbol>,
    },
    /// `"key"` or `"key"="value"`.
    String {
        key: Symbol,
        value: Option<Symbol>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum TypedAttr {
    ByRef,
    ByVal,
    ElementType,
    InAlloca,
    Preallocated,
    SRet,
}

impl Attr {
    /// Whether both are the same attribute, perhaps with different values.
    pub fn same_kind(&self, other: &Attr) -> bool {
        match (self, other) {
            (Attr::Typed(a, _), Attr::Typed(b, _)) => a == b,
            (Attr::Other { name: a, .. }, Attr::Other { name: b, .. }) => a == b,
            (Attr::String { key: a, .. }, Attr::String { key: b, .. }) => a == b,
            _ => discriminant(self) == discriminant(other),
        }
    }
}

/// The attributes at one position: the function, its result or one parameter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrSet {
    flags: u128,
    valued: Vec<Attr>,
}

/// The payload of the first attribute in a set that matches a pattern.
macro_rules! find {
    ($set:expr, $pattern:pat => $payload:expr) => {
        $set.valued.iter().find_map(|attr| if let $pattern = attr { Some($payload) } else { None })
    };
}

impl AttrSet {
    pub fn is_empty(&self) -> bool {
        self.flags == 0 && self.valued.is_empty()
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags >> flag as u32 & 1 == 1
    }

    pub fn set(&mut self, flag: Flag) {
        self.flags |= 1 << flag as u32;
    }

    pub fn clear(&mut self, flag: Flag) {
        self.flags &= !(1 << flag as u32);
    }

    pub fn flags(&self) -> impl Iterator<Item = Flag> + use<> {
        let lowest_cleared = |bits: &u128| Some(bits & bits.wrapping_sub(1));
        std::iter::successors(Some(self.flags), lowest_cleared)
            .take_while(|&bits| bits != 0)
            .map(|bits| Flag::VARIANTS[bits.trailing_zeros() as usize])
    }

    pub fn valued(&self) -> &[Attr] {
        &self.valued
    }

    /// Adds `attr`, in place of one of the same kind.
    pub fn insert(&mut self, attr: Attr) {
        match self.valued.iter_mut().find(|old| old.same_kind(&attr)) {
            Some(old) => *old = attr,
            None => self.valued.push(attr),
        }
    }

    pub fn retain(&mut self, keep: impl FnMut(&Attr) -> bool) {
        self.valued.retain(keep);
    }

    /// Adds everything in `other`, whose values win.
    pub fn extend(&mut self, other: &AttrSet) {
        self.flags |= other.flags;
        for attr in &other.valued {
            self.insert(attr.clone());
        }
    }

    pub fn align(&self) -> Option<Align> {
        find!(self, Attr::Align(align) => *align)
    }

    pub fn dereferenceable(&self) -> u64 {
        find!(self, Attr::Dereferenceable(bytes) => *bytes).unwrap_or(0)
    }

    pub fn dereferenceable_or_null(&self) -> u64 {
        find!(self, Attr::DereferenceableOrNull(bytes) => *bytes).unwrap_or(0)
    }

    pub fn memory(&self) -> MemoryEffects {
        find!(self, Attr::Memory(effects) => *effects).unwrap_or(MemoryEffects::ANY)
    }

    pub fn captures(&self) -> Captures {
        find!(self, Attr::Captures(captures) => *captures).unwrap_or(Captures::ALL)
    }

    pub fn range(&self) -> Option<(&ApInt, &ApInt)> {
        find!(self, Attr::Range(start, end) => (start, end))
    }

    pub fn no_fp_class(&self) -> u16 {
        find!(self, Attr::NoFpClass(mask) => *mask).unwrap_or(0)
    }

    pub fn alloc_kind(&self) -> AllocKind {
        find!(self, Attr::AllocKind(kind) => *kind).unwrap_or_default()
    }

    pub fn alloc_size(&self) -> Option<(u32, Option<u32>)> {
        find!(self, Attr::AllocSize { size, count } => (*size, *count))
    }

    pub fn typed(&self, wanted: TypedAttr) -> Option<TypeId> {
        self.valued.iter().find_map(|attr| match attr {
            Attr::Typed(kind, ty) if *kind == wanted => Some(*ty),
            _ => None,
        })
    }

    /// `None` when `"key"` is absent, and `Some(None)` when it has no value.
    pub fn string(&self, wanted: Symbol) -> Option<Option<Symbol>> {
        self.valued.iter().find_map(|attr| match attr {
            Attr::String { key, value } if *key == wanted => Some(*value),
            _ => None,
        })
    }
}

interned_id!(
    /// An [`AttrList`], interned in the module.
    AttrListId,
    "attrs"
);

impl AttrListId {
    pub const EMPTY: Self = Self(0);
}

/// All the attributes of a function or of a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrList {
    pub function: AttrSet,
    pub ret: AttrSet,
    /// May be shorter than the parameter list.
    pub params: Vec<AttrSet>,
}

impl AttrList {
    pub fn param(&self, index: usize) -> &AttrSet {
        const EMPTY: &AttrSet = &AttrSet { flags: 0, valued: Vec::new() };
        self.params.get(index).unwrap_or(EMPTY)
    }

    pub fn param_mut(&mut self, index: usize) -> &mut AttrSet {
        if self.params.len() <= index {
            self.params.resize_with(index + 1, AttrSet::default);
        }
        &mut self.params[index]
    }

    /// Drops empty sets from the end, so that lists which say the same are equal.
    pub(crate) fn trim(&mut self) {
        while self.params.last().is_some_and(AttrSet::is_empty) {
            self.params.pop();
        }
    }
}
