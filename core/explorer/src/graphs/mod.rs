//! Builds the CFG, alias sets, MemorySSA and dominator trees of a step.

use passlens_views::Problem;
use passlens_views::graphs::{Request, Response};

use crate::Session;

pub(crate) fn answer(_session: &Session, request: Request) -> Result<Response, Problem> {
    match request {}
}
