//! Control flow: the shape of the graph.

pub(crate) mod simplifycfg;
