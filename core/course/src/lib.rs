//! Assignments and their grading. docs/assignments.md describes the file.
//!
//! An assignment is what an instructor writes. Running its reference makes a [`Rubric`], which holds goals in
//! the reference's place. The page gets only a rubric's open part. Work is marked by asking the explorer
//! what the page would ask, so the link of a lost point shows the very fault that was found.

mod assignment;
mod attempt;
mod rubric;
mod submission;

use passlens_explorer::Session;
use passlens_views::Problem;
use passlens_views::protocol::{Request, Response};
use passlens_views::script::{self, MarkQuery, SheetQuery};

pub use assignment::read_assignment;
pub use rubric::{Exercise, Rubric};
pub use submission::Submission;

/// Gives the explorer its Python.
pub fn install() {
    passlens_explorer::script::install(passlens_script::load);
}

/// Answers every query of the page.
pub fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(Response::Script(match request {
        Request::Script(script::Request::Sheet(SheetQuery(handout))) => {
            script::Response::Sheet(Rubric::from_json(&handout)?.sheet())
        }
        Request::Script(script::Request::Mark(MarkQuery { document, input })) => {
            let rubric = Rubric::from_json(document.assignment.as_deref().unwrap_or_default())?;
            let exercise =
                rubric.exercises.get(input).ok_or_else(|| Problem::new("There is no such input."))?;
            script::Response::Mark(rubric.mark(exercise, &Submission::of(&document)))
        }
        other => return passlens_explorer::answer(session, other),
    }))
}
