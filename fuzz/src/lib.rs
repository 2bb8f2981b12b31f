//! One function for each reader of untrusted text. Any panic in them is a fault of passlens.

mod browse;
mod course;
pub mod mutate;
mod optimize;

use std::str;

use passlens_explorer::Session;
use passlens_explorer::repair::lit_pipeline;
use passlens_ir::parse::{Reading, parse_module};
use passlens_ir::print::module_to_string;
use passlens_passes::{all_passes, parse_pipeline};
use passlens_views::bookmark::RestoreQuery;
use passlens_views::lesson::{Lesson, SceneQuery};
use passlens_views::link::Link;

pub use course::{assignment, script, submission};

const EXAMPLE: &[u8] = include_bytes!("example.ll");

pub fn ir(text: &[u8]) {
    match parse_module(text) {
        Ok(module) => {
            // The length picks the first pass, so that each one meets IR that no other has tidied.
            let passes: Vec<_> = all_passes().collect();
            let (tail, head) = passes.split_at(text.len() % passes.len());
            optimize::run(module, head.iter().chain(tail).cloned());
        }
        Err(error) => assert!(error.render("input.ll", text).starts_with("error: ")),
    }
}

pub fn repair(text: &[u8]) {
    let repaired = passlens_ir::repair::repair(text, text.len() % 3);
    assert_eq!(repaired.repairs.is_empty(), repaired.text == text, "each repair is told");
    let passes = lit_pipeline(&repaired.text).and_then(|lit| lit.pipeline()).unwrap_or("default".into());
    if let (Ok(module), Ok(passes)) = (parse_module(&repaired.text), parse_pipeline(&passes)) {
        optimize::run(module, passes);
    }
}

pub fn log(text: &[u8]) {
    let base = text.len().is_multiple_of(4).then(|| Reading::new(EXAMPLE).expect("the example is valid"));
    passlens_log::is_log(text);
    for run in passlens_log::Replay::new(text, base).keeping_ids() {
        assert!(run.functions.iter().all(|&function| run.before.body(function).is_some()));
        let [_, after] = [&run.before, &run.after].map(module_to_string);
        if run.lacking.is_none() && !run.changed.is_empty() {
            parse_module(after.as_bytes()).map(drop).expect("what may be judged is a valid module");
        }
    }
}

pub fn pipeline(text: &[u8]) {
    let Ok(text) = str::from_utf8(text) else { return };
    match parse_pipeline(text) {
        Ok(passes) => optimize::run(parse_module(EXAMPLE).expect("the example is valid"), passes),
        Err(error) => assert!(text.get(error.span).is_some(), "the error points into the text"),
    }
}

/// Takes a fragment, or the JSON inside one: the checksum would stop nearly every damaged fragment.
pub fn link(text: &[u8]) {
    passlens_course::install();
    let packed = Link::from_json(text).ok().and_then(|link| link.url("").ok());
    let fragment = packed.as_deref().map(|url| &url[1..]).or(str::from_utf8(text).ok());
    let Some(Ok(Link { document, view, lesson: lesson_text, at, .. })) = fragment.map(Link::from_fragment)
    else {
        return;
    };
    if let Ok(session) = Session::new(document.input.clone()) {
        let restored =
            session.ask(RestoreQuery { view: view.clone(), bookmark: at, edits: document.edits.clone() });
        browse::show(&session, &restored.map_or(view, |restored| restored.view), &document);
    }
    lesson_text.inspect(|text| lesson(text.as_bytes()));
}

pub fn lesson(text: &[u8]) {
    passlens_course::install();
    let Ok(Ok(lesson)) = str::from_utf8(text).map(Lesson::parse) else { return };
    let index = text.len() % lesson.steps.len();
    let Ok(session) = Session::new(lesson.document(index).input) else { return };
    if let Ok(scene) = session.ask(SceneQuery { step: lesson.steps[index].clone() }) {
        browse::show(&session, &scene.view, &lesson.document(index));
    }
}

/// Makes a libFuzzer target of one of the functions above.
#[macro_export]
macro_rules! target {
    ($reader:ident) => {
        libfuzzer_sys::fuzz_target!(|text: &[u8]| $crate::$reader(text));

        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, room: usize, seed: u32| {
            match $crate::mutate::by_words(&buffer[..size], seed).filter(|text| text.len() <= room) {
                Some(text) => {
                    buffer[..text.len()].copy_from_slice(&text);
                    text.len()
                }
                None => libfuzzer_sys::fuzzer_mutate(buffer, size, room),
            }
        });
    };
}
