//! A byte of memory.

use super::Provenance;
use crate::value::{Pointer, Spread, Val};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Byte {
    pub value: u8,
    pub unknown: u8,
    pub spread: Spread,
    pub poison: bool,
    pub provenance: Provenance,
}

impl Byte {
    pub const ZERO: Self = Self::known(0);
    pub const UNDEF: Self = Self { unknown: 0xff, ..Self::ZERO };
    pub const POISON: Self = Self { poison: true, ..Self::ZERO };

    pub const fn known(value: u8) -> Self {
        Self { value, unknown: 0, spread: Spread::Free, poison: false, provenance: Provenance::NONE }
    }

    #[inline]
    pub fn is_known(self) -> bool {
        self.unknown == 0 && !self.poison
    }

    /// Writes a known word or a pointer, lowest byte first.
    #[inline]
    pub fn spell(mut word: u64, provenance: Provenance, bytes: &mut [Byte]) {
        for byte in bytes {
            *byte = Byte { provenance, ..Byte::known(word as u8) };
            word >>= 8;
        }
    }

    /// The word or the pointer in up to eight known bytes of one provenance, lowest byte first.
    #[inline]
    pub fn read_word(bytes: &[Byte]) -> Option<Val> {
        let provenance = bytes.first()?.provenance;
        let mut word = 0;
        for byte in bytes.iter().rev() {
            if !byte.is_known() || byte.provenance != provenance {
                return None;
            }
            word = word << 8 | u64::from(byte.value);
        }
        Some(if provenance == Provenance::NONE {
            Val::Word(word)
        } else {
            Val::Ptr(Pointer { address: word, provenance })
        })
    }
}
