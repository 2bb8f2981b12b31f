//! A script in the explorer, which is how the page sees it.

use std::rc::Rc;

use passlens_explorer::{Explorer, Session};
use passlens_views::lesson::{Lesson, SceneQuery};
use passlens_views::overview::OverviewQuery;
use passlens_views::protocol::{Message, Origin, Query};
use passlens_views::run::VerdictQuery;
use passlens_views::script::TranscriptQuery;
use passlens_views::{Document, Place, Problem};

use super::*;

fn lesson() -> Lesson {
    install();
    Lesson::parse(&file("static/lessons/30-writing-a-pass.toml")).unwrap()
}

#[test]
fn the_lesson_plays_and_its_claims_are_true() {
    let lesson = lesson();
    for (index, step) in lesson.steps.iter().enumerate() {
        let session = Session::new(lesson.document(index).input).unwrap();
        assert_eq!(session.ask(SceneQuery { step: step.clone() }).unwrap().false_claims, [""; 0]);
        let place = Place::new("total", session.timeline("total").unwrap().last_step());
        assert_eq!(
            session.ask(TranscriptQuery { function: "total".into(), step: place.step }).unwrap().fault,
            None
        );
        let verdict = session.ask(VerdictQuery { place, typed: None }).unwrap();
        assert_eq!(verdict.counterexample().is_some(), index == 1, "{verdict}");
    }
}

fn ask<Q: Query>(explorer: &mut Explorer, document: &Document, query: Q) -> Result<Q::Answer, Problem> {
    let (input, request) = (Some(document.input.clone()), query.into_request());
    Ok(Q::answer_in(explorer.handle(Message { input, kept: Default::default(), halt: None, request })?)
        .unwrap())
}

#[test]
fn each_edit_of_the_script_runs_it_again() {
    let (mut explorer, mut document) = (Explorer::new(passlens_course::answer, drop), lesson().document(0));
    let mut with = |text: &str| {
        document.set_script(Some(Rc::from(text)));
        let overview = ask(&mut explorer, &document, OverviewQuery { function: None })?;
        Ok::<_, Problem>((
            overview,
            ask(&mut explorer, &document, TranscriptQuery { function: "total".into(), step: 0 })?,
        ))
    };
    let (overview, transcript) = with("def run(f):\n  print(f)").unwrap();
    assert_eq!((overview.steps.len(), &*transcript.printed), (2, "@total\n"));
    let (overview, transcript) = with("def run(f):\n  print(1)\n  1 / 0").unwrap();
    assert_eq!(
        (overview.steps.len(), &*transcript.printed, transcript.fault.unwrap().0),
        (1, "1\n", Some(3))
    );
    assert_eq!(with("def run(f):\n  (").unwrap_err().origin, Origin::Script(Some(2)));
}

#[test]
fn the_scripts_of_the_guide_and_of_the_page_run() {
    let guide = file("docs/python.md");
    let examples =
        guide.split("```python\n").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned());
    for text in
        examples.chain(["pass", "analysis"].map(|name| file(&format!("web/app/src/examples/{name}.py"))))
    {
        let mut document = lesson().document(0);
        document.set_passes(if text.contains("def run") { "script" } else { "" }.into());
        document.set_script(Some(text.into()));
        let session = Session::new(document.input).unwrap();
        assert_eq!(session.ask(TranscriptQuery { function: "total".into(), step: 0 }).unwrap().fault, None);
    }
}
