//! The passes that print an analysis.

pub(crate) mod control_flow;
pub(crate) mod memory;
