//! Compiles the two sides of a step to x86-64.

use passlens_views::Problem;
use passlens_views::assembly::{Request, Response};

use crate::Session;

pub(crate) fn answer(_session: &Session, request: Request) -> Result<Response, Problem> {
    match request {}
}
