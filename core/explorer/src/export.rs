//! A step as text for other tools.

use passlens_views::Problem;
use passlens_views::export::{Request, Response};

use crate::Session;

pub(crate) fn answer(_session: &Session, _request: Request) -> Result<Response, Problem> {
    Err(Problem::new("The printer is not connected yet."))
}
