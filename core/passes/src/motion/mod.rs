//! Code motion: the same instructions, where they run less often.

pub(crate) mod gvn_hoist;
pub(crate) mod lazy_code_motion;
pub(crate) mod licm;
pub(crate) mod sink_invariant_load;
