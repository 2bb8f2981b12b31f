//! The passes that print an analysis.

pub(crate) mod control_flow;
pub(crate) mod evolution;
pub(crate) mod memory;
