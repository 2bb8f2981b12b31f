//! The scalar and control-flow passes that a course teaches.

use crate::Pass;

pub(crate) const PASSES: &[Pass] = &[];
