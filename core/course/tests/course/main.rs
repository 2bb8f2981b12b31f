//! Reads assignments and marks work, as the command and the page do.

mod marking;
mod page;
mod shipped;

use passlens_course::{Rubric, Submission, install, read_assignment};
use passlens_views::script::{Mark, points};

fn rubric(text: &str) -> Result<Rubric, String> {
    install();
    read_assignment(text)
}

fn marks(rubric: &Rubric, submission: &Submission) -> Vec<Mark> {
    rubric.exercises.iter().map(|exercise| rubric.mark(exercise, submission)).collect()
}

fn summary(rubric: &Rubric, submission: &Submission) -> String {
    let line = |mark: &Mark| format!("{}/{} {}", points(mark.points), points(mark.most), mark.outcome.name());
    marks(rubric, submission).iter().map(line).collect::<Vec<_>>().join(", ")
}

fn script(text: &str) -> Submission {
    Submission::Script(text.into())
}

fn file(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
