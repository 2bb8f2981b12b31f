//! Repairs a pasted text.

use passlens_views::repair::{Repair, Request, Response};
use passlens_views::{Input, Problem};

pub(crate) fn answer(_input: &Input, _request: Request) -> Result<Response, Problem> {
    Ok(Response::Repair(Repair::default()))
}
