//! Values: what is constant, simple or computed already.

pub(crate) mod correlated;
pub(crate) mod gvn;
pub(crate) mod instcombine;
pub(crate) mod instsimplify;
pub(crate) mod merge;
pub(crate) mod reassociate;
pub(crate) mod sccp;
