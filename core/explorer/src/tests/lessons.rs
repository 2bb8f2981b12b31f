use std::fs;
use std::path::Path;
use std::rc::Rc;

use passlens_views::lesson::{Lesson, Scene, SceneQuery, template, with_document};
use passlens_views::overview::OverviewQuery;

use super::*;

fn scene(lesson: &Lesson, index: usize) -> Result<Scene, String> {
    let session = Session::new(lesson.document(index).input).map_err(|problem| problem.to_string())?;
    session.ask(SceneQuery { step: lesson.steps[index].clone() }).map_err(|problem| problem.to_string())
}

fn check_step(lesson: &Lesson, index: usize) -> Result<(), String> {
    let scene = scene(lesson, index)?;
    if let Some(claim) = scene.false_claims.first() {
        return Err(claim.clone());
    }
    if let Some(answer) = scene.answers.iter().find(|answer| answer.item.is_some() && answer.reason.is_none())
    {
        return Err(format!("the pass gives no reason for `{}`", answer.text));
    }
    if scene.solved.is_some()
        && ![true, false].iter().all(|&so| scene.answers.iter().any(|it| it.is_so == so))
    {
        return Err("the choices of a set are all right or all wrong".into());
    }
    let Some(forced) = scene.forced else { return Ok(()) };
    let mut input = lesson.document(index).input;
    Rc::make_mut(&mut input).forced.push(forced);
    let overview = Session::new(input).unwrap().ask(OverviewQuery { function: scene.view.function }).unwrap();
    if overview.steps[scene.pass_step].forced { Ok(()) } else { Err("the move cannot be forced".into()) }
}

#[test]
fn every_lesson_plays_and_its_claims_are_true() {
    let files: Vec<_> =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/lessons")).unwrap().collect();
    assert!(files.len() >= 12);
    let mut faults = Vec::new();
    for path in files.into_iter().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().display();
        let lesson = Lesson::parse(&fs::read_to_string(&path).unwrap())
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        // The tests of `course` play the steps that need Python.
        for index in (0..lesson.steps.len()).filter(|&index| lesson.document(index).input.script.is_none()) {
            faults.extend(
                check_step(&lesson, index).err().map(|fault| format!("{name}, step {}: {fault}", index + 1)),
            );
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_lesson_in_the_guide_plays_however_it_was_saved() {
    let guide = include_str!("../../../../docs/instructors.md");
    let text = guide.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let lesson = Lesson::parse(text).unwrap();
    assert_eq!(
        scene(&lesson, 0).unwrap().answers.iter().map(|answer| answer.is_so).collect::<Vec<_>>(),
        [true, false]
    );
    assert_eq!(check_step(&lesson, 1), Ok(()));
    assert_eq!(Lesson::parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), Ok(lesson));
}

#[test]
fn the_template_holds_any_document_unchanged() {
    let document = Document::new(&format!("; ''' \"\"\" \\n é\n{}", in_loop("i8 %x", "")), "licm");
    let lesson = Lesson::parse(&template(&document)).unwrap();
    assert_eq!(lesson.document(0), document);
    assert_eq!(check_step(&lesson, 1), Ok(()));
}

#[test]
fn faults_in_a_step_are_named() {
    let fault = |step: &str| {
        let ir = in_loop("ptr %p", "store volatile i8 1, ptr %p\nstore volatile i8 2, ptr %p");
        let text = format!("title = 'T'\npasses = 'licm'\nir = '''{ir}'''\n[[step]]\ntext = ''\n{step}");
        Lesson::parse(&text).and_then(|lesson| check_step(&lesson, 0)).unwrap_err()
    };
    assert_eq!(fault("select = 'store'"), "several lines start with `store`");
    assert_eq!(fault("select = '%x'"), "no line starts with `%x`");
    assert_eq!(fault("pass = 'licm#2'"), "the pipeline has no `licm#2`");
    assert_eq!(fault("claims = { ret = 'moves' }"), "the claim about `ret` is not true of licm");
    assert!(fault("tab = 'graph'") == "there is no tab `graph`");
    assert!(fault("tabs = 1").starts_with("line 16: unknown field `tabs`"));
}

#[test]
fn an_authors_document_goes_into_the_lesson_and_leaves_the_rest() {
    let text = "# mine\ntitle = 'T'\npasses = 'licm'\nir = 'old'\n[[step]]\ntext = 'a'\n[[step]]\npasses = 'dce' # why\ntext = 'b'\n";
    let c = Some(passlens_views::clang::CSource {
        compiled: true,
        ..passlens_views::clang::CSource::new("int f;\n")
    });
    let document = Document { c, ..Document::new("; \'\'\'\nnew\n", "gvn") };
    let edited = with_document(text, 1, &document).unwrap();
    let lesson = Lesson::parse(&edited).unwrap();
    assert_eq!((lesson.document(1), &*lesson.passes), (document, "licm"));
    assert!(edited.contains("# mine") && edited.contains("# why"));
}

#[test]
fn a_lesson_names_an_unnamed_value_as_opt_or_as_the_page_numbers_it() {
    let ir = in_loop("i32 %k", "%0 = add i32 %k, 1\n%1 = mul i32 %k, 3\nstore volatile i32 %1, ptr undef");
    for start in ["%0 = mul", "%1 = mul"] {
        let text = format!(
            "title = 'T'\npasses = 'dce,licm'\nir = '''{ir}'''\n[[step]]\ntext = ''\nselect = '{start}'"
        );
        assert_eq!(scene(&Lesson::parse(&text).unwrap(), 0).unwrap().view.selection, Some(Item::Inst(2)));
    }
}
