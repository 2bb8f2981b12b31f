//! Runs and checks the two sides of a step.

use passlens_views::Problem;
use passlens_views::run::{Request, Response};

use crate::Session;

pub(crate) fn answer(_session: &Session, request: Request) -> Result<Response, Problem> {
    match request {}
}
