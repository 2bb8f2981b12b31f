//! Control flow: the shape of the graph.

pub(crate) mod jump_threading;
pub(crate) mod simplifycfg;
