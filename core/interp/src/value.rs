//! The values that a run computes. They do not carry their type, which the IR knows.

use std::rc::Rc;

use passlens_ir::ApInt;

use crate::memory::Provenance;

#[derive(Clone, Debug, PartialEq)]
pub enum Val {
    /// Up to 64 known bits: an integer, a float, or a pointer to no object.
    Word(u64),
    /// Also an integer that was loaded from the bytes of a pointer.
    Ptr(Pointer),
    Poison,
    /// A scalar that is wider than a word, or not entirely known.
    Bits(Rc<Bits>),
    /// The lanes of a vector, or the members of an array or a struct.
    Members(Rc<[Val]>),
}

/// Packed so that a [`Val`] takes two words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed(4))]
pub struct Pointer {
    pub address: u64,
    pub provenance: Provenance,
}

impl Pointer {
    pub fn plus(self, offset: u64) -> Self {
        Self { address: self.address.wrapping_add(offset), ..self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bits {
    /// One of the values that it may have.
    pub value: ApInt,
    pub unknown: ApInt,
    pub spread: Spread,
}

/// What is meant by the unknown bits of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    /// Each may be anything at each use, as in `undef`.
    Free,
    /// They were computed from `undef`. A use may see `value`, or `value` with all of them flipped.
    Derived,
    /// Every use sees the same bits, but the program had a choice of them, as in `freeze poison`.
    Frozen,
}

impl Spread {
    /// The spread of a value that is made of two partly unknown pieces.
    pub(crate) fn join(self, other: Self) -> Self {
        if self == other { self } else { Self::Derived }
    }
}

impl Val {
    /// The result of an instruction that has none.
    pub const VOID: Self = Self::Word(0);
    /// What a register holds before its instruction has run.
    pub(crate) const UNSET: Self = Self::Ptr(Pointer { address: 0, provenance: Provenance::NONE });

    pub fn int(value: ApInt) -> Self {
        let unknown = ApInt::zero(value.width());
        Self::partly(value, unknown, Spread::Free)
    }

    pub(crate) fn partly(value: ApInt, unknown: ApInt, spread: Spread) -> Self {
        let known = unknown.is_zero();
        match value.to_u64() {
            Some(word) if known && value.width() <= 64 => Self::Word(word),
            _ => Self::Bits(Rc::new(Bits {
                value,
                unknown,
                spread: if known { Spread::Free } else { spread },
            })),
        }
    }

    pub(crate) fn undef(width: u32) -> Self {
        Self::partly(ApInt::zero(width), ApInt::all_ones(width), Spread::Free)
    }

    /// The bits of a scalar of that width; `None` for poison.
    pub fn bits(&self, width: u32) -> Option<Bits> {
        let known =
            |word| Bits { value: ApInt::new(width, word), unknown: ApInt::zero(width), spread: Spread::Free };
        match self {
            Self::Word(word) => Some(known(*word)),
            Self::Ptr(pointer) => Some(known(pointer.address)),
            Self::Bits(bits) => Some((**bits).clone()),
            Self::Poison | Self::Members(_) => None,
        }
    }

    /// The value of a scalar that is known and fits a word.
    pub fn word(&self) -> Option<u64> {
        match self {
            Self::Word(word) => Some(*word),
            Self::Ptr(pointer) => Some(pointer.address),
            Self::Bits(bits) if bits.unknown.is_zero() => bits.value.to_u64(),
            _ => None,
        }
    }

    /// A scalar stands for itself in every lane.
    pub(crate) fn lane(&self, index: usize) -> &Val {
        if let Self::Members(members) = self { &members[index] } else { self }
    }

    /// The members, or the scalar alone.
    pub fn lanes(&self) -> &[Val] {
        if let Self::Members(members) = self { members } else { std::slice::from_ref(self) }
    }

    /// The value of the same shape with `change` applied to each scalar in it.
    pub(crate) fn map_scalars(&self, change: &mut dyn FnMut(&Val) -> Val) -> Val {
        match self {
            Self::Members(members) => {
                Self::Members(members.iter().map(|member| member.map_scalars(change)).collect())
            }
            scalar => change(scalar),
        }
    }

    pub fn pointers(&self) -> Vec<Pointer> {
        match self {
            Self::Ptr(pointer) => vec![*pointer],
            Self::Members(members) => members.iter().flat_map(Val::pointers).collect(),
            _ => Vec::new(),
        }
    }

    /// `"poison"` or `"undef"` if any part of it is.
    pub(crate) fn flaw(&self) -> Option<&'static str> {
        match self {
            Self::Word(_) | Self::Ptr(_) => None,
            Self::Poison => Some("poison"),
            Self::Bits(bits) => bits.is_undef().then_some("undef"),
            Self::Members(members) => members.iter().find_map(Val::flaw),
        }
    }
}

impl Bits {
    /// Whether two uses may see different values.
    pub fn is_undef(&self) -> bool {
        self.spread != Spread::Frozen && !self.unknown.is_zero()
    }

    /// The value with its unknown bits taken from `pattern`.
    pub(crate) fn filled(&self, pattern: &ApInt) -> ApInt {
        self.value.and(&self.unknown.not()).or(&pattern.and(&self.unknown))
    }
}
