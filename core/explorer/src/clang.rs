//! Links lines of C with the IR made from them.

use passlens_views::Problem;
use passlens_views::clang::{Request, Response};

use crate::Session;

pub(crate) fn answer(_session: &Session, request: Request) -> Result<Response, Problem> {
    match request {}
}
