//! Loops: the canonical forms that code motion starts from, and the passes that copy or rewrite a whole loop.

pub(crate) mod deletion;
pub(crate) mod expander;
pub(crate) mod indvars;
pub(crate) mod irreducible;
pub(crate) mod lcssa;
pub(crate) mod reduce;
pub(crate) mod rotate;
pub(crate) mod rounds;
pub(crate) mod shape;
pub(crate) mod simplify;
pub(crate) mod unroll;
pub(crate) mod unswitch;
