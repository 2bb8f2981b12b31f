//! How an instruction touches memory.

use strum::{EnumString, IntoStaticStr};

use crate::{Align, Symbol};

/// Sorted by strength, except that `Acquire` and `Release` are really incomparable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Ordering {
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum RmwOp {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    Umax,
    Umin,
    Fadd,
    Fsub,
    Fmax,
    Fmin,
    Fmaximum,
    Fminimum,
    UincWrap,
    UdecWrap,
    UsubCond,
    UsubSat,
}

/// How a load, a store or an atomic operation touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    pub ordering: Ordering,
    pub scope: Option<Symbol>,
}

impl Access {
    pub fn plain(align: Align) -> Self {
        Self { align, volatile: false, ordering: Ordering::NotAtomic, scope: None }
    }

    /// Neither volatile nor atomic.
    pub fn is_simple(self) -> bool {
        !self.volatile && self.ordering == Ordering::NotAtomic
    }

    /// Not volatile, and free to be reordered with other accesses.
    pub fn is_unordered(self) -> bool {
        !self.volatile && self.ordering <= Ordering::Unordered
    }
}
