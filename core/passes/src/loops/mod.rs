//! The canonical forms that loop passes start from.

pub(crate) mod lcssa;
pub(crate) mod simplify;
