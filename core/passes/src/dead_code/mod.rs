//! Dead code: what nothing uses, and stores that nothing reads.

pub(crate) mod adce;
pub(crate) mod dce;
pub(crate) mod dse;
pub(crate) mod globaldce;
