//! Into SSA form: stack slots become values.

pub(crate) mod builder;
pub(crate) mod mem2reg;
pub(crate) mod sroa;
