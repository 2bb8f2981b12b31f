//! What a call states besides its operands.

use crate::intern::interned_id;
use crate::print::keywords::CALLING_CONVENTIONS;
use crate::{AttrListId, Symbol, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function type that the call assumes, which need not be the callee's.
    pub signature: TypeId,
    pub attrs: AttrListId,
    pub bundles: Bundles,
    pub arg_count: u16,
    pub conv: CallConv,
    pub tail: Tail,
}

/// A calling convention, by its number in LLVM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallConv(pub u16);

impl CallConv {
    pub const C: Self = Self(0);
    pub const FAST: Self = Self(8);
    pub const COLD: Self = Self(9);

    /// Such as `fastcc`. Some have only a number.
    pub fn keyword(self) -> Option<&'static str> {
        CALLING_CONVENTIONS.iter().find(|(_, number)| *number == self.0).map(|(name, _)| *name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tail {
    Unmarked,
    Tail,
    MustTail,
    NoTail,
}

/// An operand bundle. Its `len` operands follow those of the bundles before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Symbol,
    pub len: u32,
}

interned_id!(
    /// The operand bundles of a call, interned in the module.
    Bundles,
    "bundles"
);

impl Bundles {
    pub const NONE: Self = Self(0);
}
