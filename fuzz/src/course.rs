//! Scripts, assignments and submissions.

use std::str;
use std::sync::LazyLock;

use passlens_course::{Rubric, Submission, install, read_assignment};
use passlens_explorer::Session;
use passlens_views::script::{LAST_STEP, Outcome, TranscriptQuery};
use passlens_views::{Document, Tab, View};

use crate::{EXAMPLE, browse};

pub fn script(text: &[u8]) {
    install();
    let Ok(text) = str::from_utf8(text) else { return };
    let example = str::from_utf8(EXAMPLE).expect("the example is text");
    for (passes, tab) in [("mem2reg,script", Tab::Ir), ("mem2reg", Tab::Dataflow)] {
        let mut document = Document::new(example, passes);
        document.set_script(Some(text.into()));
        let Ok(session) = Session::new(document.input.clone()) else { continue };
        _ = session.ask(TranscriptQuery { function: session.functions().remove(0), step: 1 });
        browse::show(&session, &View { tab, step: Some(LAST_STEP), ..View::default() }, &document);
    }
}

/// Takes the file, or the JSON that a link holds of it.
pub fn assignment(text: &[u8]) {
    install();
    let Ok(text) = str::from_utf8(text) else { return };
    if let Some(rubric) = read_assignment(text).ok().or_else(|| Rubric::from_json(text).ok()) {
        let is_open = rubric.exercises.iter().any(|exercise| !exercise.hidden);
        let work = if is_open { rubric.handout().document } else { Document::default() };
        mark(&rubric, &Submission::of(&work));
    }
}

pub fn submission(text: &[u8]) {
    const LICM: &str = include_str!("../../assignments/4-licm.toml");
    static RUBRIC: LazyLock<String> = LazyLock::new(|| read_assignment(LICM).expect("it ships").to_json());
    install();
    let (Ok(text), Ok(rubric)) = (str::from_utf8(text), Rubric::from_json(&RUBRIC)) else { return };
    for submission in
        ["work.py", "work.ll", "work.txt"].map(|name| Submission::read(name, text)).iter().flatten()
    {
        mark(&rubric, submission);
    }
}

fn mark(rubric: &Rubric, submission: &Submission) {
    for mark in rubric.exercises.iter().map(|exercise| rubric.mark(exercise, submission)) {
        assert!(mark.points <= mark.most && (mark.points == 0 || mark.outcome <= Outcome::Slower));
    }
}
