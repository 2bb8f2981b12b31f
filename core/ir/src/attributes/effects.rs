//! The values of the `memory`, `captures` and `allockind` attributes.

use std::ops::{BitAnd, BitOr};

use bitflags::bitflags;
use strum::VariantArray;

bitflags! {
    /// Whether something may read (ref) or write (mod) memory.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ModRef: u8 {
        const REF = 1;
        const MOD = 2;
    }
}

impl ModRef {
    pub fn reads(self) -> bool {
        self.contains(Self::REF)
    }

    pub fn writes(self) -> bool {
        self.contains(Self::MOD)
    }
}

/// The kinds of memory that `memory(...)` tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, VariantArray)]
pub enum MemoryKind {
    Argument,
    Inaccessible,
    Errno,
    Other,
    Target0,
    Target1,
}

/// A [`ModRef`] for each [`MemoryKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects(u16);

impl MemoryEffects {
    pub const NONE: Self = Self(0);
    pub const ANY: Self = Self(0xfff);

    pub fn everywhere(access: ModRef) -> Self {
        Self(0x555 * u16::from(access.bits()))
    }

    pub fn only(kind: MemoryKind, access: ModRef) -> Self {
        Self::NONE.with(kind, access)
    }

    pub fn get(self, kind: MemoryKind) -> ModRef {
        ModRef::from_bits_truncate((self.0 >> (2 * kind as u16)) as u8)
    }

    pub fn with(self, kind: MemoryKind, access: ModRef) -> Self {
        let shift = 2 * kind as u16;
        Self(self.0 & !(3 << shift) | u16::from(access.bits()) << shift)
    }

    pub fn without(self, kind: MemoryKind) -> Self {
        self.with(kind, ModRef::empty())
    }

    /// The access to any memory at all.
    pub fn overall(self) -> ModRef {
        MemoryKind::VARIANTS.iter().map(|&kind| self.get(kind)).collect()
    }
}

impl BitOr for MemoryEffects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for MemoryEffects {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

bitflags! {
    /// What may leak of a pointer. Each stronger component includes its weaker one.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Captured: u8 {
        const ADDRESS_IS_NULL = 0b1;
        const ADDRESS = 0b11;
        const READ_PROVENANCE = 0b100;
        const PROVENANCE = 0b1100;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Captures {
    /// Through the return value.
    pub ret: Captured,
    /// In any other way.
    pub other: Captured,
}

impl Captures {
    pub const NONE: Self = Self { ret: Captured::empty(), other: Captured::empty() };
    pub const ALL: Self = Self { ret: Captured::all(), other: Captured::all() };
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AllocKind: u8 {
        const ALLOC = 1;
        const REALLOC = 2;
        const FREE = 4;
        const UNINITIALIZED = 8;
        const ZEROED = 16;
        const ALIGNED = 32;
    }
}
