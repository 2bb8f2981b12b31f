//! Across functions: what a callee does, and its body in place of the call.

pub(crate) mod call_graph;
pub(crate) mod function_attrs;
pub(crate) mod infer_attrs;
pub(crate) mod inline;
pub(crate) mod ipsccp;
pub(crate) mod tail_recursion;
