//! Analyses of memory.

/// The cached results of the memory analyses.
#[derive(Default)]
pub struct Slots {}
